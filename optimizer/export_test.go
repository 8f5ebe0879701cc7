package optimizer

import (
	"slices"
	"testing"

	"github.com/flint/flint/logical"
)

// AddRule puts an optional rule among the others until a test ends.
func AddRule(t *testing.T, name string, rewrite func(logical.Plan) logical.Plan) {
	original := batches
	t.Cleanup(func() { batches = original })
	added := rule{name: name, apply: func(_ *Query, p logical.Plan) logical.Plan { return rewrite(p) }}
	batches = slices.Insert(slices.Clone(batches), 2, batch{1, []rule{added}})
}
