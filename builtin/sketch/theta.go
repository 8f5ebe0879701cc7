package sketch

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/apache/datasketches-go/theta"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

var (
	thetaFamily = family{"theta", "THETA_INVALID_INPUT_SKETCH_BUFFER"}
	thetaSize   = logSize{least: int64(theta.MinLgK), most: 26, invalid: "THETA_INVALID_LG_NOM_ENTRIES", notConstant: "THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT"}
)

func init() {
	values := []types.Type{
		types.Int, types.BigInt, types.Float, types.Double, types.String, types.Binary, types.Array(types.Int), types.Array(types.BigInt),
	}
	ofTwo := func(function, count string) string {
		return declare.Over("theta_sketch_estimate("+function+"(theta_sketch_agg(x), theta_sketch_agg(y)))", "(1, 2), (2, 3), (4, 3)", count)
	}
	ofMany := func(function, count string) string {
		return "SELECT theta_sketch_estimate(" + function + "(s)) FROM (SELECT theta_sketch_agg(id % 5) AS s FROM range(8) GROUP BY id % 2) => " + count
	}
	declare.Register(declare.Function{
		Sig: "theta_sketch_agg(x ANY[, lgNomEntries INT]) BINARY",
		Doc: "Returns a theta sketch of numbers, strings, binaries or arrays of integers, with up to 2 to the power of lgNomEntries " +
			"hashes: 5 to 26, and 12 by default.",
		Examples: declare.Over("theta_sketch_estimate(theta_sketch_agg(x))", "1, 1, 2, NULL", "2"),
		Result:   thetaSize.result(values), NewAccumulator: thetaUnions(false),
	}, declare.Function{
		Sig: "theta_union_agg(sketch BINARY[, lgNomEntries INT]) BINARY", Doc: "Returns the union of theta sketches.",
		Examples: ofMany("theta_union_agg", "5"), Result: thetaSize.result(aSketch), NewAccumulator: thetaUnions(true),
	}, declare.Function{
		Sig: "theta_intersection_agg(sketch BINARY) BINARY", Doc: "Returns the intersection of theta sketches, of which there must be one.",
		Examples: ofMany("theta_intersection_agg", "3"), Result: uncast(types.Binary, aSketch),
		NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			newState := func() (state, error) { return newThetaIntersection(), nil }
			return aggregate{merges: true, fullBytes: hashBytes << usualLogSize, newState: newState}.start(arena)
		},
	}, declare.Function{
		Sig: "theta_union(first BINARY, second BINARY, lgNomEntries INT = 12) BINARY", Traits: declare.Strict,
		Doc: "Returns the union of two theta sketches.", Examples: ofTwo("theta_union", "4"),
		Result: uncast(types.Binary, aSketch, aSketch, anInt),
		Kernel: kernel.Strict3(func(first, second []byte, size int32) ([]byte, error) {
			if err := thetaSize.check(int64(size)); err != nil {
				return nil, err
			}
			return combined(&thetaUnion{size: uint8(size)}, first, second)
		}),
	}, declare.Function{
		Sig: "theta_intersection(first BINARY, second BINARY) BINARY", Traits: declare.Strict,
		Doc: "Returns the intersection of two theta sketches.", Examples: ofTwo("theta_intersection", "1"),
		Result: uncast(types.Binary, aSketch, aSketch),
		Kernel: kernel.Strict2(func(first, second []byte) ([]byte, error) { return combined(newThetaIntersection(), first, second) }),
	}, declare.Function{
		Sig: "theta_difference(first BINARY, second BINARY) BINARY", Traits: declare.Strict,
		Doc: "Returns a theta sketch of the values that only the first has.", Examples: ofTwo("theta_difference", "2"),
		Result: uncast(types.Binary, aSketch, aSketch), Kernel: kernel.Strict2(subtractTheta),
	}, declare.Function{
		Sig: "theta_sketch_estimate(sketch BINARY) BIGINT", Traits: declare.Strict,
		Doc:      "Estimates the number of distinct values in a theta sketch.",
		Examples: declare.Over("theta_sketch_estimate(theta_sketch_agg(x))", "'a', 'b', 'a'", "2"),
		Result:   uncast(types.BigInt, aSketch),
		Kernel: kernel.Strict1(func(encoded []byte) (int64, error) {
			sketch, err := decodeTheta(encoded)
			if err != nil {
				return 0, err
			}
			return int64(math.Round(sketch.Estimate())), nil
		}),
	})
}

const hashBytes = 8

func decodeTheta(encoded []byte) (*theta.CompactSketch, error) {
	const (
		versionAt     = 1
		bitsPerHashAt = 3
		compressed    = 4
	)
	return guarded(thetaFamily, func() (*theta.CompactSketch, error) {
		if encoded[versionAt] == compressed && encoded[bitsPerHashAt] == 0 {
			return nil, errLayout
		}
		sketch, err := theta.Decode(slices.Clip(encoded), theta.DefaultSeed)
		if err == nil && (sketch.Theta64() == 0 || sketch.Theta64() > theta.MaxTheta) {
			return nil, errors.New("its theta is out of range")
		}
		return sketch, err
	})
}

// encodeTheta encodes the result of an operation. It compresses the hashes where Spark does.
func encodeTheta(result func() (*theta.CompactSketch, error)) ([]byte, error) {
	return guarded(thetaFamily, func() ([]byte, error) {
		sketch, err := result()
		if err != nil {
			return nil, err
		}
		if sketch.IsEmpty() {
			return []byte{1, 3, 3, 0, 0, 0x1E, 0, 0}, nil // with no hash of the seed, which the library would write
		}
		var out bytes.Buffer
		encoder := theta.NewEncoder(&out, true)
		if err := encoder.Encode(sketch); err != nil {
			return nil, err
		}
		encoded := out.Bytes()
		if sketch.NumRetained() == 1 && !sketch.IsEstimationMode() {
			const flagsAt, singleItem = 5, 0x20
			encoded[flagsAt] |= singleItem
		}
		return encoded, nil
	})
}

func subtractTheta(first, second []byte) ([]byte, error) {
	all, err := decodeTheta(first)
	if err != nil {
		return nil, err
	}
	unwanted, err := decodeTheta(second)
	if err != nil {
		return nil, err
	}
	return encodeTheta(func() (*theta.CompactSketch, error) { return theta.ANotB(all, unwanted, theta.DefaultSeed, true) })
}

func thetaUnions(merges bool) func(*builtin.Call, *memory.Arena) (builtin.Accumulator, error) {
	return func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
		size, err := thetaSize.of(call)
		if err != nil {
			return nil, err
		}
		ofFloats := call.Args[0].Type.IsFloating()
		newState := func() (state, error) { return &thetaUnion{size: uint8(size), ofFloats: ofFloats}, nil }
		return aggregate{merges: merges, fullBytes: hashBytes << size, newState: newState}.start(arena)
	}
}

// thetaUnion has the values and the sketches apart, as the library's union takes no values. Each is nil until it is needed.
type thetaUnion struct {
	size     uint8
	ofFloats bool
	values   *theta.QuickSelectUpdateSketch
	sketches *theta.Union
	// hashes counts those that were merged.
	hashes int64
}

func (u *thetaUnion) add(value []byte) (err error) {
	if u.values == nil {
		if u.values, err = theta.NewQuickSelectUpdateSketch(theta.WithUpdateSketchLgK(u.size)); err != nil {
			return err
		}
	}
	if u.ofFloats {
		err = u.values.UpdateFloat64(floatOf(value)) // which knows one zero, and one NaN
	} else if len(value) > 0 {
		err = u.values.UpdateBytes(value)
	}
	if errors.Is(err, theta.ErrHashExceedsTheta) || errors.Is(err, theta.ErrDuplicateKey) || errors.Is(err, theta.ErrZeroHashValue) {
		return nil // the value only changed nothing
	}
	return err
}

func (u *thetaUnion) merge(encoded []byte) error {
	sketch, err := decodeTheta(encoded)
	if err != nil {
		return err
	}
	u.hashes += int64(sketch.NumRetained())
	if err := u.begin(); err != nil {
		return err
	}
	return thetaFamily.guard(func() error { return u.sketches.Update(sketch) })
}

func (u *thetaUnion) begin() (err error) {
	if u.sketches == nil {
		u.sketches, err = theta.NewUnion(theta.WithUnionLgK(u.size))
	}
	return err
}

func (u *thetaUnion) encode() ([]byte, error) {
	whole := *u // a union that is made here is not kept; one that is there does not change by taking the values twice
	if err := whole.begin(); err != nil {
		return nil, err
	}
	if u.values != nil {
		if err := whole.sketches.Update(u.values); err != nil {
			return nil, err
		}
	}
	return encodeTheta(whole.sketches.OrderedResult)
}

func (u *thetaUnion) bytes() int64 {
	hashes := u.hashes
	if u.values != nil {
		hashes += int64(u.values.NumRetained())
	}
	return tableBytes(hashes, u.size)
}

// tableBytes is about what the library's table of so many hashes takes. It grows eightfold when it is half full.
func tableBytes(hashes int64, size uint8) int64 {
	const overhead, leastSlots = 200, 128
	return overhead + hashBytes*min(max(16*hashes, leastSlots), 2<<size)
}

type thetaIntersection struct {
	common *theta.Intersection
	// hashes is how many the first sketch had, which is the most that can be in common.
	hashes int64
}

func newThetaIntersection() *thetaIntersection {
	return &thetaIntersection{common: theta.NewIntersection()}
}

func (x *thetaIntersection) add(sketch []byte) error { return x.merge(sketch) }

func (x *thetaIntersection) merge(encoded []byte) error {
	sketch, err := decodeTheta(encoded)
	if err != nil {
		return err
	}
	if !x.common.HasResult() {
		x.hashes = int64(sketch.NumRetained())
	}
	return thetaFamily.guard(func() error { return x.common.Update(sketch) })
}

func (x *thetaIntersection) encode() ([]byte, error) {
	if !x.common.HasResult() {
		return nil, thetaFamily.invalid.Errorf("a group has no sketch, and the intersection of none would hold every value")
	}
	return encodeTheta(x.common.OrderedResult)
}

func (x *thetaIntersection) bytes() int64 { return tableBytes(0, usualLogSize) + 3*hashBytes*x.hashes }
