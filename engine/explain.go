package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
)

func (st *statement) explain(ctx context.Context, n *unresolved.Explain) error {
	describe := st.describePlan
	if n.Mode == unresolved.ExplainAnalyze {
		describe = st.describeRun
	}
	text, err := describe(ctx, n)
	if text == "" {
		return err
	}
	text += explain.Lines("Warnings", st.warnings)
	return cmp.Or(err, st.giveText([]string{"plan"}, []string{strings.TrimRight(text, "\n") + "\n"}))
}

// queryOf returns the query that a statement runs, or nil.
func queryOf(statement unresolved.Statement) unresolved.Plan {
	switch n := statement.(type) {
	case *unresolved.Query:
		return n.Plan
	case *unresolved.Insert:
		return n.Query
	case *unresolved.InsertDirectory:
		return n.Query
	case *unresolved.Save:
		return n.Query
	case *unresolved.CopyTo:
		return n.Query
	case *unresolved.CreateTable:
		return n.Query
	}
	return nil
}

// planOf is queryOf, analyzed. That of a statement that changes rows finds them.
func (st *statement) planOf(ctx context.Context, statement unresolved.Statement) (logical.Plan, error) {
	if modify, ok := statement.(*unresolved.Modify); ok {
		return st.names.ChangesOf(ctx, modify)
	}
	query := queryOf(statement)
	if query == nil {
		return nil, nil
	}
	return analyzer.Analyze(ctx, query, st.analysis)
}

const noPlan = "The statement runs no query.\n"

func (st *statement) describePlan(ctx context.Context, n *unresolved.Explain) (text string, err error) {
	analyzed, err := st.planOf(ctx, n.Statement)
	if err != nil {
		return "", err
	}
	if analyzed == nil {
		return explain.Section("Physical Plan", noPlan), nil
	}
	planner := st.newPlanner()
	optimized, err := planner.Optimize(ctx, analyzed)
	if err != nil {
		return "", err
	}
	if n.Mode == unresolved.ExplainExtended || n.Mode == unresolved.ExplainCost {
		text = explain.Section("Analyzed Logical Plan", explain.Logical(analyzed).String()) +
			explain.Section("Optimized Logical Plan", explain.Logical(optimized).String()) +
			explain.Lines("Rules That Fired", planner.Fired)
	}
	planned, err := planner.PlanResult(optimized)
	if err != nil {
		return "", err
	}
	return text + explain.Section("Physical Plan", explain.Physical(planned).String()), nil
}

// describeRun gives what it has so far, with the error, if the statement is cancelled.
func (st *statement) describeRun(ctx context.Context, n *unresolved.Explain) (string, error) {
	request, start := st.request, time.Now()
	st.request.Begin, st.request.Yield = nil, nil
	err := st.execute(ctx, n.Statement)
	st.request = request
	r, text, total := st.runner, "", "Total time: "
	switch {
	case err != nil && (ctx.Err() == nil || r == nil):
		return "", err
	case r == nil:
		return explain.Section("Final Plan", noPlan), nil
	case err != nil:
		total = "Interrupted after "
	}
	for _, plan := range plansOf(r) {
		text += explain.Section(plan.Title, plan.Root.String())
	}
	decisions := make([]string, len(r.Decisions))
	for i, d := range r.Decisions {
		decisions[i] = explain.Decision(d)
	}
	total += explain.FormatDuration(time.Since(start)) + "\n\n"
	timeline := metrics.TimelineOf(ctx)
	model := describeParallelism(timeline.Parallelism(time.Since(timeline.Start)))
	return text + explain.Lines("Adaptive Decisions", decisions) + model + total, err
}

func describeParallelism(p metrics.Parallelism) string {
	return fmt.Sprintf("Work: %s, with a longest chain of %s; by that, %d cores would be %.1f times as fast as one\n",
		explain.FormatDuration(p.Work), explain.FormatDuration(p.Chain), metrics.ModelCores, p.SpeedUp)
}
