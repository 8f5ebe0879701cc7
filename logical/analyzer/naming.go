package analyzer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// columnName returns the name that Spark gives an item of a select list, which has just been resolved.
func (a *analyzer) columnName(e unresolved.Expr) string {
	switch n := e.(type) {
	case *unresolved.Alias:
		return n.Names[0]
	case *unresolved.Name:
		if text := a.texts[n]; !strings.HasSuffix(text, "()") {
			return n.Parts[len(n.Parts)-1]
		}
	case *unresolved.Call:
		if name := pathName(n); name != "" {
			return name
		}
	case *unresolved.Cast:
		if name := pathName(n.Input); name != "" {
			return name
		}
		if name, ok := n.Input.(*unresolved.Name); ok && !strings.Contains(a.texts[name], ".") {
			return a.columnName(n.Input)
		}
	case *unresolved.Field:
		if _, ok := n.Input.(*unresolved.Name); ok {
			return n.Name
		}
	}
	return a.text(e)
}

// text returns an expression as Spark writes it in the name of a column.
func (a *analyzer) text(e unresolved.Expr) string {
	if a.err != nil {
		return ""
	}
	w := namer{analyzer: a}
	w.expr(e)
	return w.out.String()
}

// namer writes names.
type namer struct {
	*analyzer
	out strings.Builder
}

// write fills each $ in a template with the next expression. Those that have no place are left out.
func (w *namer) write(template string, operands ...unresolved.Expr) {
	for _, operand := range operands {
		before, after, hasPlace := strings.Cut(template, "$")
		if !hasPlace {
			break
		}
		w.out.WriteString(before)
		w.expr(operand)
		template = after
	}
	w.out.WriteString(template)
}

func (w *namer) list(before string, list []unresolved.Expr, after string) {
	w.write(before)
	for i, e := range list {
		if i > 0 {
			w.write(", ")
		}
		w.expr(e)
	}
	w.write(after)
}

// chain writes ((a AND b) AND c).
func (w *namer) chain(op string, terms []unresolved.Expr) {
	w.write(strings.Repeat("(", len(terms)-1)+"$", terms[0])
	for _, term := range terms[1:] {
		w.write(" "+op+" $)", term)
	}
}

var binaryNames = map[string]string{"<>": "(NOT ($ = $))", "||": "concat($, $)"}

var unaryNames = map[string]string{"-": "(- $)", "+": "(+ $)", "~": "~$"}

func (w *namer) expr(e unresolved.Expr) {
	if text, ok := w.texts[e]; ok {
		w.write(text)
		return
	} else if form := w.forms[e]; form != nil {
		w.write(form.template, form.operands...)
		return
	}
	switch n := e.(type) {
	case *unresolved.Name:
		w.write(strings.Join(n.Parts, "."))
	case *unresolved.Literal:
		w.write(w.valueText(n.Value))
	case *unresolved.Alias:
		w.write("$ AS "+n.Names[0], n.Input)
	case *unresolved.Number:
		w.expr(n.Input)
	case *unresolved.NamedArg:
		w.expr(n.Value)
	case *unresolved.Binary:
		w.write(cmp.Or(binaryNames[n.Op], "($ "+n.Op+" $)"), n.Left, n.Right)
	case *unresolved.Unary:
		w.write(unaryNames[n.Op], n.Input)
	case *unresolved.And:
		w.chain("AND", n.Terms)
	case *unresolved.Or:
		w.chain("OR", n.Terms)
	case *unresolved.Not:
		w.write("(NOT $)", n.Input)
	case *unresolved.IsNull:
		w.write("($ IS "+when(n.Negated, "NOT ")+"NULL)", n.Input)
	case *unresolved.Between:
		w.write("between($, $, $)", n.Input, n.Low, n.High)
	case *unresolved.In:
		w.write("($ IN ", n.Input)
		w.list("(", n.List, "))")
	case *unresolved.Like:
		w.like(n)
	case *unresolved.LikeAny:
		w.write(when(n.Negated, "not")+"like"+cmp.Or(when(n.All, "all"), "any")+cmp.Or(when(n.Op == "ilike", "(lower($))"), "($)"), n.Input)
	case *unresolved.Case:
		w.caseExpr(n)
	case *unresolved.Cast:
		if n.To.IsNested() {
			w.expr(n.Input)
		} else {
			w.write(when(n.Try, "TRY_")+"CAST($ AS "+strings.ToUpper(n.To.String())+")", n.Input)
		}
	case *unresolved.Field:
		w.write("$."+n.Name, n.Input)
	case *unresolved.UpdateField:
		if n.Value == nil {
			w.write("update_fields($, dropfield())", n.Input)
		} else {
			w.write("update_fields($, WithField($))", n.Input, n.Value)
		}
	case *unresolved.Index:
		w.write("$[$]", n.Input, n.Key)
	case *unresolved.Row:
		w.row(n)
	case *unresolved.Lambda:
		w.write("lambdafunction($"+strings.Repeat(", namedlambdavariable()", len(n.Params))+")", n.Body)
	case *unresolved.Call:
		w.call(n)
		if name := pathName(n); name != "" {
			w.out.WriteString(" AS " + name)
		}
	case *unresolved.Subquery:
		w.write("scalarsubquery(" + w.correlation(n) + ")")
	case *unresolved.Exists:
		w.write("exists(" + w.correlation(n) + ")")
	case *unresolved.InSubquery:
		w.write("($ IN (listquery("+w.correlation(n)+")))", n.Input)
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (w *namer) correlation(subquery unresolved.Expr) string {
	if w.subqueries[subquery] == nil {
		return ""
	}
	return strings.Join(mapped(logical.FreeColumns(w.subqueries[subquery]), func(c logical.Column) string { return c.Name }), ", ")
}

func (w *namer) like(n *unresolved.Like) {
	switch n.Op {
	case "like":
		w.write("$ LIKE $"+when(n.Escape != "" && n.Escape != `\`, " ESCAPE '"+n.Escape+"'"), n.Input, n.Pattern)
	case "rlike":
		w.write("RLIKE($, $)", n.Input, n.Pattern)
	default:
		w.write("ilike($, $)", n.Input, n.Pattern)
	}
}

func (w *namer) caseExpr(n *unresolved.Case) {
	w.write("CASE")
	for i, condition := range n.Conditions {
		if n.Input != nil {
			condition = &unresolved.Binary{Op: "=", Left: n.Input, Right: condition}
		}
		if w.out.Len() < longestName {
			w.write(" WHEN $ THEN $", condition, n.Results[i])
		}
	}
	if n.Else != nil {
		w.write(" ELSE $", n.Else)
	}
	w.write(" END")
}

// longestName is where a name stops repeating the input of a CASE, which nested, would grow exponentially.
const longestName = 1 << 20

func (w *namer) row(n *unresolved.Row) {
	if n.Keyword {
		w.list("struct(", n.Items, ")")
		return
	}
	w.write("named_struct(")
	for i, e := range n.Items {
		w.write(when(i > 0, ", ") + cmp.Or(fieldName(e), "col"+strconv.Itoa(i+1)))
		w.write(", $", e)
	}
	w.write(")")
}

func (a *analyzer) valueText(v *vector.Vector) string {
	switch {
	case v.IsNull(0):
		return "NULL"
	case a.collations.literals[v].HasCollation() && v.Type == types.String:
		return "'" + string(v.Bytes(0)) + "' collate " + a.collations.literals[v].Collation()
	case v.Type == types.Binary:
		return fmt.Sprintf("X'%X'", v.Bytes(0))
	case v.Type.Kind() == types.KindDecimal:
		return string(cast.AppendScientific(nil, v.Unscaled(0), v.Type.Scale()))
	}
	text := string(cast.AppendText(nil, a.Env.Zone, v, 0))
	if coerce.IsTime(v.Type) {
		return "TIME '" + text + "'"
	}
	if coerce.IsDatetime(v.Type) || v.Type == types.CalendarInterval {
		return strings.ToUpper(v.Type.String()) + " '" + text + "'"
	}
	return text
}

// form is a template for namer.write, with its operands.
type form struct {
	template string
	operands []unresolved.Expr
}

// timeForm returns how arithmetic on dates, timestamps and intervals is written, or nil if it is as for numbers.
func timeForm(n *unresolved.Binary, left, right types.Type) *form {
	isSpan := func(t types.Type) bool { return coerce.IsInterval(t) || t == types.CalendarInterval }
	f := &form{operands: []unresolved.Expr{n.Left, n.Right}}
	if n.Op == "*" && isSpan(right) || n.Op == "+" && !isSpan(right) && (isSpan(left) || left.IsInteger() && right == types.Date) {
		left, right, f.operands = right, left, []unresolved.Expr{n.Right, n.Left}
	}
	isDays := left == types.Date && right == types.Interval(types.Day, types.Day)
	switch {
	case n.Op == "*" && isSpan(left):
		f.template = "($ * $)"
	case n.Op != "+" && n.Op != "-":
		return nil
	case coerce.IsTime(right) && n.Op == "+":
		f.template, f.operands = "$ + $", []unresolved.Expr{n.Right, n.Left}
	case coerce.IsTime(left) || coerce.IsTime(right):
		f.template = "$ " + n.Op + " $"
	case isDays && n.Op == "+":
		f.template = "date_add($, extractansiintervaldays($))"
	case isDays:
		f.template = "date_add($, (- extractansiintervaldays($)))"
	case left == types.Date && right.IsInteger():
		f.template = cmp.Or(when(n.Op == "+", "date_add"), "date_sub") + "($, $)"
	case (coerce.IsDatetime(left) || left == types.String) && isSpan(right), coerce.IsDatetime(left) && right == types.Null && n.Op == "+":
		f.template = "$ " + n.Op + " $"
	default:
		return nil
	}
	return f
}
