package declare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Rules returns the coercions that hold for a call.
func Rules(call *builtin.Call) coerce.Rules { return coerce.Rules{ANSI: call.ANSI} }

// Constant returns an argument as a constant of type t, or nil if it is absent, NULL, varies or cannot be cast.
func Constant(call *builtin.Call, position int, t types.Type) *vector.Vector {
	if position >= len(call.Args) || call.Args[position].Constant == nil {
		return nil
	}
	value, err := cast.Constant(call.Env, call.Args[position].Constant, t, cast.Default)
	if err != nil || value.IsNull(0) {
		return nil
	}
	return value
}

// Text is Constant for a string.
func Text(call *builtin.Call, position int) (string, bool) {
	if value := Constant(call, position, types.String); value != nil {
		return string(value.Bytes(0)), true
	}
	return "", false
}

// Integer is Constant for an integer.
func Integer(call *builtin.Call, position int) (int64, bool) {
	if value := Constant(call, position, types.BigInt); value != nil {
		return value.Integer(0), true
	}
	return 0, false
}

// Unite replaces the types in params, which is some of a call's, with the type that they all can take.
func Unite(call *builtin.Call, params []types.Type) (types.Type, error) {
	common, ok := Rules(call).Common(params...)
	if !ok {
		return common, Mismatch(call, "DATA_DIFF_TYPES", "the types %v have no common type", params)
	}
	for i := range params {
		params[i] = common
	}
	return common, nil
}

// Mismatch returns an error of a subclass of DATATYPE_MISMATCH.
func Mismatch(call *builtin.Call, subclass, format string, args ...any) error {
	return types.ErrorClass("DATATYPE_MISMATCH."+subclass).Errorf("%s: %s", call.Function.Name, fmt.Sprintf(format, args...))
}

// WrongType reports an argument that is not what the function wants.
func WrongType(call *builtin.Call, position int, wanted string) error {
	return Mismatch(call, "UNEXPECTED_INPUT_TYPE", "argument %d must be %s, but has the type %s",
		position+1, strings.ReplaceAll(wanted, "|", " or "), call.Args[position].Type)
}

// Uncast reports an argument, other than an untyped NULL, that would have to be cast, for a function that casts none.
func Uncast(call *builtin.Call, position int, accepts func(types.Type) bool, wanted string) error {
	if t := call.Args[position].Type; t != types.Null && !accepts(t) {
		return WrongType(call, position, wanted)
	}
	return nil
}

// Typed reports an untyped NULL among the first arguments, for a function that needs their types.
func Typed(call *builtin.Call, count int) error {
	for i, arg := range call.Args[:count] {
		if arg.Type == types.Null {
			return Mismatch(call, "UNEXPECTED_INPUT_TYPE", "argument %d is a NULL, which must be cast to a type", i+1)
		}
	}
	return nil
}

// Unordered reports a type whose values the function would have to compare.
func Unordered(call *builtin.Call, t types.Type) error {
	return Mismatch(call, "INVALID_ORDERING_TYPE", "values of the type %s cannot be compared", t)
}

// WrongCount reports a call with too few or too many arguments.
func WrongCount(call *builtin.Call) error {
	return types.ErrorClass("WRONG_NUM_ARGS.WITHOUT_SUGGESTION").Errorf("%s does not take %d arguments; it is called as %s",
		call.Function.Name, len(call.Args), strings.ReplaceAll(call.Function.Sig, "\n", " or "))
}

// TextOrBinary makes all params BINARY if they all are, and otherwise STRING, and returns that type.
func TextOrBinary(params []types.Type) types.Type {
	t := types.Binary
	if len(params) == 0 || slices.ContainsFunc(params, func(t types.Type) bool { return t != types.Binary }) {
		t = types.String
	}
	for i := range params {
		params[i] = t
	}
	return t
}

// Over returns an example that aggregates rows, whose columns are called x and, if there are two, y.
func Over(call, rows, result string) string {
	columns := "x"
	if strings.HasPrefix(rows, "(") {
		columns = "x, y"
	}
	return "SELECT " + call + " FROM VALUES " + rows + " AS t(" + columns + ") => " + result + "\n"
}
