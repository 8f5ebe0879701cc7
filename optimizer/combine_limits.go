package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// combineLimits merges stacked limits, and moves a limit below a projection, where it may meet a sort and become a
// top-n. A volatile projection stays below, since it may number its rows.
func combineLimits(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformDown(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Limit)
		if !ok {
			return p
		}
		for inner, ok := n.Input.(*logical.Limit); ok && n.Offset+inner.Offset >= 0; inner, ok = n.Input.(*logical.Limit) {
			count := n.Count
			if left := max(inner.Count-n.Offset, 0); inner.Count != logical.NoLimit && (count == logical.NoLimit || left < count) {
				count = left
			}
			n = &logical.Limit{Count: count, Offset: n.Offset + inner.Offset, Input: inner.Input}
		}
		if project, ok := n.Input.(*logical.Project); ok && !slices.ContainsFunc(project.Exprs, isVolatile) && leadsToSort(project) {
			return logical.WithInputs(project, logical.WithInputs(n, project.Input))
		}
		return n
	})
}

func leadsToSort(n *logical.Project) bool {
	switch n.Input.(type) {
	case *logical.Sort, *logical.Limit:
		return true
	}
	return false
}
