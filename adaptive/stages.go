package adaptive

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// runStages runs the exchanges of a logical plan, and returns its last stage, ready to start. It reports each plan.
func (r *Runner) runStages(ctx context.Context, p logical.Plan, plan planning, report func(logical.Plan)) (logical.Plan, error) {
	p, err := r.settle(ctx, p)
	if err == nil {
		p, err = plan(p)
	}
	for err == nil {
		r.Latest = p
		report(p)
		ready := r.readyExchanges(p)
		if len(ready) == 0 {
			r.Latest = r.arrangeReads(p)
			report(r.Latest)
			return r.Latest, nil
		}
		p, err = r.advance(ctx, p, ready, plan)
	}
	return nil, err
}

// readyExchanges returns those whose inputs and runtime filters are there, smallest first. Only a join gains from
// planning again, so where there is one, only the first is returned.
func (r *Runner) readyExchanges(p logical.Plan) []*physical.Exchange {
	var exchanges []*physical.Exchange
	pending, joins := map[physical.StageID]bool{}, false
	logical.Walk(p, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *physical.Exchange:
			exchanges, pending[n.ID] = append(exchanges, n), true
		case *physical.Join:
			joins = true
		}
		return true
	})
	exchanges = slices.DeleteFunc(exchanges, func(e *physical.Exchange) bool { return waits(e.Input, pending) })
	if !joins || len(exchanges) < 2 {
		return exchanges
	}
	return []*physical.Exchange{slices.MinFunc(exchanges, func(a, b *physical.Exchange) int {
		return cmp.Compare(r.Planner.Estimates.Bytes(a), r.Planner.Estimates.Bytes(b))
	})}
}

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
	for _, exchange := range ready {
		stage, err := r.reuseOrRun(ctx, exchange)
		if err != nil {
			return nil, err
		}
		stages[exchange.ID] = stage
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
	if !conf.Adaptive.Get(r.settings()) {
		return p, nil
	}
	revised := r.revise(p)
	p, err := r.replan(ctx, p, ready[0], stages[ready[0].ID], plan)
	return revised(p), err
}

// withFiltersFrom points the runtime filters of a scan at the stages that were reused in place of their exchanges.
func withFiltersFrom(n *physical.Scan, stages map[physical.StageID]*physical.Stage) *physical.Scan {
	for i, f := range n.RuntimeFilters {
		if stage := stages[f.Stage]; stage != nil && stage.Reused {
			c := *n
			c.RuntimeFilters = slices.Clone(n.RuntimeFilters)
			c.RuntimeFilters[i].Stage, n = stage.ID, &c
		}
	}
	return n
}

// runStage runs an exchange whose reads are arranged.
func (r *Runner) runStage(ctx context.Context, exchange *physical.Exchange) (*physical.Stage, error) {
	defer metrics.TimelineOf(ctx).Label(metrics.StageName(int(exchange.ID)))()
	r.Exchanges[exchange.ID] = exchange
	sizes, err := r.Exec.RunStage(ctx, exchange)
	if err != nil {
		return nil, err
	}
	return &physical.Stage{ID: exchange.ID, Layout: exchange.Layout, Columns: exchange.Output(), Sizes: sizes, Source: &exchange.Input}, nil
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
