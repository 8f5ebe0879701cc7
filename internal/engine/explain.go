package engine

import (
	"context"
	"strings"
	"time"

	"github.com/flint/flint/internal/explain"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
)

func (st *statement) explain(ctx context.Context, n *unresolved.Explain) error {
	describe := st.describePlan
	if n.Mode == unresolved.ExplainAnalyze {
		describe = st.describeRun
	}
	text, err := describe(ctx, n)
	if err != nil {
		return err
	}
	text += explain.Lines("Warnings", st.warnings)
	return st.giveText([]string{"plan"}, []string{strings.TrimRight(text, "\n") + "\n"})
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
	case *unresolved.CopyTo:
		return n.Query
	case *unresolved.CreateTable:
		return n.Query
	}
	return nil
}

const noPlan = "The statement runs no query.\n"

func (st *statement) describePlan(ctx context.Context, n *unresolved.Explain) (text string, err error) {
	query := queryOf(n.Statement)
	if query == nil {
		return explain.Section("Physical Plan", noPlan), nil
	}
	analyzed, err := analyzer.Analyze(ctx, query, st.analysis)
	if err != nil {
		return "", err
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

func (st *statement) describeRun(ctx context.Context, n *unresolved.Explain) (string, error) {
	request, start := st.request, time.Now()
	st.request.Begin, st.request.Yield, st.timed = nil, nil, true
	err := st.execute(ctx, n.Statement)
	st.request = request
	if err != nil || st.runner == nil {
		return explain.Section("Final Plan", noPlan), err
	}
	r := st.runner
	run := &explain.Run{Estimates: r.Planner.Estimates, Metrics: r.Exec.Metrics, Exchanges: r.Exchanges, HeavyKeys: r.HeavyKeys}
	text := explain.Section("Final Plan", run.Tree(r.Final).String())
	for _, prelude := range r.Preludes {
		text += explain.Section(prelude.Title, run.Tree(prelude.Plan).String())
	}
	decisions := make([]string, len(r.Decisions))
	for i, d := range r.Decisions {
		decisions[i] = explain.Decision(d)
	}
	total := "Total time: " + explain.FormatDuration(time.Since(start)) + "\n\n"
	return text + explain.Lines("Adaptive Decisions", decisions) + total, nil
}
