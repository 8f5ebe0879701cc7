package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	errGroupingPlace types.ErrorClass = "UNSUPPORTED_GROUPING_EXPRESSION"
	errTooManySets   types.ErrorClass = "GROUPING_SIZE_LIMIT_EXCEEDED"

	// maxSetKeys is the number of bits in grouping_id.
	maxSetKeys      = 64
	maxGroupingSets = 1 << 14
)

// aggregation is the keys and aggregate calls of a block, over its input.
type aggregation struct {
	hasKeys   bool
	keys      []logical.Expr
	positions logical.ExprMap[int]
	// grouped holds the columns that the keys read.
	grouped logical.ColumnSet
	// With hasSets, each of sets lists the keys that are present in one grouping set.
	hasSets bool
	sets    [][]int
	calls   []logical.AggregateCall
	results []logical.Column
	// resultColumns is results as a set.
	resultColumns logical.ColumnSet
	// resultOf finds a call, written as a scalar one, among calls.
	resultOf logical.ExprMap[logical.Column]
	flags    []groupingFlag
}

// groupingFlag is a call of grouping or grouping_id.
type groupingFlag struct {
	isID   bool
	args   []logical.Expr
	column logical.Column
}

func (a *analyzer) groupBy(n *unresolved.Select, s *scope) {
	if n.GroupBy == nil || a.err != nil {
		return
	}
	b, elements := s.block, n.GroupBy.Elements
	if len(elements) == 1 && !b.hasSets && len(elements[0].Keys) == 1 && isAll(elements[0].Keys[0], b.input) &&
		len(b.output.called("all")) == 0 {
		a.groupByAll(b)
		return
	}
	if slices.ContainsFunc(n.Items, is[*unresolved.Star]) && slices.ContainsFunc(elements, func(g unresolved.Grouping) bool {
		return slices.ContainsFunc(g.Keys, is[*unresolved.Ordinal])
	}) {
		a.fail("STAR_GROUP_BY_POS", "GROUP BY takes no positions where the select list has a *; name the keys")
	}
	b.sets = [][]int{nil}
	for _, element := range elements {
		choices := a.groupingSets(element, s)
		if len(choices) == 0 { // SQL cannot say that, but a DataFrame can
			a.fail("INVALID_ARGUMENT", "there must be at least one grouping set, which may be empty")
		}
		if !b.hasSets || !a.fewEnoughSets(len(b.sets)*len(choices)) {
			continue
		}
		var product [][]int
		for _, set := range b.sets {
			for _, choice := range choices {
				product = append(product, slices.Concat(set, choice))
			}
		}
		b.sets = product
	}
	if b.hasSets && len(b.keys) > maxSetKeys {
		a.fail(errTooManySets, "grouping sets take at most %d keys", maxSetKeys)
	}
}

func (a *analyzer) fewEnoughSets(count int) bool {
	if count > maxGroupingSets {
		a.fail(errTooManySets, "a query has at most %d grouping sets", maxGroupingSets)
	}
	return a.err == nil
}

func (a *analyzer) groupByAll(b *block) {
	input := logical.SetOf(b.columns)
	for _, it := range b.items {
		if !b.reads(it.expr, b.resultColumns) && !b.reads(it.expr, b.windowColumns) {
			a.addKey(b, b.inlined(it.expr))
		}
	}
	if len(b.keys) == 0 && slices.ContainsFunc(b.items, func(it item) bool { return b.reads(it.expr, input) }) {
		a.fail("UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL finds no item without an aggregate; name the keys")
	}
}

// groupingSets adds the keys of one element of GROUP BY, and returns the sets that it stands for.
func (a *analyzer) groupingSets(g unresolved.Grouping, s *scope) [][]int {
	keys := mapped(g.Keys, func(e unresolved.Expr) int { return a.addKey(s.block, a.groupKey(e, s)) })
	var parts [][]int
	for _, part := range g.Parts {
		if parts = append(parts, a.groupingSets(part, s)...); !a.fewEnoughSets(len(parts)) {
			return nil
		}
	}
	var sets [][]int
	switch g.Kind {
	case unresolved.Plain:
		return [][]int{keys}
	case unresolved.Sets:
		return parts
	case unresolved.Rollup:
		for n := len(parts); n >= 0; n-- {
			sets = append(sets, slices.Concat(parts[:n]...))
		}
	case unresolved.Cube:
		sets = [][]int{nil}
		for _, part := range slices.Backward(parts) {
			if !a.fewEnoughSets(2 * len(sets)) {
				return nil
			}
			sets = append(mapped(sets, func(set []int) []int { return slices.Concat(part, set) }), sets...)
		}
	}
	return sets
}

func (a *analyzer) groupKey(e unresolved.Expr, s *scope) logical.Expr {
	b := s.block
	var key logical.Expr
	aggregateInKey := types.ErrorClass("GROUP_BY_AGGREGATE")
	if ordinal, ok := e.(*unresolved.Ordinal); !ok {
		key = a.expr(e, s)
	} else if a.inRange(ordinal, len(b.items), "GROUP_BY_POS_OUT_OF_RANGE") {
		key, aggregateInKey = b.items[ordinal.Position-1].expr, "GROUP_BY_POS_AGGREGATE"
	} else {
		return placeholder
	}
	late := b.windowColumns.Clone()
	for _, g := range b.generators {
		late.AddAll(logical.SetOf(g.Columns))
	}
	switch {
	case b.reads(key, b.resultColumns):
		return a.fail(aggregateInKey, "GROUP BY cannot take an aggregate function")
	case b.reads(key, logical.SetOf(mapped(b.flags, func(f groupingFlag) logical.Column { return f.column }))):
		return a.fail(errGroupingPlace, "GROUP BY cannot take grouping or grouping_id")
	case b.reads(key, late):
		return a.fail(errMisplaced, "GROUP BY cannot take a window function or a generator")
	}
	return b.inlined(key)
}

// addKey returns the position of a key, which it adds if it is new.
func (a *analyzer) addKey(b *block, key logical.Expr) int {
	position, ok := b.keyAt(key)
	if !ok {
		position = len(b.keys)
		b.positions.Add(key, position)
		b.keys = append(b.keys, key)
		b.grouped.AddAll(logical.References(key))
	}
	return position
}

var commutative = []string{"+", "*", "&", "|", "^"}

// keyAt finds the key that e is, also with its operands the other way round.
func (g *aggregation) keyAt(e logical.Expr) (int, bool) {
	if position, ok := g.positions.Get(e); ok {
		return position, true
	}
	switch n := e.(type) {
	case *logical.Compare:
		return g.positions.Get(&logical.Compare{Op: n.Op.Flipped(), Left: n.Right, Right: n.Left})
	case *logical.Call:
		if slices.Contains(commutative, n.Function.Name) {
			return g.positions.Get(&logical.Call{Function: n.Function, Args: []logical.Expr{n.Args[1], n.Args[0]}, Result: n.Result})
		}
	}
	return 0, false
}

// groupingCall resolves grouping or grouping_id.
func (a *analyzer) groupingCall(isID bool, args []logical.Expr, s *scope) logical.Expr {
	if !s.takesAggregates || !s.block.hasSets || s.inAggregate {
		return a.fail(errGroupingPlace, "grouping and grouping_id go only after ROLLUP, CUBE or GROUPING SETS")
	}
	b := s.block
	flag := groupingFlag{isID: isID, args: mapped(args, b.inlined), column: a.IDs.Column("grouping", types.TinyInt)}
	for _, other := range b.flags {
		if other.isID == isID && slices.EqualFunc(other.args, flag.args, logical.Same) {
			return other.column.Ref()
		}
	}
	if isID {
		flag.column.Type = types.BigInt
	}
	b.flags = append(b.flags, flag)
	return flag.column.Ref()
}
