package eval

import (
	"cmp"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// compiler builds nodes in the order in which they will run. It keeps its first error, and carries on.
type compiler struct {
	Context
	input *logical.ColumnIndex
	// computed holds what is sure to have been computed, for all rows, by the time that the next node runs.
	computed logical.ExprMap[*remembered]
	facts    map[logical.Expr]facts
	// inBranch is set below a node that may skip its operand, or some of its rows.
	inBranch bool
	// inEntries is set below a perEntry node.
	inEntries bool
	err       error
}

func newCompiler(context Context, input []logical.Column) *compiler {
	return &compiler{Context: context, input: logical.NewColumnIndex(input), facts: map[logical.Expr]facts{}}
}

func (c *compiler) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *compiler) scratch(t types.Type) *vector.Vector { return vector.NewIn(c.Arena, t) }

// spare is a scratch vector that is made at its first use. Many are never used, and that of a wide struct is large.
type spare struct {
	arena *memory.Arena
	typ   types.Type
	made  *vector.Vector
}

func (c *compiler) spare(t types.Type) spare { return spare{arena: c.Arena, typ: t} }

func (s *spare) vector() *vector.Vector {
	if s.made == nil {
		s.made = vector.NewIn(s.arena, s.typ)
	}
	return s.made
}

func (c *compiler) nodes(exprs []logical.Expr) []node {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.node(e)
	}
	return nodes
}

// branch marks what is compiled from now on as conditional, until the function that it returns is called.
func (c *compiler) branch() (end func()) {
	was := c.inBranch
	c.inBranch = true
	return func() { c.inBranch = was }
}

func (c *compiler) node(e logical.Expr) node {
	switch n := e.(type) {
	case *logical.Ref:
		return &reference{position: c.position(n.Column), out: c.spare(n.Type())}
	case *logical.Literal:
		return &literal{value: n.Value, out: vector.New(n.Type())}
	}
	if earlier, ok := c.computed.Get(e); ok {
		return &recalled{earlier: earlier, out: c.spare(e.Type())}
	}
	var compiled node
	if entries := c.perEntry(e); entries != nil {
		compiled = entries
	} else {
		compiled = c.operator(e)
	}
	if c.inBranch || c.factsOf(e).volatile {
		return compiled
	}
	kept := &remembered{node: compiled}
	c.computed.Add(e, kept)
	return kept
}

func (c *compiler) position(column logical.Column) int {
	position := c.input.Find(column.ID)
	if position < 0 {
		c.fail(types.InternalError.Errorf("the column %s#%d is not in the input", column.Name, column.ID))
	}
	return position
}

func (c *compiler) operator(e logical.Expr) node {
	switch n := e.(type) {
	case *logical.Call:
		return c.call(n)
	case *logical.Cast:
		return c.cast(n)
	case *logical.Compare:
		return c.comparison(n)
	case *logical.And:
		return c.connective(n.Terms, false)
	case *logical.Or:
		return c.connective(n.Terms, true)
	case *logical.Not:
		return &negation{input: c.flat(n.Input), out: c.scratch(types.Boolean)}
	case *logical.IsNull:
		return &nullTest{input: c.node(n.Input), negated: n.Negated, out: c.scratch(types.Boolean)}
	case *logical.In:
		return c.in(n)
	case *logical.Case:
		return c.caseWhen(n)
	case *logical.Coalesce:
		return c.coalesce(n)
	case *logical.GetField:
		return c.field(n)
	case *logical.Tentative:
		defer c.branch()()
		return &tentative{condition: c.node(n.Condition), always: c.node(logical.True)}
	}
	c.fail(types.UnsupportedFeature.Errorf("%s cannot be computed in this place", logical.Format(e)))
	return nil
}

func (c *compiler) selector(e logical.Expr) selector {
	if entries := c.perEntry(e); entries != nil {
		return entries
	}
	switch n := e.(type) {
	case *logical.Compare:
		return c.comparison(n)
	case *logical.And:
		return c.conjunction(n.Terms)
	case *logical.Or:
		return c.disjunction(n.Terms)
	}
	return &truthTest{input: c.flat(e)}
}

type reference struct {
	position int
	out      spare
}

func (r *reference) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	return subset(in.Columns[r.position], in, rows, &r.out), nil
}

// subset returns the given rows of a vector that has all those of a batch.
func subset(all *vector.Vector, in *vector.Batch, rows []int32, out *spare) *vector.Vector {
	if len(rows) == in.Len {
		return all
	}
	scratch := out.vector()
	scratch.Gather(all, rows)
	return scratch
}

type literal struct{ value, out *vector.Vector }

func (l *literal) values(_ *vector.Batch, rows []int32) (*vector.Vector, error) {
	l.out.Slice(l.value, 0, len(rows))
	return l.out, nil
}

// remembered keeps its result for the recalled nodes that run after it.
type remembered struct {
	node   node
	result *vector.Vector
}

func (r *remembered) values(in *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	r.result, err = r.node.values(in, rows)
	return r.result, err
}

type recalled struct {
	earlier *remembered
	out     spare
}

func (r *recalled) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	return subset(r.earlier.result, in, rows, &r.out), nil
}

// operand is a node with room to change the encoding of its result.
type operand struct {
	node    node
	scratch *vector.Vector
}

func (c *compiler) flat(e logical.Expr) operand { return operand{c.node(e), c.scratch(e.Type())} }

func (o operand) flat(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := o.node.values(in, rows)
	if err != nil {
		return nil, err
	}
	return v.Flat(o.scratch), nil
}

// plain returns a flat or constant vector, or if that is allowed, a narrow one.
func (o operand) plain(in *vector.Batch, rows []int32, allowNarrow bool) (*vector.Vector, error) {
	v, err := o.node.values(in, rows)
	if err != nil || allowNarrow && v.Encoding == vector.Narrow {
		return v, err
	}
	return v.Plain(o.scratch), nil
}
