package adaptive

import (
	"cmp"
	"context"
	"math"

	"github.com/flint/flint/exec/join"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// definition is a shared CTE or a scalar subquery. Once it has run, it has a stage or a value.
type definition struct {
	*logical.With
	stage *physical.Stage
	value logical.Expr
}

// settler runs what a plan refers to, and puts the results in. It keeps its first error.
type settler struct {
	*Runner
	ctx                  context.Context
	hasValues, hasStages bool
	err                  error
}

// settle returns a logical plan with no subquery, CTE or recursion left in it.
func (r *Runner) settle(ctx context.Context, p logical.Plan) (logical.Plan, error) {
	s := &settler{Runner: r, ctx: ctx}
	p = s.plan(p, math.MaxInt64)
	if s.err == nil && s.hasValues {
		p, s.err = r.Planner.Simplify(ctx, p)
	}
	if s.err == nil && s.hasStages && conf.Adaptive.Get(r.settings()) {
		return r.reorder(ctx, p, "the rows of a CTE are counted")
	}
	return p, s.err
}

// plan takes the most rows of p that will be read, which may end a recursion that has no end of its own.
func (s *settler) plan(p logical.Plan, wanted int64) logical.Plan {
	if s.err != nil {
		return p
	}
	switch n := p.(type) {
	case *logical.CTERef:
		return s.reader(n)
	case *logical.Recursion:
		rows, err := s.recurse(s.ctx, n, wanted)
		s.err = err
		return cmp.Or(rows, p)
	case *logical.Limit:
		wanted = physical.Reach(n)
	case *logical.Project, *logical.Union:
	default:
		wanted = math.MaxInt64
	}
	p = logical.MapInputs(p, func(input logical.Plan) logical.Plan { return s.plan(input, wanted) })
	if len(s.definitions) == 0 {
		return p
	}
	return logical.MapExprs(p, func(e logical.Expr) logical.Expr { return logical.TransformExpr(e, s.value) })
}

func (s *settler) reader(ref *logical.CTERef) logical.Plan {
	d := s.definitions[ref.ID]
	reused := d.stage != nil
	if !reused {
		d.stage, s.err = s.share(s.ctx, d.Definition)
		if s.err != nil {
			return ref
		}
	}
	stage := *d.stage
	stage.Columns = ref.Columns
	stage.Reused = stage.Reused || reused
	s.hasStages = true
	return &stage
}

// share runs a plan as a stage that any number of readers may have.
func (r *Runner) share(ctx context.Context, p logical.Plan) (*physical.Stage, error) {
	input, err := r.runStages(ctx, p, r.Planner.Plan, func(logical.Plan) {})
	if err != nil {
		return nil, err
	}
	defer r.releaseRead(input, nil)
	stages, err := r.start(ctx, r.Planner.Exchange(physical.Layout{Origin: physical.Shared}, input))
	if err != nil {
		return nil, err
	}
	r.pinned[stages[0].ID] = true
	return stages[0], nil
}

func (s *settler) value(e logical.Expr) logical.Expr {
	subquery, ok := e.(*logical.Subquery)
	if !ok || s.err != nil {
		return e
	}
	d := s.definitions[subquery.Plan.(*logical.CTERef).ID]
	if d.value == nil {
		rows, final, err := s.collect(s.ctx, d.Definition, 1, math.MaxInt64)
		switch {
		case err != nil:
			s.err = err
			return e
		case rows.Len > 1:
			s.err = join.ErrTooManyRows
			return e
		case rows.Len == 0:
			d.value = logical.Null(e.Type())
		default:
			d.value = &logical.Literal{Value: vector.ConstantAt(rows.Columns[0], 0)}
		}
		s.Preludes = append(s.Preludes, Prelude{"Subquery, which gave " + logical.Format(d.value), final})
	}
	s.hasValues = true
	return d.value
}
