package remote

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// Spark Connect has no message for an aggregate's FILTER or WITHIN GROUP, nor for UPDATE and DELETE, so those are
// written out as SQL. This is the only place where a value becomes text.

func (t *translator) callSQL(n *unresolved.Call) string {
	t.checkFunction(n)
	text := t.nameSQL(n.Name) + "("
	if n.Distinct {
		text += "DISTINCT "
	}
	text += t.listSQL(n.Args, ", ") + ")"
	if n.WithinGroup != nil {
		keys := make([]string, len(n.WithinGroup))
		for i, key := range n.WithinGroup {
			keys[i] = t.exprSQL(key.Expr) + choose(key.Descending, " DESC", " ASC") + choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
		}
		text += " WITHIN GROUP (ORDER BY " + strings.Join(keys, ", ") + ")"
	}
	if n.Filter != nil {
		text += " FILTER (WHERE " + t.exprSQL(n.Filter) + ")"
	}
	return text + choose(n.Nulls == unresolved.IgnoreNulls, " IGNORE NULLS", "")
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (t *translator) listSQL(list []unresolved.Expr, separator string) string {
	return strings.Join(mapped(list, t.exprSQL), separator)
}

// exprSQL returns text that binds tighter than any operator.
func (t *translator) exprSQL(e unresolved.Expr) string {
	if _, isStar := e.(*unresolved.Star); *e.Spelling() != "" && !isStar {
		return "(" + *e.Spelling() + "\n)" // the text may end in a comment
	}
	switch n := e.(type) {
	case *unresolved.Name:
		if n.Origin != nil {
			t.refuse("DataFrame.Col inside "+t.textual, "that travels as SQL; use Alias and a qualified Col")
		}
		return t.nameSQL(n.Parts...)
	case *unresolved.Star:
		if len(n.Qualifier) == 0 && n.Except == nil {
			return "*"
		}
	case *unresolved.Literal:
		return t.constantSQL(n.Value.Locate(0))
	case *unresolved.Binary:
		return "(" + t.exprSQL(n.Left) + " " + n.Op + " " + t.exprSQL(n.Right) + ")"
	case *unresolved.Unary:
		return "(" + n.Op + " " + t.exprSQL(n.Input) + ")"
	case *unresolved.And:
		return "(" + t.listSQL(n.Terms, " AND ") + ")"
	case *unresolved.Or:
		return "(" + t.listSQL(n.Terms, " OR ") + ")"
	case *unresolved.Not:
		return "(NOT " + t.exprSQL(n.Input) + ")"
	case *unresolved.IsNull:
		return "(" + t.exprSQL(n.Input) + choose(n.Negated, " IS NOT NULL)", " IS NULL)")
	case *unresolved.Between:
		return "(" + t.exprSQL(n.Input) + " BETWEEN " + t.exprSQL(n.Low) + " AND " + t.exprSQL(n.High) + ")"
	case *unresolved.In:
		return "(" + t.exprSQL(n.Input) + " IN (" + t.listSQL(n.List, ", ") + "))"
	case *unresolved.Like:
		if n.Escape == "" {
			return "(" + t.exprSQL(n.Input) + " " + n.Op + " " + t.exprSQL(n.Pattern) + ")"
		}
	case *unresolved.Case:
		text, args := "CASE", branchesOf(n)
		for ; len(args) > 1; args = args[2:] {
			text += " WHEN " + t.listSQL(args[:2], " THEN ")
		}
		return text + choose(len(args) > 0, " ELSE ", "") + t.listSQL(args, "") + " END"
	case *unresolved.Cast:
		return choose(n.Try, "TRY_CAST(", "CAST(") + t.exprSQL(n.Input) + " AS " + t.castType(n.To) + ")"
	case *unresolved.Field:
		return t.exprSQL(n.Input) + "." + t.nameSQL(n.Name)
	case *unresolved.Index:
		return t.exprSQL(n.Input) + "[" + t.exprSQL(n.Key) + "]"
	case *unresolved.Lambda:
		params := mapped(n.Params, func(param string) string { return t.nameSQL(param) })
		return choose(len(params) > 1, "(", "") + strings.Join(params, ", ") + choose(len(params) > 1, ")", "") + " -> " + t.exprSQL(n.Body)
	case *unresolved.Call:
		if n.Over == nil {
			return t.callSQL(n)
		}
	case *unresolved.Invalid:
		t.fail(n.Err)
	}
	t.refusePiece()
	return ""
}

func (t *translator) castType(to types.Type) string { return t.withoutVariables(sql.TypeText(to)) }

// isInert matches text that means itself between quotes, whatever the parser's settings are.
var isInert = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w %.,:/@+*^-]*$`) })

func (t *translator) constantSQL(v *vector.Vector, row int) string {
	cast := func(text string) string { return "CAST(" + text + " AS " + t.castType(v.Type) + ")" }
	if v.IsNull(row) {
		return choose(v.Type == types.Null, "NULL", cast("NULL"))
	}
	//exhaustive:ignore the rest are refused below
	switch v.Type.Kind() {
	case types.KindBoolean:
		return strconv.FormatBool(v.Bool(row))
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		//exhaustive:ignore an INT has no suffix
		suffix := map[types.Kind]string{types.KindTinyInt: "Y", types.KindSmallInt: "S", types.KindBigInt: "L"}[v.Type.Kind()]
		return fmt.Sprintf("(%d%s)", v.Integer(row), suffix)
	case types.KindFloat, types.KindDouble:
		if value := v.Floating(row); v.Type == types.Double && value != 0 && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return fmt.Sprintf("(%vD)", value)
		}
		return cast(fmt.Sprintf("'%v'", v.Floating(row)))
	case types.KindDecimal:
		return cast("'" + digitsOf(v, row) + "'")
	case types.KindString:
		return choose(isInert().Match(v.Bytes(row)), "'"+string(v.Bytes(row))+"'", cast(fmt.Sprintf("X'%x'", v.Bytes(row))))
	case types.KindBinary:
		return fmt.Sprintf("X'%x'", v.Bytes(row))
	case types.KindDate:
		return fmt.Sprintf("date_from_unix_date(%d)", v.Integer(row))
	case types.KindTimestamp:
		return fmt.Sprintf("timestamp_micros(%dL)", v.Integer(row))
	case types.KindDayTimeInterval:
		return cast(fmt.Sprintf("INTERVAL %d MICROSECONDS", v.Integer(row)))
	}
	t.refuse("a constant of the type "+v.Type.String()+" inside "+t.textual, "that travels as SQL; write it in an Expr")
	return ""
}
