package adaptive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
)

// Runner runs one statement's plan. It is not safe for concurrent use.
type Runner struct {
	Planner *physical.Planner
	Exec    *exec.Query

	// Initial is the first plan of the query's body. Final is its latest, with stages in place of the exchanges that
	// have run.
	Initial, Final logical.Plan
	// Latest is the latest plan of any part of the query.
	Latest logical.Plan
	// Exchanges holds each stage as it was started.
	Exchanges map[physical.StageID]*physical.Exchange
	// HeavyKeys describes the commonest keys of each stage that a join found skewed.
	HeavyKeys map[physical.StageID][]string
	// Preludes are what ran before the body, and left a value or rows in it.
	Preludes  []Prelude
	Decisions []metrics.Decision
	Revisions []Revision

	definitions map[logical.CTEID]*definition
	reusable    []reusableStage
	// pinned stages stay until the statement ends.
	pinned map[physical.StageID]bool
}

// Prelude is a scalar subquery, or the last step of a recursion, as it was run.
type Prelude struct {
	Title string
	Plan  logical.Plan
}

func (r *Runner) settings() conf.Settings { return r.Exec.Env.Settings }

func (r *Runner) decide(rule string, taken bool, format string, args ...any) {
	decision := metrics.Decision{Rule: rule, Taken: taken, Reason: fmt.Sprintf(format, args...)}
	const recent = 64 // a recursion makes the same ones again and again
	if !slices.Contains(r.Decisions[max(len(r.Decisions)-recent, 0):], decision) {
		r.Decisions = append(r.Decisions, decision)
	}
}

// Stream runs an optimized plan, and passes its rows to yield in order, until that returns false. The batches are flat,
// and are the caller's to keep.
func (r *Runner) Stream(ctx context.Context, p logical.Plan, yield func(*vector.Batch) bool) error {
	final, err := r.prepare(ctx, p, r.Planner.PlanResult)
	if err != nil {
		return err
	}
	return r.Exec.Stream(ctx, final, yield)
}

// Write runs an optimized plan into the files of a job.
func (r *Runner) Write(ctx context.Context, p logical.Plan, job *write.Job) error {
	final, err := r.prepare(ctx, p, r.Planner.Plan)
	if err != nil {
		return err
	}
	return r.Exec.Write(ctx, final, job)
}

// Cache runs an optimized plan, and keeps its rows beyond the statement.
func (r *Runner) Cache(ctx context.Context, p logical.Plan, how exec.Caching) (*exec.Cached, error) {
	final, err := r.prepare(ctx, p, r.Planner.Plan)
	if err != nil {
		return nil, err
	}
	return r.Exec.Cache(ctx, final, how)
}

// A planning makes a physical plan, of a logical one or of one from physical.Unplan.
type planning func(logical.Plan) (physical.Node, error)

// prepare runs all but the last stage of a statement.
func (r *Runner) prepare(ctx context.Context, p logical.Plan, plan planning) (logical.Plan, error) {
	shared, body := optimizer.SplitShared(p)
	r.Exchanges = map[physical.StageID]*physical.Exchange{}
	r.HeavyKeys = map[physical.StageID][]string{}
	r.definitions = map[logical.CTEID]*definition{}
	r.pinned = map[physical.StageID]bool{}
	for _, with := range shared {
		r.definitions[with.ID] = &definition{With: with}
	}
	return r.runStages(ctx, body, plan, func(latest logical.Plan) {
		r.Initial = cmp.Or(r.Initial, latest)
		r.Final = latest
	})
}

// collect runs a part of the statement, and returns its rows with the plan that gave them. It stops once it has
// more rows than mostRows, or more bytes than mostBytes.
func (r *Runner) collect(ctx context.Context, p logical.Plan, mostRows, mostBytes int64) (*vector.Batch, logical.Plan, error) {
	final, err := r.runStages(ctx, p, r.Planner.PlanResult, func(logical.Plan) {})
	if err != nil {
		return nil, nil, err
	}
	defer r.releaseRead(final, nil)
	rows, err := r.Exec.Collect(ctx, final, mostRows, mostBytes)
	return rows, final, err
}
