package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// pushDownPredicates moves each condition as close to the scans as it can go. A volatile one stays where it is. One
// that can fail never passes an operator that drops rows, nor a condition written before it: in
// a JOIN b ON a.id = b.id WHERE 1 / a.x > 0, a zero in a row with no match is no error.
func pushDownPredicates(_ *Query, p logical.Plan) logical.Plan { return pusher{}.push(p, nil) }

type pusher struct {
	// weaken, if set, returns conditions on some columns that follow from one which cannot move there.
	weaken func(condition logical.Expr, columns logical.ColumnSet) []logical.Expr
}

// push returns p filtered by the terms, in their order.
func (s pusher) push(p logical.Plan, terms []logical.Expr) logical.Plan {
	switch n := p.(type) {
	case *logical.Filter:
		return s.filter(n, terms)
	case *logical.Join:
		return s.join(n, terms)
	case *logical.Project:
		if len(terms) >= manyTerms {
			if pushed := s.pushDownChain(n, terms); pushed != nil {
				return pushed
			}
		}
	}
	var staying, passing []logical.Expr
	if len(terms) > 0 {
		passes := passage(p)
		for _, term := range terms {
			if passes != nil && !isVolatile(term) && (len(staying) == 0 || !CanFail(term)) && passes(term) {
				passing = append(passing, term)
			} else {
				staying = append(staying, term)
			}
		}
	}
	return logical.Where(logical.MapInputs(p, func(input logical.Plan) logical.Plan {
		return s.push(input, translated(passing, p, input))
	}), staying...)
}

func (s pusher) filter(n *logical.Filter, terms []logical.Expr) logical.Plan {
	if isVolatile(n.Condition) {
		// Only what comes before the first volatile term may move, or that would see other rows.
		own := logical.Conjuncts(n.Condition)
		if first := slices.IndexFunc(own, isVolatile); first > 0 {
			input := s.push(n.Input, own[:first:first])
			return logical.Where(logical.Where(input, own[first:]...), terms...)
		}
		return logical.Where(logical.WithInputs(n, s.push(n.Input, nil)), terms...)
	}
	own := slices.DeleteFunc(logical.Conjuncts(n.Condition), isTrue)
	pushed := s.push(n.Input, append(own, terms...))
	if same, ok := pushed.(*logical.Filter); ok && same.Input == n.Input && sameTerms(same.Condition, n.Condition) {
		return n
	}
	return pushed
}

func isTrue(e logical.Expr) bool { return logical.IsBool(e, true) }

func sameTerms(a, b logical.Expr) bool {
	return slices.Equal(logical.Conjuncts(a), logical.Conjuncts(b))
}

// passage returns the test of whether a condition may go below p, or nil if none may.
func passage(p logical.Plan) func(logical.Expr) bool {
	if slices.ContainsFunc(logical.Exprs(p), isVolatile) {
		return nil
	}
	switch n := p.(type) {
	case *logical.Project:
		return inlinable(definitions(n.Columns, n.Exprs))
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return nil
		}
		keys, small := sharpKeys(n.Columns[:len(n.Keys)]), inlinable(definitions(n.Columns, n.Keys))
		return func(e logical.Expr) bool { return readsOnly(e, keys) && small(e) }
	case *logical.Window:
		var keys []logical.Column
		for _, e := range n.PartitionBy {
			if ref, ok := e.(*logical.Ref); ok {
				keys = append(keys, ref.Column)
			}
		}
		return func(e logical.Expr) bool { return readsOnly(e, sharpKeys(keys)) }
	case *logical.Generate:
		return func(e logical.Expr) bool {
			return !logical.References(e).Overlaps(logical.SetOf(n.Columns)) && !CanFail(e)
		}
	case *logical.Union, *logical.Sort, *logical.Repartition, *logical.With:
		return func(logical.Expr) bool { return true }
	}
	return nil
}

// sharpKeys returns the keys whose equal values no expression can tell apart, as a cast to text can 0.0 and -0.0.
func sharpKeys(keys []logical.Column) logical.ColumnSet {
	return logical.SetOf(slices.DeleteFunc(slices.Clone(keys), func(c logical.Column) bool { return hasFloats(c.Type) }))
}

func hasFloats(t types.Type) bool {
	return t.IsFloating() || slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return hasFloats(f.Type) })
}

// inlinable returns the test of whether a condition stays small with definitions put in.
func inlinable(defined map[logical.ColumnID]logical.Expr) func(logical.Expr) bool {
	return func(e logical.Expr) bool {
		grows := false
		logical.EachReference(e, func(c logical.Column) { grows = grows || defined[c.ID] != nil && !isTrivial(defined[c.ID]) })
		if in, ok := e.(*logical.In); ok && grows && isLiteral(in.List[0]) {
			e = in.Value
		}
		return !grows || isSmall(logical.Substitute(e, defined))
	}
}

// translated returns conditions on the columns of p as conditions on those of an input.
func translated(terms []logical.Expr, p, input logical.Plan) []logical.Expr {
	if len(terms) == 0 {
		return nil
	}
	var defined map[logical.ColumnID]logical.Expr
	switch n := p.(type) {
	case *logical.Project:
		defined = definitions(n.Columns, n.Exprs)
	case *logical.Aggregate:
		defined = definitions(n.Columns, n.Keys)
	case *logical.Union:
		defined = definitions(n.Columns, logical.Refs(input.Output()))
	case *logical.With:
		if input != n.Body {
			return nil
		}
	}
	var below []logical.Expr
	for _, term := range terms {
		below = append(below, logical.Conjuncts(logical.Substitute(term, defined))...)
	}
	return below
}

func (s pusher) join(n *logical.Join, terms []logical.Expr) logical.Plan {
	if n.Condition != nil && isVolatile(n.Condition) {
		return logical.Where(logical.WithInputs(n, s.push(n.Left, nil), s.push(n.Right, nil)), terms...)
	}
	leftColumns, rightColumns := logical.SetOf(n.Left.Output()), logical.SetOf(n.Right.Output())
	var left, right, on, above []logical.Expr
	// place sends a term to a side that may take it, and otherwise reports false.
	place := func(term logical.Expr, toLeft, toRight bool) bool {
		read, movable := logical.References(term), isMovable(term)
		switch {
		case movable && toLeft && read.SubsetOf(leftColumns):
			left = append(left, term)
			return true
		case movable && toRight && read.SubsetOf(rightColumns):
			right = append(right, term)
			return true
		case s.weaken != nil && !isVolatile(term):
			if toLeft {
				left = append(left, s.weaken(term, leftColumns)...)
			}
			if toRight {
				right = append(right, s.weaken(term, rightColumns)...)
			}
		}
		return false
	}
	for _, term := range logical.Conjuncts(n.Condition) {
		if n.NullAware || !isTrue(term) && !place(term, !n.Type.KeepsUnmatchedLeft(), !n.Type.KeepsUnmatchedRight()) {
			on = append(on, term)
		}
	}
	for _, term := range terms {
		switch {
		case place(term, !n.Type.KeepsUnmatchedRight(), n.Type == logical.Inner || n.Type == logical.RightOuter):
		case n.Type == logical.Inner && len(above) == 0 && !isVolatile(term):
			on = append(on, term)
		default:
			above = append(above, term)
		}
	}
	if condition := logical.AllOf(on...); !sameTerms(condition, n.Condition) {
		c := *n
		c.Condition = condition
		n = &c
	}
	return logical.Where(logical.WithInputs(n, s.push(n.Left, left), s.push(n.Right, right)), above...)
}
