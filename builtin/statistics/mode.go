package statistics

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// modeBag is the accumulator of mode.
type modeBag struct {
	*bag
	order func(v *vector.Vector, i, j int32) int
	// isOrdered is set if the order alone decides among equally frequent values.
	isOrdered, descending bool
	leaders               *modeLeaders
}

func newMode(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	m := &modeBag{order: sortOrder(call, len(call.Args)), isOrdered: len(call.Args) == keyWidth || isTrue(call, 1)}
	if len(call.Args) == keyWidth {
		m.order = sortOrder(call, 0)
	}
	m.bag = newBag(call, arena, func(b *bag, entries []int32, out *vector.Vector) error {
		if len(entries) == 0 {
			return kernel.ErrNull
		}
		totals, mask, best := counts(b.kept), slotMask(len(entries)), entries[0]
		for i, entry := range entries {
			if i%longStretch == longStretch-1 && arena.IsAbandoned() {
				break
			}
			if totals[entry] > totals[best] || totals[entry] == totals[best] && m.winsTie(b.values(), entry, best, mask) {
				best = entry
			}
		}
		out.AppendRow(b.values(), int(best))
		return nil
	}, 0).tallying()
	m.descending = len(call.Args) == keyWidth && isTrue(call, 1)
	return m, nil
}

// winsTie reports whether row i is taken before row j, which is as frequent.
func (m *modeBag) winsTie(v *vector.Vector, i, j int32, mask uint32) bool {
	first := 0
	if !m.isOrdered {
		first = cmp.Compare(slot(v, int(i))&mask, slot(v, int(j))&mask)
	}
	if first == 0 {
		first = m.order(v, i, j)
	}
	return first < 0
}

// FinalOfSorted adds up each run of equal values.
func (m *modeBag) FinalOfSorted(rows int64, next func() (*vector.Vector, []int64), out *vector.Vector) {
	if m.leaders == nil {
		m.leaders = &modeLeaders{modeBag: m, carried: vector.NewIn(m.arena, out.Type)}
	}
	l := m.leaders
	l.start(rows)
	// The last run of a batch may go on in the next, so its value is carried over.
	var run int64
	for values, counts := next(); len(counts) > 0; values, counts = next() {
		if run > 0 && vector.Compare(l.carried, 0, values, 0) != 0 {
			l.offer(l.carried, 0, run)
			run = 0
		}
		last := len(counts) - 1
		for row, count := range counts {
			run += count
			if row < last && vector.Compare(values, row, values, row+1) != 0 {
				l.offer(values, row, run)
				run = 0
			}
		}
		l.carried.Reset(0)
		l.carried.AppendRow(values, last)
	}
	if run == 0 { // the caller knows why
		out.AppendNulls(1)
		return
	}
	l.offer(l.carried, 0, run)
	out.AppendRow(l.bySize[l.sizeFor(l.distinct)].value, 0)
}

// modeLeaders finds the mode of distinct values that ascend. Ties depend on how many values there are in the end, so
// it keeps a leader for each size of table that they may come to need.
type modeLeaders struct {
	*modeBag
	bySize   []modeLeader
	sizes    int
	distinct int64
	most     int64
	carried  *vector.Vector
}

type modeLeader struct {
	value *vector.Vector
	slot  uint32
}

// sizeFor returns how often the smallest table doubles to hold so many values.
func (l *modeLeaders) sizeFor(values int64) int {
	if l.isOrdered {
		return 0
	}
	return bits.Len32(slotMask(int(values)) / leastSlots)
}

func (l *modeLeaders) start(rows int64) {
	l.distinct, l.most = 0, 0
	l.sizes = l.sizeFor(rows) + 1
	for len(l.bySize) < l.sizes {
		l.bySize = append(l.bySize, modeLeader{value: vector.NewIn(l.arena, l.carried.Type)})
	}
}

func (l *modeLeaders) offer(v *vector.Vector, row int, count int64) {
	l.distinct++
	if count < l.most {
		return
	}
	var code uint32
	if !l.isOrdered {
		code = slot(v, row)
	}
	for size := range l.sizes {
		leader, own := &l.bySize[size], code&uint32(leastSlots<<size-1)
		if count > l.most || own < leader.slot || l.descending {
			leader.slot = own
			leader.value.Reset(0)
			leader.value.AppendRow(v, row)
		}
	}
	l.most = count
}

// slot and slotMask place a value as in Spark's table of counts. Of equally frequent values Spark takes the one in the
// first slot, so jobs that are moved keep their results, but for collisions and the types that slot leaves out.
func slot(v *vector.Vector, row int) uint32 {
	var code uint64
	switch v.Type.Kind() {
	case types.KindBoolean:
		if code = 1237; v.Bool(row) {
			code = 1231
		}
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindDate, types.KindYearMonthInterval:
		code = uint64(uint32(v.Integer(row)))
	case types.KindBigInt, types.KindTimestamp, types.KindTimestampNTZ, types.KindDayTimeInterval, types.KindTime:
		code = uint64(kernel.Stored(v, row))
	case types.KindFloat:
		code = uint64(math.Float32bits(vector.Values[float32](v)[row]))
	case types.KindDouble:
		code = math.Float64bits(vector.Values[float64](v)[row])
	case types.KindString:
		code = uint64(murmur.Bytes(v.Bytes(row), 42))
	case types.KindNull, types.KindDecimal, types.KindBinary, types.KindCalendarInterval, types.KindArray, types.KindMap,
		types.KindStruct, types.KindVariant:
		// These share one slot.
	}
	return murmur.Int(uint32(code^code>>32), 0)
}

const leastSlots = 64

func slotMask(values int) uint32 {
	slots := leastSlots
	for values*10 > slots*7 {
		slots *= 2
	}
	return uint32(slots - 1)
}
