package sketch

import (
	"encoding/binary"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "count_min_sketch(x ANY, epsilon CONSTANT DOUBLE, confidence CONSTANT DOUBLE, seed CONSTANT BIGINT) BINARY",
		Doc: "Returns a count-min sketch of integers, strings or binaries, from which Spark's CountMinSketch estimates how often each occurs.",
		Examples: declare.Over("hex(count_min_sketch(x, 3D, 0.1D, 1))", "1, 2, 1",
			"0000000100000000000000030000000100000001000000005D8D6AB90000000000000003"),
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			values := append([]types.Type{types.String, types.Binary}, integers...)
			aDouble := []types.Type{types.Double}
			if err := checkTypes(call, values, aDouble, aDouble, []types.Type{types.Int, types.BigInt}); err != nil {
				return types.Null, err
			}
			_, err := countMinOf(call)
			return types.Binary, err
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			shape, err := countMinOf(call)
			if err != nil {
				return nil, err
			}
			newState := func() (state, error) {
				return &countMin{countMinShape: shape, counters: make([]int64, shape.counterCount())}, nil
			}
			return aggregate{fullBytes: 8 * int64(shape.counterCount()), newState: newState}.start(arena)
		},
	})
}

// countMinShape is what the sketches of one call share. They have a row of counters for each factor.
type countMinShape struct {
	width      int
	factors    []int64
	ofIntegers bool
}

func (s countMinShape) counterCount() int { return s.width * len(s.factors) }

func countMinOf(call *builtin.Call) (shape countMinShape, _ error) {
	const mostCounters = 1 << 21
	givenEpsilon, givenConfidence := declare.Constant(call, 1, types.Double), declare.Constant(call, 2, types.Double)
	seed, hasSeed := declare.Integer(call, 3)
	if givenEpsilon == nil || givenConfidence == nil || !hasSeed {
		return shape, declare.Mismatch(call, "UNEXPECTED_NULL", "the epsilon, the confidence and the seed must not be NULL")
	}
	epsilon, confidence := givenEpsilon.Floating(0), givenConfidence.Floating(0)
	width, depth := math.Ceil(2/epsilon), math.Ceil(-math.Log1p(-confidence)/math.Ln2)
	if isValid := epsilon > 0 && width >= 1 && confidence > 0 && confidence < 1; !isValid {
		return shape, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the epsilon must be above 0, and the confidence between 0 and 1")
	}
	if width*depth > mostCounters {
		return shape, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the sketch would have more than %d counters; raise the epsilon", mostCounters)
	}
	shape.width = int(width)
	shape.ofIntegers = call.Args[0].Type.IsInteger()
	random := declare.NewJavaRandom(int64(int32(seed)))
	for range int(depth) {
		shape.factors = append(shape.factors, random.Natural())
	}
	return shape, nil
}

type countMin struct {
	countMinShape
	total    int64
	counters []int64
}

func (c *countMin) add(value []byte) error {
	c.total++
	if c.ofIntegers {
		c.addInteger(integerOf(value))
	} else {
		c.addBytes(value)
	}
	return nil
}

func (c *countMin) addInteger(value int64) {
	for i, factor := range c.factors {
		hash := factor * value
		hash += hash >> 32
		c.counters[i*c.width+int(hash&math.MaxInt32)%c.width]++
	}
}

func (c *countMin) addBytes(value []byte) {
	first := murmur.Bytes(value, 0)
	second := murmur.Bytes(value, first)
	for i := range c.factors {
		bucket := int(int32(first+uint32(i)*second)) % c.width
		c.counters[i*c.width+max(bucket, -bucket)]++
	}
}

// merge is given only what a sketch of the same shape has encoded.
func (c *countMin) merge(encoded []byte) error {
	const totalAt = 4
	c.total += int64(binary.BigEndian.Uint64(encoded[totalAt:]))
	counters := encoded[len(encoded)-8*len(c.counters):]
	for i := range c.counters {
		c.counters[i] += int64(binary.BigEndian.Uint64(counters[8*i:]))
	}
	return nil
}

func (c *countMin) encode() ([]byte, error) {
	const version = 1
	out := binary.BigEndian.AppendUint32(nil, version)
	out = binary.BigEndian.AppendUint64(out, uint64(c.total))
	out = binary.BigEndian.AppendUint32(out, uint32(len(c.factors)))
	out = binary.BigEndian.AppendUint32(out, uint32(c.width))
	out, err := binary.Append(out, binary.BigEndian, c.factors)
	if err != nil {
		return nil, err
	}
	return binary.Append(out, binary.BigEndian, c.counters)
}

func (c *countMin) bytes() int64 { return 64 + 8*int64(len(c.counters)) }
