package optimizer

import (
	"math"
	"slices"

	"github.com/flint/flint/logical"
)

// separateDistinctAggregates takes apart an aggregate that has DISTINCT calls and no keys, which would run as one task
// and could not spill. Calls with the same arguments and filter get an aggregate of their own, over a grouping by those
// arguments; the other calls get one together; and the single rows are joined. Precondition: the input can be shared.
func separateDistinctAggregates(q *Query, p logical.Plan) logical.Plan {
	return q.rewriteSharing(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Aggregate)
		if !ok || len(n.Keys) > 0 || !slices.ContainsFunc(n.Calls, isSeparable) || q.suitsOneTask(n) {
			return p
		}
		parts := partsOf(n)
		if len(parts) > 1 && !q.canShare(n.Input) {
			return p
		}
		input := n.Input
		if len(parts) > 1 && !isSource(input) {
			input = q.share("rows", logical.Renumber(input, q.IDs))
			input.(*logical.CTERef).Columns = n.Input.Output()
		}
		rows := make([]logical.Plan, len(parts))
		for i, part := range parts {
			part.Input = input
			rows[i] = logical.Rename(logical.Renumber(q.overDistinctRows(part), q.IDs), part.Columns)
		}
		return withOutput(crossJoin(rows), n.Columns)
	})
}

// followingRowOrder names the functions whose result shows the order of their rows, which a grouping would lose.
var followingRowOrder = []string{
	"any_value", "array_agg", "collect_list", "collect_set", "first", "first_value", "last", "last_value", "listagg",
	"max_by", "min_by", "mode", "string_agg",
}

func isSeparable(call logical.AggregateCall) bool {
	return call.Distinct && !slices.Contains(followingRowOrder, call.Function.Name)
}

// suitsOneTask reports whether more stages would cost more than they save: there seem to be few rows, and however many
// there are, the ranges of the DISTINCT arguments allow only few values.
func (q *Query) suitsOneTask(n *logical.Aggregate) bool {
	const fewRows, fewValues = 1 << 18, 1 << 16
	values := 0.0
	for _, call := range n.Calls {
		if !call.Distinct {
			continue
		}
		ref, isColumn := call.Args[0].(*logical.Ref)
		if !isColumn || len(call.Args) > 1 || !ref.Type().IsNumeric() || ref.Type().IsFloating() {
			return false
		}
		column := q.Estimates.column(n.Input, ref.Column.ID)
		if !column.ranged {
			return false
		}
		values += (column.most-column.least)*math.Pow10(ref.Type().Scale()) + 1
	}
	return values <= fewValues && q.Estimates.Rows(n.Input) <= fewRows
}

// isSource reports whether reading some columns of p again costs no more than reading a copy of them would.
func isSource(p logical.Plan) bool {
	if n, ok := p.(*logical.Project); ok {
		return !slices.ContainsFunc(n.Exprs, func(e logical.Expr) bool { return !isTrivial(e) }) && isSource(n.Input)
	}
	_, isFilter := p.(*logical.Filter)
	return !isFilter && isCheap(p)
}

// partsOf deals out the calls of n to aggregates that have no input yet.
func partsOf(n *logical.Aggregate) (parts []*logical.Aggregate) {
	for i, call := range n.Calls {
		at := slices.IndexFunc(parts, func(part *logical.Aggregate) bool { return readSameRows(part.Calls[0], call) })
		if at < 0 {
			at = len(parts)
			parts = append(parts, &logical.Aggregate{})
		}
		parts[at].Calls = append(parts[at].Calls, call)
		parts[at].Columns = append(parts[at].Columns, n.Columns[i])
	}
	return parts
}

func readSameRows(a, b logical.AggregateCall) bool {
	if !isSeparable(a) || !isSeparable(b) {
		return isSeparable(a) == isSeparable(b) && a.Distinct == b.Distinct
	}
	isSame := func(a, b logical.Expr) bool { return logical.Same(a, b) && !isVolatile(a) }
	return slices.EqualFunc(a.Args, b.Args, isSame) && slices.EqualFunc(logical.Conjuncts(a.Filter), logical.Conjuncts(b.Filter), isSame)
}

// overDistinctRows returns a part with plain calls over a grouping, if its calls are separable.
func (q *Query) overDistinctRows(part *logical.Aggregate) logical.Plan {
	first := part.Calls[0]
	if !isSeparable(first) {
		return part
	}
	groups := &logical.Aggregate{Input: logical.Where(part.Input, logical.Conjuncts(first.Filter)...)}
	args := slices.Clone(first.Args)
	for i, arg := range first.Args {
		// A function may need a constant as such. The first is a key all the same, so that no rows make no group.
		if isConstant := logical.References(arg).Len() == 0 && !isVolatile(arg); i == 0 || !isConstant {
			column := q.IDs.Column(nameOf(arg), arg.Type())
			groups.Keys = append(groups.Keys, arg)
			groups.Columns = append(groups.Columns, column)
			args[i] = column.Ref()
		}
	}
	plain := &logical.Aggregate{Columns: part.Columns, Input: groups}
	for _, call := range part.Calls {
		plain.Calls = append(plain.Calls, logical.AggregateCall{Function: call.Function, Args: args})
	}
	return plain
}

// crossJoin makes a balanced tree, so that each column is copied only a few times.
func crossJoin(plans []logical.Plan) logical.Plan {
	if len(plans) == 1 {
		return plans[0]
	}
	middle := len(plans) / 2
	return &logical.Join{Left: crossJoin(plans[:middle]), Right: crossJoin(plans[middle:])}
}
