package arithmetic

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		bitwise("&", "Returns the bits that are set in both integers.", "6 & 3 => 2", func(a, b int64) int64 { return a & b }),
		bitwise("|", "Returns the bits that are set in either integer.", "6 | 3 => 7", func(a, b int64) int64 { return a | b }),
		bitwise("^", "Returns the bits that are set in just one of two integers.", "6 ^ 3 => 5",
			func(a, b int64) int64 { return a ^ b }),
		shift("shiftleft", "<<", "Shifts left.", "shiftleft(3, 2) => 12",
			func(x int32, n int32) int32 { return x << (n & 31) }, func(x int64, n int32) int64 { return x << (n & 63) }),
		shift("shiftright", ">>", "Shifts right, keeping the sign.", "shiftright(-8, 1) => -4",
			func(x int32, n int32) int32 { return x >> (n & 31) }, func(x int64, n int32) int64 { return x >> (n & 63) }),
		shift("shiftrightunsigned", ">>>", "Shifts right, filling with zeros.", "shiftrightunsigned(-8, 28) => 15",
			func(x int32, n int32) int32 { return int32(uint32(x) >> (n & 31)) },
			func(x int64, n int32) int64 { return int64(uint64(x) >> (n & 63)) }),
	)
	declare.Register(declare.Function{
		Name: "~", Sig: "~x", Traits: declare.Safe, Doc: "Flips every bit of an integer.", Examples: "~5 => -6",
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) { return resolveBitwise(call, 1) },
		Kernel:  kernel.Integers(func(args []*vector.Vector, row int) (int64, error) { return ^args[0].Integer(row), nil }),
	}, declare.Function{
		Sig: "bit_count(x INTEGRAL|BOOLEAN) INT", Traits: declare.Safe,
		Doc: "Counts the bits that are set in x, taken as a BIGINT.", Examples: "bit_count(7) => 3",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if call.Args[0].Type == types.String {
				return types.Null, declare.WrongType(call, 0, "INTEGRAL|BOOLEAN")
			}
			return types.Int, nil
		},
		Compile: func(*builtin.Call) (kernel.Func, error) {
			var wide []int64
			return kernel.Unary(func(in, out *vector.Vector) error {
				out.Reset(in.Len())
				out.MergeNulls(in)
				counts := vector.Values[int32](out)
				for row, value := range in.Integers(&wide) {
					counts[row] = int32(bits.OnesCount64(uint64(value)))
				}
				return nil
			}), nil
		},
	}, declare.Function{
		Sig: "bit_get(x INTEGRAL, position INT) TINYINT", Aliases: "getbit", Traits: declare.Strict,
		Doc: "Returns one bit of x. The lowest has position 0.", Examples: "bit_get(4, 2) => 1",
		Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int8, error) {
			position, size := args[1].Integer(row), 8*args[0].Layout().Width()
			if position < 0 || position >= int64(size) {
				return 0, kernel.InvalidParameter.Errorf("bit_get takes a position from 0 to %d, not %d", size-1, position)
			}
			return int8(args[0].Integer(row) >> position & 1), nil
		}),
	})
}

func bitwise(symbol, doc, examples string, apply func(a, b int64) int64) declare.Function {
	return declare.Function{
		Name: symbol, Sig: "a " + symbol + " b", Doc: doc, Examples: examples, Traits: declare.Safe,
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) { return resolveBitwise(call, 2) },
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Result == types.BigInt {
				return kernel.Pure2(apply), nil
			}
			return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
				return apply(args[0].Integer(row), args[1].Integer(row)), nil
			}), nil
		},
	}
}

func resolveBitwise(call *builtin.Call, count int) ([]types.Type, types.Type, error) {
	if len(call.Args) != count {
		return nil, types.Null, declare.WrongCount(call)
	}
	common, ok := declare.Rules(call).Wider(call.Args[0].Type, call.Args[count-1].Type)
	if ok && common == types.Null {
		common = types.Int
	}
	if !ok || !common.IsInteger() {
		return nil, common, declare.WrongType(call, vector.OneIf(call.Args[0].Type.IsInteger()), "INTEGRAL")
	}
	return slices.Repeat([]types.Type{common}, count), common, nil
}

func shift(name, symbol, doc, examples string, short func(x, n int32) int32, long func(int64, int32) int64) declare.Function {
	return declare.Function{
		Sig: name + "(x INT|BIGINT, n INT) SAME", Aliases: symbol, Traits: declare.Safe,
		Doc: doc + " n is taken modulo the number of bits in x.", Examples: examples,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Result == types.Int {
				return kernel.Pure2(short), nil
			}
			return kernel.Pure2(long), nil
		},
	}
}
