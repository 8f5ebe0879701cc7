package plantext

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/flint/flint/logical"
)

// Describe returns the name of a logical node, and the rest of its line.
func Describe(p logical.Plan) (name, detail string) {
	switch n := p.(type) {
	case *logical.Scan:
		return "Relation", n.Source.Name() + " " + List(n.Columns, func(c logical.Column) string {
			return c.String() + If(c.Type.IsNested(), ":"+Cut(c.Type.String()), "")
		})
	case *logical.Values:
		return "LocalRelation", fmt.Sprintf("%s, %d rows", Columns(n.Columns), n.Rows.Len)
	case *logical.Range:
		return "Range", fmt.Sprintf("(%d, %d, step=%d, splits=%d) [%s]", n.Start, n.End, n.Step, n.Splits(), n.Column)
	case *logical.Project:
		return "Project", definitionList(n.Exprs, n.Columns)
	case *logical.Filter:
		return "Filter", Expr(n.Condition)
	case *logical.Aggregate:
		return "Aggregate", Aggregate(n, "")
	case *logical.Expand:
		return "Expand", List(n.Projections, Exprs) + ", " + Columns(n.Columns)
	case *logical.Generate:
		return "Generate", Expr(n.Rows) + If(n.Outer, ", outer, ", ", ") + Columns(n.Columns)
	case *logical.Transform:
		return n.Name, Exprs(n.Args) + ", " + Columns(n.Columns)
	case *logical.Window:
		return "Window", windowText(n)
	case *logical.GroupLimit:
		return "WindowGroupLimit", fmt.Sprintf("%s, %s, %d", Exprs(n.PartitionBy), Keys(n.OrderBy), n.Count)
	case *logical.Sort:
		return "Sort", Keys(n.Keys) + If(n.Local, ", local", "")
	case *logical.Limit:
		return "GlobalLimit", limitText(n)
	case *logical.Join:
		return If(n.Lateral, "LateralJoin", "Join"), joinText(n)
	case *logical.Union:
		return "Union", Columns(n.Columns)
	case *logical.SetOperation:
		return If(n.Except, "Except", "Intersect"), If(n.All, "All ", "") + Columns(n.Columns)
	case *logical.Repartition:
		names := [...]string{"Repartition", "RepartitionByRange", "Rebalance", "Coalesce"}
		return names[n.Kind], strconv.Itoa(n.Partitions) + If(len(n.Keys) > 0, ", "+Keys(n.Keys), "")
	case *logical.With:
		return "WithCTE", fmt.Sprintf("%s#%d", cmp.Or(n.Name, "subquery"), n.ID)
	case *logical.CTERef:
		return "CTERelationRef", fmt.Sprintf("%s#%d %s", n.Name, n.ID, Columns(n.Columns))
	case *logical.Recursion:
		return "UnionLoop", fmt.Sprintf("%s#%d %s", n.Name, n.ID, Columns(n.Columns))
	}
	return fmt.Sprintf("%T", p), ""
}

func limitText(n *logical.Limit) string {
	count := If(n.Count == logical.NoLimit, "ALL", strconv.FormatInt(n.Count, 10))
	return count + If(n.Offset > 0, fmt.Sprintf(", offset=%d", n.Offset), "")
}

func joinText(n *logical.Join) string {
	text := n.Type.String()
	if n.Condition != nil {
		text += ", " + Expr(n.Condition)
	}
	return text + If(n.NullAware, ", null-aware", "")
}

// Aggregate returns the keys and the calls of an aggregate, with a prefix before the name of each function.
func Aggregate(n *logical.Aggregate, prefix string) string {
	calls := make([]string, len(n.Calls))
	for i, call := range n.Calls {
		calls[i] = prefix + callText(call) + " AS " + n.Columns[len(n.Keys)+i].String()
	}
	return "keys=" + definitionList(n.Keys, n.Columns) + ", functions=" + List(calls, Cut)
}

func callText(call logical.AggregateCall) string {
	text := call.Function.Name + "(" + If(call.Distinct, "DISTINCT ", "") + Items(call.Args, Expr) + ")"
	if call.Filter != nil {
		text += " FILTER (WHERE " + Expr(call.Filter) + ")"
	}
	return text
}

func windowText(n *logical.Window) string {
	calls := make([]string, len(n.Calls))
	for i, call := range n.Calls {
		frame := fmt.Sprintf(" %s(%s, %s)", If(call.Frame.Range, "RANGE", "ROWS"), boundText(call.Frame.Start), boundText(call.Frame.End))
		calls[i] = callText(call.AggregateCall) + frame + " AS " + n.Columns[i].String()
	}
	return List(calls, Cut) + ", " + Exprs(n.PartitionBy) + ", " + Keys(n.OrderBy)
}

func boundText(bound logical.Bound) string {
	switch {
	case bound.Kind != logical.Offset:
		return If(bound.Kind == logical.Unbounded, "unbounded", "current")
	case bound.Value != nil:
		return Expr(bound.Value)
	}
	return strconv.FormatInt(bound.Rows, 10)
}
