package engine

import (
	"context"
	"time"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
)

func (st *statement) query(ctx context.Context, plan unresolved.Plan) error {
	analyzed, err := analyzer.Analyze(ctx, plan, st.analysis)
	if err == nil && st.request.Analyzed != nil {
		st.request.Analyzed(analyzed)
	}
	if err != nil || !st.begin(logical.SchemaOf(analyzed.Output())) {
		return err
	}
	if st.verifies() {
		return st.streamVerified(ctx, analyzed)
	}
	return st.stream(ctx, analyzed, st.yield)
}

func (st *statement) stream(ctx context.Context, analyzed logical.Plan, yield func(*vector.Batch) bool) error {
	return st.run(ctx, analyzed, resultSink, func(optimized logical.Plan) error {
		return st.runner.Stream(ctx, optimized, yield)
	})
}

// lend is stream for a command.
func (st *statement) lend(ctx context.Context, analyzed logical.Plan, yield func(*vector.Batch) bool) error {
	if err := st.verifyAhead(ctx, analyzed); err != nil {
		return err
	}
	return st.stream(ctx, analyzed, yield)
}

func (st *statement) cache(ctx context.Context, analyzed logical.Plan, how exec.Caching) (cached *exec.Cached, err error) {
	if err := st.verifyAhead(ctx, analyzed); err != nil {
		return nil, err
	}
	err = st.run(ctx, analyzed, cacheSink, func(optimized logical.Plan) (err error) {
		cached, err = st.runner.Cache(ctx, optimized, how)
		return err
	})
	return cached, err
}

func (st *statement) write(ctx context.Context, analyzed logical.Plan, job *write.Job) error {
	if err := st.verifyAhead(ctx, analyzed); err != nil {
		return err
	}
	return st.run(ctx, analyzed, filesSink, func(optimized logical.Plan) error {
		return st.runner.Write(ctx, optimized, job)
	})
}

func (st *statement) newPlanner() *physical.Planner {
	planner := &physical.Planner{
		Query: optimizer.NewQuery(st.analysis.Env, st.analysis.IDs, st.warn), Cores: st.Cores, Memory: st.memoryShare,
	}
	if st.watchRules != nil {
		st.watchRules(planner.Query)
	}
	if cluster := st.Scheduler.Cluster; cluster != nil {
		planner.Distributed = true
		planner.Cores, planner.Memory = cluster.Slots(), cluster.Memory
	}
	return planner
}

// run optimizes a plan, and gives the statement a runner for it, whose stages last until finish returns.
func (st *statement) run(
	ctx context.Context, analyzed logical.Plan, sink string, finish func(optimized logical.Plan) error,
) error {
	env, planner := st.analysis.Env, st.newPlanner()
	input := optimizerInput{analyzed: analyzed, env: env, ids: *st.analysis.IDs}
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
	query := exec.NewQuery(env, st.Scheduler, st.progress)
	defer query.Close()
	st.runner, st.runnerStart = &adaptive.Runner{Planner: planner, Exec: query}, time.Now()
	st.optimizerInput = input
	st.runs = append(st.runs[max(len(st.runs)+1-maxPlanRuns, 0):], planRun{st.runner, sink})
	return finish(optimized)
}
