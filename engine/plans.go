package engine

import (
	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/engine/profile"
)

// plansOf returns the plans that a runner has run, or begun to, with their figures. The query's body comes first.
func plansOf(r *adaptive.Runner) (plans []explain.Plan) {
	run := &explain.Run{Estimates: r.Planner.Estimates, Metrics: r.Exec.Metrics, Exchanges: r.Exchanges, HeavyKeys: r.HeavyKeys}
	if r.Final != nil {
		plans = append(plans, explain.Plan{Title: explain.FinalTitle, Root: run.Tree(r.Final)})
	} else if r.Latest != nil {
		plans = append(plans, explain.Plan{Title: "Unfinished Subquery", Root: run.Tree(r.Latest)})
	}
	for _, prelude := range r.Preludes {
		plans = append(plans, explain.Plan{Title: prelude.Title, Root: run.Tree(prelude.Plan)})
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
