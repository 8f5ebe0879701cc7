package logical

import "github.com/flint/flint/types"

// The nodes here come only from the optimizer. Each may drop rows early that something above would drop anyway.

// GroupLimit may drop the rows that rank beyond Count, in OrderBy, among those with equal PartitionBy.
type GroupLimit struct {
	PartitionBy []Expr
	OrderBy     []SortKey
	Count       int64
	// Dense counts distinct values of the order, and not rows. Ties with a row that is kept are always kept.
	Dense bool
	Input Plan
}

// Output implements Plan.
func (n *GroupLimit) Output() []Column { return n.Input.Output() }

// Fields implements Plan.
func (n *GroupLimit) Fields(v Visitor) Plan {
	c := *n
	v.Exprs(&c.PartitionBy)
	v.SortKeys(&c.OrderBy)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Tentative is a filter's condition that is tried on rows it might never have seen. If it raises an error, it is true.
type Tentative struct{ Condition Expr }

// Type implements Expr.
func (n *Tentative) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *Tentative) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Condition)
	return Rebuilt(v, n, c)
}
