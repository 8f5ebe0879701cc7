package optimizer

import (
	"math"
	"slices"

	"github.com/flint/flint/logical"
)

// maxExhaustive is the most relations for which every bushy order is weighed.
const maxExhaustive = 10

// The cost of a join, per row, relative to that of a row that it gives.
const (
	buildCost = 3
	probeCost = 0.5
	pairCost  = 0.3
)

// reorderJoins gives each tree of joins the order with the least estimated work: by dynamic programming, or for a
// large one, by always making the cheapest join next. Outer, semi and anti joins move too, but keep their right sides.
func reorderJoins(q *Query, p logical.Plan) logical.Plan {
	each := func(p logical.Plan) logical.Plan { return reorderJoins(q, p) }
	if joinBelow(p) == nil || countRelations(p, 3) < 3 {
		return logical.MapInputs(p, each)
	}
	g := q.newJoinGraph(p, each)
	if g == nil {
		return logical.MapInputs(p, each)
	}
	o := newOrderer(g)
	best := o.exhaustive()
	if best == nil {
		best = o.greedy()
	}
	if q.TraceJoins != nil {
		q.TraceJoins(JoinOrder{Chosen: o.describe(best), Written: o.describe(o.asWritten(p))})
	}
	needed := union(logical.SetOf(p.Output()), logical.References(g.last...))
	joined := o.build(best, needed, true)
	return withOutput(logical.Where(joined, g.last...), p.Output())
}

// joinTree is a way to join a set of relations.
type joinTree struct {
	set         relationSet
	rows, cost  float64
	left, right *joinTree
}

type orderer struct {
	*joinGraph
	// linked holds, for each relation, those that share a class with it.
	linked []relationSet
	leaves []*joinTree
}

func newOrderer(g *joinGraph) *orderer {
	o := &orderer{joinGraph: g, linked: make([]relationSet, len(g.relations))}
	for i, r := range g.relations {
		o.leaves = append(o.leaves, &joinTree{set: 1 << i, rows: r.rows})
	}
	for _, class := range g.classes {
		for _, a := range class {
			for _, b := range class {
				o.linked[a.relation.first()] |= b.relation
			}
		}
	}
	return o
}

// link is how two sets of relations can be joined.
type link uint8

const (
	forbidden link = iota
	crossed
	conditional
	keyed
)

func (o *orderer) link(left, right relationSet) link {
	isWaiting := func(set relationSet) bool { return set.isSingle() && set&o.dependent != 0 }
	switch {
	case isWaiting(left), isWaiting(right) && !o.relations[right.first()].needs.within(left):
		return forbidden
	case isWaiting(right):
		return keyed
	}
	for rest := right; rest != 0; rest &= rest - 1 {
		if o.linked[rest.first()]&left != 0 {
			return keyed
		}
	}
	found := crossed
	for _, p := range o.predicates {
		if p.joins(left, right) {
			if p.left != 0 && (p.left.within(left) && p.right.within(right) || p.left.within(right) && p.right.within(left)) {
				return keyed
			}
			found = conditional
		}
	}
	return found
}

// joins reports whether the predicate can first be tested when two sets meet.
func (p predicate) joins(left, right relationSet) bool {
	return p.reads.within(left|right) && !p.reads.within(left) && !p.reads.within(right)
}

func joinCost(left, right *joinTree, how link, rows float64) float64 {
	cost := left.cost + right.cost + rows + buildCost*min(left.rows, right.rows) + probeCost*max(left.rows, right.rows)
	if how != keyed {
		cost += pairCost * left.rows * right.rows
	}
	return cost
}

// exhaustive returns the best tree with no cross product, or nil if there is none or the graph is too large.
func (o *orderer) exhaustive() *joinTree {
	if len(o.relations) > maxExhaustive {
		return nil
	}
	best := make([]*joinTree, 1<<len(o.relations))
	for _, leaf := range o.leaves {
		best[leaf.set] = leaf
	}
	for set := relationSet(3); int(set) < len(best); set++ {
		for left := (set - 1) & set; left != 0; left = (left - 1) & set {
			right := set &^ left
			if best[left] == nil || best[right] == nil || left > right && right&o.dependent == 0 {
				continue
			}
			how := o.link(left, right)
			if how <= crossed {
				continue
			}
			if best[set] == nil {
				best[set] = &joinTree{set: set, rows: o.rows(set), cost: math.Inf(1)}
			}
			if tree, cost := best[set], joinCost(best[left], best[right], how, best[set].rows); cost < tree.cost {
				tree.cost, tree.left, tree.right = cost, best[left], best[right]
			}
		}
	}
	return best[len(best)-1]
}

func (o *orderer) greedy() *joinTree {
	forest, known := slices.Clone(o.leaves), map[relationSet]float64{}
	for len(forest) > 1 {
		var best *joinTree
		bestLink, bestScore := forbidden, 0.0
		for _, left := range forest {
			for _, right := range forest {
				how, set := o.link(left.set, right.set), left.set|right.set
				if left == right || how == forbidden || how < bestLink {
					continue
				}
				if known[set] == 0 {
					known[set] = o.rows(set)
				}
				// The join that shrinks its larger side most comes first; among those that do not, the smallest.
				score := known[set]
				if shrink := known[set] / max(left.rows, right.rows); shrink < 0.9 {
					score = shrink - 1
				}
				if how > bestLink || score < bestScore {
					best, bestLink, bestScore = &joinTree{set: set, rows: known[set], left: left, right: right}, how, score
				}
			}
		}
		forest = append(slices.DeleteFunc(forest, func(t *joinTree) bool { return t.set.within(best.set) }), best)
	}
	return forest[0]
}

// build returns the plan of a tree, narrowed to the columns that are needed above it.
func (o *orderer) build(t *joinTree, needed logical.ColumnSet, isRoot bool) logical.Plan {
	if t.left == nil {
		return o.relations[t.set.first()].plan
	}
	var terms, after []logical.Expr
	for _, class := range o.classes {
		if a, b := representative(class, t.left.set), representative(class, t.right.set); a != nil && b != nil {
			terms = append(terms, &logical.Compare{Op: logical.Equal, Left: a.column.Ref(), Right: b.column.Ref()})
		}
	}
	for _, p := range o.predicates {
		// At the root, the condition itself follows at once.
		if p.joins(t.left.set, t.right.set) && (!isRoot || !o.isCopy(p)) {
			terms = append(terms, p.condition)
		}
	}
	join := &logical.Join{}
	if own := o.relations[t.right.set.first()].join; own != nil && t.right.left == nil {
		*join, after = *own, terms
	} else {
		if isRoot {
			terms, o.last = append(terms, o.last...), nil
		}
		join.Condition = logical.AllOf(terms...)
	}
	below := union(needed, logical.References(append(slices.Clip(after), join.Condition)...))
	join.Left, join.Right = o.build(t.left, below, false), o.build(t.right, below, false)
	return withOutput(logical.Where(join, after...), among(join.Output(), needed))
}

// isCopy reports whether a tentative predicate stands for a condition that is tested last.
func (o *orderer) isCopy(p predicate) bool {
	tentative, ok := p.condition.(*logical.Tentative)
	return ok && slices.Contains(o.last, tentative.Condition)
}
