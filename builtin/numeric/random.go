package numeric

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const seeded = " With a seed, each partition gives the same values as in Spark."

func init() {
	const traits = declare.Volatile | declare.Total
	declare.Register(declare.Function{
		Sig: "rand([seed CONSTANT INT|BIGINT]) DOUBLE", Aliases: "random", Traits: traits,
		Doc: "Returns a random number from 0 up to 1." + seeded, Examples: "rand(0) => 0.7604953758285915",
		Compile: drawing((*generator).uniform),
	}, declare.Function{
		Sig: "randn([seed CONSTANT INT|BIGINT]) DOUBLE", Traits: traits,
		Doc:      "Returns a random number from the standard normal distribution." + seeded,
		Examples: "round(randn(0), 6) => 1.603499", Compile: drawing((*generator).normal),
	}, declare.Function{
		Sig: "uniform(min CONSTANT NUMERIC, max CONSTANT NUMERIC[, seed CONSTANT INTEGRAL]) NUMERIC", Traits: traits,
		Doc: "Returns a random number from min up to max, a whole one if both are.", Examples: "uniform(10, 20, 0) => 17",
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			result, _ := coerce.Rules{}.Wider(params[0], params[1])
			params[0], params[1] = types.Double, types.Double
			return result, nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			g := newGenerator(call, 2)
			convert, err := cast.Compile(call.Env, types.Double, call.Result, cast.Try)
			return kernel.Then(kernel.Pure2(func(low, high float64) float64 {
				return low + (high-low)*g.uniform()
			}), types.Double, convert), err
		},
	}, declare.Function{
		Sig: "randstr(length CONSTANT INT[, seed CONSTANT INT|BIGINT]) STRING", Traits: declare.Volatile,
		Doc: "Returns a random string of digits and English letters." + seeded, Examples: "randstr(3, 0) => ceV",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
			length, _ := declare.Integer(call, 0)
			if length < 0 {
				return nil, kernel.InvalidParameter.Errorf("randstr takes no negative length")
			}
			g := newGenerator(call, 1)
			return kernel.TextRows(func(dst []byte, _ []*vector.Vector, _ int) ([]byte, error) {
				for range length {
					pick := int32(g.next(32)) % int32(len(alphabet))
					dst = append(dst, alphabet[max(pick, -pick)])
				}
				return dst, nil
			}), kernel.CheckLength(length)
		},
	})
}

func drawing(draw func(*generator) float64) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		g := newGenerator(call, 0)
		return kernel.Rows(func([]*vector.Vector, int) (float64, error) { return draw(g), nil }), nil
	}
}

// generator is Spark's xorshift generator. It starts afresh in each partition.
type generator struct {
	task      *builtin.Task
	seed      int64
	partition int
	state     uint64
	// spare is the second of a pair of normal numbers, or NaN.
	spare float64
}

func newGenerator(call *builtin.Call, seedPosition int) *generator {
	seed := rand.Int64()
	if seedPosition < len(call.Args) {
		seed, _ = declare.Integer(call, seedPosition)
	}
	return &generator{task: cmp.Or(call.Task, &builtin.Task{}), seed: seed, partition: -1}
}

func (g *generator) follow() {
	if g.partition != g.task.Partition {
		g.partition, g.spare = g.task.Partition, math.NaN()
		seed := bits.ReverseBytes64(uint64(g.seed + int64(g.partition)))
		low := murmur.Long(seed, 0x3c074a61)
		g.state = uint64(murmur.Long(seed, low))<<32 | uint64(low)
	}
}

func (g *generator) next(count int) uint64 {
	g.follow()
	g.state ^= g.state << 21
	g.state ^= g.state >> 35
	g.state ^= g.state << 4
	return g.state & (1<<count - 1)
}

func (g *generator) uniform() float64 { return float64(g.next(26)<<27+g.next(27)) / (1 << 53) }

// normal uses the polar method.
func (g *generator) normal() (value float64) {
	if g.follow(); !math.IsNaN(g.spare) {
		value, g.spare = g.spare, math.NaN()
		return value
	}
	for {
		x, y := 2*g.uniform()-1, 2*g.uniform()-1
		if square := float64(x*x) + float64(y*y); square > 0 && square < 1 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			g.spare = y * factor
			return x * factor
		}
	}
}
