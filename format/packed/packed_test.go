package packed

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

type oneFrame struct {
	frame          []byte
	rows, from, to int
}

func (f *oneFrame) Bytes() int64 { return int64(len(f.frame)) }
func (f *oneFrame) Close()       {}

func (f *oneFrame) Open(context.Context) Frames { return new(*f) }

func (f *oneFrame) Next() ([]byte, int, int, int, error) {
	frame := f.frame
	f.frame = nil
	return frame, f.rows, f.from, f.to, nil
}

func frameOf(v *vector.Vector) *oneFrame {
	rows := &vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len()}
	return &oneFrame{NewEncoder(nil).Append((*memory.Arena)(nil).Bytes(8)[:0], rows), v.Len(), 0, v.Len()}
}

func randomColumn(r *rand.Rand) *vector.Vector {
	all := []types.Type{types.Int, types.BigInt, types.Decimal(30, 2), types.Double, types.String, types.SmallInt}
	v := vector.New(all[r.IntN(len(all))])
	base, bits, nullRate := r.Uint64()>>r.IntN(64), r.IntN(65), []float64{0, 0, 0.3, 1}[r.IntN(4)]
	for range 1 + r.IntN(1<<r.IntN(14)) {
		value := int64(base + r.Uint64()>>(64-bits))
		//exhaustive:ignore the types above
		switch v.Type.Kind() {
		case types.KindInt:
			vector.AppendValue(v, int32(value))
		case types.KindSmallInt:
			vector.AppendValue(v, int16(value))
		case types.KindBigInt:
			vector.AppendValue(v, value)
		case types.KindDecimal:
			vector.AppendValue(v, decimal.Int128{Lo: uint64(value), Hi: value >> (63 - bits%2*30)})
		case types.KindDouble:
			vector.AppendValue(v, math.Float64frombits(uint64(value)))
		default:
			v.AppendString(strings.Repeat(strconv.FormatInt(value, 36), int(value&7)))
		}
		if r.Float64() < nullRate {
			v.SetNull(v.Len() - 1)
		}
	}
	return v
}

func TestRowsComeBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		v := randomColumn(r)
		schema, frame := types.Schema{{Name: "c", Type: v.Type}}, frameOf(v)
		frame.from = r.IntN(v.Len())
		scan := &format.Scan{Columns: schema, BatchRows: 1 + r.IntN(3000)}
		// A predicate that one of the rows passes must not rule the frame out.
		if row := r.IntN(v.Len()); v.IsNull(row) {
			scan.Predicates = []format.Predicate{{Column: "c", Operator: format.IsNull}}
		} else {
			scan.Predicates = []format.Predicate{{Column: "c", Operator: format.Equal, Values: vector.ConstantAt(v, row)}}
		}
		reader := NewReader(schema, scan, nil)
		_ = reader.Open(t.Context(), frame)
		at := frame.from
		for n, _ := reader.Next(); n > 0; n, _ = reader.Next() {
			some := slices.DeleteFunc(slices.Clone(vector.Sequence(n)), func(row int32) bool { return row > 0 && r.IntN(2) == 0 })
			for _, rows := range [][]int32{nil, some} {
				got, err := reader.Column(0, rows, false)
				if rows == nil {
					rows = vector.Sequence(n)
				}
				for i, row := range rows {
					if err != nil || got.Len() != len(rows) || vector.Compare(got, i, v, at+int(row)) != 0 {
						t.Fatalf("row %d of %d of type %s differs: %v", at+int(row), v.Len(), v.Type, err)
					}
				}
			}
			at += n
		}
		if at != v.Len() {
			t.Fatalf("the rows of type %s end at %d of %d", v.Type, at, v.Len())
		}
	}
}

func TestBoundsSkipAndEstimate(t *testing.T) {
	v := vector.New(types.BigInt)
	for i := range int64(10_000) {
		vector.AppendValue(v, 1e12+i%200)
	}
	schema, frame := types.Schema{{Name: "c", Type: v.Type}}, frameOf(v)
	if len(frame.frame) > 10_300 {
		t.Errorf("values that differ in one byte take %d bytes", len(frame.frame))
	}
	above := format.Predicate{Column: "c", Operator: format.Greater, Values: vector.ConstantInteger(types.BigInt, 1e12+199)}
	reader := NewReader(schema, &format.Scan{Columns: schema, BatchRows: 10, Predicates: []format.Predicate{above}}, nil)
	_ = reader.Open(t.Context(), frame)
	if n, _ := reader.Next(); n != 0 {
		t.Error("a frame with no value above the predicate's was read")
	}
	budget := memory.NewBudget(16 << 20)
	defer budget.Close()
	c := Statistics(t.Context(), []Split{frame}, schema, 10_000, budget.NewArena("a test")).Columns[0]
	if c.Distinct != 200 || c.Min.Integer(0) != 1e12 || c.Max.Integer(0) != 1e12+199 {
		t.Errorf("got %+v", c)
	}
}
