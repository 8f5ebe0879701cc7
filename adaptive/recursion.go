package adaptive

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

const (
	errRecursionLevels types.ErrorClass = "RECURSION_LEVEL_LIMIT_EXCEEDED"
	errRecursionRows   types.ErrorClass = "RECURSION_ROW_LIMIT_EXCEEDED"
)

// recurse returns the rows of a recursion; if it has more than are wanted, at least those.
func (r *Runner) recurse(ctx context.Context, n *logical.Recursion, wanted int64) (*vector.Batch, error) {
	levels := cmp.Or(n.MaxLevels, conf.RecursionLimit.Get(r.settings()))
	mostRows := int64(conf.RecursionRowLimit.Get(r.settings()))
	if mostRows < 0 {
		mostRows = math.MaxInt32
	}
	all := vector.NewBatch(nil, logical.TypesOf(n.Columns))
	step := n.Anchor
	preludes := len(r.Preludes)
	for level := 1; ; level++ {
		rows, final, err := r.collect(ctx, step, min(wanted, mostRows)-all.Rows())
		if err != nil {
			return nil, err
		}
		r.Preludes = append(r.Preludes[:preludes], Prelude{fmt.Sprintf("Recursion %s, step %d", n.Name, level), final})
		all.AppendAll(rows)
		switch {
		case rows.Len == 0:
			return all, nil
		case levels >= 0 && level > levels:
			return nil, errRecursionLevels.Errorf("%s goes on after %d steps; raise %s", n.Name, levels, conf.RecursionLimit.Name)
		case all.Rows() >= wanted:
			return all, nil
		case all.Rows() > mostRows:
			return nil, errRecursionRows.Errorf("%s has over %d rows; raise %s", n.Name, mostRows, conf.RecursionRowLimit.Name)
		}
		step = logical.TransformUp(n.Step, func(p logical.Plan) logical.Plan {
			if ref, ok := p.(*logical.CTERef); ok && ref.ID == n.ID {
				return &logical.Values{Rows: rows, Columns: ref.Columns}
			}
			return p
		})
	}
}
