package optimizer

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/flint/flint/logical"
)

// relationSet has a bit for each relation of a graph.
type relationSet uint64

const maxRelations = 64

func (s relationSet) within(other relationSet) bool { return s&^other == 0 }
func (s relationSet) first() int                    { return bits.TrailingZeros64(uint64(s)) }
func (s relationSet) isSingle() bool                { return s&(s-1) == 0 }

// joinGraph is a tree of joins taken apart, so that it can be put together in another order.
type joinGraph struct {
	*Query
	relations []relation
	// classes are sets of columns that are all equal.
	classes    [][]member
	predicates []predicate
	// last holds the conditions that can fail, in order. They wait for all joins, so they see no row that they did not.
	last  []logical.Expr
	owner map[logical.ColumnID]int
	// dependent is the relations that have a join of their own.
	dependent relationSet
}

// relation is an input of the graph. The right side of a semi, anti, existence or left outer join keeps that join.
type relation struct {
	plan logical.Plan
	rows float64
	join *logical.Join
	// needs is what the left side of that join must hold, and growth its rows out per left row.
	needs  relationSet
	growth float64
}

type member struct {
	column   logical.Column
	relation relationSet
	estimate columnEstimate
}

type predicate struct {
	condition   logical.Expr
	reads       relationSet
	selectivity float64
	// left and right are what the operands of an equality read.
	left, right relationSet
}

// isReorderable reports whether a join may move. One with a hint stays as it was written.
func isReorderable(n *logical.Join) bool {
	if n.LeftHint != logical.NoHint || n.RightHint != logical.NoHint || n.Type.KeepsUnmatchedRight() || n.Type == logical.LeftSingle {
		return false
	}
	return !slices.ContainsFunc(logical.Conjuncts(n.Condition), func(e logical.Expr) bool {
		return isVolatile(e) || (n.Type != logical.Inner || isEquality(e)) && isRisky(e)
	})
}

func isEquality(e logical.Expr) bool {
	n, ok := e.(*logical.Compare)
	return ok && (n.Op == logical.Equal || n.Op == logical.NullSafeEqual)
}

// isRisky reports whether e can fail other than by adding a constant to a value at the very end of its type's range.
func isRisky(e logical.Expr) bool {
	return CanFail(logical.TransformExpr(e, func(e logical.Expr) logical.Expr {
		if n, ok := e.(*logical.Call); ok && (n.Function.Name == "+" || n.Function.Name == "-") && isLiteral(n.Args[1]) {
			return n.Args[0]
		}
		return e
	}))
}

// newJoinGraph returns nil if the tree has too many inputs. It applies each to them.
func (q *Query) newJoinGraph(root logical.Plan, each func(logical.Plan) logical.Plan) *joinGraph {
	if countRelations(root, maxRelations) > maxRelations {
		return nil
	}
	g := &joinGraph{Query: q, owner: map[logical.ColumnID]int{}}
	var terms []logical.Expr
	g.gather(root, each, &terms)
	for _, term := range terms {
		g.addTerm(term)
	}
	return g
}

// joinBelow returns the join that p is, or only narrows, if it may move.
func joinBelow(p logical.Plan) *logical.Join {
	if n, ok := p.(*logical.Project); ok && onlyKeeps(n) {
		return joinBelow(n.Input)
	}
	if n, ok := p.(*logical.Join); ok && isReorderable(n) {
		return n
	}
	return nil
}

// countRelations stops once it has found more than enough.
func countRelations(p logical.Plan, enough int) int {
	n := joinBelow(p)
	if n == nil || enough < 1 {
		return 1
	}
	right := 1
	if n.Type == logical.Inner {
		right = countRelations(n.Right, enough-1)
	}
	return right + countRelations(n.Left, enough-right)
}

func (g *joinGraph) gather(p logical.Plan, each func(logical.Plan) logical.Plan, terms *[]logical.Expr) relationSet {
	n := joinBelow(p)
	if n == nil {
		return g.addRelation(relation{plan: each(p)})
	}
	left := g.gather(n.Left, each, terms)
	if n.Type == logical.Inner {
		right := g.gather(n.Right, each, terms)
		*terms = append(*terms, logical.Conjuncts(n.Condition)...)
		return left | right
	}
	needs := cmp.Or(g.readBy(n.Condition)&left, left)
	own := g.addRelation(relation{
		plan: each(n.Right), join: n, needs: needs, growth: g.Estimates.Rows(n) / max(g.Estimates.Rows(n.Left), 1),
	})
	g.dependent |= own
	g.owner[n.Exists.ID] = own.first()
	return left | own
}

func (g *joinGraph) addRelation(r relation) relationSet {
	r.rows = max(g.Estimates.Rows(r.plan), 1)
	for _, c := range r.plan.Output() {
		g.owner[c.ID] = len(g.relations)
	}
	g.relations = append(g.relations, r)
	return 1 << (len(g.relations) - 1)
}

func (g *joinGraph) readBy(e logical.Expr) (reads relationSet) {
	logical.EachReference(e, func(c logical.Column) {
		if at, ok := g.owner[c.ID]; ok {
			reads |= 1 << at
		}
	})
	return reads
}

func (g *joinGraph) column(id logical.ColumnID) columnEstimate {
	return g.Estimates.column(g.relations[g.owner[id]].plan, id)
}

func (g *joinGraph) addTerm(term logical.Expr) {
	reads := g.readBy(term)
	if a, b, ok := equalColumns(term); ok && reads&g.dependent == 0 && !reads.isSingle() && g.equate(a, b) {
		return
	}
	if reads.isSingle() || isRisky(term) {
		if g.last = append(g.last, term); reads.isSingle() {
			return
		}
		term = &logical.Tentative{Condition: term}
	}
	p := predicate{condition: term, reads: reads, selectivity: g.Estimates.selectivity([]logical.Expr{term}, g.column)}
	if n, ok := term.(*logical.Compare); ok && isEquality(n) {
		p.left, p.right = g.readBy(n.Left), g.readBy(n.Right)
		p.selectivity = 1 / keyDomain(estimateOf(n.Left, g.column), estimateOf(n.Right, g.column))
	}
	g.predicates = append(g.predicates, p)
}

// equate puts two columns in one class, and reports true, unless it would then hold two columns of one relation.
func (g *joinGraph) equate(a, b logical.Column) bool {
	find := func(c logical.Column) int {
		at := slices.IndexFunc(g.classes, func(class []member) bool {
			return slices.ContainsFunc(class, func(m member) bool { return m.column.ID == c.ID })
		})
		if at < 0 {
			at, g.classes = len(g.classes), append(g.classes, []member{{c, 1 << g.owner[c.ID], g.column(c.ID)}})
		}
		return at
	}
	first, second := find(a), find(b)
	if first == second {
		return true
	}
	for _, m := range g.classes[first] {
		if representative(g.classes[second], m.relation) != nil {
			return false
		}
	}
	merged := slices.Concat(g.classes[first], g.classes[second])
	slices.SortStableFunc(merged, func(a, b member) int { return cmp.Compare(a.estimate.domain, b.estimate.domain) })
	g.classes[first] = merged
	g.classes = slices.Delete(g.classes, second, second+1)
	return true
}

// representative returns the member of a class, among some relations, that has the fewest values; or nil.
func representative(class []member, set relationSet) *member {
	for i := range class {
		if class[i].relation&set != 0 {
			return &class[i]
		}
	}
	return nil
}

// rows estimates the join of a set of relations. It does not depend on their order.
func (g *joinGraph) rows(set relationSet) float64 {
	rows, joined := 1.0, relationSet(0)
	var room [2][8]columnEstimate
	for rest := set; rest != 0; rest &= rest - 1 {
		r, own := &g.relations[rest.first()], rest&-rest
		if r.join != nil {
			rows *= r.growth
			continue
		}
		earlier, mine := room[0][:0], room[1][:0]
		partner := g.closestPartner(own, joined)
		for _, class := range g.classes {
			if m := representative(class, own); m != nil {
				if other := cmp.Or(representative(class, partner), representative(class, joined)); other != nil {
					earlier, mine = append(earlier, other.estimate), append(mine, m.estimate)
				}
			}
		}
		rows, joined = rows*r.rows/keysDomain(earlier, mine), joined|own
	}
	for _, p := range g.predicates {
		if p.reads.within(set) {
			rows *= p.selectivity
		}
	}
	return min(max(rows, 1), maxRows)
}

// closestPartner returns a relation of a set that shares several classes with one relation, or none.
func (g *joinGraph) closestPartner(own, set relationSet) relationSet {
	var once, twice relationSet
	for _, class := range g.classes {
		var members relationSet
		for i := range class {
			members |= class[i].relation
		}
		if members&own != 0 {
			twice |= once & members
			once |= members & set
		}
	}
	return twice & -twice
}
