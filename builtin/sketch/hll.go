package sketch

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/datasketches-go/hll"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

var (
	hllFamily = family{"HyperLogLog", "HLL_INVALID_INPUT_SKETCH_BUFFER"}
	hllSize   = logSize{least: 4, most: 21, invalid: "HLL_INVALID_LG_K", notConstant: "HLL_K_MUST_BE_CONSTANT"}
)

func init() {
	declare.Register(declare.Function{
		Sig:      "hll_sketch_agg(x ANY[, lgConfigK INT]) BINARY",
		Doc:      "Returns a HyperLogLog sketch of integers, strings or binaries, with 2 to the power of lgConfigK buckets: 4 to 21, and 12 by default.",
		Examples: declare.Over("hll_sketch_estimate(hll_sketch_agg(x))", "1, 1, 2, NULL", "2"),
		Result:   hllSize.result([]types.Type{types.Int, types.BigInt, types.String, types.Binary}),
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			size, err := hllSize.of(call)
			if err != nil {
				return nil, err
			}
			return aggregate{fullBytes: 1 << size, newState: func() (state, error) { return newHLL(size, false) }}.start(arena)
		},
	}, declare.Function{
		Sig:      "hll_union_agg(sketch BINARY[, allowDifferentLgConfigK CONSTANT BOOLEAN]) BINARY",
		Doc:      "Merges HyperLogLog sketches. Those of different sizes are an error, unless that is allowed.",
		Examples: "SELECT hll_sketch_estimate(hll_union_agg(s)) FROM (SELECT hll_sketch_agg(id % 5) AS s FROM range(9) GROUP BY id % 2) => 5",
		Result:   uncast(types.Binary, aSketch, aBoolean),
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			allowed, _ := declare.Integer(call, 1)
			newState := func() (state, error) { return &hllState{mixesSizes: allowed != 0}, nil }
			return aggregate{merges: true, fullBytes: 1 << usualLogSize, newState: newState}.start(arena)
		},
	}, declare.Function{
		Sig: "hll_union(first BINARY, second BINARY, allowDifferentLgConfigK BOOLEAN = false) BINARY", Traits: declare.Strict,
		Doc:      "Merges two HyperLogLog sketches. Those of different sizes are an error, unless that is allowed.",
		Examples: declare.Over("hll_sketch_estimate(hll_union(hll_sketch_agg(x), hll_sketch_agg(y)))", "(1, 2), (2, 3)", "3"),
		Result:   uncast(types.Binary, aSketch, aSketch, aBoolean), Kernel: kernel.Strict3(uniteHLL),
	}, declare.Function{
		Sig: "hll_sketch_estimate(sketch BINARY) BIGINT", Traits: declare.Strict,
		Doc:      "Estimates the number of distinct values in a HyperLogLog sketch.",
		Examples: declare.Over("hll_sketch_estimate(hll_sketch_agg(x))", "'a', 'b', 'a'", "2"),
		Result:   uncast(types.BigInt, aSketch), Kernel: kernel.Strict1(estimateHLL),
	})
}

// Where things are in an encoded sketch.
const (
	hllSizeAt       = 3
	hllTableSizeAt  = 4
	hllFlagsAt      = 5
	hllModeAt       = 7
	hllSetCountAt   = 8
	hllExceptionsAt = 36
	hllRegistersAt  = 40
)

// The modes. A sketch is a list of hashes, then a set of them, and at last dense, with a register for each bucket.
const (
	hllList = iota
	hllSet
	hllDense
	hllModeMask
)

// hllStale is the flag that has a reader sum up the registers again.
const hllStale = 32

// decodeHLL has to be guarded.
func decodeHLL(encoded []byte) (hll.HllSketch, error) {
	encoded = slices.Clip(bytes.Clone(encoded)) // the library keeps it, and may change it
	size := encoded[hllSizeAt]
	var entries uint32
	switch encoded[hllModeAt] & hllModeMask {
	case hllList:
	case hllSet:
		entries = binary.LittleEndian.Uint32(encoded[hllSetCountAt:])
	case hllDense:
		entries = binary.LittleEndian.Uint32(encoded[hllExceptionsAt:])
	default:
		return nil, errLayout
	}
	if hllSize.check(int64(size)) != nil || encoded[hllTableSizeAt] > size || int64(entries) > int64(len(encoded)) {
		return nil, errLayout
	}
	return hll.NewHllSketchFromSlice(encoded, true)
}

func estimateHLL(encoded []byte) (int64, error) {
	return guarded(hllFamily, func() (int64, error) {
		sketch, err := decodeHLL(encoded)
		if err != nil {
			return 0, err
		}
		estimate, err := sketch.GetEstimate()
		return int64(math.Round(estimate)), err
	})
}

func uniteHLL(first, second []byte, mixesSizes bool) ([]byte, error) {
	return guarded(hllFamily, func() ([]byte, error) {
		s, err := newHLL(int(min(first[hllSizeAt], second[hllSizeAt])), mixesSizes)
		if err != nil {
			return nil, err
		}
		return combined(s, first, second)
	})
}

// hllState takes the size of the first sketch that it merges, unless it has been given one.
type hllState struct {
	union      hll.Union
	mixesSizes bool
}

func newHLL(size int, mixesSizes bool) (*hllState, error) {
	union, err := hll.NewUnion(size)
	return &hllState{union, mixesSizes}, err
}

func (s *hllState) add(value []byte) error { return s.union.UpdateSlice(value) }

func (s *hllState) merge(encoded []byte) error {
	return hllFamily.guard(func() error {
		sketch, err := decodeHLL(encoded)
		if err != nil {
			return err
		}
		size := sketch.GetLgConfigK()
		switch {
		case s.union == nil:
			s.union, err = hll.NewUnion(size)
		case size != s.union.GetLgConfigK() && !s.mixesSizes:
			err = types.ErrorClass("HLL_UNION_DIFFERENT_LG_K").Errorf(
				"the sketches have the lgConfigK %d and %d; give true for allowDifferentLgConfigK to merge them", s.union.GetLgConfigK(), size)
		case size < s.union.GetLgConfigK() && sketch.GetCurMode() == hllDense:
			err = s.shrink(size)
		}
		if err != nil {
			return err
		}
		return s.unite(sketch)
	})
}

func (s *hllState) shrink(size int) error {
	before, err := s.union.GetResult(hll.TgtHllTypeHll8)
	if err != nil {
		return err
	}
	if s.union, err = hll.NewUnion(size); err != nil {
		return err
	}
	return s.unite(before)
}

func (s *hllState) unite(sketch hll.HllSketch) (err error) {
	if size := s.union.GetLgConfigK(); sketch.GetLgConfigK() > size && sketch.GetCurMode() == hllDense {
		if sketch, err = folded(sketch, size); err != nil {
			return err
		}
	}
	return s.union.UpdateSketch(sketch)
}

// folded returns a dense sketch with fewer buckets. The library merges dense sketches only if they are of one size.
func folded(sketch hll.HllSketch, size int) (hll.HllSketch, error) {
	wide, err := sketch.CopyAs(hll.TgtHllTypeHll8)
	if err != nil {
		return nil, err
	}
	encoded, err := wide.ToUpdatableSlice()
	if err != nil {
		return nil, err
	}
	buckets := 1 << size
	registers := encoded[hllRegistersAt:]
	for i, register := range registers {
		registers[i%buckets] = max(registers[i%buckets], register)
	}
	encoded[hllSizeAt] = byte(size)
	encoded[hllFlagsAt] |= hllStale
	return hll.NewHllSketchFromSlice(encoded[:hllRegistersAt+buckets], true)
}

func (s *hllState) encode() ([]byte, error) {
	if s.union == nil {
		empty, err := newHLL(usualLogSize, false)
		if err != nil {
			return nil, err
		}
		return empty.encode()
	}
	return guarded(hllFamily, s.union.ToUpdatableSlice)
}

func (s *hllState) bytes() int64 {
	const overhead = 200
	size := int64(s.union.GetUpdatableSerializationBytes())
	if s.union.GetCurMode() != hllDense {
		size *= 2 // a hash of 32 bits is kept in an int
	}
	return overhead + size
}
