package keys

import (
	"math"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// column is how one key column maps to lanes. Column c has its values in lane 2c, and its NULL flags in lane 2c+1.
type column struct {
	typ types.Type
	// interner is set if values do not fit a lane. It numbers NULL too, so the flags stay 0.
	interner *interner
	// filler stands in for the value under a NULL. It is the first value seen, so it widens no range.
	filler    int64
	hasFiller bool
}

func fitsLane(t types.Type) bool { return vector.LayoutOf(t) <= vector.Float64 }

// splitter is one goroutine's means of turning columns into lanes.
type splitter struct {
	arena *memory.Arena
	// lanes holds the last rows that were split. A nil lane is all zeros.
	lanes   [][]int64
	own     [][]int64
	columns []internScratch
}

func newSplitter(arena *memory.Arena, columns []column) splitter {
	s := splitter{arena: arena, lanes: make([][]int64, 2*len(columns)), own: make([][]int64, 2*len(columns))}
	for _, c := range columns {
		s.columns = append(s.columns, internScratch{arena: arena, flat: vector.NewIn(arena, c.typ)})
	}
	return s
}

func (s *splitter) writable(lane, n int) []int64 {
	s.own[lane] = memory.Resize(s.arena, s.own[lane][:0], n)
	s.lanes[lane] = s.own[lane]
	return s.own[lane]
}

// split fills the lanes. Unless add is set, it changes nothing in columns.
func (s *splitter) split(columns []column, values []*vector.Vector, n int, add bool) {
	for i := range columns {
		c, scratch := &columns[i], &s.columns[i]
		s.lanes[2*i+1] = nil
		if c.interner != nil {
			scratch.intern(c.interner, values[i], s.writable(2*i, n), add)
			continue
		}
		v := values[i].Flat(scratch.flat)
		if v.Layout() == vector.Int64 && v.Nulls == nil {
			s.lanes[2*i] = vector.Values[int64](v)
		} else {
			readLane(v, s.writable(2*i, n))
		}
		if add && !c.hasFiller {
			c.filler, c.hasFiller = firstValue(s.lanes[2*i], v.Nulls), true
		}
		if v.Nulls != nil {
			fillNulls(s.lanes[2*i], s.writable(2*i+1, n), v.Nulls, c.filler)
		}
	}
}

func firstValue(lane []int64, nulls []bool) int64 {
	for i, value := range lane {
		if nulls == nil || !nulls[i] {
			return value
		}
	}
	return 0
}

func fillNulls(values, flags []int64, nulls []bool, filler int64) {
	values, flags = values[:len(nulls)], flags[:len(nulls)]
	for i, null := range nulls {
		value := values[i]
		if null {
			value = filler
		}
		values[i], flags[i] = value, int64(vector.OneIf(null))
	}
}

func readLane(v *vector.Vector, lane []int64) {
	//exhaustive:ignore only what fitsLane admits comes here
	switch v.Layout() {
	case vector.Bool, vector.Int8:
		convert(lane, vector.Values[int8](v))
	case vector.Int16:
		convert(lane, vector.Values[int16](v))
	case vector.Int32:
		simd.Widen(lane, vector.Values[int32](v))
	case vector.Int64:
		copy(lane, vector.Values[int64](v))
	default:
		for i := range lane {
			lane[i] = int64(math.Float64bits(vector.NormalizeFloat(v.Floating(i))))
		}
	}
}

// writeLane is the inverse of readLane.
func writeLane(v *vector.Vector, lane []int64) {
	//exhaustive:ignore only what fitsLane admits comes here
	switch v.Layout() {
	case vector.Bool, vector.Int8:
		convert(vector.Values[int8](v), lane)
	case vector.Int16:
		convert(vector.Values[int16](v), lane)
	case vector.Int32:
		convert(vector.Values[int32](v), lane)
	case vector.Float32:
		for i, pattern := range lane {
			vector.Values[float32](v)[i] = float32(math.Float64frombits(uint64(pattern)))
		}
	default:
		copy(vector.Values[int64](v), lane)
	}
}

func convert[To, From vector.Integer](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = To(value)
	}
}
