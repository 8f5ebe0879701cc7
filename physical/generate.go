package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Expand gives a row for each of its projections, a batch at a time.
type Expand struct{ logical.Expand }

func init() { register(&Expand{}) }

// Fields implements Node.
func (n *Expand) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.ExprRows(&c.Projections)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Expand) Meaning() logical.Plan { return &n.Expand }

// Explain implements Node.
func (n *Expand) Explain() (name, detail string) { return plantext.Describe(&n.Expand) }

func (n *Expand) requiredDistribution(int) requirement            { return anyDistribution }
func (n *Expand) requiredOrder(int) []logical.SortKey             { return nil }
func (n *Expand) distribution(inputs []distribution) distribution { return inputs[0].through(nil, nil) }
func (n *Expand) order([]keyList) keyList                         { return nil }
func (n *Expand) partitions() partitionMap                        { return samePartitions }
func (n *Expand) sharing() Sharing                                { return NoSharing }
func (n *Expand) mayDivide() bool                                 { return true }
func (n *Expand) dependsOnOrder() bool                            { return false }
func (n *Expand) deterministic() bool                             { return true }
func (n *Expand) sources() tracer                                 { return noSources }
func (n *Expand) unplan() logical.Plan                            { return &n.Expand }

// Generate joins each row with the elements of an array.
type Generate struct{ logical.Generate }

func init() { register(&Generate{}) }

// Fields implements Node.
func (n *Generate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Expr(&c.Rows)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Generate) Meaning() logical.Plan { return &n.Generate }

// Explain implements Node.
func (n *Generate) Explain() (name, detail string) { return plantext.Describe(&n.Generate) }

func (n *Generate) requiredDistribution(int) requirement            { return anyDistribution }
func (n *Generate) requiredOrder(int) []logical.SortKey             { return nil }
func (n *Generate) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *Generate) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *Generate) partitions() partitionMap                        { return samePartitions }
func (n *Generate) sharing() Sharing                                { return NoSharing }
func (n *Generate) mayDivide() bool                                 { return true }
func (n *Generate) dependsOnOrder() bool                            { return false }
func (n *Generate) deterministic() bool                             { return true }
func (n *Generate) unplan() logical.Plan                            { return &n.Generate }

func (n *Generate) sources() tracer {
	return func(c logical.Column) []source {
		if logical.IndexOf(n.Columns, c.ID) >= 0 {
			return nil
		}
		return sameColumn(c)
	}
}
