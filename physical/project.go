package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Project computes new columns from each row.
type Project struct{ logical.Project }

func init() { register(&Project{}) }

// Fields implements Node.
func (n *Project) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Exprs)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Project) Meaning() logical.Plan { return &n.Project }

// Explain implements Node.
func (n *Project) Explain() (name, detail string) { return plantext.Describe(&n.Project) }

func (n *Project) requiredDistribution(int) requirement { return anyDistribution }
func (n *Project) requiredOrder(int) []logical.SortKey  { return nil }
func (n *Project) distribution(inputs []distribution) distribution {
	return inputs[0].through(n.Exprs, n.Columns)
}
func (n *Project) order(inputs []keyList) keyList { return inputs[0].through(n.Exprs, n.Columns) }
func (n *Project) partitions() partitionMap       { return samePartitions }
func (n *Project) sharing() Sharing               { return NoSharing }
func (n *Project) mayDivide() bool                { return true }
func (n *Project) dependsOnOrder() bool           { return false }
func (n *Project) deterministic() bool            { return true }
func (n *Project) sources() tracer                { return computedBy(n.Exprs, n.Columns) }
func (n *Project) unplan() logical.Plan           { return &n.Project }

// Filter keeps the rows for which a condition holds.
type Filter struct{ logical.Filter }

func init() { register(&Filter{}) }

// Fields implements Node.
func (n *Filter) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Expr(&c.Condition)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Filter) Meaning() logical.Plan { return &n.Filter }

// Explain implements Node.
func (n *Filter) Explain() (name, detail string) { return plantext.Describe(&n.Filter) }

func (n *Filter) requiredDistribution(int) requirement            { return anyDistribution }
func (n *Filter) requiredOrder(int) []logical.SortKey             { return nil }
func (n *Filter) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *Filter) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *Filter) partitions() partitionMap                        { return samePartitions }
func (n *Filter) sharing() Sharing                                { return NoSharing }
func (n *Filter) mayDivide() bool                                 { return true }
func (n *Filter) dependsOnOrder() bool                            { return false }
func (n *Filter) deterministic() bool                             { return true }
func (n *Filter) sources() tracer                                 { return sameColumn }
func (n *Filter) unplan() logical.Plan                            { return &n.Filter }
