package engine

import (
	"cmp"
	"context"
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
	report, err := describe(ctx, n)
	if report == nil {
		return err
	}
	report.Warnings = st.warnings
	text, textErr := render(report, n)
	if textErr != nil {
		return textErr
	}
	return cmp.Or(err, st.giveText([]string{"plan"}, []string{strings.TrimRight(text, "\n") + "\n"}))
}

func render(report *explain.Report, n *unresolved.Explain) (string, error) {
	const noPlan = "The statement runs no query.\n"
	var text string
	switch {
	case n.JSON:
		return report.JSON()
	case report.Plans == nil && n.Mode != unresolved.ExplainAnalyze:
		text = explain.Section(explain.PhysicalTitle, noPlan)
	case report.Plans == nil && report.Totals == nil:
		text = explain.Section(explain.FinalTitle, noPlan)
	case n.Mode == unresolved.ExplainFormatted:
		text = report.Text((*explain.Node).Formatted)
	default:
		text = report.Text((*explain.Node).String)
	}
	return text + explain.Lines("Warnings", report.Warnings), nil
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

func (st *statement) describePlan(ctx context.Context, n *unresolved.Explain) (*explain.Report, error) {
	analyzed, err := st.planOf(ctx, n.Statement)
	if err != nil {
		return nil, err
	}
	report := &explain.Report{}
	if analyzed == nil {
		return report, nil
	}
	planner := st.newPlanner()
	if n.Mode == unresolved.ExplainRules {
		report.Record(planner.Query)
	}
	optimized, err := planner.Optimize(ctx, analyzed)
	if err != nil {
		return nil, err
	}
	planned, err := planner.PlanResult(optimized)
	if err != nil {
		return nil, err
	}
	add := func(title string, root *explain.Node) {
		report.Plans = append(report.Plans, explain.Plan{Title: title, Root: root})
	}
	const optimizedTitle = "Optimized Logical Plan"
	if n.Mode == unresolved.ExplainExtended || n.Mode == unresolved.ExplainRules {
		add("Analyzed Logical Plan", explain.Logical(analyzed))
		add(optimizedTitle, explain.Logical(optimized))
		report.RulesFired = planner.Fired
	}
	if n.Mode == unresolved.ExplainCost {
		add(optimizedTitle, explain.Detailed(optimized, planner.Estimates))
	}
	switch {
	case n.JSON || n.Mode == unresolved.ExplainCost:
		add(explain.PhysicalTitle, explain.Detailed(planned, planner.Estimates))
	case n.Mode == unresolved.ExplainFormatted:
		add(explain.PhysicalTitle, explain.Detailed(planned, nil))
	default:
		add(explain.PhysicalTitle, explain.Physical(planned))
	}
	return report, nil
}

// describeRun gives what it has so far, with the error, if the statement is cancelled.
func (st *statement) describeRun(ctx context.Context, n *unresolved.Explain) (*explain.Report, error) {
	request, start := st.request, time.Now()
	st.request.Begin, st.request.Yield = nil, nil
	err := st.execute(ctx, n.Statement)
	st.request = request
	if err != nil && (ctx.Err() == nil || st.runner == nil) {
		return nil, err
	}
	if st.runner == nil {
		return &explain.Report{}, nil
	}
	timeline := metrics.TimelineOf(ctx)
	totals := &explain.Totals{
		Took: time.Since(start), Interrupted: err != nil, Parallelism: timeline.Parallelism(time.Since(timeline.Start)),
	}
	plans := withoutResults(plansOf(st.runs))
	return &explain.Report{Plans: plans, Decisions: st.runner.Decisions, Totals: totals}, err
}
