package adaptive

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// runStages runs the exchanges of a logical plan, and returns its last stage, ready to start. It reports each plan.
func (r *Runner) runStages(ctx context.Context, p logical.Plan, plan planning, report func(logical.Plan)) (logical.Plan, error) {
	p, err := r.settle(ctx, p)
	if err != nil {
		return nil, err
	}
	p, err = plan(p)
	if err != nil {
		return nil, err
	}
	for {
		r.Latest = p
		report(p)
		ready := r.readyExchanges(p)
		if len(ready) == 0 {
			break
		}
		p, err = r.advance(ctx, p, ready, plan)
		if err != nil {
			return nil, err
		}
	}
	r.Latest = r.arrangeReads(p)
	report(r.Latest)
	return r.Latest, nil
}

// readyExchanges returns those whose inputs and runtime filters are there, smallest first. Only a join gains from
// planning again, so where there is one, only the first is returned; or, if that is a tiny broadcast, all that are.
func (r *Runner) readyExchanges(p logical.Plan) []*physical.Exchange {
	var exchanges []*physical.Exchange
	pending, joins := map[physical.StageID]bool{}, false
	logical.Walk(p, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *physical.Exchange:
			exchanges = append(exchanges, n)
			pending[n.ID] = true
		case *physical.Join:
			joins = true
		}
		return true
	})
	exchanges = slices.DeleteFunc(exchanges, func(e *physical.Exchange) bool { return waits(e.Input, pending) })
	if !joins || len(exchanges) < 2 {
		return exchanges
	}
	bytes := make(map[*physical.Exchange]float64, len(exchanges))
	for _, e := range exchanges {
		bytes[e] = r.Planner.Estimates.Bytes(e)
	}
	slices.SortStableFunc(exchanges, func(a, b *physical.Exchange) int { return cmp.Compare(bytes[a], bytes[b]) })
	if first := exchanges[0]; !r.isTinyBroadcast(first) {
		return exchanges[:1]
	}
	return slices.DeleteFunc(exchanges, func(e *physical.Exchange) bool { return !r.isTinyBroadcast(e) })
}

// tinyRows is, for each core, the most rows that a stage may read and still be too small to keep the cores busy.
const tinyRows = 1 << 16

// isTinyBroadcast reports whether an exchange makes a broadcast table out of little: running it early loses little even if a
// better plan turns up, and it leaves cores free for others.
func (r *Runner) isTinyBroadcast(e *physical.Exchange) bool {
	if e.Origin != physical.ForBroadcast || len(joinsIn(e)) > 0 {
		return false
	}
	var rows float64
	logical.Walk(e, func(p logical.Plan) bool {
		if scan, ok := p.(*physical.Scan); ok {
			rows += scan.Source.Statistics().Rows
		} else if len(logical.Inputs(p)) == 0 {
			rows += r.Planner.Estimates.Rows(p)
		}
		return true
	})
	return rows <= float64(tinyRows*max(r.Planner.Cores, 2))
}

// waits reports whether a plan has an exchange in it, or a runtime filter from one that is pending.
func waits(p logical.Plan, pending map[physical.StageID]bool) (found bool) {
	logical.Walk(p, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *physical.Exchange:
			found = true
		case *physical.Scan:
			found = found || slices.ContainsFunc(n.RuntimeFilters, func(f physical.RuntimeFilter) bool { return pending[f.Stage] })
		}
		return !found
	})
	return found
}

// advance runs some exchanges of a plan, and returns the rest of it.
func (r *Runner) advance(ctx context.Context, p logical.Plan, ready []*physical.Exchange, plan planning) (logical.Plan, error) {
	stages := map[physical.StageID]*physical.Stage{}
	for waiting := ready; len(waiting) > 0; {
		together := 1
		for together < min(len(waiting), maxReusable) && r.isTinyBroadcast(waiting[0]) && r.isTinyBroadcast(waiting[together]) {
			together++
		}
		if err := r.reuseOrRun(ctx, waiting[:together], stages); err != nil {
			return nil, err
		}
		waiting = waiting[together:]
	}
	p = logical.TransformDown(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *physical.Exchange:
			if stage := stages[n.ID]; stage != nil {
				return stage
			}
		case *physical.Scan:
			return withFiltersFrom(n, stages)
		}
		return p
	})
	live := stagesIn(p)
	for _, exchange := range ready {
		r.releaseRead(exchange.Input, live)
	}
	revised := r.revise(p)
	var err error
	if conf.Adaptive.Get(r.settings()) {
		p, err = r.replan(ctx, p, ready, stages, plan)
	}
	if err == nil && r.Planner.Overcommits(p) {
		r.decide("plan again to fit the memory limit", true, "the broadcast tables are too large, now that stage %d has run", ready[0].ID)
		p, err = plan(physical.Unplan(p))
	}
	return revised(p), err
}

// withFiltersFrom points the runtime filters of a scan at the stages that were reused in place of their exchanges.
func withFiltersFrom(n *physical.Scan, stages map[physical.StageID]*physical.Stage) *physical.Scan {
	for i, f := range n.RuntimeFilters {
		if stage := stages[f.Stage]; stage != nil && stage.Reused {
			c := *n
			c.RuntimeFilters = slices.Clone(n.RuntimeFilters)
			c.RuntimeFilters[i].Stage = stage.ID
			n = &c
		}
	}
	return n
}

// start runs exchanges whose reads are arranged.
func (r *Runner) start(ctx context.Context, exchanges ...*physical.Exchange) ([]*physical.Stage, error) {
	for _, e := range exchanges {
		r.Exchanges[e.ID] = e
	}
	sizes, err := r.Exec.RunStages(ctx, exchanges...)
	if err != nil {
		return nil, err
	}
	stages := make([]*physical.Stage, len(exchanges))
	for i, e := range exchanges {
		stages[i] = &physical.Stage{ID: e.ID, Layout: e.Layout, Columns: e.Output(), Sizes: sizes[i], Source: &e.Input}
	}
	return stages, nil
}

func stagesIn(p logical.Plan) map[physical.StageID]bool {
	stages := map[physical.StageID]bool{}
	logical.Walk(p, func(p logical.Plan) bool {
		if stage, ok := p.(*physical.Stage); ok {
			stages[stage.ID] = true
		}
		return true
	})
	return stages
}

// releaseRead frees the stages that a plan has read, other than those that are still live.
func (r *Runner) releaseRead(p logical.Plan, live map[physical.StageID]bool) {
	for id := range stagesIn(p) {
		if !live[id] && !r.pinned[id] {
			r.Exec.Release(id)
			r.reusable = slices.DeleteFunc(r.reusable, func(s reusableStage) bool { return s.stage.ID == id })
		}
	}
}
