package mysql

import (
	"strings"

	"github.com/flint/flint/internal/lazy"
)

const namePattern = "(?:[\\w$]+|`(?:[^`]|``)+`)"

var (
	// structure finds parentheses, and the quotes and comments that hide them.
	structure = lazy.Regexp(`(?s)[()]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|/\*.*?(?:\*/|$)|(?:--\s|#)[^\n]*`)
	// startsQuery and aliasWithColumns match just inside and just after the parentheses of a derived table.
	startsQuery      = lazy.Regexp(`(?i)^[\s(]{0,200}(?:SELECT|WITH)\b`)
	aliasWithColumns = lazy.Regexp(`(?i)^\s*(AS\s+)?(` + namePattern + `)\s*(\(\s*` + namePattern + `(?:\s*,\s*` + namePattern + `)*\s*\))`)
	followsQuery     = lazy.Regexp(`(?i)^(?:IN|AND|OR|XOR|DIV|MOD|LIKE|BETWEEN|WHEN|THEN|ELSE|SELECT|FROM|WHERE|HAVING|ON|USING|JOIN)$`)
)

// withoutDerivedColumns rewrites (query) AS t (a, b), which TiDB's grammar lacks, to name the columns in a WITH clause.
func withoutDerivedColumns(text string) string {
	var pieces []string
	var open []struct{ piece, at int }
	copied := 0
	for _, found := range structure().FindAllStringIndex(text, -1) {
		at := found[0]
		switch {
		case at < copied:
		case text[at] == '(':
			pieces, copied = append(pieces, text[copied:at], "("), at+1
			open = append(open, struct{ piece, at int }{len(pieces) - 1, copied})
		case text[at] == ')' && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			alias := aliasWithColumns().FindStringSubmatch(text[at+1:])
			if alias == nil || alias[1] == "" && followsQuery().MatchString(alias[2]) || !startsQuery().MatchString(text[start.at:]) {
				continue
			}
			name, columns := alias[2], alias[3]
			pieces[start.piece] = "(WITH " + name + " " + columns + " AS ("
			pieces, copied = append(pieces, text[copied:at], ") SELECT * FROM "+name+") AS "+name), at+1+len(alias[0])
		}
	}
	return strings.Join(pieces, "") + text[copied:]
}
