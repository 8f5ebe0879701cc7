package frames

import (
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Column returns the column or the star with a name. Origin, if set, is the plan whose column is meant.
func Column(name string, origin unresolved.Plan) unresolved.Expr {
	parts, err := SplitName(name)
	switch {
	case err != nil:
		return &unresolved.Invalid{Err: err}
	case name == "*":
		return &unresolved.Star{Origin: origin}
	case strings.HasSuffix(name, ".*"):
		return &unresolved.Star{Qualifier: parts[:len(parts)-1], Origin: origin}
	}
	return &unresolved.Name{Parts: parts, Origin: origin}
}

var namePart = lazy.Regexp("^(?:`((?:[^`]|``)*)`|([^.`]+))(\\.|$)")

// SplitName is looser than SQL: a part needs backquotes only for a dot or a backquote.
func SplitName(name string) (parts []string, _ error) {
	for rest := name; ; {
		found := namePart().FindStringSubmatch(rest)
		if found == nil {
			return nil, types.ErrorClass("INVALID_ATTRIBUTE_NAME_SYNTAX").Errorf("%q is not a name; check its dots and backquotes", name)
		}
		parts, rest = append(parts, strings.ReplaceAll(found[1], "``", "`")+found[2]), rest[len(found[0]):]
		if found[3] == "" {
			return parts, nil
		}
	}
}
