package adaptive

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

const (
	errRecursionLevels types.ErrorClass = "RECURSION_LEVEL_LIMIT_EXCEEDED"
	errRecursionRows   types.ErrorClass = "RECURSION_ROW_LIMIT_EXCEEDED"
)

// recursion is the rows of a recursive CTE so far, in order.
type recursion struct {
	*logical.Recursion
	// parts are values, for steps with few rows, and stages, which can spill, for the others.
	parts []logical.Plan
	rows  int64
	// values counts the bytes of the values, which stay on the Go heap as long as the plans that have read them.
	values *memory.Arena
}

// recurse returns a plan with the rows of a recursion; if it has more than are wanted, at least those.
func (r *Runner) recurse(ctx context.Context, n *logical.Recursion, wanted int64) (logical.Plan, error) {
	levels := cmp.Or(n.MaxLevels, conf.RecursionLimit.Get(r.settings()))
	mostRows := int64(conf.RecursionRowLimit.Get(r.settings()))
	if mostRows < 0 {
		mostRows = math.MaxInt32
	}
	all := &recursion{Recursion: n, values: r.Exec.Arena.NewChild("a recursive CTE")}
	step := n.Anchor
	preludes := len(r.Preludes)
	for level := 1; ; level++ {
		before := all.rows
		rows, final, err := r.runStep(ctx, all, step, min(wanted, mostRows)-all.rows)
		if err != nil {
			return nil, err
		}
		r.Preludes = append(r.Preludes[:preludes], Prelude{fmt.Sprintf("Recursion %s, step %d", n.Name, level), final})
		switch {
		case all.rows == before:
			return all.plan(), nil
		case levels >= 0 && level > levels:
			return nil, errRecursionLevels.Errorf("%s goes on after %d steps; raise %s", n.Name, levels, conf.RecursionLimit.Name)
		case all.rows >= wanted:
			return all.plan(), nil
		case all.rows > mostRows:
			return nil, errRecursionRows.Errorf("%s has over %d rows; raise %s", n.Name, mostRows, conf.RecursionRowLimit.Name)
		}
		step = logical.TransformUp(n.Step, func(p logical.Plan) logical.Plan {
			if ref, ok := p.(*logical.CTERef); ok && ref.ID == n.ID {
				return rows(ref.Columns)
			}
			return p
		})
	}
}

// stepRows returns a leaf with the rows of a step, as some columns.
type stepRows func([]logical.Column) logical.Plan

// runStep adds the rows of a step, or at least one more than most. It tries to collect them unless the step before had
// too many for that, since a stage costs more than a few rows do.
func (r *Runner) runStep(ctx context.Context, all *recursion, step logical.Plan, most int64) (_ stepRows, final logical.Plan, _ error) {
	room := min(r.Exec.BatchBytes, (r.Exec.Budget.Limit()/8-all.values.Used())/2)
	last, wasStage := all.last().(*physical.Stage)
	if room > 0 && (!wasStage || last.Sizes.Bytes <= room) {
		rows, final, err := r.collect(ctx, step, most, room)
		if err != nil {
			return nil, nil, err
		}
		if rows.Size() <= room && all.values.Fits(2*rows.Size()) {
			all.addValues(rows)
			return func(columns []logical.Column) logical.Plan { return &logical.Values{Rows: rows, Columns: columns} }, final, nil
		}
	}
	stage, err := r.share(ctx, &logical.Limit{Count: most + 1, Input: step})
	if err != nil {
		return nil, nil, err
	}
	all.rows += stage.Sizes.Rows
	all.parts = append(all.parts, stage)
	return func(columns []logical.Column) logical.Plan {
		again := *stage
		again.Columns = columns
		again.Reused = true
		return &again
	}, stage, nil
}

func (all *recursion) last() logical.Plan {
	if len(all.parts) == 0 {
		return nil
	}
	return all.parts[len(all.parts)-1]
}

func (all *recursion) addValues(rows *vector.Batch) {
	values, isValues := all.last().(*logical.Values)
	if !isValues {
		values = &logical.Values{Rows: vector.NewBatch(nil, logical.TypesOf(all.Columns)), Columns: all.Columns}
		all.parts = append(all.parts, values)
	}
	all.values.Charge(2 * rows.Size())
	values.Rows.AppendAll(rows)
	all.rows += rows.Rows()
}

func (all *recursion) plan() logical.Plan {
	if values, isValues := all.parts[0].(*logical.Values); isValues && len(all.parts) == 1 {
		return values
	}
	return &logical.Union{Inputs: all.parts, Columns: all.Columns}
}
