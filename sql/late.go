package sql

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Evaluator returns the value of an expression that has no columns, such as a parameter or a variable.
type Evaluator = func(e unresolved.Expr) (*vector.Vector, error)

// ParseLate reads a statement that needs values, now that they are known.
func ParseLate(late *unresolved.Late, evaluate Evaluator) (unresolved.Statement, error) {
	return parseAll(late.Text, func(p *parser) unresolved.Statement {
		p.evaluate = evaluate
		p.parameters = late.FirstParameter
		return p.wholeStatement()
	})
}

// Markers reports which kinds of parameter a statement has.
func Markers(text string) (positional, named bool) {
	_, _ = parseAll(text, func(p *parser) unresolved.Statement { // an error comes again when it is parsed to be run
		statement := p.wholeStatement()
		positional, named = p.parameters > 0, p.hasNamedParameter
		return statement
	})
	return positional, named
}

// perhapsLate reads a statement, and puts it off if it needs values. Its text is then what was read, after a prefix.
func (p *parser) perhapsLate(prefix string, read func() unresolved.Statement) unresolved.Statement {
	first, firstParameter := p.peek(0), p.parameters
	p.needsValues = false
	statement := read()
	if !p.needsValues {
		return statement
	}
	p.needsValues = false
	late := &unresolved.Late{Text: prefix + p.textSince(first), FirstParameter: firstParameter}
	if _, isQuery := statement.(*unresolved.Query); isQuery {
		return &unresolved.Query{Plan: late}
	}
	return late
}

// valueOf returns nil if the value is not known yet, or after an error.
func (p *parser) valueOf(e unresolved.Expr) *vector.Vector {
	if p.evaluate == nil || p.err != nil {
		p.needsValues = true
		return nil
	}
	value, err := p.evaluate(e)
	if err != nil {
		p.err = err
		p.at = len(p.tokens) - 1
		return nil
	}
	return value
}

// replacement is the SQL for what a stretch of the text was found to be. The stored text of a view or a function has that.
type replacement struct {
	start, end int
	text       string
}

func (p *parser) replaceSince(first token, text string) {
	inner := func(r replacement) bool { return r.start >= first.start }
	if p.evaluate != nil && p.err == nil {
		p.replacements = append(slices.DeleteFunc(p.replacements, inner), replacement{first.start, p.tokens[p.at-1].end, text})
	}
}

func (p *parser) replacedText(start, end int) string {
	var text strings.Builder
	for _, r := range p.replacements {
		if r.start >= start && r.end <= end {
			text.WriteString(p.text[start:r.start] + r.text)
			start = r.end
		}
	}
	return text.String() + p.text[start:end]
}

// isMarker reports whether a parameter starts some tokens ahead. The colon of a path into a VARIANT follows its value at once.
func (p *parser) isMarker(ahead int) bool {
	t, name := p.peek(ahead), p.peek(ahead+1)
	if t.key != ":" || p.at+ahead == 0 {
		return t.key == "?"
	}
	before := p.tokens[p.at+ahead-1]
	return name.isName() && name.start == t.end && (before.end < t.start || before.kind == symbol && before.key != ")" && before.key != "]")
}

func (p *parser) parameter() *unresolved.Parameter {
	if p.accept("?") {
		p.parameters++
		return &unresolved.Parameter{Position: p.parameters - 1}
	}
	p.expect(":")
	if p.isIdentifierClause() {
		p.fail("the name of a parameter")
	}
	p.hasNamedParameter = true
	return &unresolved.Parameter{Name: p.name()}
}

var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// markedText reads a parameter that stands for a literal, and returns its value as text.
func (p *parser) markedText(quotes bool) string {
	const placeholder = "1"
	first := p.peek(0)
	value := p.valueOf(&unresolved.Cast{Input: p.parameter(), To: types.String})
	if value == nil {
		return placeholder
	}
	if value.IsNull(0) {
		p.failAt(first, syntaxError, "this parameter cannot be NULL")
		return placeholder
	}
	text := string(value.Bytes(0))
	if quotes {
		p.replaceSince(first, " '"+stringEscapes.Replace(text)+"' ")
	} else {
		p.replaceSince(first, text)
	}
	return text
}

// isIdentifierClause tells IDENTIFIER(value) from a table of that name, with its columns.
func (p *parser) isIdentifierClause() bool {
	if !p.is("IDENTIFIER", "(") {
		return false
	}
	first, second := p.peek(2), p.peek(3)
	return !first.isName() || first.key == "CASE" || !second.isName() && second.key != ","
}

// identifierClause reads IDENTIFIER(value), whose value is a name of one or more parts.
func (p *parser) identifierClause() []string {
	first := p.advance()
	text, isKnown := p.constantText(first, parenthesized(p, p.expr))
	if !isKnown {
		return []string{"identifier"}
	}
	if IsBlank(text) {
		p.failAt(first, emptyStatement, "the name is empty")
	}
	parts, err := ParseName(text)
	if err != nil {
		p.failAt(first, syntaxError, "%q is not a name", text)
		return []string{""}
	}
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = "`" + strings.ReplaceAll(part, "`", "``") + "`"
	}
	p.replaceSince(first, strings.Join(quoted, "."))
	return parts
}

func (p *parser) constantText(place token, e unresolved.Expr) (text string, isKnown bool) {
	if text, ok := literalText(e); ok && !p.needsValues { // or else it may hold a placeholder
		return text, true
	}
	value := p.valueOf(e)
	switch {
	case value == nil:
	case value.Type.Kind() != types.KindString:
		p.failAt(place, "NOT_A_CONSTANT_STRING.WRONG_TYPE", "a name is a STRING, not %s", value.Type)
	case value.IsNull(0):
		p.failAt(place, "NOT_A_CONSTANT_STRING.NULL", "a name cannot be NULL")
	default:
		return string(value.Bytes(0)), true
	}
	return "", false
}

// literalText returns the value of strings that are joined by ||.
func literalText(e unresolved.Expr) (string, bool) {
	switch n := e.(type) {
	case *unresolved.Literal:
		if n.Value.Type == types.String {
			return string(n.Value.Bytes(0)), true
		}
	case *unresolved.Binary:
		left, isLeft := literalText(n.Left)
		right, isRight := literalText(n.Right)
		return left + right, n.Op == "||" && isLeft && isRight
	}
	return "", false
}
