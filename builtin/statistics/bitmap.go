package statistics

import (
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	bitmapBytes = 4096
	bitmapBits  = 8 * bitmapBytes
)

func init() {
	declare.Register(declare.Function{
		Sig: "bitmap_bit_position(n BIGINT) BIGINT", Traits: declare.Safe,
		Doc: "Returns the bit that stands for n within its bucket's bitmap.", Examples: "bitmap_bit_position(32770) => 1",
		Kernel: kernel.Pure1(func(n int64) int64 { return max(n-1, -n) & (bitmapBits - 1) }),
	}, declare.Function{
		Sig: "bitmap_bucket_number(n BIGINT) BIGINT", Traits: declare.Safe,
		Doc: "Returns the bucket of 32,768 numbers that holds n.", Examples: "bitmap_bucket_number(32770) => 2",
		Kernel: kernel.Pure1(func(n int64) int64 {
			if n > 0 {
				return 1 + (n-1)/bitmapBits
			}
			return n / bitmapBits
		}),
	}, declare.Function{
		Sig: "bitmap_count(bitmap BINARY) BIGINT", Traits: declare.Safe, Doc: "Counts the bits that are set.",
		Examples: "bitmap_count(X'0301') => 3",
		Kernel: kernel.Pure1(func(bitmap []byte) (count int64) {
			for _, b := range bitmap {
				count += int64(bits.OnesCount8(b))
			}
			return count
		}),
	}, declare.Function{
		Sig: "bitmap_construct_agg(position BIGINT) BINARY", Doc: "Returns a bitmap with the bits at the positions set.",
		Examples: declare.Over("bitmap_count(bitmap_construct_agg(x))", "1, 1, 7", "2"),
		NewAccumulator: bitmaps(0, func(state []byte, v *vector.Vector, row int) error {
			position := v.Integer(row)
			if position < 0 || position >= bitmapBits {
				return types.ErrorClass("INVALID_BITMAP_POSITION").Errorf("a bitmap of %d bits has no position %d", bitmapBits, position)
			}
			state[position/8] |= 1 << (position % 8)
			return nil
		}),
	}, combining("bitmap_or_agg", "some bitmap has", "3", 0), combining("bitmap_and_agg", "all bitmaps have", "1", 0xFF))
}

// bitmaps returns accumulators whose states only gain bits. The bits of flip are inverted in the result.
func bitmaps(flip byte, add func([]byte, *vector.Vector, int) error) newAccumulator {
	return func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
		return &registers{
			arena: arena, width: bitmapBytes, add: add, merge: func(a, b byte) byte { return a | b },
			finish: func(state []byte, out *vector.Vector) {
				var result [bitmapBytes]byte
				for i, b := range state {
					result[i] = b ^ flip
				}
				out.AppendBytes(result[:])
			},
		}, nil
	}
}

func combining(name, which, example string, flip byte) declare.Function {
	return declare.Function{
		Sig: name + "(bitmap BINARY) BINARY", Traits: declare.Total, Doc: "Returns the bits that " + which + ".",
		Examples: declare.Over("bitmap_count("+name+"(x))", "X'03', X'05'", example),
		NewAccumulator: bitmaps(flip, func(state []byte, v *vector.Vector, row int) error {
			var bitmap [bitmapBytes]byte
			copy(bitmap[:], v.Bytes(row))
			for i, b := range bitmap {
				state[i] |= b ^ flip
			}
			return nil
		}),
	}
}
