package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// describe returns the name of an operator, and the rest of its line.
func describe(p logical.Plan, isPhysical bool) (name, detail string) {
	switch n := p.(type) {
	case *logical.Scan:
		return "Relation", n.Source.Name() + " " + list(n.Columns, func(c logical.Column) string {
			return c.String() + choose(c.Type.IsNested(), ":"+cut(c.Type.String()), "")
		})
	case *logical.Values:
		return choose(isPhysical, "LocalTableScan", "LocalRelation"), fmt.Sprintf("%s, %d rows", columnList(n.Columns), n.Rows.Len)
	case *logical.Range:
		return "Range", fmt.Sprintf("(%d, %d, step=%d, splits=%d) [%s]", n.Start, n.End, n.Step, physical.RangePartitions(n), n.Column)
	case *logical.Project:
		return "Project", definitionList(n.Exprs, n.Columns)
	case *logical.Filter:
		return "Filter", exprText(n.Condition)
	case *logical.Aggregate:
		return choose(isPhysical, "HashAggregate", "Aggregate"), aggregateText(n, "")
	case *logical.Expand:
		return "Expand", list(n.Projections, exprList) + ", " + columnList(n.Columns)
	case *logical.Generate:
		return "Generate", exprText(n.Rows) + choose(n.Outer, ", outer, ", ", ") + columnList(n.Columns)
	case *logical.Transform:
		return n.Name, exprList(n.Args) + ", " + columnList(n.Columns)
	case *logical.Window:
		return "Window", windowText(n)
	case *logical.GroupLimit:
		return "WindowGroupLimit", fmt.Sprintf("%s, %s, %d", exprList(n.PartitionBy), keyList(n.OrderBy), n.Count)
	case *logical.Sort:
		return "Sort", keyList(n.Keys) + choose(n.Local && !isPhysical, ", local", "")
	case *logical.Limit:
		return "GlobalLimit", limitText(n)
	case *logical.Join:
		return choose(n.Lateral, "LateralJoin", "Join"), joinText(n)
	case *logical.Union:
		return "Union", columnList(n.Columns)
	case *logical.SetOperation:
		return choose(n.Except, "Except", "Intersect"), choose(n.All, "All ", "") + columnList(n.Columns)
	case *logical.Repartition:
		names := [...]string{"Repartition", "RepartitionByRange", "Rebalance", "Coalesce"}
		return names[n.Kind], strconv.Itoa(n.Partitions) + choose(len(n.Keys) > 0, ", "+keyList(n.Keys), "")
	case *logical.With:
		return "WithCTE", fmt.Sprintf("%s#%d", cmp.Or(n.Name, "subquery"), n.ID)
	case *logical.CTERef:
		return "CTERelationRef", fmt.Sprintf("%s#%d %s", n.Name, n.ID, columnList(n.Columns))
	case *logical.Recursion:
		return "UnionLoop", fmt.Sprintf("%s#%d %s", n.Name, n.ID, columnList(n.Columns))
	}
	return describePhysical(p)
}

func describePhysical(p logical.Plan) (name, detail string) {
	switch n := p.(type) {
	case *physical.Scan:
		return "Scan", scanText(n)
	case *physical.Join:
		return n.Strategy.String(), physicalJoinText(n)
	case *physical.PartialAggregate:
		return "HashAggregate", aggregateText(&n.Aggregate, "partial_")
	case *physical.FinalAggregate:
		keys := logical.Refs(n.Columns[:n.KeyCount])
		return "HashAggregate", aggregateText(&logical.Aggregate{Keys: keys, Calls: n.Calls, Columns: n.Columns}, "")
	case *physical.TopN:
		return "TakeOrderedAndProject", fmt.Sprintf("limit=%d, orderBy=%s%s", n.Count, keyList(n.Keys), choose(n.Partial, ", partial", ""))
	case *physical.LocalLimit:
		return "LocalLimit", strconv.FormatInt(n.Count, 10)
	case *physical.CollectLimit:
		return "CollectLimit", limitText(&n.Limit)
	case *physical.Exchange:
		return layoutText(n.Layout)
	case *physical.Stage:
		return "ReusedExchange", fmt.Sprintf("%s, stage %d", columnList(n.Columns), n.ID)
	case *physical.ShuffleRead:
		ways := []string{choose(n.Coalesced, "coalesced", ""), choose(n.Local, "local", ""), choose(n.Skewed, "skewed", "")}
		ways = slices.DeleteFunc(ways, func(way string) bool { return way == "" })
		return "AQEShuffleRead", fmt.Sprintf("%s, partitions=%d", strings.Join(ways, " and "), len(n.Slices))
	}
	return fmt.Sprintf("%T", p), ""
}

func layoutText(l physical.Layout) (name, detail string) {
	switch l.Placement {
	case physical.Single:
		return "Exchange", "SinglePartition"
	case physical.Hashed:
		keys := items(l.Keys, func(key logical.SortKey) string { return exprText(key.Expr) })
		return "Exchange", fmt.Sprintf("hashpartitioning(%s, %d)", keys, l.Partitions)
	case physical.Ranged:
		return "Exchange", fmt.Sprintf("rangepartitioning(%s, %d)", items(l.Keys, keyText), l.Partitions)
	case physical.RoundRobin:
		return "Exchange", fmt.Sprintf("RoundRobinPartitioning(%d)", l.Partitions)
	}
	return choose(l.Origin == physical.Shared, "Materialize", "BroadcastExchange"), ""
}

func limitText(n *logical.Limit) string {
	count := choose(n.Count == logical.NoLimit, "ALL", strconv.FormatInt(n.Count, 10))
	return count + choose(n.Offset > 0, fmt.Sprintf(", offset=%d", n.Offset), "")
}

func joinText(n *logical.Join) string {
	text := n.Type.String()
	if n.Condition != nil {
		text += ", " + exprText(n.Condition)
	}
	return text + choose(n.NullAware, ", null-aware", "")
}

func physicalJoinText(n *physical.Join) string {
	var parts []string
	if len(n.LeftKeys) > 0 {
		parts = []string{exprList(n.LeftKeys), exprList(n.RightKeys)}
	}
	if parts = append(parts, n.Type.String()); n.Strategy != physical.SortMerge {
		parts = append(parts, choose(n.BuildLeft, "BuildLeft", "BuildRight"))
	}
	if n.Residual != nil {
		parts = append(parts, exprText(n.Residual))
	}
	return strings.Join(parts, ", ") + choose(n.NullAware, ", null-aware", "")
}

func aggregateText(n *logical.Aggregate, prefix string) string {
	calls := make([]string, len(n.Calls))
	for i, call := range n.Calls {
		calls[i] = prefix + callText(call) + " AS " + n.Columns[len(n.Keys)+i].String()
	}
	return "keys=" + definitionList(n.Keys, n.Columns) + ", functions=" + list(calls, cut)
}

func callText(call logical.AggregateCall) string {
	text := call.Function.Name + "(" + choose(call.Distinct, "DISTINCT ", "") + items(call.Args, exprText) + ")"
	if call.Filter != nil {
		text += " FILTER (WHERE " + exprText(call.Filter) + ")"
	}
	return text
}

func windowText(n *logical.Window) string {
	calls := make([]string, len(n.Calls))
	for i, call := range n.Calls {
		frame := fmt.Sprintf(" %s(%s, %s)", choose(call.Frame.Range, "RANGE", "ROWS"), boundText(call.Frame.Start), boundText(call.Frame.End))
		calls[i] = callText(call.AggregateCall) + frame + " AS " + n.Columns[i].String()
	}
	return list(calls, cut) + ", " + exprList(n.PartitionBy) + ", " + keyList(n.OrderBy)
}

func boundText(bound logical.Bound) string {
	switch {
	case bound.Kind != logical.Offset:
		return choose(bound.Kind == logical.Unbounded, "unbounded", "current")
	case bound.Value != nil:
		return exprText(bound.Value)
	}
	return strconv.FormatInt(bound.Rows, 10)
}

func scanText(n *physical.Scan) string {
	text := n.Source.Name() + " " + columnList(n.Columns)
	if len(n.Conditions) > 0 {
		text += ", DataFilters: " + exprList(n.Conditions)
	}
	if len(n.Source.PartitionColumns()) > 0 {
		text += ", PartitionFilters: " + exprList(n.PartitionConditions())
	}
	if text += ", PushedFilters: " + list(n.Predicates(), predicateText); len(n.RuntimeFilters) > 0 {
		text += ", RuntimeFilters: " + list(n.RuntimeFilters, func(f physical.RuntimeFilter) string {
			return fmt.Sprintf("%s in stage %d", f.Column, f.Stage)
		})
	}
	fields := items(n.Columns, func(c logical.Column) string { return c.Name + ":" + cut(c.Type.String()) })
	return text + ", ReadSchema: struct<" + fields + ">"
}

var predicateNames = [...]string{
	format.Equal: "EqualTo", format.NotEqual: "NotEqualTo", format.Less: "LessThan", format.LessOrEqual: "LessThanOrEqual",
	format.Greater: "GreaterThan", format.GreaterOrEqual: "GreaterThanOrEqual", format.In: "In",
	format.StartsWith: "StringStartsWith", format.IsNull: "IsNull", format.IsNotNull: "IsNotNull",
}

func predicateText(p format.Predicate) string {
	text := predicateNames[p.Operator] + "(" + p.Column
	if p.Values != nil {
		text += ", " + items(vector.Sequence(p.Values.Len()), func(row int32) string { return cut(logical.FormatValue(p.Values, int(row))) })
	}
	return text + ")"
}
