package optimizer

import (
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// JoinOrder is the order that a tree of joins was given, beside the one that it had.
type JoinOrder struct{ Chosen, Written CostedOrder }

// CostedOrder is a way to join some relations.
type CostedOrder struct {
	// Order names the relations, with each join in parentheses.
	Order string
	// Cost is the estimated work, in units of one row that a join gives.
	Cost float64
}

// asWritten returns the tree of the plan that the graph was gathered from.
func (o *orderer) asWritten(root logical.Plan) *joinTree {
	next := 0 // relations are numbered from left to right
	leaf := func() *joinTree {
		next++
		return o.leaves[next-1]
	}
	var treeOf func(logical.Plan) *joinTree
	treeOf = func(p logical.Plan) *joinTree {
		n := joinBelow(p)
		if n == nil {
			return leaf()
		}
		tree := &joinTree{left: treeOf(n.Left)}
		if n.Type == logical.Inner {
			tree.right = treeOf(n.Right)
		} else {
			tree.right = leaf()
		}
		tree.set = tree.left.set | tree.right.set
		tree.rows = o.rows(tree.set)
		return tree
	}
	return treeOf(root)
}

func (o *orderer) describe(t *joinTree) CostedOrder {
	if t.left == nil {
		return CostedOrder{Order: relationName(o.relations[t.set.first()].plan)}
	}
	left, right := o.describe(t.left), o.describe(t.right)
	cost := joinCost(&joinTree{rows: t.left.rows, cost: left.Cost}, &joinTree{rows: t.right.rows, cost: right.Cost},
		o.link(t.left.set, t.right.set), t.rows)
	return CostedOrder{Order: "(" + left.Order + " JOIN " + right.Order + ")", Cost: cost}
}

// relationName names an input of a join by its first source, and by its first column, which tells two uses apart.
func relationName(p logical.Plan) string {
	leaf := p
	for len(logical.Inputs(leaf)) > 0 {
		leaf = logical.Inputs(leaf)[0]
	}
	var name string
	switch n := leaf.(type) {
	case *logical.Scan:
		name = n.Source.Name()
		name = name[strings.LastIndexAny(strings.TrimRight(name, `/\`), `/\ `)+1:]
	case *logical.CTERef:
		name = n.Name
	default:
		name, _ = plantext.Describe(leaf)
	}
	columns := p.Output()
	return name + plantext.Columns(columns[:min(len(columns), 1)])
}
