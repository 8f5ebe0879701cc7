package digest

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// seed starts the hash of every row.
const seed = 42

func init() {
	declare.Register(
		hashing("hash", "INT", "the 32-bit Murmur3 hash", "-559580957", murmur3{}),
		hashing("xxhash64", "BIGINT", "the 64-bit xxHash", "-6698625589789238999", xx{}),
	)
}

// algorithm hashes the three shapes to which Spark reduces every value.
type algorithm interface {
	word(value uint32, seed uint64) uint64
	long(value, seed uint64) uint64
	bytes(value []byte, seed uint64) uint64
}

type murmur3 struct{}

func (murmur3) word(value uint32, seed uint64) uint64 { return uint64(murmur.Int(value, uint32(seed))) }
func (murmur3) long(value, seed uint64) uint64        { return uint64(murmur.Long(value, uint32(seed))) }
func (murmur3) bytes(value []byte, seed uint64) uint64 {
	return uint64(murmur.Bytes(value, uint32(seed)))
}

type xx struct{}

// The primes of xxHash. Numbers are hashed here, because the library takes a seed only in a digest that is slow to start.
const (
	prime1 = 0x9E3779B185EBCA87
	prime2 = 0xC2B2AE3D27D4EB4F
	prime3 = 0x165667B19E3779F9
	prime4 = 0x85EBCA77C2B2AE63
	prime5 = 0x27D4EB2F165667C5
)

func (xx) word(value uint32, seed uint64) uint64 {
	return avalanche(bits.RotateLeft64((seed+prime5+4)^uint64(value)*prime1, 23)*prime2 + prime3)
}

func (xx) long(value, seed uint64) uint64 {
	return avalanche(bits.RotateLeft64((seed+prime5+8)^bits.RotateLeft64(value*prime2, 31)*prime1, 27)*prime1 + prime4)
}

func avalanche(hash uint64) uint64 {
	hash = (hash ^ hash>>33) * prime2
	hash = (hash ^ hash>>29) * prime3
	return hash ^ hash>>32
}

func (xx) bytes(value []byte, seed uint64) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(seed)
	_, _ = d.Write(value) // it cannot fail
	return d.Sum64()
}

// XX returns xxhash64 of one value.
func XX(v *vector.Vector, row int) uint64 {
	isPlain := v.Encoding == vector.Flat && (v.Nulls == nil || !v.Nulls[row])
	if isPlain && v.Layout() == vector.Int64 && !coerce.IsTime(v.Type) {
		return xx{}.long(vector.Values[uint64](v)[row], seed)
	}
	return hashValue(xx{}, v, row, seed)
}

func hashing(name, result, what, example string, a algorithm) declare.Function {
	return declare.Function{
		Sig: name + "(first ANY, others ANY...) " + result, Traits: declare.Total,
		Doc: "Returns " + what + " of the arguments, skipping NULLs.", Examples: name + "(1) => " + example,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if slices.ContainsFunc(params, func(t types.Type) bool { return coerce.Holds(t, types.KindMap) }) {
				return types.Null, declare.Mismatch(call, "HASH_MAP_TYPE", "equal maps may differ in order, so they have no hash")
			} else if slices.ContainsFunc(params, func(t types.Type) bool { return coerce.Holds(t, types.KindVariant) }) {
				return types.Null, declare.Mismatch(call, "HASH_VARIANT_TYPE", "equal variants may differ in their bytes")
			} else if result == "INT" {
				return types.Int, nil
			}
			return types.BigInt, nil
		},
		Compile: func(*builtin.Call) (kernel.Func, error) {
			var hashes []uint64
			return func(args []*vector.Vector, n int, out *vector.Vector) error {
				hashes = vector.Sized(hashes, n)
				vector.Fill(hashes, seed)
				for _, arg := range args {
					hashColumn(a, arg, hashes)
				}
				if out.Reset(n); out.Layout() == vector.Int64 {
					copy(vector.Values[uint64](out), hashes)
					return nil
				}
				results := vector.Values[uint32](out)
				for row, hash := range hashes {
					results[row] = uint32(hash)
				}
				return nil
			}, nil
		},
	}
}

func hashColumn(a algorithm, v *vector.Vector, hashes []uint64) {
	switch isPlain := v.Encoding == vector.Flat && v.Nulls == nil; {
	case isPlain && v.Layout() == vector.Int64 && !coerce.IsTime(v.Type):
		for row, value := range vector.Values[uint64](v) {
			hashes[row] = a.long(value, hashes[row])
		}
	case isPlain && v.Layout() == vector.Int32:
		for row, value := range vector.Values[uint32](v) {
			hashes[row] = a.word(value, hashes[row])
		}
	case isPlain && v.Layout() == vector.Float64:
		for row, value := range vector.Values[float64](v) {
			hashes[row] = a.long(floatBits(value, math.Float64bits(value), 0x7FF8<<48), hashes[row])
		}
	default:
		for row, hash := range hashes {
			hashes[row] = hashValue(a, v, row, hash)
		}
	}
}

func hashValue(a algorithm, v *vector.Vector, row int, hash uint64) uint64 {
	if v.IsNull(row) {
		return hash
	}
	switch row &= v.Mask(); v.Layout() {
	case vector.Int64:
		return a.long(uint64(kernel.Stored(v, row)), hash)
	case vector.Float32:
		return a.word(uint32(floatBits(v.Floating(row), uint64(math.Float32bits(float32(v.Floating(row)))), 0x7FC<<20)), hash)
	case vector.Float64:
		return a.long(floatBits(v.Floating(row), math.Float64bits(v.Floating(row)), 0x7FF8<<48), hash)
	case vector.Int128:
		return a.bytes(shortestBytes(v.Unscaled(row)), hash)
	case vector.Intervals:
		value := kernel.Step(v, row)
		return a.word(uint32(value.Months), a.long(uint64(value.Micros), hash))
	case vector.Views:
		return a.bytes(v.Bytes(row), hash)
	case vector.Spans:
		for at, to := kernel.Range(v, row); at < to; at++ {
			for _, child := range v.Children {
				hash = hashValue(a, child, at, hash)
			}
		}
		return hash
	case vector.Fields:
		for _, child := range v.Children {
			hash = hashValue(a, child, row, hash)
		}
		return hash
	case vector.Bool, vector.Int8, vector.Int16, vector.Int32:
		// Hashed as one word.
	}
	return a.word(uint32(v.Integer(row)), hash)
}

// floatBits returns the bits of a value, but one pattern for both zeros and Java's for any NaN.
func floatBits(value float64, bits, nan uint64) uint64 {
	if value == 0 {
		return 0
	} else if math.IsNaN(value) {
		return nan
	}
	return bits
}

// shortestBytes returns a number as Java's BigInteger.toByteArray does.
func shortestBytes(n decimal.Int128) []byte {
	all := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(n.Hi)), n.Lo)
	for len(all) > 1 && int8(all[0]) == int8(all[1])>>7 {
		all = all[1:]
	}
	return all
}
