package join

import (
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
)

// operands computes, for the rows of one side, the parts of a residual that read only that side.
type operands struct {
	projection *eval.Projection
	// values are flat, and are those of the rows from from up to to.
	values, spare []*vector.Vector
	from, to      int
}

// compute sets the values, for as many rows from one on as fit, and reports whether it could. A failure need not fail
// the join, whose residual may never come to that row: the caller falls back on testing every pair.
func (o *operands) compute(rows *vector.Batch, from int) bool {
	computed, err := o.projection.EvalFrom(rows, from)
	if err != nil {
		return false
	}
	o.from, o.to = from, from+computed.Len
	o.values = o.values[:0]
	for i, v := range computed.Columns {
		if len(o.spare) == i {
			o.spare = append(o.spare, vector.New(v.Type))
		}
		o.values = append(o.values, v.Flat(o.spare[i]))
	}
	return true
}

func (o *operands) has(row int) bool { return o.from <= row && row < o.to }

// forget is for when a new batch begins.
func (o *operands) forget() { o.to = 0 }

// eachStretch computes some expressions for the table's rows, and passes them to f a stretch at a time. It stops and
// reports false if one cannot be computed, if f returns false, or if the table is abandoned.
func (t *joinTable) eachStretch(env *kernel.Env, exprs []logical.Expr, f func(from int, values []*vector.Vector) bool) bool {
	const stretch = 1 << 12
	scratch := t.arena.Budget().NewArena("a join")
	defer scratch.Release()
	projection, err := eval.Context{Env: env, Arena: scratch, MostBytes: t.batchBytes}.Projection(exprs, t.shape.build.Columns)
	if err != nil {
		return false
	}
	computed := operands{projection: projection}
	window := vector.NewBatch(nil, logical.TypesOf(t.shape.build.Columns))
	for from := 0; from < t.rows.Len; from += computed.to {
		window.Slice(t.rows, from, min(from+stretch, t.rows.Len))
		if t.arena.IsAbandoned() || !computed.compute(window, 0) || !f(from, computed.values) {
			return false
		}
	}
	return true
}

// valuesOf returns an expression's value for each row, which lasts as long as the rows do; or nil if it fails for one.
func (t *joinTable) valuesOf(env *kernel.Env, e logical.Expr) *vector.Vector {
	if ref, ok := e.(*logical.Ref); ok {
		return t.rows.Columns[logical.IndexOf(t.shape.build.Columns, ref.Column.ID)]
	}
	all := t.computed[e]
	if all == nil {
		all = vector.NewIn(t.arena, e.Type())
		t.computed[e] = all
	}
	all.Reset(0)
	isComplete := t.eachStretch(env, []logical.Expr{e}, func(_ int, values []*vector.Vector) bool {
		all.AppendRange(values[0], 0, values[0].Len())
		return true
	})
	if !isComplete {
		return nil
	}
	return all
}

// sides tells which side of a join an expression reads.
type sides struct{ build, probe logical.ColumnSet }

func isOver(e logical.Expr, columns logical.ColumnSet) bool {
	read := logical.References(e)
	return read.Len() > 0 && read.SubsetOf(columns)
}

// areBuildAndProbe reports whether a reads only the build side, and b only the probe side.
func (s sides) areBuildAndProbe(a, b logical.Expr) bool {
	return isOver(a, s.build) && isOver(b, s.probe)
}
