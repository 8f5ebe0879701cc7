package jdbc

import (
	"strings"
	"unicode"

	"github.com/flint/flint/format"
)

// quoteTable returns a name such as sales."Order lines" with each part in the dialect's quotes.
func (d *Dialect) quoteTable(name string) (string, error) {
	var parts []string
	for rest := name; ; {
		part, after := d.cutIdentifier(rest)
		next, hasMore := strings.CutPrefix(after, ".")
		if part == "" || strings.ContainsRune(part, 0) || !hasMore && after != "" {
			return "", format.ErrOption.Errorf("the option dbtable is %q, which is neither a table's name nor a query in parentheses", name)
		}
		parts = append(parts, d.quote(part))
		if !hasMore {
			return strings.Join(parts, "."), nil
		}
		rest = next
	}
}

// cutIdentifier returns the name that a text starts with, or an empty one. That may be in double quotes or backticks.
func (d *Dialect) cutIdentifier(text string) (name, rest string) {
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "`") {
		rest = strings.TrimLeftFunc(text, func(r rune) bool {
			return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
		})
		return d.fold(text[:len(text)-len(rest)]), rest
	}
	mark := text[:1]
	var pieces []string
	for rest = text; strings.HasPrefix(rest, mark); { // two marks in a row stand for one
		piece, after, isClosed := strings.Cut(rest[1:], mark)
		if !isClosed {
			return "", ""
		}
		pieces = append(pieces, piece)
		rest = after
	}
	return strings.Join(pieces, mark), rest
}
