package extension

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// parameter is what is known of a Go function's parameter, whatever its type.
type parameter struct {
	takesNull bool
	// accept returns the type that an argument is to be cast to.
	accept func(call *builtin.Call, position int) (types.Type, error)
}

func parameterOf[T any]() parameter {
	return parameter{encode.TakesNull(reflect.TypeFor[T]()), func(call *builtin.Call, position int) (types.Type, error) {
		given := call.Args[position].Type
		decoder, mismatch := decoderOf[T](call, position)
		if mismatch == nil && !decoder.UsesSimilarNames {
			return given, nil
		}
		// A cast, which pairs fields by position, goes before similar names.
		natural, err := encode.NewValueEncoder[T]()
		if err != nil {
			return given, mismatch
		}
		rules, wanted := coerce.Rules{ANSI: call.ANSI}, natural.Schema[0].Type
		target, misplaced := castTarget(given, wanted)
		if !rules.Implicit(given, target) || misplaced != "" && mismatch == nil {
			return given, mismatch
		} else if misplaced != "" {
			return given, types.ErrorClass("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE").Errorf(
				"argument %d of %s is %s, in which %s is not where it is in the %s that the function takes; "+
					"give every field its name", position+1, call.Function.Name, given, misplaced, wanted)
		}
		return target, nil
	}}
}

func decoderOf[T any](call *builtin.Call, position int) (*encode.Decoder[T], error) {
	name := fmt.Sprintf("argument %d of %s", position+1, call.Function.Name)
	return encode.NewValueDecoder[T](types.Field{Name: name, Type: call.Args[position].Type}, call.Zone)
}

// resolver checks calls of a function with some parameters, whose result is an R.
func resolver[R any](params []parameter) func(*builtin.Call) ([]types.Type, types.Type, error) {
	return func(call *builtin.Call) (accepted []types.Type, result types.Type, err error) {
		if len(call.Args) != len(params) {
			return nil, result, types.ErrorClass("WRONG_NUM_ARGS.WITHOUT_SUGGESTION").Errorf("%s takes %d arguments, not %d",
				call.Function.Name, len(params), len(call.Args))
		}
		accepted = make([]types.Type, len(params))
		for i, p := range params {
			if accepted[i], err = p.accept(call, i); err != nil {
				return nil, result, err
			}
		}
		encoder, err := encode.NewValueEncoder[R]()
		if err != nil {
			return nil, result, err
		}
		result = encoder.Schema[0].Type
		if call.Function.Kind == builtin.Generator && (result.Kind() != types.KindArray || result.Element().Kind() != types.KindStruct) {
			err = types.ErrorClass("INVALID_UDF_IMPLEMENTATION").Errorf("the table function %s must return a slice of structs, not %s",
				call.Function.Name, reflect.TypeFor[R]())
		}
		return accepted, result, err
	}
}

// callable writes to rows those of the first n that have no NULL where a parameter cannot take one.
func callable(rows []int32, params []parameter, args []*vector.Vector, n int) []int32 {
	rows = append(rows[:0], vector.Sequence(n)...)
	for i, p := range params {
		if !p.takesNull && args[i].Nulls != nil {
			rows = slices.DeleteFunc(rows, func(row int32) bool { return args[i].IsNull(int(row)) })
		}
	}
	return rows
}

// argument holds the Go values of one argument for a batch.
type argument[T any] struct {
	position int
	call     *builtin.Call
	decoder  *encode.Decoder[T]
	flat     *vector.Vector
	values   []T
}

func (a *argument[T]) load(args []*vector.Vector, rows []int32) (err error) {
	if a.decoder == nil {
		if a.decoder, err = decoderOf[T](a.call, a.position); err != nil {
			return err
		}
		a.flat = vector.New(args[a.position].Type)
	}
	a.values, err = a.decoder.Append(a.values[:0], []*vector.Vector{args[a.position].Flat(a.flat)}, rows)
	return err
}
