package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
)

const (
	// A scan reviews the order of its steps after its first few runs of rows, and then now and again.
	firstReview = 3
	reviewEvery = 16
	// A runtime filter that passes more than uselessShare of the rows rests for restingRuns.
	uselessShare = 0.8
	restingRuns  = 6 * reviewEvery
)

// scanStep is one test of a scan's rows.
type scanStep struct {
	positions []int
	coded     bool
	batch     vector.Batch
	test      func(*vector.Batch) ([]int32, error)
	// cost is a guess at the work per row. A step that can fail has an infinite one, and so keeps its place at the end.
	cost float64
	// optional is set if something later drops the same rows.
	optional     bool
	seen, passed float64
	resting      int
}

// scanSteps makes a step of the conditions on each set of columns, one of each runtime filter, and one of the
// bound, which may be nil.
func (t *task) scanSteps(n *physical.Scan, filters []scanFilter, bound *topBound) []*scanStep {
	type group struct {
		read  subset
		terms []logical.Expr
	}
	var safe, fallible []group
	for _, term := range n.Conditions {
		read := subsetOf(n.Columns, logical.References(term))
		at := slices.IndexFunc(safe, func(g group) bool { return slices.Equal(g.read.positions, read.positions) })
		switch {
		case optimizer.CanFail(term):
			fallible = append(fallible, group{read, []logical.Expr{term}})
		case at >= 0:
			safe[at].terms = append(safe[at].terms, term)
		default:
			safe = append(safe, group{read, []logical.Expr{term}})
		}
	}
	var steps []*scanStep
	add := func(step scanStep, columns []logical.Column) *scanStep {
		step.batch.Columns = make([]*vector.Vector, len(columns))
		for _, c := range columns {
			step.cost += 1 + 2*float64(vector.OneIf(vector.LayoutOf(c.Type) >= vector.Views))
		}
		steps = append(steps, &step)
		return &step
	}
	addGroup := func(g group) *scanStep {
		test := t.predicate(logical.AllOf(g.terms...), g.read.columns).Select
		return add(scanStep{positions: g.read.positions, coded: len(g.read.columns) == 1, test: test}, g.read.columns)
	}
	for _, g := range safe {
		addGroup(g)
	}
	for _, f := range filters {
		column := n.Columns[f.position : f.position+1]
		tester := f.set.newTester(vector.NewIn(t.scratch, column[0].Type))
		test := func(batch *vector.Batch) ([]int32, error) { return tester.selectMembers(batch.Columns[0]), nil }
		add(scanStep{positions: []int{f.position}, coded: true, test: test, optional: true}, column)
	}
	if bound != nil {
		step := scanStep{positions: []int{logical.IndexOf(n.Columns, bound.column.ID)}, test: bound.tester(t.scratch), optional: true}
		add(step, []logical.Column{bound.column})
	}
	for _, g := range fallible {
		addGroup(g).cost = math.Inf(1)
	}
	return steps
}

// reviewSteps puts first the steps that have dropped most rows for their cost.
func reviewSteps(steps []*scanStep) {
	worth := func(s *scanStep) float64 { return (s.seen - s.passed + 1) / (s.seen + 2) / (s.cost + 0.1) }
	slices.SortStableFunc(steps, func(a, b *scanStep) int { return cmp.Compare(worth(b), worth(a)) })
	for _, s := range steps {
		if s.optional && s.resting == 0 && s.passed > uselessShare*s.seen {
			s.resting = restingRuns - 2
		}
		s.seen, s.passed = s.seen/2, s.passed/2
	}
}
