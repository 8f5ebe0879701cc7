package arrowio

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func arrayOf[T uint16 | int64](t arrow.DataType, values ...T) arrow.Array {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.MakeFromData(array.NewData(t, len(values), buffers, nil, 0, 0))
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]float64{
		0: 0, 0x8000: math.Copysign(0, -1), 1: 0x1p-24, 0x8347: -839 * 0x1p-24, 0x03FF: 1023 * 0x1p-24, 0x0400: 0x1p-14,
		0xC000: -2, 0x7BFF: 65504, 0x7C00: math.Inf(1), 0xFC00: math.Inf(-1), 0x7C01: math.NaN(),
	} {
		v, err := importColumn(arrayOf(arrow.FixedWidthTypes.Float16, bits), types.Float)
		if err != nil {
			t.Fatal(err)
		}
		got := v.Floating(0)
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
}

func TestTheEndsOfTime(t *testing.T) {
	for to, from := range map[types.Type]arrow.DataType{
		types.Timestamp:                         arrow.FixedWidthTypes.Timestamp_ns,
		types.Interval(types.Day, types.Second): arrow.FixedWidthTypes.Duration_ns,
	} {
		v, err := importColumn(arrayOf[int64](from, math.MinInt64, math.MaxInt64), to)
		if got := vector.Values[int64](v); err != nil || got[0] != -9223372036854776 || got[1] != 9223372036854775 {
			t.Errorf("%s: got %v and %v", from, got, err)
		}
	}
	if _, err := importColumn(arrayOf[int64](arrow.FixedWidthTypes.Date64, math.MaxInt64), types.Date); err == nil {
		t.Error("a date wrapped around")
	}
}
