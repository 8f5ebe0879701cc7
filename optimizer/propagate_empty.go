package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// propagateEmptyRelation removes the operators that are known to give no rows, and the joins that have nothing to
// match. An aggregate with no keys stays, because it gives a row for no input.
func propagateEmptyRelation(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *logical.Filter:
			if isEmpty(n.Input) || isNever(n.Condition) {
				return logical.Empty(p.Output())
			}
		case *logical.Limit:
			if isEmpty(n.Input) || n.Count == 0 {
				return logical.Empty(p.Output())
			}
		case *logical.Aggregate:
			if isEmpty(n.Input) && len(n.Keys) > 0 {
				return logical.Empty(p.Output())
			}
		case *logical.Project, *logical.Sort, *logical.Window, *logical.Generate, *logical.Expand, *logical.GroupLimit,
			*logical.Repartition:
			if isEmpty(logical.Inputs(p)[0]) {
				return logical.Empty(p.Output())
			}
		case *logical.Union:
			return unionOfRest(n)
		case *logical.Join:
			return joinOfRest(n)
		}
		return p
	})
}

func isEmpty(p logical.Plan) bool {
	values, ok := p.(*logical.Values)
	return ok && values.Rows.Len == 0
}

func isNever(condition logical.Expr) bool {
	return slices.ContainsFunc(logical.Conjuncts(condition), func(e logical.Expr) bool { return isLiteral(e) && !isTrue(e) })
}

func unionOfRest(n *logical.Union) logical.Plan {
	if !slices.ContainsFunc(n.Inputs, isEmpty) {
		return n
	}
	switch inputs := slices.DeleteFunc(slices.Clone(n.Inputs), isEmpty); len(inputs) {
	case 0:
		return logical.Empty(n.Columns)
	case 1:
		return logical.Rename(inputs[0], n.Columns)
	default:
		return &logical.Union{Columns: n.Columns, Inputs: inputs}
	}
}

func joinOfRest(n *logical.Join) logical.Plan {
	if !isEmpty(n.Left) && !isEmpty(n.Right) && (n.NullAware || !isNever(n.Condition)) {
		return n
	}
	var kept logical.Plan
	switch left, right := n.Type.KeepsUnmatchedLeft() && !isEmpty(n.Left), n.Type.KeepsUnmatchedRight() && !isEmpty(n.Right); {
	case left && right:
		return n
	case left:
		kept = n.Left
	case right:
		kept = n.Right
	default:
		return logical.Empty(n.Output())
	}
	padded, present := logical.Keep(kept, n.Output()), logical.SetOf(kept.Output())
	for i, c := range padded.Columns {
		if c.ID == n.Exists.ID {
			padded.Exprs[i] = logical.False
		} else if !present.Has(c.ID) {
			padded.Exprs[i] = logical.Null(c.Type)
		}
	}
	return padded
}
