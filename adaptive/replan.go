package adaptive

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// A stage is a surprise if its estimate was off by this factor, and it is not tiny either way.
const (
	surpriseFactor = 4
	surpriseRows   = 100
)

// maxReplannedJoins keeps the time for planning from growing with the cube of the number of joins.
const maxReplannedJoins = 64

// largeJoinRows is the size of join that is worth another look at the order.
const largeJoinRows = 4e6

// replan plans the joins of p again, now that some exchanges have become stages.
func (r *Runner) replan(
	ctx context.Context, p logical.Plan, ready []*physical.Exchange, stages map[physical.StageID]*physical.Stage, plan planning,
) (logical.Plan, error) {
	before := joinsIn(p)
	if len(before) == 0 || len(before) > maxReplannedJoins {
		return p, nil
	}
	exchange := slices.MaxFunc(ready, func(a, b *physical.Exchange) int {
		return cmp.Compare(r.surprise(a, stages[a.ID]), r.surprise(b, stages[b.ID]))
	})
	stage := stages[exchange.ID]
	// A stage that only moves known rows again tells nothing new. Not planning after one ensures that planning ends.
	if repeatsKnownRows(exchange) {
		return p, nil
	}
	isLarge := func(j *physical.Join) bool { return r.Planner.Estimates.Rows(j) > largeJoinRows }
	mayChange := func(j *physical.Join) bool { return !j.Strategy.IsBroadcast() || isLarge(j) }
	isNews := func(e *physical.Exchange) bool { return !r.wasForeseen(e, stages[e.ID]) }
	if !slices.ContainsFunc(ready, isNews) && !slices.ContainsFunc(before, mayChange) {
		return p, nil
	}
	hasLargeJoin := slices.ContainsFunc(before, isLarge)
	p, err := r.optimizeAgain(ctx, physical.Unplan(p), exchange, stage, hasLargeJoin)
	if err != nil {
		return nil, err
	}
	p, err = plan(p)
	if err != nil {
		return nil, err
	}
	for _, now := range joinsIn(p) {
		if at := slices.IndexFunc(before, func(j *physical.Join) bool { return isSameJoin(j, now) }); at >= 0 {
			r.noteChange(before[at], now)
		}
	}
	return p, nil
}

// optimizeAgain applies to a logical plan the rule that the size of a stage calls for, if any.
func (r *Runner) optimizeAgain(
	ctx context.Context, p logical.Plan, exchange *physical.Exchange, stage *physical.Stage, hasLargeJoin bool,
) (logical.Plan, error) {
	rows := stage.Sizes.Rows
	switch {
	case rows == 0:
		r.decide("drop the work on an empty stage", true, "stage %d has no rows", stage.ID)
		return r.Planner.DropEmpty(ctx, withoutEmptyStages(p))
	case r.surprise(exchange, stage) > surpriseFactor:
		estimate := r.Planner.Estimates.Rows(exchange)
		return r.reorder(ctx, p, fmt.Sprintf("stage %d has %d rows, against an estimate of %.0f", stage.ID, rows, estimate))
	case hasLargeJoin && len(joinsIn(exchange)) > 0:
		// What the join has left of each key is known better now, even if its rows were foreseen.
		return r.reorder(ctx, p, fmt.Sprintf("the joins of stage %d have left %d rows", stage.ID, rows))
	}
	return p, nil
}

// wasForeseen reports whether a broadcast table is much as it was planned for, and fits with ease: one that a hint or
// NOT IN forces is given up only when its true size is known.
func (r *Runner) wasForeseen(exchange *physical.Exchange, stage *physical.Stage) bool {
	const closeFactor, bytesPerEntry, memoryShare = 1.5, 32, 8
	estimate, rows := r.Planner.Estimates.Rows(exchange), float64(stage.Sizes.Rows)
	if exchange.Origin != physical.ForBroadcast || rows == 0 {
		return false
	}
	hasRowsAsPlanned := max(estimate/rows, rows/estimate) < closeFactor
	hasBytesAsPlanned := float64(stage.Sizes.Bytes) < max(closeFactor*r.Planner.Estimates.Bytes(exchange), keptBytes)
	fits := stage.Sizes.Bytes+bytesPerEntry*stage.Sizes.Rows < r.Planner.Memory()/memoryShare
	return hasRowsAsPlanned && hasBytesAsPlanned && fits
}

// surprise returns the factor by which the estimate of a stage was off. An empty stage is the greatest.
func (r *Runner) surprise(exchange *physical.Exchange, stage *physical.Stage) float64 {
	estimate, rows := r.Planner.Estimates.Rows(exchange), float64(stage.Sizes.Rows)
	switch {
	case repeatsKnownRows(exchange):
		return 0
	case rows == 0:
		return math.Inf(1)
	case max(estimate, rows) > surpriseRows:
		return max(estimate/rows, rows/estimate)
	}
	return 1
}

func repeatsKnownRows(exchange *physical.Exchange) bool {
	if stage := physical.StageOf(exchange.Input); stage != nil {
		return physical.StageOf(*stage.Source) != nil
	}
	values, ok := exchange.Input.(*physical.Values)
	return ok && values.Rows.Len == 0
}

func joinsIn(p logical.Plan) (joins []*physical.Join) {
	logical.Walk(p, func(p logical.Plan) bool {
		if join, ok := p.(*physical.Join); ok {
			joins = append(joins, join)
		}
		return true
	})
	return joins
}

func isSameJoin(a, b *physical.Join) bool {
	return a.Condition != nil && a.Type == b.Type && logical.Same(a.Condition, b.Condition)
}

var strategyWords = [...]string{
	physical.BroadcastHash: "broadcast", physical.ShuffledHash: "shuffled hash", physical.SortMerge: "sort-merge",
	physical.NestedLoop: "nested loop",
}

func (r *Runner) noteChange(was, now *physical.Join) {
	if was.Strategy != now.Strategy {
		r.decide(strategyWords[was.Strategy]+" to "+strategyWords[now.Strategy], true, "%s, %s", joinName(now), now.Reason)
	} else if was.BuildLeft != now.BuildLeft && now.Strategy != physical.SortMerge {
		r.decide("swap the build side", true, "%s, %s", joinName(now), now.Reason)
	}
}

func joinName(j *physical.Join) string {
	return "in the join on " + logical.FormatList(j.LeftKeys, ", ") + " = " + logical.FormatList(j.RightKeys, ", ")
}

func withoutEmptyStages(p logical.Plan) logical.Plan {
	return logical.TransformDown(p, func(p logical.Plan) logical.Plan {
		source := p
		if final, ok := p.(*physical.FinalAggregate); ok && final.KeyCount > 0 {
			source = final.Input
		}
		if stage, ok := source.(*physical.Stage); ok && stage.Sizes.Rows == 0 {
			return logical.Empty(p.Output())
		}
		return p
	})
}

// reorder orders the joins of a logical plan again, if it has several.
func (r *Runner) reorder(ctx context.Context, p logical.Plan, reason string) (logical.Plan, error) {
	before := joinOrder(p)
	if len(before) < 2 {
		return p, nil
	}
	reordered, err := r.Planner.Reorder(ctx, p)
	if err != nil {
		return nil, err
	}
	changed := !slices.Equal(before, joinOrder(reordered))
	r.decide("order the joins again", changed, "%s", reason)
	if !changed {
		return p, nil
	}
	return reordered, nil
}

// joinOrder returns a hash of the leaves under each join, sorted.
func joinOrder(p logical.Plan) (joins []uint64) {
	var leaves func(logical.Plan) uint64
	leaves = func(p logical.Plan) (sum uint64) {
		inputs := logical.Inputs(p)
		if len(inputs) == 0 && len(p.Output()) > 0 {
			return vector.Mix(0, uint64(p.Output()[0].ID))
		}
		for _, input := range inputs {
			sum += leaves(input)
		}
		if _, ok := p.(*logical.Join); ok {
			joins = append(joins, sum)
		}
		return sum
	}
	leaves(p)
	slices.Sort(joins)
	return joins
}
