package join

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// maxLenient bounds the patterns of NULLs that the rows of a NOT IN are told apart by.
const maxLenient = 16

// lookup is what a join's residual requires of a pair, where that is not a key but can still be found by hashing.
type lookup struct {
	// alternatives are lists of equalities, all of one of which must hold: a = b OR c = d. An equality that takes the
	// elements of an array is alone in its list.
	alternatives [][]equality
	// lenient is set for NOT IN. There is then one alternative, whose equalities hold also if a side is NULL.
	lenient bool
}

// equality compares a value of each side.
type equality struct {
	build, probe operand
	nullSafe     bool
}

// operand is one side of an equality. With elements, it is an array, any of whose elements may be the equal one.
type operand struct {
	logical.Expr
	elements bool
}

func (o operand) valueType() types.Type {
	if o.elements {
		return o.Type().Element()
	}
	return o.Type()
}

func buildOperand(e equality) operand { return e.build }
func probeOperand(e equality) operand { return e.probe }

// exprs lists one side of all equalities, in order.
func (l *lookup) exprs(side func(equality) operand) []logical.Expr {
	var exprs []logical.Expr
	for _, e := range slices.Concat(l.alternatives...) {
		exprs = append(exprs, side(e).Expr)
	}
	return exprs
}

// lookupOf returns the lookup that the terms of a deterministic residual allow, or nil.
func (s sides) lookupOf(terms []logical.Expr) *lookup {
	var lenient []equality
	for _, term := range terms {
		if alternatives := s.alternativesOf(term); alternatives != nil && lenient == nil {
			return &lookup{alternatives: alternatives}
		}
		if e, ok := s.lenientEquality(term); ok {
			lenient = append(lenient, e)
		} else if optimizer.CanFail(term) {
			break // it has to see the pairs that later terms would drop
		}
	}
	if lenient == nil {
		return nil
	}
	return &lookup{alternatives: [][]equality{lenient[:min(len(lenient), maxLenient)]}, lenient: true}
}

// lenientEquality reads coalesce(a = b, true).
func (s sides) lenientEquality(term logical.Expr) (equality, bool) {
	n, ok := term.(*logical.Coalesce)
	if !ok || len(n.Args) != 2 || !logical.IsBool(n.Args[1], true) {
		return equality{}, false
	}
	compare, ok := n.Args[0].(*logical.Compare)
	if !ok || compare.Op != logical.Equal {
		return equality{}, false
	}
	alone := s.only(operand{Expr: compare.Left}, operand{Expr: compare.Right}, false)
	if alone == nil {
		return equality{}, false
	}
	return alone[0][0], true
}

// alternativesOf returns alternatives of which one holds wherever a condition is true, or nil if it knows of none.
func (s sides) alternativesOf(condition logical.Expr) [][]equality {
	switch n := condition.(type) {
	case *logical.Compare:
		if n.Op == logical.Equal || n.Op == logical.NullSafeEqual {
			return s.only(operand{Expr: n.Left}, operand{Expr: n.Right}, n.Op == logical.NullSafeEqual)
		}
	case *logical.Call:
		if overlaps := n.Function == builtin.Lookup("arrays_overlap"); overlaps || n.Function == builtin.Lookup("array_contains") {
			return s.only(operand{n.Args[0], true}, operand{n.Args[1], overlaps}, false)
		}
	case *logical.In:
		return anyOf(n.List, func(item logical.Expr) [][]equality {
			return s.only(operand{Expr: n.Value}, operand{Expr: item}, false)
		})
	case *logical.Or:
		return anyOf(n.Terms, s.alternativesOf)
	case *logical.And:
		return s.allOf(logical.Conjuncts(n))
	}
	return nil
}

// only returns one alternative of one equality, or nil unless the operands are of different sides and hash alike.
func (s sides) only(a, b operand, nullSafe bool) [][]equality {
	if !s.areBuildAndProbe(a.Expr, b.Expr) {
		a, b = b, a
	}
	if !s.areBuildAndProbe(a.Expr, b.Expr) || !a.valueType().Equal(b.valueType()) {
		return nil
	}
	return [][]equality{{{build: a, probe: b, nullSafe: nullSafe}}}
}

func anyOf(exprs []logical.Expr, alternativesOf func(logical.Expr) [][]equality) (all [][]equality) {
	for _, e := range exprs {
		alternatives := alternativesOf(e)
		if alternatives == nil {
			return nil
		}
		all = append(all, alternatives...)
	}
	return all
}

// allOf prefers the plain equalities among some terms, taken together, to the alternatives of any other.
func (s sides) allOf(terms []logical.Expr) (other [][]equality) {
	var plain []equality
	for _, term := range terms {
		alternatives := s.alternativesOf(term)
		if alternatives == nil && optimizer.CanFail(term) {
			break
		}
		if _, isPlain := term.(*logical.Compare); isPlain && alternatives != nil {
			plain = append(plain, alternatives[0]...)
		} else if other == nil {
			other = alternatives
		}
	}
	if plain != nil {
		return [][]equality{plain}
	}
	return other
}
