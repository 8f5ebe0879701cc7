package statistics

import (
	"cmp"
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func newMode(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	order := sortOrder(call, len(call.Args))
	if len(call.Args) == keyWidth {
		order = sortOrder(call, 0)
	}
	isOrdered := len(call.Args) == keyWidth || isTrue(call, 1)
	return newBag(call, arena, func(b *bag, entries []int32, out *vector.Vector) error {
		if len(entries) == 0 {
			return kernel.ErrNull
		}
		totals, mask := counts(b.kept), slotMask(len(entries))
		out.AppendRow(b.values(), int(slices.MinFunc(entries, func(i, j int32) int {
			first := cmp.Compare(totals[j], totals[i])
			if first == 0 && !isOrdered {
				first = cmp.Compare(slot(b.values(), int(i))&mask, slot(b.values(), int(j))&mask)
			}
			if first == 0 {
				first = order(b.values(), i, j)
			}
			return first
		})))
		return nil
	}, 0).tallying(), nil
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
	case types.KindBigInt, types.KindTimestamp, types.KindTimestampNTZ, types.KindDayTimeInterval:
		code = uint64(v.Integer(row))
	case types.KindFloat:
		code = uint64(math.Float32bits(vector.Values[float32](v)[row]))
	case types.KindDouble:
		code = math.Float64bits(vector.Values[float64](v)[row])
	case types.KindString:
		code = uint64(murmur.Bytes(v.Bytes(row), 42))
	case types.KindNull, types.KindDecimal, types.KindBinary, types.KindCalendarInterval, types.KindArray, types.KindMap,
		types.KindStruct:
		// These share one slot.
	}
	return murmur.Int(uint32(code^code>>32), 0)
}

func slotMask(values int) uint32 {
	slots := 64
	for values*10 > slots*7 {
		slots *= 2
	}
	return uint32(slots - 1)
}
