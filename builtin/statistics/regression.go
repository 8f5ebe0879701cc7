package statistics

import (
	"cmp"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const points = "(1, 3), (3, 7), (NULL, 9)"

func init() {
	declare.Register(
		ofPairs("covar_pop", "the population covariance", "2.0", func(p *pairs) (float64, bool) { return p.xy / p.n, true }),
		ofPairs("covar_samp", "the sample covariance", "4.0", func(p *pairs) (float64, bool) { return p.xy / (p.n - 1), p.n > 1 }),
		ofPairs("corr", "Pearson's correlation", "1.0",
			func(p *pairs) (float64, bool) { return p.xy / math.Sqrt(p.xx*p.yy), p.n > 1 && p.xx*p.yy != 0 }),
		ofPairs("regr_sxx", "the sum of the squared distances of x from its mean", "2.0",
			func(p *pairs) (float64, bool) { return p.xx, true }),
		ofPairs("regr_syy", "the sum of the squared distances of y from its mean", "8.0",
			func(p *pairs) (float64, bool) { return p.yy, true }),
		ofPairs("regr_sxy", "the sum of the products of the distances of x and y from their means", "4.0",
			func(p *pairs) (float64, bool) { return p.xy, true }),
		ofPairs("regr_slope", "the slope of the least-squares line", "2.0",
			func(p *pairs) (float64, bool) { return p.xy / p.xx, p.xx != 0 }),
		ofPairs("regr_intercept", "the y at which the least-squares line has x = 0", "1.0",
			func(p *pairs) (float64, bool) { return p.y - p.xy/p.xx*p.x, p.xx != 0 }),
		ofPairs("regr_r2", "the coefficient of determination", "1.0", (*pairs).determination),
		meanOfPairs("regr_avgy", "y", "5.0", 0), meanOfPairs("regr_avgx", "x", "2.0", 1),
		declare.Function{
			Sig: "regr_count(y NUMERIC, x NUMERIC) BIGINT", Traits: declare.Total, Doc: "Counts the pairs that have no NULL.",
			Examples: declare.Over("regr_count(y, x)", points, "2"), NewAccumulator: aggregate.Count.NewAccumulator,
		})
}

// pairs holds the means of two variables, and the sums of the products of their distances from those.
type pairs struct{ n, x, y, xx, yy, xy float64 }

func (p *pairs) add(args []*vector.Vector, row int) {
	y, x := vector.Values[float64](args[0])[row], vector.Values[float64](args[1])[row]
	dx, dy := x-p.x, y-p.y
	p.n++
	p.x, p.y = p.x+dx/p.n, p.y+dy/p.n
	p.xx, p.yy, p.xy = p.xx+dx*(x-p.x), p.yy+dy*(y-p.y), p.xy+dy*(x-p.x)
}

func (p *pairs) merge(o *pairs) {
	if p.n == 0 || o.n == 0 {
		*p = *cmp.Or(nonEmpty(p, p.n), o)
		return
	}
	n, dx, dy := p.n+o.n, o.x-p.x, o.y-p.y
	weight := p.n * o.n / n
	*p = pairs{
		n: n, x: p.x + dx/n*o.n, y: p.y + dy/n*o.n,
		xx: p.xx + o.xx + dx*dx*weight, yy: p.yy + o.yy + dy*dy*weight, xy: p.xy + o.xy + dx*dy*weight,
	}
}

// determination is undefined for a constant x. Otherwise a constant y is a perfect fit.
func (p *pairs) determination() (float64, bool) {
	if p.yy == 0 {
		return 1, p.xx != 0
	}
	correlation := p.xy / math.Sqrt(p.xx*p.yy)
	return correlation * correlation, p.xx != 0
}

func ofPairs(name, what, example string, result func(*pairs) (float64, bool)) declare.Function {
	return declare.Function{
		Sig: name + "(y DOUBLE, x DOUBLE) DOUBLE", Doc: "Returns " + what + ", over the pairs that have no NULL.",
		Examples: declare.Over(name+"(y, x)", points, example),
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			f := fixed[pairs]{add: (*pairs).add, merge: (*pairs).merge}
			f.finish = func(p *pairs, out *vector.Vector, row int) error {
				value, ok := result(p)
				if !ok && name == "corr" && p.n > 1 {
					return kernel.Raise(call.ANSI).Errorf("DIVIDE_BY_ZERO", "corr divides by zero, because an argument does not vary")
				}
				return setDouble(out, row, value, ok && p.n > 0)
			}
			return f.start(arena)
		},
	}
}

func meanOfPairs(name, variable, example string, position int) declare.Function {
	narrowed := func(call *builtin.Call, t types.Type) *builtin.Call {
		return &builtin.Call{Env: call.Env, Function: aggregate.Avg, Args: []builtin.Arg{{Type: t}}, Result: call.Result}
	}
	return declare.Function{
		Sig: name + "(y NUMERIC, x NUMERIC) as for avg", Doc: "Returns the mean of " + variable + ", over the pairs that have no NULL.",
		Examples: declare.Over(name+"(y, x)", points, example),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			wanted, result, err := aggregate.Avg.Resolve(narrowed(call, params[position]))
			copy(params[position:], wanted)
			return result, err
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			t := call.Args[position].Type
			mean, err := aggregate.Avg.NewAccumulator(narrowed(call, t), arena)
			return &paired{mean, position, vector.New(t)}, err
		},
	}
}

// paired hands one of two arguments on, as NULL where the other is.
type paired struct {
	builtin.Accumulator
	position int
	value    *vector.Vector
}

func (p *paired) Update(groups []int32, args []*vector.Vector) error {
	p.value.Reference(args[p.position])
	p.value.MergeNulls(args[1-p.position])
	return p.Accumulator.Update(groups, []*vector.Vector{p.value})
}
