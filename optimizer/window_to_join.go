package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

const (
	// A window is worth replacing if it has at least minJoinedWindowRows, and minRowsPerPartition on average.
	minJoinedWindowRows = 500_000
	minRowsPerPartition = 3
)

// windowToJoin computes aggregates over whole partitions by grouping the rows, and joining the results back. That
// needs no sort, and uses all cores however few the partitions are. Precondition: every frame is a whole partition, and
// no call depends on the order of its rows.
func windowToJoin(q *Query, p logical.Plan) logical.Plan {
	return q.rewriteSharing(p, func(p logical.Plan) logical.Plan {
		if n, ok := p.(*logical.Window); ok && q.isBetterJoined(n) {
			return q.joinedWindow(n)
		}
		return p
	})
}

func (q *Query) isBetterJoined(n *logical.Window) bool {
	needsOrder := func(call logical.WindowCall) bool {
		isWhole := call.Frame.Start.Kind == logical.Unbounded && call.Frame.End.Kind == logical.Unbounded
		return !isWhole || !IgnoresOrder(call.AggregateCall)
	}
	if len(n.OrderBy) > 0 || slices.ContainsFunc(n.Calls, needsOrder) || slices.ContainsFunc(logical.Exprs(n), isVolatile) {
		return false
	}
	rows := q.Estimates.Rows(n.Input)
	return rows >= minJoinedWindowRows && q.Estimates.groups(n.PartitionBy, n.Input) <= rows/minRowsPerPartition && q.canShare(n.Input)
}

func (q *Query) joinedWindow(n *logical.Window) logical.Plan {
	columns := n.Input.Output()
	copied := q.share("window", logical.Renumber(n.Input, q.IDs))
	totals := &logical.Aggregate{Input: copied}
	toCopies, equalities := definitions(columns, logical.Refs(copied.Columns)), []logical.Expr{}
	for _, key := range n.PartitionBy {
		column := q.IDs.Column("key", key.Type())
		totals.Keys, totals.Columns = append(totals.Keys, key), append(totals.Columns, column)
		equalities = append(equalities, &logical.Compare{Op: logical.NullSafeEqual, Left: key, Right: column.Ref()})
	}
	for _, call := range n.Calls {
		totals.Calls = append(totals.Calls, call.AggregateCall)
	}
	totals.Columns = append(totals.Columns, n.Columns...)
	join := &logical.Join{
		Type: logical.Inner, Left: &logical.CTERef{ID: copied.ID, Name: copied.Name, Columns: columns},
		Right: logical.MapExprs(totals, func(e logical.Expr) logical.Expr { return logical.Substitute(e, toCopies) }),
	}
	if len(equalities) > 0 {
		join.Condition = logical.AllOf(equalities...)
	}
	return logical.Keep(join, n.Output())
}
