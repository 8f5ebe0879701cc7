package optimizer

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/types"
)

// Query is what the rules know of one statement. It is not safe for concurrent use.
type Query struct {
	Env       *kernel.Env
	IDs       *logical.IDs
	Estimates *Estimates
	// Warn takes a remark for the user.
	Warn func(string)
	// Fired names the rules that changed the plan, once each.
	Fired []string
	// Trace, if set, is told of each change.
	Trace func(rule string, before, after logical.Plan)
	// TraceJoins, if set, is told of each tree of joins that is put in order.
	TraceJoins func(JoinOrder)

	excluded []string
	// shared holds the definitions that the running rule has made, each after those that it reads.
	shared []*logical.With
	err    error
}

// NewQuery returns the state for a statement that was analysed with env and ids.
func NewQuery(env *kernel.Env, ids *logical.IDs, warn func(string)) *Query {
	return &Query{Env: env, IDs: ids, Estimates: newEstimates(), Warn: warn, excluded: excludedRules(env.Settings)}
}

// Optimize applies all rules.
func (q *Query) Optimize(ctx context.Context, p logical.Plan) (logical.Plan, error) {
	return q.run(ctx, p, batches...)
}

// ExcludeOptionalRules leaves only the required rules from now on. Trace may call it.
func (q *Query) ExcludeOptionalRules() { q.excluded = []string{"*"} }

// Simplify folds the expressions of a plan whose subqueries have become literals.
func (q *Query) Simplify(ctx context.Context, p logical.Plan) (logical.Plan, error) {
	return q.run(ctx, p, afterSubqueries)
}

// DropEmpty removes the work on inputs that have turned out empty.
func (q *Query) DropEmpty(ctx context.Context, p logical.Plan) (logical.Plan, error) {
	return q.run(ctx, p, afterEmptyStage)
}

// Reorder orders the joins of a plan again, from what is known now.
func (q *Query) Reorder(ctx context.Context, p logical.Plan) (logical.Plan, error) {
	return q.run(ctx, p, afterSurprise)
}

func (q *Query) run(ctx context.Context, p logical.Plan, batches ...batch) (logical.Plan, error) {
	var simplified logical.Plan
	for _, b := range batches {
		for pass := 1; pass <= b.passes && (b.passes != untilStable || p != simplified); pass++ {
			before := p
			for _, r := range b.rules {
				if p = q.apply(r, p); q.err != nil || ctx.Err() != nil {
					return nil, cmp.Or(q.err, context.Cause(ctx))
				}
			}
			if p == before {
				break
			}
			if pass == untilStable && conf.ValidatePlans.Get(q.Env.Settings) {
				return nil, types.InternalError.Errorf("the optimizer's rules do not settle")
			}
		}
		if b.passes == untilStable {
			simplified = p
		}
	}
	return p, nil
}

func (q *Query) apply(r rule, p logical.Plan) logical.Plan {
	if !r.required && (slices.Contains(q.excluded, "*") || slices.Contains(q.excluded, r.name)) {
		return p
	}
	q.Estimates.define(p)
	after := r.apply(q, p)
	if after == p || q.err != nil {
		return p
	}
	if !slices.Contains(q.Fired, r.name) {
		q.Fired = append(q.Fired, r.name)
	}
	if q.Trace != nil {
		q.Trace(r.name, p, after)
	}
	if conf.ValidatePlans.Get(q.Env.Settings) {
		if err := validate(p, after); err != nil {
			q.err = types.InternalError.Errorf("the rule %s broke the plan: %w", r.name, err)
		}
	}
	return after
}

// fail records the first error. The rule goes on, and its result is thrown away.
func (q *Query) fail(err error) { q.err = cmp.Or(q.err, err) }

// aggregate applies an aggregate function to a column, and returns a new column for its result.
func (q *Query) aggregate(f *builtin.Function, arg logical.Expr) (logical.AggregateCall, logical.Column) {
	args := []logical.Expr{arg}
	params, result, err := f.Resolve(&builtin.Call{Env: q.Env, Function: f, Args: eval.Describe(q.Env, args)})
	if q.fail(err); err == nil {
		args[0] = castTo(arg, params[0])
	}
	return logical.AggregateCall{Function: f, Args: args}, q.IDs.Column(f.Name, result)
}

func castTo(e logical.Expr, t types.Type) logical.Expr {
	if e.Type().Equal(t) {
		return e
	}
	return &logical.Cast{Input: e, To: t}
}
