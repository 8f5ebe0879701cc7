package eval

import "github.com/flint/flint/logical"

// facts is what the compiler asks of every node. It is remembered, so that a deep expression compiles in linear time.
type facts struct {
	volatile, hasSubquery bool
	// calls is set if there is a function or a cast in the node.
	calls bool
	// column is one that the node reads, if any, and several tells whether it reads another.
	column  logical.Column
	several bool
}

func (f *facts) read(column logical.Column) {
	if column.ID != 0 {
		f.several, f.column = f.several || f.column.ID != 0 && f.column.ID != column.ID, column
	}
}

func (f facts) foldable() bool { return f.column.ID == 0 && !f.volatile && !f.hasSubquery }

func (c *compiler) factsOf(e logical.Expr) (f facts) {
	switch n := e.(type) {
	case *logical.Literal:
		return f
	case *logical.Ref:
		return facts{column: n.Column}
	}
	f, known := c.facts[e]
	if known {
		return f
	}
	switch n := e.(type) {
	case *logical.Lambda, *logical.Subquery:
		f.volatile, f.hasSubquery = !logical.IsDeterministic(e), logical.HasSubquery(e)
		logical.EachReference(e, f.read)
	default:
		call, isCall := n.(*logical.Call)
		_, isCast := n.(*logical.Cast)
		f.volatile, f.calls = isCall && call.Function.Volatile, isCall || isCast
		for _, operand := range logical.Operands(e) {
			inner := c.factsOf(operand)
			f.volatile, f.hasSubquery, f.several = f.volatile || inner.volatile, f.hasSubquery || inner.hasSubquery, f.several || inner.several
			f.calls = f.calls || inner.calls
			f.read(inner.column)
		}
	}
	c.facts[e] = f
	return f
}
