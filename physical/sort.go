package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Sort orders each partition, for the node above it.
type Sort struct {
	Keys  []logical.SortKey
	Input logical.Plan
}

func init() { register(&Sort{}) }

// Output implements Node.
func (n *Sort) Output() []logical.Column { return n.Input.Output() }

// Fields implements Node.
func (n *Sort) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Sort) Meaning() logical.Plan { return n.Input }

// Explain implements Node.
func (n *Sort) Explain() (name, detail string) { return "Sort", plantext.Keys(n.Keys) }

func (n *Sort) requiredDistribution(int) requirement            { return anyDistribution }
func (n *Sort) requiredOrder(int) []logical.SortKey             { return nil }
func (n *Sort) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *Sort) order([]keyList) keyList                         { return keysOf(n.Keys) }
func (n *Sort) partitions() partitionMap                        { return samePartitions }
func (n *Sort) sharing() Sharing                                { return NoSharing }
func (n *Sort) mayDivide() bool                                 { return true }
func (n *Sort) dependsOnOrder() bool                            { return false }
func (n *Sort) deterministic() bool                             { return true }
func (n *Sort) sources() tracer                                 { return sameColumn }
func (n *Sort) unplan() logical.Plan                            { return n.Input }

// WithoutSort returns the input of p if that is a Sort, and otherwise p.
func WithoutSort(p logical.Plan) logical.Plan {
	if sort, ok := p.(*Sort); ok {
		return sort.Input
	}
	return p
}

// OrderBy is an order that the query asks for. It does no work, and only requires the order of its input. So the
// request outlives a plan that met it with no sort, such as a merge join that later becomes a hash join.
type OrderBy struct{ logical.Sort }

func init() { register(&OrderBy{}) }

// Fields implements Node.
func (n *OrderBy) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *OrderBy) Meaning() logical.Plan { return &n.Sort }

// Explain implements Node.
func (n *OrderBy) Explain() (name, detail string) { return "", "" }

func (n *OrderBy) requiredOrder(int) []logical.SortKey             { return n.Keys }
func (n *OrderBy) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *OrderBy) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *OrderBy) partitions() partitionMap                        { return samePartitions }
func (n *OrderBy) sharing() Sharing                                { return NoSharing }
func (n *OrderBy) mayDivide() bool                                 { return !n.Local }
func (n *OrderBy) dependsOnOrder() bool                            { return false }
func (n *OrderBy) deterministic() bool                             { return true }
func (n *OrderBy) sources() tracer                                 { return sameColumn }
func (n *OrderBy) unplan() logical.Plan                            { return &n.Sort }

func (n *OrderBy) requiredDistribution(int) requirement {
	if n.Local {
		return anyDistribution
	}
	return requirement{kind: ranged, order: n.Keys}
}
