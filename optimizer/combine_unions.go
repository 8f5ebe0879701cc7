package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// combineUnions merges a union into the union above it, also through a projection that only renames its columns.
func combineUnions(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformDown(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Union)
		if !ok {
			return p
		}
		if inputs := appendBranches(nil, n); !slices.Equal(inputs, n.Inputs) {
			return &logical.Union{Columns: n.Columns, Inputs: inputs}
		}
		return p
	})
}

func appendBranches(branches []logical.Plan, p logical.Plan) []logical.Plan {
	below := p
	if n, ok := p.(*logical.Project); ok && slices.EqualFunc(n.Exprs, n.Input.Output(), isRefTo) {
		below = n.Input
	}
	union, ok := below.(*logical.Union)
	if !ok {
		return append(branches, p)
	}
	for _, input := range union.Inputs {
		branches = appendBranches(branches, input)
	}
	return branches
}
