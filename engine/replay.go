package engine

import (
	"context"

	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
)

// optimizerInput is enough to optimize a plan again, so that no query pays for a record of what the rules did.
type optimizerInput struct {
	analyzed logical.Plan
	env      *kernel.Env
	// ids is a copy from before the first rule, so that new columns get the same numbers again.
	ids logical.IDs
}

// replay optimizes the plan again, after its statement has ended. If that fails, it returns the steps up to there.
func (in optimizerInput) replay() (rewrites explain.Rewrites) {
	env := *in.env
	env.Context = context.Background()
	q := optimizer.NewQuery(&env, &in.ids, func(string) {})
	rewrites.Record(q)
	_ = parallel.Protect(func() error {
		_, err := q.Optimize(env.Context, in.analyzed)
		return err
	})
	return rewrites
}
