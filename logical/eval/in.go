package eval

import (
	"math"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// membership is IN over a list of constants.
type membership struct {
	value   operand
	finder  *keys.Finder
	hasNull bool
	key     []*vector.Vector
	out     *vector.Vector
}

func (c *compiler) in(n *logical.In) node {
	list := vector.New(n.Value.Type())
	for _, item := range Describe(c.Env, n.List) {
		if item.Constant == nil {
			return c.inExpressions(n)
		}
		list.AppendRow(item.Constant, 0)
	}
	m := &membership{value: c.flat(n.Value), hasNull: list.Nulls != nil, key: []*vector.Vector{list}}
	table := keys.NewTable(c.Arena, []types.Type{list.Type})
	_, _, _ = table.Load(keys.WorkerPool{}, m.key, list.Len()) // alone, it fails only if its arena is abandoned
	m.finder, m.out = table.NewFinder(c.Arena), c.scratch(types.Boolean)
	return m
}

// inExpressions is IN as a chain of equalities. The value is a lambda's parameter there, so it is computed once.
func (c *compiler) inExpressions(n *logical.In) node {
	// The items cannot mention this column, so any ID that a statement does not reach will do.
	value := logical.Column{ID: math.MaxInt32, Type: n.Value.Type()}
	terms := make([]logical.Expr, len(n.List))
	for i, item := range n.List {
		terms[i] = &logical.Compare{Op: logical.Equal, Left: value.Ref(), Right: item}
	}
	a := &application{operands: []operand{c.flat(n.Value)}, args: make([]*vector.Vector, 1), out: c.scratch(n.Type())}
	matches := c.lambda(&logical.Lambda{Params: []logical.Column{value}, Body: logical.AnyOf(terms...)}, a)
	a.kernel = func(args []*vector.Vector, rows int, out *vector.Vector) error {
		result, err := matches(args, vector.Sequence(rows))
		if err == nil {
			out.Reference(result)
		}
		return err
	}
	return a
}

func (m *membership) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := m.value.flat(in, rows)
	if err != nil {
		return nil, err
	}
	m.key[0] = v
	m.out.Reset(len(rows))
	found := vector.Values[bool](m.out)
	for i, id := range m.finder.Find(m.key, len(rows)) {
		found[i] = id != keys.Absent
	}
	if m.hasNull {
		for i, nulls := 0, m.out.WritableNulls(); i < len(nulls); i++ {
			nulls[i] = !found[i]
		}
	}
	m.out.MergeNulls(v)
	return m.out, nil
}
