package engine

import (
	"context"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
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
	return st.run(ctx, analyzed, func(optimized logical.Plan) error { return st.runner.Stream(ctx, optimized, st.yield) })
}

func (st *statement) write(ctx context.Context, analyzed logical.Plan, newSink exec.NewSink) error {
	return st.run(ctx, analyzed, func(optimized logical.Plan) error { return st.runner.Write(ctx, optimized, newSink) })
}

func (st *statement) newPlanner() *physical.Planner {
	return &physical.Planner{
		Query: optimizer.NewQuery(st.analysis.Env, st.analysis.IDs, st.warn), Cores: st.Cores, MemoryLimit: st.MemoryLimit,
	}
}

// run optimizes a plan, and gives the statement a runner for it, whose stages last until finish returns.
func (st *statement) run(ctx context.Context, analyzed logical.Plan, finish func(optimized logical.Plan) error) error {
	env, planner := st.analysis.Env, st.newPlanner()
	optimized, err := planner.Optimize(ctx, analyzed)
	if err != nil {
		return err
	}
	query := &exec.Query{
		Env: env, Budget: st.Budget, Scheduler: st.Scheduler, Progress: &st.progress,
		Disk: &memory.Disk{Dir: st.TempDir, Quota: conf.SpillQuota.Get(env.Settings)},
	}
	defer query.Close()
	st.runner = &adaptive.Runner{Planner: planner, Exec: query}
	defer metrics.TimelineOf(ctx).Label("last stage")()
	return finish(optimized)
}
