package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/types"
)

const (
	syntaxError         types.ErrorClass = "PARSE_SYNTAX_ERROR"
	emptyStatement      types.ErrorClass = "PARSE_EMPTY_STATEMENT"
	tooComplex          types.ErrorClass = "FAILED_TO_PARSE_TOO_COMPLEX"
	unclosedComment     types.ErrorClass = "UNCLOSED_BRACKETED_COMMENT"
	invalidSyntax       types.ErrorClass = "INVALID_SQL_SYNTAX"
	invalidIdentifier   types.ErrorClass = "INVALID_IDENTIFIER"
	invalidTypedLiteral types.ErrorClass = "INVALID_TYPED_LITERAL"
	invalidInterval     types.ErrorClass = "INVALID_INTERVAL_FORMAT"
	literalOutOfRange   types.ErrorClass = "INVALID_NUMERIC_LITERAL_RANGE"
	precisionTooLarge   types.ErrorClass = "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"
	unsupportedType     types.ErrorClass = "UNSUPPORTED_DATATYPE"
	incompatibleJoin    types.ErrorClass = "INCOMPATIBLE_JOIN_TYPES"
	notAllowedInFrom    types.ErrorClass = "NOT_ALLOWED_IN_FROM"
)

// excerptWidth is how many characters of a long line are shown on each side of an error.
const excerptWidth = 60

// fail reports that the next token is not what the grammar expects.
func (p *parser) fail(expected string) {
	t := p.peek(0)
	switch text := p.textOf(t); {
	case t.kind == endOfInput:
		p.failWith(syntaxError, "expected %s, but the input ends", expected)
	case t.kind == unclosed && text[0] == '/':
		p.failWith(unclosedComment, "this comment is never closed")
	case t.kind == unclosed:
		p.failWith(syntaxError, "this quote is never closed")
	default:
		p.failWith(syntaxError, "expected %s, but found '%.40s'", expected, redact.Mask(p.text)[t.start:t.end])
	}
}

// failWith reports an error at the next token.
func (p *parser) failWith(class types.ErrorClass, format string, args ...any) {
	p.failAt(p.peek(0), class, format, args...)
}

// failAt keeps the first error, and moves to the end of the input.
func (p *parser) failAt(t token, class types.ErrorClass, format string, args ...any) {
	if p.err == nil {
		p.err = class.Errorf("%s %s", redact.URLs(fmt.Sprintf(format, args...)), pointAt(p.text, t.start))
	}
	p.at = len(p.tokens) - 1
}

func (p *parser) unsupported(feature string) {
	p.failWith(types.UnsupportedFeature, "Flint does not support %s", feature)
}

// pointAt gives the line and column of an offset, and then that line, without secrets, with a caret under it.
func pointAt(text string, offset int) string {
	lineStart := strings.LastIndexByte(text[:offset], '\n') + 1
	column := utf8.RuneCountInString(text[lineStart:offset]) + 1
	masked := redact.Mask(text)
	rest, _, _ := strings.Cut(masked[offset:], "\n")
	before, after := []rune(masked[lineStart:offset]), []rune(strings.TrimRight(rest, "\r"))
	if len(before) > excerptWidth {
		before = append([]rune("..."), before[len(before)-excerptWidth:]...)
	}
	if len(after) > excerptWidth {
		after = append(after[:excerptWidth], []rune("...")...)
	}
	line := strings.ReplaceAll(string(before)+string(after), "\t", " ")
	return fmt.Sprintf("(line %d, column %d)\n%s\n%s^",
		strings.Count(text[:offset], "\n")+1, column, line, strings.Repeat(" ", len(before)))
}
