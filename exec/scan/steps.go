package scan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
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
func scanSteps(t *operator.Task, n *physical.Scan, filters []scanFilter, bound *runtimefilter.TopBound) []*scanStep {
	type group struct {
		read  operator.Subset
		terms []logical.Expr
	}
	var safe, fallible []group
	positions := make(map[logical.ColumnID]int, len(n.Columns))
	for i, column := range n.Columns {
		positions[column.ID] = i
	}
	// safeByColumns has the place in safe of each list of positions.
	safeByColumns := map[string]int{}
	for _, term := range n.Conditions {
		read := columnsRead(term, n.Columns, positions)
		key := fmt.Sprint(read.Positions)
		at, isKnown := safeByColumns[key]
		switch {
		case optimizer.CanFail(term):
			fallible = append(fallible, group{read, []logical.Expr{term}})
		case isKnown:
			safe[at].terms = append(safe[at].terms, term)
		default:
			safeByColumns[key] = len(safe)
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
		test := t.Predicate(logical.AllOf(g.terms...), g.read.Columns).Select
		return add(scanStep{positions: g.read.Positions, coded: len(g.read.Columns) == 1, test: test}, g.read.Columns)
	}
	for _, g := range safe {
		addGroup(g)
	}
	for _, f := range filters {
		column := n.Columns[f.position : f.position+1]
		tester := f.set.NewTester(t.Scratch, column[0].Type)
		test := func(batch *vector.Batch) ([]int32, error) { return tester.SelectMembers(batch.Columns[0]), nil }
		add(scanStep{positions: []int{f.position}, coded: true, test: test, optional: true}, column)
	}
	if bound != nil {
		step := scanStep{positions: []int{logical.IndexOf(n.Columns, bound.Column.ID)}, test: bound.Tester(t.Scratch), optional: true}
		add(step, []logical.Column{bound.Column})
	}
	for _, g := range fallible {
		addGroup(g).cost = math.Inf(1)
	}
	return steps
}

func columnsRead(term logical.Expr, columns []logical.Column, positions map[logical.ColumnID]int) (read operator.Subset) {
	logical.EachReference(term, func(column logical.Column) { read.Positions = append(read.Positions, positions[column.ID]) })
	slices.Sort(read.Positions)
	read.Positions = slices.Compact(read.Positions)
	for _, at := range read.Positions {
		read.Columns = append(read.Columns, columns[at])
	}
	return read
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
