package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/types"
)

const (
	errArgumentCount types.ErrorClass = "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"
	errArgumentType  types.ErrorClass = "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"
	errNotConstant   types.ErrorClass = "DATATYPE_MISMATCH.NON_FOLDABLE_INPUT"
	errOutOfRange    types.ErrorClass = "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"
	errUnordered     types.ErrorClass = "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE"
	errOverflow      types.ErrorClass = "ARITHMETIC_OVERFLOW"
)

func init() {
	builtin.Register(Count, Sum, trySum, Avg, tryAvg, Min, Max, First, last, anyValue)
	builtin.Register(windowFunctions...)
}

func checkCount(call *builtin.Call, least, most int) error {
	if n := len(call.Args); n < least || n > most {
		return errArgumentCount.Errorf("%s cannot take %d arguments; it is called as %s",
			call.Function.Name, n, call.Function.Sig)
	}
	return nil
}

// over returns an example that aggregates a column x, which has the given values.
func over(call, values, result string) builtin.Example {
	return builtin.Example{SQL: "SELECT " + call + " FROM VALUES " + values + " AS t(x)", Result: result}
}
