package optimizer

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// canRollUp reports whether a call can be computed from its own results over parts of the rows, and whether computing
// it for rows that are then dropped is harmless: a sum of BIGINTs could overflow.
func canRollUp(call logical.AggregateCall) bool {
	if call.Distinct {
		return false
	}
	switch call.Function {
	case aggregate.Count, aggregate.Min, aggregate.Max:
		return true
	case aggregate.Avg:
		return call.Args[0].Type() == types.Double
	case aggregate.Sum:
		const roomyDigits = 28
		t := call.Args[0].Type()
		return t.IsNumeric() && t != types.BigInt && t.Precision() <= roomyDigits
	}
	return false
}

// twoLevels builds an aggregate as an upper one over a lower one, under a projection that restores its columns.
type twoLevels struct {
	*Query
	lower, upper logical.Aggregate
	results      logical.Project
}

// keepKeys gives the upper level the keys of n, computed by exprs. It comes before any call.
func (t *twoLevels) keepKeys(n *logical.Aggregate, exprs []logical.Expr) {
	keys := slices.Clone(n.Columns[:len(n.Keys)])
	t.upper.Keys, t.upper.Columns = exprs, keys
	t.results.Exprs, t.results.Columns = logical.Refs(keys), n.Columns
}

// addUpper adds a call to the upper level, and returns its result.
func (t *twoLevels) addUpper(call logical.AggregateCall, column logical.Column) logical.Expr {
	t.upper.Calls, t.upper.Columns = append(t.upper.Calls, call), append(t.upper.Columns, column)
	return column.Ref()
}

// rollUp computes a call in both levels.
func (t *twoLevels) rollUp(call logical.AggregateCall, result logical.Column) {
	t.results.Exprs = append(t.results.Exprs, t.combined(call, result))
}

func (t *twoLevels) combined(call logical.AggregateCall, result logical.Column) logical.Expr {
	if call.Function == aggregate.Avg {
		sum, count := call, call
		sum.Function, count.Function = aggregate.Sum, aggregate.Count
		return &logical.Call{Function: builtin.Lookup("try_divide"), Result: types.Double, Args: []logical.Expr{
			t.combined(sum, logical.Column{Name: "sum", Type: types.Double}),
			castTo(t.combined(count, logical.Column{Name: "count", Type: types.BigInt}), types.Double),
		}}
	}
	part := t.IDs.Column(result.Name, result.Type)
	t.lower.Calls, t.lower.Columns = append(t.lower.Calls, call), append(t.lower.Columns, part)
	combine := call.Function
	if combine == aggregate.Count {
		combine = aggregate.Sum
	}
	whole := castTo(t.addUpper(t.aggregate(combine, part.Ref())), result.Type)
	if call.Function == aggregate.Count {
		whole = &logical.Coalesce{Args: []logical.Expr{whole, logical.Integer(types.BigInt, 0)}}
	}
	return whole
}

// finish returns the whole, given what the upper level reads.
func (t *twoLevels) finish(input logical.Plan) logical.Plan {
	t.upper.Input, t.results.Input = input, &t.upper
	return &t.results
}
