package statistics

import (
	"cmp"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

func init() {
	const rows = "1, 2, 6"
	declare.Register(
		ofMoments("var_samp", "variance", "the sample variance", rows, "7.0", (*moments).sampleVariance),
		ofMoments("var_pop", "", "the population variance", "1, 5", "4.0",
			func(m *moments) (float64, bool) { return m.m2 / m.n, true }),
		ofMoments("stddev_samp", "stddev std", "the sample standard deviation", "1, 3, 5", "2.0",
			func(m *moments) (float64, bool) { return math.Sqrt(m.m2 / (m.n - 1)), m.n > 1 }),
		ofMoments("stddev_pop", "", "the population standard deviation", "1, 5", "2.0",
			func(m *moments) (float64, bool) { return math.Sqrt(m.m2 / m.n), true }),
		ofMoments("skewness", "", "the skewness", "1, 3, 5", "0.0",
			func(m *moments) (float64, bool) { return math.Sqrt(m.n) * m.m3 / math.Sqrt(m.m2*m.m2*m.m2), m.m2 != 0 }),
		ofMoments("kurtosis", "", "the excess kurtosis", "1, 5", "-2.0",
			func(m *moments) (float64, bool) { return m.n*m.m4/(m.m2*m.m2) - 3, m.m2 != 0 }),
	)
}

// moments holds the sums of the powers of the distances from the mean. Updating them by Welford's and Pébay's formulas
// avoids the cancellation that sums of plain powers suffer.
type moments struct{ n, mean, m2, m3, m4 float64 }

func (m *moments) sampleVariance() (float64, bool) { return m.m2 / (m.n - 1), m.n > 1 }

func (m *moments) add(args []*vector.Vector, row int) {
	m.n++
	delta := vector.Values[float64](args[0])[row] - m.mean
	step := delta / m.n
	m.mean += step
	m.m2 += delta * (delta - step)
	m.m3 = m.m3 - 3*step*m.m2 + delta*(delta*delta-step*step)
	m.m4 = m.m4 - 4*step*m.m3 - 6*(step*step)*m.m2 + delta*(delta*(delta*delta)-step*(step*step))
}

func (m *moments) merge(o *moments) {
	if m.n == 0 || o.n == 0 {
		*m = *cmp.Or(nonEmpty(m, m.n), o)
		return
	}
	a, b, delta := m.n, o.n, o.mean-m.mean
	step := delta / (a + b)
	m.m4 = m.m4 + o.m4 + step*step*step*delta*a*b*(a*a-a*b+b*b) + 6*step*step*(a*a*o.m2+b*b*m.m2) + 4*step*(a*o.m3-b*m.m3)
	m.m3 = m.m3 + o.m3 + step*step*delta*a*b*(a-b) + 3*step*(a*o.m2-b*m.m2)
	m.m2 = m.m2 + o.m2 + delta*step*a*b
	m.n, m.mean = a+b, m.mean+step*b
}

func nonEmpty[S any](state *S, count float64) *S {
	if count == 0 {
		return nil
	}
	return state
}

func setDouble(out *vector.Vector, row int, value float64, ok bool) error {
	vector.Values[float64](out)[row] = value
	return kernel.NullUnless(ok)
}

func ofMoments(name, aliases, what, rows, example string, result func(*moments) (float64, bool)) declare.Function {
	f := fixed[moments]{add: (*moments).add, merge: (*moments).merge}
	f.finish = func(m *moments, out *vector.Vector, row int) error {
		value, ok := result(m)
		return setDouble(out, row, value, ok && m.n > 0)
	}
	return declare.Function{
		Sig: name + "(x DOUBLE) DOUBLE", Aliases: aliases, Traits: declare.Total, Doc: "Returns " + what + ".",
		Examples:       declare.Over(name+"(x)", rows, example),
		NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) { return f.start(arena) },
	}
}
