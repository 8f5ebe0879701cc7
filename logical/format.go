package logical

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// String returns the column as plans show it: name#7.
func (c Column) String() string { return c.Name + "#" + strconv.Itoa(int(c.ID)) }

// Format returns an expression as plans show it. Timestamps are in UTC, and a subquery is only named.
func Format(e Expr) string {
	switch n := e.(type) {
	case *Ref:
		return n.Column.String()
	case *Literal:
		return FormatValue(n.Value, 0)
	case *Call:
		return formatCall(n)
	case *Cast:
		name := "cast"
		if n.Try {
			name = "try_cast"
		}
		return fmt.Sprintf("%s(%s as %s)", name, Format(n.Input), n.To)
	case *Compare:
		return "(" + Format(n.Left) + " " + n.Op.String() + " " + Format(n.Right) + ")"
	case *And:
		return "(" + FormatList(n.Terms, " AND ") + ")"
	case *Or:
		return "(" + FormatList(n.Terms, " OR ") + ")"
	case *Not:
		return "NOT " + Format(n.Input)
	case *IsNull:
		if n.Negated {
			return "isnotnull(" + Format(n.Input) + ")"
		}
		return "isnull(" + Format(n.Input) + ")"
	case *In:
		return Format(n.Value) + " IN (" + FormatList(n.List, ",") + ")"
	case *Case:
		var text strings.Builder
		for i, condition := range n.Conditions {
			fmt.Fprintf(&text, " WHEN %s THEN %s", Format(condition), Format(n.Results[i]))
		}
		return "CASE" + text.String() + " ELSE " + Format(n.Else) + " END"
	case *Coalesce:
		return "coalesce(" + FormatList(n.Args, ", ") + ")"
	case *GetField:
		t := n.Input.Type()
		if t.Kind() == types.KindArray {
			t = t.Element()
		}
		return Format(n.Input) + "." + t.Fields()[n.Index].Name
	case *Lambda:
		return "(" + FormatList(Refs(n.Params), ", ") + ") -> " + Format(n.Body)
	case *Tentative:
		return "tentative(" + Format(n.Condition) + ")"
	case *Subquery:
		return formatSubquery(n)
	}
	return fmt.Sprint(e)
}

// FormatList joins the expressions' texts.
func FormatList(exprs []Expr, separator string) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = Format(e)
	}
	return strings.Join(texts, separator)
}

// FormatValue returns a row of a vector as plans show it. A string is quoted, and never spans lines.
func FormatValue(v *vector.Vector, row int) string {
	switch {
	case v.IsNull(row):
		return "null"
	case v.Type == types.Binary:
		return fmt.Sprintf("0x%X", v.Bytes(row))
	}
	quoted := strconv.Quote(string(cast.AppendText(nil, time.UTC, v, row)))
	text := quoted[1 : len(quoted)-1]
	if v.Type.Kind() == types.KindString {
		return "'" + strings.ReplaceAll(text, "'", `\'`) + "'"
	}
	return text
}

func formatCall(n *Call) string {
	name := n.Function.Name
	switch {
	case name == "[]":
		return Format(n.Args[0]) + "[" + FormatList(n.Args[1:], ", ") + "]"
	case len(n.Args) == 2 && !unicode.IsLetter(rune(name[0])):
		return "(" + FormatList(n.Args, " "+name+" ") + ")"
	}
	return name + "(" + FormatList(n.Args, ", ") + ")"
}

func formatSubquery(n *Subquery) string {
	columns := FormatList(Refs(n.Plan.Output()), ", ")
	switch n.Kind {
	case ExistsSubquery:
		return "exists(" + columns + ")"
	case InSubquery:
		return FormatList(n.Values, ", ") + " IN subquery(" + columns + ")"
	}
	return "subquery(" + columns + ")"
}
