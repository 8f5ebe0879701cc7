package optimizer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/logical"
)

// An early aggregate pays if its input is large, if it leaves few rows, and if the join would not have dropped most.
const (
	minEarlyRows      = 100_000
	minEarlyReduction = 4
	minJoinSurvival   = 0.5
)

// aggregateBelowJoins aggregates one side of a join by the columns that are needed of it, before the join.
// Precondition: every call rolls up, and reads only that side. If the side is padded with NULLs, the calls must ignore
// such a row, which count(*) does not.
func aggregateBelowJoins(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Aggregate)
		if !ok || len(n.Keys) == 0 || slices.ContainsFunc(n.Keys, isVolatile) {
			return p
		}
		if join := joinBelow(n.Input); join != nil && (join.Type == logical.Inner || join.Type == logical.LeftOuter) {
			return cmp.Or(q.aggregateSide(n, join, true), q.aggregateSide(n, join, false), p)
		}
		return p
	})
}

// aggregateSide returns nil if the rewrite is wrong, or does not pay.
func (q *Query) aggregateSide(n *logical.Aggregate, join *logical.Join, isLeft bool) logical.Plan {
	side := join.Right
	if isLeft {
		side = join.Left
	}
	columns, padded := logical.SetOf(side.Output()), !isLeft && join.Type == logical.LeftOuter
	for _, call := range n.Calls {
		if !canRollUp(call) || call.Filter != nil || padded && len(call.Args) == 0 ||
			slices.ContainsFunc(call.Args, func(arg logical.Expr) bool {
				_, isColumn := arg.(*logical.Ref)
				return !readsOnly(arg, columns) || !isMovable(arg) || padded && !isColumn
			}) {
			return nil
		}
	}
	keys := among(side.Output(), logical.References(append(slices.Clip(n.Keys), join.Condition)...))
	rows := q.Estimates.Rows(side)
	if len(keys) == 0 || sharpKeys(keys).Len() < len(keys) || rows < minEarlyRows || q.Estimates.Rows(join) < minJoinSurvival*rows ||
		q.Estimates.groups(logical.Refs(keys), side) > rows/minEarlyReduction {
		return nil
	}
	t := &twoLevels{Query: q, lower: logical.Aggregate{Keys: logical.Refs(keys), Columns: keys, Input: side}}
	t.keepKeys(n, n.Keys)
	for i, call := range n.Calls {
		t.rollUp(call, n.Columns[len(n.Keys)+i])
	}
	if isLeft {
		return t.finish(logical.WithInputs(join, &t.lower, join.Right))
	}
	return t.finish(logical.WithInputs(join, join.Left, &t.lower))
}
