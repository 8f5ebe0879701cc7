package sketch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/apache/datasketches-go/kll"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	kllKind[int64]{types.BigInt, integers, "Longs"}.register()
	kllKind[float32]{types.Float, []types.Type{types.Float}, "Floats"}.register()
	kllKind[float64]{types.Double, []types.Type{types.Float, types.Double}, "Doubles"}.register()
}

// kllKind declares the functions of KLL sketches of one type.
type kllKind[T item] struct {
	itemType types.Type
	// inputs are the types that are taken as that one, and plural is what the library for Java calls them.
	inputs []types.Type
	plural string
}

func (kind kllKind[T]) register() {
	name, upper := kind.itemType.String(), strings.ToUpper(kind.itemType.String())
	sketch := fmt.Sprintf("kll_sketch_agg_%s(CAST(x AS %s))", name, upper)
	example := func(call, result string) string {
		call = strings.ReplaceAll(call, "$T", name)
		return declare.Over(strings.ReplaceAll(call, "$S", sketch), "1, 2, 3, 4, 5", result)
	}
	declare.Register(declare.Function{
		Sig:      fmt.Sprintf("kll_sketch_agg_%s(x %s[, k CONSTANT INT]) BINARY", name, upper),
		Doc:      "Returns a KLL sketch, for quantiles. Its size and accuracy grow with k: 8 to 65535, and 200 by default.",
		Examples: example("kll_sketch_get_n_$T($S)", "5"), Result: kllResult(kind.inputs), NewAccumulator: kind.accumulators(false),
	}, declare.Function{
		Sig:      fmt.Sprintf("kll_merge_agg_%s(sketch BINARY[, k CONSTANT INT]) BINARY", name),
		Doc:      "Merges KLL sketches. Without a k, the result has that of the first.",
		Examples: fmt.Sprintf("SELECT kll_sketch_get_n_%[1]s(kll_merge_agg_%[1]s(s)) FROM (SELECT %[2]s AS s FROM range(9) AS t(x) GROUP BY x %% 2) => 9", name, sketch),
		Result:   kllResult(aSketch), NewAccumulator: kind.accumulators(true),
	}, declare.Function{
		Sig: fmt.Sprintf("kll_sketch_merge_%s(first BINARY, second BINARY) BINARY", name), Traits: declare.Strict,
		Doc: "Merges two KLL sketches.", Examples: example("kll_sketch_get_n_$T(kll_sketch_merge_$T($S, $S))", "10"),
		Kernel: kernel.Strict2(func(first, second []byte) ([]byte, error) { return combined(&kllState[T]{}, first, second) }),
	}, declare.Function{
		Sig: fmt.Sprintf("kll_sketch_get_n_%s(sketch BINARY) BIGINT", name), Traits: declare.Strict,
		Doc: "Returns the number of values in a KLL sketch.", Examples: example("kll_sketch_get_n_$T($S)", "5"),
		Kernel: kernel.Strict1(func(encoded []byte) (int64, error) {
			sketch, err := decodeKLL[T](encoded)
			if err != nil {
				return 0, err
			}
			return int64(sketch.GetN()), nil
		}),
	}, declare.Function{
		Sig: fmt.Sprintf("kll_sketch_get_quantile_%[1]s(sketch BINARY, rank CONSTANT DOUBLE) %[2]s\n"+
			"kll_sketch_get_quantile_%[1]s(sketch BINARY, ranks CONSTANT ARRAY<DOUBLE>) ARRAY<%[2]s>", name, upper),
		Traits: declare.Strict, Doc: "Estimates the value at a rank from 0 to 1, or at each of several.",
		Examples: example("CAST(kll_sketch_get_quantile_$T($S, 0.5) AS INT)", "3"), Compile: askKLL(quantileAt[T]),
	}, declare.Function{
		Sig: fmt.Sprintf("kll_sketch_get_rank_%[1]s(sketch BINARY, value CONSTANT %[2]s) DOUBLE\n"+
			"kll_sketch_get_rank_%[1]s(sketch BINARY, values CONSTANT ARRAY<%[2]s>) ARRAY<DOUBLE>", name, upper),
		Traits: declare.Strict, Doc: "Estimates the share of the values that are at most one value, or each of several.",
		Examples: example("kll_sketch_get_rank_$T($S, array(3, 9))", "[0.6, 1.0]"), Compile: askKLL(rankOf[T]),
	}, declare.Function{
		Sig: fmt.Sprintf("kll_sketch_to_string_%s(sketch BINARY) STRING", name), Traits: declare.Strict,
		Doc: "Describes a KLL sketch.", Examples: example("kll_sketch_to_string_$T($S) RLIKE 'Retained Items +: 5'", "true"),
		Kernel: kernel.Text1(kind.appendSummary),
	})
}

const usualK = 200

// kOf returns the second argument of an aggregate, or 0.
func kOf(call *builtin.Call) (uint16, error) {
	const least = 8
	k, isGiven := declare.Integer(call, 1)
	switch {
	case len(call.Args) < 2:
		return 0, nil
	case !isGiven:
		return 0, declare.Mismatch(call, "UNEXPECTED_NULL", "k must not be NULL")
	case k < least || k > math.MaxUint16:
		return 0, declare.Mismatch(call, "TYPE_CHECK_FAILURE_WITH_HINT", "k must be from %d to %d, and is %d", least, math.MaxUint16, k)
	}
	return uint16(k), nil
}

func kllResult(values []types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, _ []types.Type) (types.Type, error) {
		if err := checkTypes(call, values, anInt); err != nil {
			return types.Null, err
		}
		_, err := kOf(call)
		return types.Binary, err
	}
}

func (kind kllKind[T]) accumulators(merges bool) func(*builtin.Call, *memory.Arena) (builtin.Accumulator, error) {
	return func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
		k, err := kOf(call)
		if err != nil {
			return nil, err
		}
		newState := func() (state, error) {
			s := &kllState[T]{ofFloats: kind.itemType.IsFloating()}
			if k == 0 && merges {
				return s, nil
			}
			return s, s.begin(cmp.Or(k, usualK))
		}
		return aggregate{merges: merges, fullBytes: 3 * 8 * int64(cmp.Or(k, usualK)), newState: newState}.start(arena)
	}
}

// askKLL compiles a function that asks a sketch one question, or an array of them.
func askKLL[T, Question, Answer item](ask func(*kll.ItemsSketch[T], Question) (Answer, error)) func(*builtin.Call) (kernel.Func, error) {
	answerOf := func(sketch *kll.ItemsSketch[T], question Question) (Answer, error) {
		return guarded(kllFamily, func() (Answer, error) { return ask(sketch, question) })
	}
	one := kernel.Strict2(func(encoded []byte, question Question) (Answer, error) {
		sketch, err := decodeKLL[T](encoded)
		if err != nil {
			return 0, err
		}
		return answerOf(sketch, question)
	})
	many := kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
		sketch, err := decodeKLL[T](args[0].Bytes(row))
		if err != nil {
			return err
		}
		questions := args[1].Children[0]
		from, to := kernel.Range(args[1], row)
		for i := from; i < to; i++ {
			if questions.IsNull(i) {
				return types.ErrorClass("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE").Errorf("the array that a sketch is asked about has a NULL")
			}
			answer, err := answerOf(sketch, vector.Values[Question](questions)[i])
			if err != nil {
				return err
			}
			vector.AppendValue(out.Children[0], answer)
		}
		return nil
	})
	return func(call *builtin.Call) (kernel.Func, error) {
		if call.Result.IsNested() {
			return many, nil
		}
		return one, nil
	}
}

// quantileAt, like rankOf, counts the least and the greatest value once each even if the sketch has dropped them, as Spark
// does and the library does not.
func quantileAt[T item](sketch *kll.ItemsSketch[T], rank float64) (T, error) {
	if isRank := rank >= 0 && rank <= 1; !isRank {
		return 0, types.ErrorClass("KLL_SKETCH_INVALID_QUANTILE_RANGE").Errorf("a rank must be from 0 to 1, and is %v", rank)
	}
	const slack = 5e-8 // by which Spark rounds a position
	count := float64(sketch.GetN())
	switch position := math.Ceil(rank*count - slack); {
	case position <= 1:
		return sketch.GetMinItem()
	case position >= count:
		return sketch.GetMaxItem()
	}
	return sketch.GetQuantile(rank, true)
}

func rankOf[T item](sketch *kll.ItemsSketch[T], value T) (float64, error) {
	if math.IsNaN(float64(value)) {
		return 0, errors.New("NaN has no rank in it")
	}
	rank, err := sketch.GetRank(value, true)
	if err != nil {
		return 0, err
	}
	// Only an empty sketch has neither.
	least, _ := sketch.GetMinItem()
	greatest, _ := sketch.GetMaxItem()
	count := float64(sketch.GetN())
	switch {
	case rank == 0 && value >= least:
		return 1 / count, nil
	case rank == 1 && value < greatest:
		return (count - 1) / count, nil
	}
	return rank, nil
}
