package engine

import (
	"slices"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/engine/profile"
)

// The names of what takes the rows of a plan.
const (
	resultSink = "Result"
	filesSink  = "WriteFiles"
	cacheSink  = "FillCache"
)

// planRun is one plan that a statement has run, or begun to.
type planRun struct {
	runner *adaptive.Runner
	sink   string
}

// maxPlanRuns is the most that a statement keeps for its profile.
const maxPlanRuns = 16

// plansOf returns the plans of some runs, each under its sink, with their figures. The last one's body comes first.
func plansOf(runs []planRun) (plans []explain.Plan) {
	title := explain.FinalTitle
	for _, ran := range slices.Backward(runs) {
		r := ran.runner
		run := &explain.Run{
			Estimates: r.Planner.Estimates, Metrics: r.Exec.Metrics, Exchanges: r.Exchanges, HeavyKeys: r.HeavyKeys,
		}
		if r.Final != nil {
			plans = append(plans, explain.Plan{Title: title, Root: run.TreeInto(ran.sink, r.Final)})
		} else if r.Latest != nil {
			plans = append(plans, explain.Plan{Title: "Unfinished Subquery", Root: run.TreeInto(resultSink, r.Latest)})
		}
		for _, prelude := range r.Preludes {
			plans = append(plans, explain.Plan{Title: prelude.Title, Root: run.TreeInto(resultSink, prelude.Plan)})
		}
		title = "Earlier Plan"
	}
	return plans
}

// countedPlan returns the final plan with only the figures that cost nothing to find.
func countedPlan(r *adaptive.Runner) *explain.Node {
	run := &explain.Run{Metrics: r.Exec.Metrics, Exchanges: r.Exchanges}
	return run.Tree(r.Final)
}

// withoutResults leaves out the sinks that only pass rows on.
func withoutResults(plans []explain.Plan) []explain.Plan {
	for i, plan := range plans {
		if plan.Root.Name == resultSink {
			plans[i].Root = plan.Root.Inputs[0]
		}
	}
	return plans
}

func revisionsOf(r *adaptive.Runner) (revisions []profile.Revision) {
	for _, revision := range r.Revisions {
		revisions = append(revisions, profile.Revision{
			Decisions: revision.Decisions, Before: explain.Physical(revision.Before), After: explain.Physical(revision.After),
		})
	}
	return revisions
}
