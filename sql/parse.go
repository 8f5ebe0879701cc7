package sql

import (
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// MySQLMarker starts the stored text of a view that was written in the MySQL dialect, which Parse refuses.
const MySQLMarker = "/* in the MySQL dialect */ "

// maxBytes bounds a statement, whose tree takes about a hundred times as much memory.
const maxBytes = 16 << 20

// Parse reads one statement, which may end with semicolons.
func Parse(text string) (unresolved.Statement, error) {
	if strings.HasPrefix(text, MySQLMarker) {
		return nil, types.UnsupportedFeature.Errorf("this view is written in the MySQL dialect, and only that dialect can read it")
	}
	return parseAll(text, (*parser).wholeStatement)
}

func (p *parser) wholeStatement() (statement unresolved.Statement) {
	if p.atEnd() {
		p.failWith(emptyStatement, "there is no statement")
	}
	if p.is("BEGIN") && !startsTransaction[p.peek(1).key] && p.peek(1).kind != endOfInput {
		statement = &unresolved.Script{Block: p.block(""), Text: p.text}
	} else {
		statement = p.perhapsLate("", p.statement)
	}
	for p.is(";") {
		p.advance()
	}
	return statement
}

// ParseExpr reads an item of a select list: an expression, which may have an alias.
func ParseExpr(text string) (unresolved.Expr, error) { return parseAll(text, (*parser).namedExpr) }

// ParseName reads a name of one or more parts, such as shop.`order lines`.
func ParseName(text string) ([]string, error) { return parseAll(text, (*parser).qualifiedName) }

// ParseType reads a type, such as ARRAY<DECIMAL(5, 2)>.
func ParseType(text string) (types.Type, error) { return parseAll(text, (*parser).dataType) }

// ParseChars returns the lengths of the strings in a type, such as ARRAY<CHAR(2)>.
func ParseChars(text string) (*catalog.Chars, error) {
	return parseAll(text, func(p *parser) *catalog.Chars {
		_, chars := p.columnType()
		return chars
	})
}

// ParseSchema reads a list of columns, such as "id INT, name STRING", or a STRUCT type.
func ParseSchema(text string) (types.Schema, error) {
	return parseAll(text, func(p *parser) types.Schema {
		if p.is("STRUCT", "<") {
			return p.dataType().Fields()
		}
		fields, _ := p.fields()
		return fields
	})
}

// ParseTypeOrSchema reads a type, or else a list of columns as a struct.
func ParseTypeOrSchema(text string) (types.Type, error) {
	if t, err := ParseType(text); err == nil {
		return t, nil
	}
	fields, err := ParseSchema(text)
	if err != nil {
		return types.Null, err
	}
	return types.Struct(fields...), nil
}

// Cut splits text at the first semicolon that is outside quotes, comments and the blocks of a script. If there is
// none, statement is all of it.
func Cut(text string) (statement, rest string, found bool) {
	l := lexer{text: text}
	var blocks blockCounter
	for t := l.next(); t.kind != endOfInput; t = l.next() {
		if blocks.endsStatement(t) {
			return text[:t.start], text[t.end:], true
		}
	}
	return text, "", false
}

// IsBlank reports whether text holds nothing but white space and whole comments.
func IsBlank(text string) bool {
	l := lexer{text: text}
	return l.next().kind == endOfInput
}

func parseAll[T any](text string, rule func(*parser) T) (T, error) {
	var none T
	if len(text) > maxBytes {
		return none, tooComplex.Errorf("a statement has at most %d MiB", maxBytes>>20)
	}
	p := newParser(text)
	result := rule(p)
	if p.peek(0).kind != endOfInput {
		p.fail("the end of the statement")
	}
	if p.needsValues {
		p.failAt(p.tokens[0], types.UnsupportedFeature, "outside a statement, a name or a literal cannot be a parameter or a variable")
	}
	if p.err != nil {
		return none, p.err
	}
	return result, nil
}
