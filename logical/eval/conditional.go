package eval

import (
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

type caseWhen struct {
	conditions []selector
	// results has one more than conditions: the ELSE.
	results      []operand
	rest, places []int32
	placeOf      []int32
	// otherwise is the ELSE, if that is a constant of fixed width. All rows get it first, so none need be picked out for it.
	otherwise *vector.Vector
	out       *vector.Vector
}

func (c *compiler) caseWhen(n *logical.Case) node {
	node := &caseWhen{out: c.scratch(n.Type())}
	for i, condition := range n.Conditions {
		node.conditions = append(node.conditions, c.selector(condition))
		if i == 0 {
			defer c.branch()()
		}
		node.results = append(node.results, c.flat(n.Results[i]))
	}
	node.results = append(node.results, c.flat(n.Else))
	if constant, ok := n.Else.(*logical.Literal); ok && constant.Value.Layout() < vector.Views {
		node.otherwise = constant.Value
	}
	return node
}

func (n *caseWhen) values(in *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	if n.otherwise == nil {
		n.out.Reset(len(rows))
	} else {
		n.out.Reset(0)
		n.out.AppendRange(n.otherwise, 0, len(rows))
	}
	if len(rows) < in.Len {
		n.placeOf = vector.Sized(n.placeOf, in.Len)
		for place, row := range rows {
			n.placeOf[row] = int32(place)
		}
	}
	rest := rows
	for i, result := range n.results {
		taken := rest
		if i < len(n.conditions) {
			if taken, err = n.conditions[i].selectTrue(in, rest); err != nil {
				return nil, err
			}
		}
		if len(taken) == 0 {
			continue
		}
		if len(taken) == len(rows) {
			return result.node.values(in, rows)
		}
		v, err := result.plain(in, taken, false)
		if err != nil {
			return nil, err
		}
		n.out.Scatter(v, n.placesOf(taken, len(rows) == in.Len))
		if len(taken) == len(rest) || n.otherwise != nil && i == len(n.conditions)-1 {
			break
		}
		n.rest = vector.Difference(n.rest, rest, taken)
		rest = n.rest
	}
	return n.out, nil
}

func (n *caseWhen) placesOf(rows []int32, same bool) []int32 {
	if same {
		return rows
	}
	n.places = vector.Sized(n.places, len(rows))
	simd.Gather(n.places, n.placeOf, rows)
	return n.places
}

type coalesce struct {
	args []operand
	open undecided
	out  *vector.Vector
}

func (c *compiler) coalesce(n *logical.Coalesce) node {
	node := &coalesce{args: []operand{c.flat(n.Args[0])}, out: c.scratch(n.Type())}
	defer c.branch()()
	for _, arg := range n.Args[1:] {
		node.args = append(node.args, c.flat(arg))
	}
	return node
}

func (n *coalesce) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.args[0].flat(in, rows)
	if err != nil || v.Nulls == nil {
		return v, err
	}
	n.out.Reset(0)
	n.out.AppendRange(v, 0, len(rows))
	open := &n.open
	open.start(rows)
	for _, arg := range n.args[1:] {
		kept := 0
		for i, null := range v.Nulls {
			open.rows[kept], open.places[kept] = open.rows[i], open.places[i]
			kept += vector.OneIf(null)
		}
		if open.rows, open.places = open.rows[:kept], open.places[:kept]; kept == 0 {
			break
		}
		if v, err = arg.flat(in, open.rows); err != nil {
			return nil, err
		}
		n.out.Scatter(v, open.places)
	}
	return n.out, nil
}
