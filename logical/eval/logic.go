package eval

import (
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// connective is AND or OR as a value. A term that equals decisive settles its row.
type connective struct {
	terms    []operand
	decisive bool
	open     undecided
	out      *vector.Vector
}

func (c *compiler) connective(terms []logical.Expr, decisive bool) node {
	n := &connective{terms: []operand{c.flat(terms[0])}, decisive: decisive, out: c.scratch(types.Boolean)}
	defer c.branch()()
	for _, term := range terms[1:] {
		n.terms = append(n.terms, c.flat(term))
	}
	return n
}

// undecided tracks the rows that still need a result, and where in the result each goes.
type undecided struct{ rows, places []int32 }

func (u *undecided) start(rows []int32) {
	u.rows = append(u.rows[:0], rows...)
	u.places = append(u.places[:0], vector.Sequence(len(rows))...)
}

func (n *connective) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	n.out.Reset(len(rows))
	results, unknown := vector.Values[bool](n.out), n.out.WritableNulls()
	for i := range results {
		results[i] = !n.decisive
	}
	open := &n.open
	open.start(rows)
	for _, term := range n.terms {
		v, err := term.flat(in, open.rows)
		if err != nil {
			return nil, err
		}
		kept := 0
		for i, value := range vector.Values[bool](v) {
			place := open.places[i]
			if v.Nulls != nil && v.Nulls[i] {
				unknown[place] = true
			} else if value == n.decisive {
				results[place], unknown[place] = value, false
				continue
			}
			open.rows[kept], open.places[kept] = open.rows[i], place
			kept++
		}
		if open.rows, open.places = open.rows[:kept], open.places[:kept]; kept == 0 {
			break
		}
	}
	return n.out, nil
}

// conjunction is AND as a filter.
type conjunction []selector

func (c *compiler) conjunction(terms []logical.Expr) selector {
	var all conjunction
	for i := 0; i < len(terms); i++ {
		if i == 1 {
			defer c.branch()()
		}
		if i+1 < len(terms) {
			if both := c.between(terms[i], terms[i+1]); both != nil {
				all = append(all, both)
				if i++; i == 1 {
					defer c.branch()()
				}
				continue
			}
		}
		all = append(all, c.selector(terms[i]))
	}
	return all
}

func (all conjunction) selectTrue(in *vector.Batch, rows []int32) (_ []int32, err error) {
	for _, term := range all {
		if rows, err = term.selectTrue(in, rows); err != nil || len(rows) == 0 {
			return nil, err
		}
	}
	return rows, nil
}

// disjunction is OR as a filter.
type disjunction struct {
	terms        []selector
	rest, passed []int32
}

func (c *compiler) disjunction(terms []logical.Expr) selector {
	d := &disjunction{terms: []selector{c.selector(terms[0])}}
	defer c.branch()()
	for _, term := range terms[1:] {
		d.terms = append(d.terms, c.selector(term))
	}
	return d
}

func (d *disjunction) selectTrue(in *vector.Batch, rows []int32) ([]int32, error) {
	rest := rows
	for _, term := range d.terms {
		passed, err := term.selectTrue(in, rest)
		if err != nil {
			return nil, err
		}
		if len(passed) == len(rest) {
			return rows, nil
		}
		d.rest = vector.Difference(d.rest, rest, passed)
		rest = d.rest
	}
	d.passed = vector.Difference(d.passed, rows, rest)
	return d.passed, nil
}

// truthTest selects by the values of any boolean expression.
type truthTest struct {
	input    operand
	selected []int32
}

func (t *truthTest) selectTrue(in *vector.Batch, rows []int32) ([]int32, error) {
	v, err := t.input.flat(in, rows)
	if err != nil {
		return nil, err
	}
	t.selected = vector.Sized(t.selected, len(rows))
	positions := simd.SelectFlags(t.selected, vector.Values[bool](v), true)
	return rowsAt(positions, rows, withoutNulls(positions, v), in), nil
}

// withoutNulls drops, in place, the positions at which v, which is not coded, is NULL.
func withoutNulls(positions []int32, v *vector.Vector) []int32 {
	if v.Nulls == nil {
		return positions
	}
	if v.Encoding != vector.Constant && len(positions) == v.Len() {
		return simd.SelectFlags(positions, v.Nulls[:v.Len()], false)
	}
	kept, mask := 0, int32(v.Mask())
	for _, position := range positions {
		positions[kept] = position
		kept += vector.OneIf(!v.Nulls[position&mask])
	}
	return positions[:kept]
}

type negation struct {
	input operand
	out   *vector.Vector
}

func (n *negation) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.input.flat(in, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(len(rows))
	results := vector.Values[bool](n.out)
	for i, value := range vector.Values[uint8](v) {
		results[i] = value == 0
	}
	n.out.MergeNulls(v)
	return n.out, nil
}

type nullTest struct {
	input   node
	negated bool
	out     *vector.Vector
}

func (n *nullTest) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.input.values(in, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(len(rows))
	results := vector.Values[bool](n.out)
	switch stored, _ := v.Locate(0); {
	case stored.Nulls == nil:
		vector.Fill(results, n.negated)
	case v.Encoding == vector.Coded:
		for i, code := range v.Codes() {
			results[i] = stored.Nulls[code] != n.negated
		}
	default:
		for i, mask := 0, v.Mask(); i < len(results); i++ {
			results[i] = v.Nulls[i&mask] != n.negated
		}
	}
	return n.out, nil
}

// tentative passes a whole batch if its condition fails on any row.
type tentative struct{ condition, always node }

func (t *tentative) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	if v, err := t.condition.values(in, rows); err == nil {
		return v, nil
	}
	return t.always.values(in, rows)
}
