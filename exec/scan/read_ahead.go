package scan

import (
	"context"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
)

// newReadAhead returns the means to fetch remote splits. If best is not nil, it has each one's best prefix for a bound.
func newReadAhead(ctx context.Context, c *operator.Compiler, splits []format.Split, bound *runtimefilter.TopBound,
	best []uint64) *storage.ReadAhead {
	parts := make([]storage.Part, len(splits))
	for i, split := range splits {
		parts[i] = format.PartOf(split)
	}
	// Splits that all have the same best prefix, as when nothing is known of them, are seldom excluded.
	mayBeExcluded := best != nil && best[0] != best[len(best)-1]
	pace := storage.Eager
	if c.Distributed {
		pace = storage.NotAhead
	} else if c.MayStop || mayBeExcluded {
		pace = storage.Cautious
	}
	ahead := storage.NewReadAhead(ctx, parts, c.Budget, pace)
	if best != nil {
		ahead.Excludes = func(part int) bool { return bound.Excludes(best[part]) }
	}
	return ahead
}
