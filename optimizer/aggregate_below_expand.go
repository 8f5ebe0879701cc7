package optimizer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/logical"
)

// minExpandReduction is how many rows must merge for a further aggregate to pay.
const minExpandReduction = 2

// aggregateBelowExpand aggregates by all the keys of some grouping sets, before each row is copied for each set.
// Precondition: every call rolls up, and reads the same values in every set.
func aggregateBelowExpand(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		if n, ok := p.(*logical.Aggregate); ok && !slices.ContainsFunc(n.Keys, isVolatile) {
			if expand, ok := n.Input.(*logical.Expand); ok && len(expand.Projections) > 1 {
				return cmp.Or(q.aggregateFirst(n, expand), p)
			}
		}
		return p
	})
}

// aggregateFirst returns nil if the rewrite is wrong, or does not pay.
func (q *Query) aggregateFirst(n *logical.Aggregate, expand *logical.Expand) logical.Plan {
	isKey, _ := marksOf(expand.Columns, logical.References(n.Keys...))
	narrowed := &logical.Expand{Columns: where(expand.Columns, isKey)}
	common := definitions(expand.Columns, expand.Projections[0])
	for _, projection := range expand.Projections {
		narrowed.Projections = append(narrowed.Projections, where(projection, isKey))
		for i, column := range expand.Columns {
			if !logical.Same(common[column.ID], projection[i]) {
				delete(common, column.ID)
			}
		}
	}
	input, keyExprs := expand.Input, slices.Concat(narrowed.Projections...)
	keys, rows := among(input.Output(), logical.References(keyExprs...)), q.Estimates.Rows(input)
	if len(keys) == 0 || sharpKeys(keys).Len() < len(keys) || slices.ContainsFunc(keyExprs, isVolatile) ||
		rows < minEarlyRows || q.Estimates.groups(logical.Refs(keys), input) > rows/minExpandReduction {
		return nil
	}
	t := &twoLevels{Query: q, lower: logical.Aggregate{Keys: logical.Refs(keys), Columns: keys, Input: input}}
	t.keepKeys(n, n.Keys)
	for i, call := range n.Calls {
		call.Args = slices.Clone(call.Args)
		for a, arg := range call.Args {
			if call.Args[a] = logical.Substitute(arg, common); isVolatile(call.Args[a]) || !readsOnly(call.Args[a], logical.SetOf(input.Output())) {
				return nil
			}
		}
		if !canRollUp(call) || call.Filter != nil {
			return nil
		}
		t.rollUp(call, n.Columns[len(n.Keys)+i])
	}
	// The parts pass through the sets under new IDs, which the upper level then reads.
	copies := map[logical.ColumnID]logical.Expr{}
	for _, part := range t.lower.Columns[len(keys):] {
		copied := q.IDs.Column(part.Name, part.Type)
		narrowed.Columns, copies[part.ID] = append(narrowed.Columns, copied), copied.Ref()
		for i := range narrowed.Projections {
			narrowed.Projections[i] = append(narrowed.Projections[i], part.Ref())
		}
	}
	for i := range t.upper.Calls {
		t.upper.Calls[i].Args = []logical.Expr{logical.Substitute(t.upper.Calls[i].Args[0], copies)}
	}
	narrowed.Input = &t.lower
	return t.finish(narrowed)
}
