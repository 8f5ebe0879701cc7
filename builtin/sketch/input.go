package sketch

import (
	"errors"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/types"
)

// family is a kind of sketch, as errors name it.
type family struct {
	name    string
	invalid types.ErrorClass
}

var errLayout = errors.New("its header does not fit its length")

// guard runs the library on a user's sketch. Any failure that has no class is then put down to those bytes.
func (f family) guard(use func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
		if _, isNamed := errors.AsType[*types.Error](err); err != nil && !isNamed {
			err = f.invalid.Errorf("the value is not a usable %s sketch: %v", f.name, err)
		}
	}()
	return use()
}

// guarded is guard for a use that has a result.
func guarded[T any](f family, use func() (T, error)) (T, error) {
	var result T
	err := f.guard(func() (err error) {
		result, err = use()
		return err
	})
	return result, err
}

// combined returns the encoding of a state that has merged two sketches.
func combined(s state, first, second []byte) ([]byte, error) {
	if err := s.merge(first); err != nil {
		return nil, err
	}
	if err := s.merge(second); err != nil {
		return nil, err
	}
	return s.encode()
}

// uncast returns a Result that refuses the arguments which do not have one of some types. Few of Spark's functions of
// sketches cast any.
func uncast(result types.Type, allowed ...[]types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, _ []types.Type) (types.Type, error) {
		return result, checkTypes(call, allowed...)
	}
}

func checkTypes(call *builtin.Call, allowed ...[]types.Type) error {
	for position, choices := range allowed[:min(len(allowed), len(call.Args))] {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = strings.ToUpper(choice.String())
		}
		accepts := func(t types.Type) bool { return slices.ContainsFunc(choices, t.Equal) }
		if err := declare.Uncast(call, position, accepts, strings.Join(names, "|")); err != nil {
			return err
		}
	}
	return nil
}

var (
	aSketch  = []types.Type{types.Binary}
	anInt    = []types.Type{types.Int}
	aBoolean = []types.Type{types.Boolean}
	integers = []types.Type{types.TinyInt, types.SmallInt, types.Int, types.BigInt}
)

// logSize is the parameter that says how large a sketch may become, as a power of two.
type logSize struct {
	least, most          int64
	invalid, notConstant types.ErrorClass
}

const usualLogSize = 12

func (l logSize) check(size int64) error {
	if size < l.least || size > l.most {
		return l.invalid.Errorf("the logarithm of a sketch's size must be from %d to %d, and is %d", l.least, l.most, size)
	}
	return nil
}

// of returns the second argument of an aggregate.
func (l logSize) of(call *builtin.Call) (int, error) {
	if len(call.Args) < 2 {
		return usualLogSize, nil
	}
	if call.Args[1].Constant == nil {
		return 0, l.notConstant.Errorf("%s: the size must be a constant", call.Function.Name)
	}
	size, _ := declare.Integer(call, 1)
	return int(size), l.check(size)
}

// result returns the Result of an aggregate that takes values of some types, and then a size.
func (l logSize) result(values []types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, _ []types.Type) (types.Type, error) {
		if err := checkTypes(call, values, anInt); err != nil {
			return types.Null, err
		}
		_, err := l.of(call)
		return types.Binary, err
	}
}
