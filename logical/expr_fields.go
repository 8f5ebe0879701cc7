package logical

import "github.com/flint/flint/types"

// Type implements Expr.
func (n *Ref) Type() types.Type { return n.Column.Type }

// Fields implements Expr.
func (n *Ref) Fields(v Visitor) Expr {
	c := *n
	v.Column(&c.Column)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Literal) Type() types.Type { return n.Value.Type }

// Fields implements Expr.
func (n *Literal) Fields(Visitor) Expr { return n }

// Type implements Expr.
func (n *Call) Type() types.Type { return n.Result }

// Fields implements Expr.
func (n *Call) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Args)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Cast) Type() types.Type { return n.To }

// Fields implements Expr.
func (n *Cast) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Input)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Compare) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *Compare) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Left)
	v.Expr(&c.Right)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *And) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *And) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Terms)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Or) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *Or) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Terms)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Not) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *Not) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Input)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *IsNull) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *IsNull) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Input)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *In) Type() types.Type { return types.Boolean }

// Fields implements Expr.
func (n *In) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Value)
	v.Exprs(&c.List)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Case) Type() types.Type { return n.Else.Type() }

// Fields implements Expr.
func (n *Case) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Conditions)
	v.Exprs(&c.Results)
	v.Expr(&c.Else)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Coalesce) Type() types.Type { return n.Args[0].Type() }

// Fields implements Expr.
func (n *Coalesce) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Args)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *GetField) Type() types.Type {
	t := n.Input.Type()
	if t.Kind() == types.KindArray {
		return types.Array(t.Element().Fields()[n.Index].Type)
	}
	return t.Fields()[n.Index].Type
}

// Fields implements Expr.
func (n *GetField) Fields(v Visitor) Expr {
	c := *n
	v.Expr(&c.Input)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Lambda) Type() types.Type { return n.Body.Type() }

// Fields implements Expr.
func (n *Lambda) Fields(v Visitor) Expr {
	c := *n
	v.Columns(&c.Params)
	v.Expr(&c.Body)
	return Rebuilt(v, n, c)
}

// Type implements Expr.
func (n *Subquery) Type() types.Type {
	if n.Kind == ScalarSubquery {
		return n.Plan.Output()[0].Type
	}
	return types.Boolean
}

// Fields implements Expr.
func (n *Subquery) Fields(v Visitor) Expr {
	c := *n
	v.Exprs(&c.Values)
	v.Plan(&c.Plan)
	return Rebuilt(v, n, c)
}
