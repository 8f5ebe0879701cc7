package optimizer

import (
	"slices"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// AddRule puts an optional rule among the others until a test ends.
func AddRule(t *testing.T, name string, rewrite func(logical.Plan) logical.Plan) {
	addRule(t, rule{name: name, apply: func(_ *Query, p logical.Plan) logical.Plan { return rewrite(p) }})
}

// AddAdaptiveFault stands in for a fault of adaptive execution: the rewrite happens only when that is on.
func AddAdaptiveFault(t *testing.T, rewrite func(logical.Plan) logical.Plan) {
	addRule(t, rule{name: "Fault", apply: func(q *Query, p logical.Plan) logical.Plan {
		if !conf.Adaptive.Get(q.Env.Settings) {
			return p
		}
		return rewrite(p)
	}})
}

func addRule(t *testing.T, added rule) {
	original := batches
	t.Cleanup(func() { batches = original })
	batches = slices.Insert(slices.Clone(batches), 2, batch{1, []rule{added}})
}
