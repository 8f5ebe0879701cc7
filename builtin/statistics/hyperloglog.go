package statistics

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/builtin/digest"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// The least and most bits of a hash that choose a register.
const (
	leastIndexBits = 4
	mostIndexBits  = 24
)

func init() {
	declare.Register(declare.Function{
		Sig: "approx_count_distinct(x ANY[, error CONSTANT DOUBLE]) BIGINT", Traits: declare.Total,
		Doc:      "Estimates the number of distinct values with HyperLogLog. The relative standard error is 0.05 by default.",
		Examples: declare.Over("approx_count_distinct(x)", "1, 1, 2, NULL", "2"),
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if coerce.Holds(call.Args[0].Type, types.KindVariant) {
				return types.Null, declare.Mismatch(call, "HASH_VARIANT_TYPE", "equal variants may differ in their bytes")
			}
			if bits := indexBits(call); !(bits >= leastIndexBits && bits <= mostIndexBits) {
				return types.Null, kernel.InvalidParameter.Errorf("the error of approx_count_distinct must be from 0.0003 to 0.39")
			}
			return types.BigInt, nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			p := int(indexBits(call))
			return &registers{
				arena: arena, width: 1 << p, merge: func(a, b byte) byte { return max(a, b) },
				add: func(state []byte, v *vector.Vector, row int) error {
					hash := digest.XX(v, row)
					register := &state[hash>>(64-p)]
					*register = max(*register, byte(bits.LeadingZeros64(hash<<p|1<<(p-1))+1))
					return nil
				},
				finish: func(state []byte, out *vector.Vector) { vector.AppendValue(out, int64(math.Round(estimate(state)))) },
			}, nil
		},
	})
}

func indexBits(call *builtin.Call) float64 {
	relativeError := 0.05
	if given := declare.Constant(call, 1, types.Double); given != nil {
		relativeError = given.Floating(0)
	}
	return math.Ceil(2 * math.Log2(1.106/relativeError))
}

// estimate counts empty registers while the raw estimate is biased. Spark does so only for the lowest part of that
// range, and then corrects the bias from tables, so between about 0.8 and 5 values per register the two differ.
func estimate(state []byte) float64 {
	m, sum, empty := float64(len(state)), 0.0, 0.0
	for _, register := range state {
		sum += 1 / float64(uint64(1)<<register)
		empty += float64(vector.OneIf(register == 0))
	}
	alpha := cmp.Or(map[int]float64{16: 0.673, 32: 0.697, 64: 0.709}[len(state)], 0.7213/(1+1.079/m))
	if raw := alpha * m * m / sum; empty == 0 || raw > 2.5*m {
		return raw
	}
	return m * math.Log(m/empty)
}
