package aggregate

import (
	"math"
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

type exactTotal struct{ sum, count int64 }

// overflowed marks a sum that left 128 bits. No decimal has this value.
var overflowed = decimal.Int128{Hi: math.MinInt64}

// exactSum is sum or avg of whatever is stored as an integer. It adds in 64 bits, and moves a sum that would leave
// them to excess, so only a final result that is out of range is an overflow.
type exactSum struct {
	arena     *memory.Arena
	call      *builtin.Call
	mean, try bool
	totals    []exactTotal
	// excess is empty until a group needs it.
	excess []decimal.Int128
	// stretches is scratch space for Run, and running for SetRanges.
	stretches []int32
	running   []exactTotal
	wide      []int64
	narrow    *vector.Vector
}

var wideSum = types.Decimal(types.MaxPrecision, 0)

func (s *exactSum) StateType() types.Type {
	if s.mean {
		return withCount(wideSum)
	}
	return wideSum
}

func (s *exactSum) Resize(groups int) {
	s.totals = memory.Extend(s.arena, s.totals, groups)
	if len(s.excess) > 0 {
		s.excess = memory.Extend(s.arena, s.excess, groups)
	}
}

func addWide(a, b decimal.Int128) decimal.Int128 {
	sum := a.Add(b)
	if a == overflowed || b == overflowed || (a.Hi^sum.Hi)&(b.Hi^sum.Hi) < 0 {
		return overflowed
	}
	return sum
}

func (s *exactSum) addExcess(group int32, value decimal.Int128) {
	s.excess = memory.Extend(s.arena, s.excess, len(s.totals))
	s.excess[group] = addWide(s.excess[group], value)
}

func (s *exactSum) Update(groups []int32, args []*vector.Vector) error {
	switch v := args[0].Narrowed(s.narrow); {
	case len(s.totals) == 1 && (v.Layout() != vector.Int128 || v.Encoding == vector.Narrow):
		low, high := simd.Sum(v.Integers(&s.wide), v.Nulls)
		sum := decimal.Int128{Hi: high >> 32, Lo: uint64(high) << 32}.Add(decimal.FromInt64(low))
		s.add(0, sum, int64(len(groups)-simd.Count(v.Nulls)))
	case s.addInLanes(groups, v):
	case v.Layout() == vector.Int64 || v.Encoding == vector.Narrow:
		addAll(s, groups, vector.Values[int64](v), v.Nulls)
	case v.Layout() == vector.Int32:
		addAll(s, groups, vector.Values[int32](v), v.Nulls)
	case v.Layout() == vector.Int16:
		addAll(s, groups, vector.Values[int16](v), v.Nulls)
	case v.Layout() == vector.Int8:
		addAll(s, groups, vector.Values[int8](v), v.Nulls)
	default:
		for i, value := range vector.Values[decimal.Int128](v) {
			if v.Nulls == nil || !v.Nulls[i] {
				s.add(groups[i], value, 1)
			}
		}
	}
	return nil
}

// addInLanes reports whether it could add the values.
func (s *exactSum) addInLanes(groups []int32, v *vector.Vector) bool {
	if !suitsLanes(len(groups), len(s.totals)) || v.Nulls != nil || v.Layout() == vector.Int128 && v.Encoding != vector.Narrow {
		return false
	}
	var l lanes
	least, ok := l.add(groups, v.Integers(&s.wide)[:len(groups)])
	if !ok {
		return false
	}
	for group := range s.totals {
		sum, count := l.totalOf(group)
		high, low := bits.Mul64(uint64(least), uint64(count))
		base := decimal.Int128{Hi: int64(high) - least>>63&count, Lo: low}
		s.add(int32(group), base.Add(decimal.FromInt64(sum)), count)
	}
	return true
}

func (s *exactSum) add(group int32, value decimal.Int128, count int64) {
	total, low := &s.totals[group], int64(value.Lo)
	total.count += count
	if sum := total.sum + low; value.FitsInt64() && (total.sum^sum)&(low^sum) >= 0 {
		total.sum = sum
	} else {
		s.addExcess(group, value)
	}
}

func addAll[T vector.Integer](s *exactSum, groups []int32, values []T, nulls []bool) {
	for at := 0; at < len(groups); at++ {
		if nulls == nil {
			at += addWhileNarrow(s.totals, groups[at:], values[at:])
		} else {
			at += addPresentWhileNarrow(s.totals, groups[at:], values[at:], nulls[at:])
		}
		if at < len(groups) {
			s.add(groups[at], decimal.FromInt64(int64(values[at])), 1)
		}
	}
}

// addWhileNarrow stops before a value that overflows its sum, and returns how many it added. It makes no call, so
// that its variables stay in registers.
func addWhileNarrow[T vector.Integer](totals []exactTotal, groups []int32, values []T) int {
	values = values[:len(groups)]
	for i, group := range groups {
		total, value := &totals[group], int64(values[i])
		sum := total.sum + value
		if (total.sum^sum)&(value^sum) < 0 {
			return i
		}
		total.sum = sum
		total.count++
	}
	return len(groups)
}

func addPresentWhileNarrow[T vector.Integer](totals []exactTotal, groups []int32, values []T, nulls []bool) int {
	values, nulls = values[:len(groups)], nulls[:len(groups)]
	for i, group := range groups {
		present := int64(vector.OneIf(!nulls[i]))
		total, value := &totals[group], int64(values[i])&-present
		sum := total.sum + value
		if (total.sum^sum)&(value^sum) < 0 {
			return i
		}
		total.sum = sum
		total.count += present
	}
	return len(groups)
}

func (s *exactSum) Merge(groups []int32, states *vector.Vector) error {
	if !s.mean {
		return s.Update(groups, []*vector.Vector{states})
	}
	sums, counts := vector.Values[decimal.Int128](states.Children[0]), vector.Values[int64](states.Children[1])
	for i, group := range groups {
		s.add(group, sums[i], counts[i])
	}
	return nil
}

func (s *exactSum) sum(group int) decimal.Int128 {
	sum := decimal.FromInt64(s.totals[group].sum)
	if len(s.excess) > 0 {
		return addWide(sum, s.excess[group])
	}
	return sum
}

func (s *exactSum) State(from, to int, out *vector.Vector) error {
	if !s.mean && len(s.excess) == 0 {
		s.narrowFinal(from, to, out)
		return nil
	}
	out.Reset(to - from)
	sumsOut := out
	if s.mean {
		sumsOut = out.Children[0]
	}
	sums := vector.Values[decimal.Int128](sumsOut)
	for i, total := range s.totals[from:to] {
		sums[i] = s.sum(from + i)
		if s.mean {
			vector.Values[int64](out.Children[1])[i] = total.count
		} else if total.count == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *exactSum) Final(from, to int, out *vector.Vector) error {
	if !s.mean && len(s.excess) == 0 && (out.Layout() == vector.Int128 || s.call.Result == types.BigInt) {
		s.narrowFinal(from, to, out)
		return nil
	}
	out.Reset(to - from)
	for i, total := range s.totals[from:to] {
		value, ok := decimal.Int128{}, true
		if total.count > 0 {
			value, ok = s.result(s.sum(from+i), total.count)
		}
		if !ok && !s.try && (s.call.ANSI || s.call.Result.Kind() != types.KindDecimal) {
			class := errOverflow
			if coerce.IsInterval(s.call.Result) {
				class = kernel.IntervalOverflow
			}
			return class.Errorf("%s does not fit %s; try_sum and try_avg give NULL instead",
				s.call.Function.Name, s.call.Result)
		}
		if !ok || total.count == 0 {
			out.SetNull(i)
		}
		//exhaustive:ignore an exact sum is a decimal, a BIGINT or an interval
		switch out.Layout() {
		case vector.Int128:
			vector.Values[decimal.Int128](out)[i] = value
		case vector.Int32:
			vector.Values[int32](out)[i] = int32(value.Lo)
		default:
			vector.Values[int64](out)[i] = int64(value.Lo)
		}
	}
	return nil
}

// narrowFinal is Final where every sum has 64 bits, and the result's type holds any such.
func (s *exactSum) narrowFinal(from, to int, out *vector.Vector) {
	if out.Layout() == vector.Int128 {
		out.ResetNarrow(to - from)
	} else {
		out.Reset(to - from)
	}
	results := vector.Values[int64](out)
	for i, total := range s.totals[from:to] {
		if results[i] = total.sum; total.count == 0 {
			out.SetNull(i)
		}
	}
}

// result returns the stored value of the result, and whether it is in range.
func (s *exactSum) result(value decimal.Int128, count int64) (decimal.Int128, bool) {
	t, ok := s.call.Result, value != overflowed
	if coerce.IsInterval(t) {
		ok = value.FitsInt64() && kernel.FitsInteger(int64(value.Lo), t) // even a mean needs a sum of the type
	}
	if ok && s.mean {
		scaleUp := 0
		if t.Kind() == types.KindDecimal {
			scaleUp = t.Scale() - s.call.Args[0].Type.Scale()
		}
		value, ok = decimal.Divide(value, decimal.FromInt64(count), scaleUp)
	}
	switch {
	case t.Kind() == types.KindDecimal:
		return value, ok && value.Fits(t.Precision())
	case coerce.IsInterval(t):
		return value, ok
	}
	return value, value.FitsInt64() || t == types.BigInt && !s.call.ANSI && !s.try
}
