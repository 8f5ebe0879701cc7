package engine

import (
	"context"
	"errors"
	"time"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
)

func (st *statement) query(ctx context.Context, plan unresolved.Plan) error {
	analyzed, err := analyzer.Analyze(ctx, plan, st.analysis)
	if err != nil || !st.begin(logical.SchemaOf(analyzed.Output())) {
		return err
	}
	stream := func(optimized logical.Plan) error { return st.runner.Stream(ctx, optimized, st.yield) }
	// A stage's inputs are freed once it has run, so the lineage of spilled rows goes back to the sources.
	if err = st.run(ctx, analyzed, stream); errors.Is(err, memory.ErrCorrupt) && !st.hasYielded {
		st.warn(err.Error() + "; they are being computed again")
		return st.run(ctx, analyzed, stream)
	}
	return err
}

func (st *statement) write(ctx context.Context, analyzed logical.Plan, newSink exec.NewSink) error {
	return st.run(ctx, analyzed, func(optimized logical.Plan) error { return st.runner.Write(ctx, optimized, newSink) })
}

func (st *statement) newPlanner() *physical.Planner {
	planner := &physical.Planner{
		Query: optimizer.NewQuery(st.analysis.Env, st.analysis.IDs, st.warn), Cores: st.Cores, Memory: st.memoryShare,
	}
	if st.Cluster != nil {
		planner.Distributed, planner.Cores, planner.Memory = true, st.Cluster.Slots(), st.Cluster.Memory
	}
	return planner
}

// run optimizes a plan, and gives the statement a runner for it, whose stages last until finish returns.
func (st *statement) run(ctx context.Context, analyzed logical.Plan, finish func(optimized logical.Plan) error) error {
	env, planner := st.analysis.Env, st.newPlanner()
	optimized, err := planner.Optimize(ctx, analyzed)
	if err != nil {
		return err
	}
	if !isSmall(optimized, planner.Estimates) {
		st.ticket = &ticket{admitted: make(chan struct{})}
		defer st.admission.leave(st.ticket)
		if err := st.admission.enter(ctx, st.ticket); err != nil {
			return err
		}
	}
	query := &exec.Query{
		Env: env, Budget: st.Budget, Scheduler: st.Scheduler, Progress: &st.progress, Cluster: st.Cluster,
		Disk: &memory.Disk{Dir: st.TempDir, Quota: conf.SpillQuota.Get(env.Settings), Faults: st.Faults},
	}
	defer query.Close()
	st.runner, st.runnerStart = &adaptive.Runner{Planner: planner, Exec: query}, time.Now()
	return finish(optimized)
}
