package collection

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "array_distinct(array ARRAY) SAME", Traits: declare.Safe, Result: sameIfOrdered,
		Doc: "Keeps the first of equal elements.", Examples: "array_distinct(array(1, 2, 1)) => [1, 2]",
		Compile: func(*builtin.Call) (kernel.Func, error) { return pick(new(set).distinct), nil },
	}, declare.Function{
		Sig: "array_union(a ARRAY, b ARRAY) SAME", Traits: declare.Strict, Result: uniteArrays,
		Doc: "Returns the elements of either array, once each.", Examples: "array_union(array(1, 2), array(2, 3)) => [1, 2, 3]",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Then(concatenating(call.Result), call.Result, pick(new(set).distinct)), nil
		},
	},
		comparing("array_intersect", "are", "array_intersect(array(1, 2), array(2, 3)) => [2]", true),
		comparing("array_except", "are not", "array_except(array(1, 2), array(2, 3)) => [1]", false),
		declare.Function{
			Sig: "arrays_overlap(a ARRAY, b ARRAY) BOOLEAN", Traits: declare.Safe,
			Doc:      "Tells whether the arrays share an element. If only a NULL might be shared, the result is NULL.",
			Examples: "arrays_overlap(array(1, 2), array(2)) => true",
			Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
				_, err := uniteArrays(call, params)
				return types.Boolean, err
			},
			Compile: func(*builtin.Call) (kernel.Func, error) { return kernel.Strict(new(set).overlap), nil },
		})
}

func uniteArrays(call *builtin.Call, params []types.Type) (types.Type, error) {
	common, ok := declare.Rules(call).WiderWithoutStrings(params[0], params[1])
	if !ok || declare.Typed(call, 2) != nil {
		return common, declare.Mismatch(call, "BINARY_ARRAY_DIFF_TYPES", "%s and %s have no common type", params[0], params[1])
	}
	params[0], params[1] = common, common
	return common, ordered(call, common)
}

func comparing(name, are, examples string, shared bool) declare.Function {
	return declare.Function{
		Sig: name + "(a ARRAY, b ARRAY) SAME", Traits: declare.Safe, Result: uniteArrays, Examples: examples,
		Doc: "Returns the elements of a that " + are + " in b, once each.",
		Compile: func(*builtin.Call) (kernel.Func, error) {
			var seen, other set
			first := keeping(func(args []*vector.Vector, _, at int) bool {
				elements := args[0].Children[0]
				return (other.find(elements, at) != absent) == shared && seen.add(elements, at)
			})
			return pick(func(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
				seen.reset()
				other.load(args[1], row)
				return first(positions, args, row)
			}), nil
		},
	}
}

// set holds positions in one vector, no two of whose values are equal. NULL is a value.
type set struct {
	values    *vector.Vector
	positions []int
	// index takes over from a plain search when there are more than fewValues.
	index map[string]int
	key   []byte
}

const fewValues = 16

func (s *set) reset() { s.positions, s.index = s.positions[:0], nil }

// load makes s the elements of an array, or the keys of a map.
func (s *set) load(collection *vector.Vector, row int) {
	s.reset()
	for at, to := kernel.Range(collection, row); at < to; at++ {
		s.add(collection.Children[0], at)
	}
}

// find returns the position of the value that equals a row of v, or absent.
func (s *set) find(v *vector.Vector, row int) int {
	if s.index != nil {
		s.key = vector.AppendKey(s.key[:0], v, row)
		return s.index[string(s.key)] - 1
	}
	for _, at := range s.positions {
		if vector.Compare(s.values, at, v, row) == 0 {
			return at
		}
	}
	return absent
}

// add reports whether the value is new.
func (s *set) add(values *vector.Vector, at int) bool {
	if s.values = values; s.find(values, at) != absent {
		return false
	}
	if s.positions = append(s.positions, at); len(s.positions) > fewValues {
		if s.index == nil {
			s.index = map[string]int{}
		}
		for _, at := range s.positions[len(s.index):] {
			s.key = vector.AppendKey(s.key[:0], values, at)
			s.index[string(s.key)] = at + 1
		}
	}
	return true
}

func (s *set) distinct(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
	s.load(args[0], row)
	for _, at := range s.positions {
		positions = append(positions, int32(at))
	}
	return positions, nil
}

func (s *set) overlap(args []*vector.Vector, row int) (bool, error) {
	s.load(args[1], row)
	for at, to := kernel.Range(args[0], row); at < to; at++ {
		if elements := args[0].Children[0]; !elements.IsNull(at) && s.find(elements, at) != absent {
			return true, nil
		}
	}
	anyEmpty := size(args[0], row) == 0 || size(args[1], row) == 0
	return false, kernel.NullUnless(anyEmpty || !holdsNull(args[0], row) && !holdsNull(args[1], row))
}
