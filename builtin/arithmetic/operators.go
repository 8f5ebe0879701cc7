package arithmetic

import (
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

// operator is a binary operator, with the code for each kind of operand.
type operator uint8

const (
	add operator = iota
	subtract
	multiply
	divide
	remainder
	positiveRemainder
	quotient
)

// mode is what an operator does where the exact result does not exist.
type mode struct {
	// wraps is set where integers wrap around.
	wraps bool
	// numbers is for numbers, and times for dates and intervals, which have no lenient mode.
	numbers, times kernel.Raise
}

func init() {
	declare.Register(
		add.declare("+", "a + b", "Adds numbers or intervals, days to a date, or an interval to a date, time or timestamp.",
			"1 + 2.5 => 3.5\nDATE'2024-01-31' + INTERVAL 1 MONTH => 2024-02-29"),
		subtract.declare("-", "a - b", "Subtracts. Two dates, times or timestamps give an interval.",
			"1 - 3 => -2\nDATE'2024-03-01' - DATE'2024-02-01' => INTERVAL '29' DAY"),
		multiply.declare("*", "a * b", "Multiplies numbers, or an interval by a number.", "1.5 * 1.5 => 2.25"),
		divide.declare("/", "a / b", "Divides a number or an interval by a number. Integers give a DOUBLE.", "7 / 2 => 3.5"),
		remainder.declare("%", "a % b", "Returns the remainder of a division, with the sign of a.", "-7 % 3 => -1"),
		remainder.declare("mod", "mod(a, b)", "Returns a % b.", "mod(7.5, 2) => 1.5"),
		positiveRemainder.declare("pmod", "pmod(a, b)", "Returns a % b, plus b if that is negative.", "pmod(-7, 3) => 2"),
		quotient.declare("div", "a div b", "Divides integers, decimals or intervals, towards zero, giving a BIGINT.",
			"7 div 2 => 3"),
		add.declare("try_add", "try_add(a, b)", "Returns a + b, or NULL on overflow.", "try_add(2147483647, 1) => NULL"),
		subtract.declare("try_subtract", "try_subtract(a, b)", "Returns a - b, or NULL on overflow.",
			"try_subtract(-2147483648, 1) => NULL"),
		multiply.declare("try_multiply", "try_multiply(a, b)", "Returns a * b, or NULL on overflow.",
			"try_multiply(2147483647, 2) => NULL"),
		divide.declare("try_divide", "try_divide(a, b)", "Returns a / b, or NULL if b is 0 or on overflow.",
			"try_divide(1, 0) => NULL"),
		remainder.declare("try_mod", "try_mod(a, b)", "Returns a % b, or NULL if b is 0.", "try_mod(1, 0) => NULL"),
	)
}

func (op operator) declare(name, sig, doc, examples string) declare.Function {
	try, traits := strings.HasPrefix(name, "try_"), declare.Strict|declare.TakesNarrow
	if try {
		traits |= declare.Total
	}
	return declare.Function{
		Name: name, Sig: sig, Doc: doc, Examples: examples, Traits: traits, Resolve: op.resolve,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			m := mode{wraps: !call.ANSI && !try, numbers: kernel.Raise(call.ANSI && !try), times: kernel.Raise(!try)}
			if call.Args[0].Type.IsNumeric() && call.Args[1].Type.IsNumeric() {
				return op.compileNumbers(call, m), nil
			}
			if hasTimeOfDay(call) {
				return op.timeOfDayKernel(call.Result, m), nil
			}
			return op.compileTimes(call, m)
		},
	}
}

func (op operator) resolve(call *builtin.Call) ([]types.Type, types.Type, error) {
	if len(call.Args) != 2 {
		return nil, types.Null, declare.WrongCount(call)
	}
	if hasTimeOfDay(call) {
		return op.resolveTimeOfDay(call)
	}
	if isTime(call.Args[0].Type) || isTime(call.Args[1].Type) {
		return op.resolveTimes(call)
	}
	a, b := operandType(call, 0), operandType(call, 1)
	common, ok := declare.Rules(call).Wider(a, b)
	switch {
	case !ok:
		return nil, common, differentTypes(call)
	case common.Kind() == types.KindDecimal:
		if a == types.Null || b == types.Null {
			a, b = common, common
		}
		a, b = coerce.AsDecimal(a), coerce.AsDecimal(b)
		return []types.Type{a, b}, op.decimalResult(a, b), nil
	case op == quotient && (common.IsInteger() || common == types.Null):
		common = types.BigInt
	case common == types.Null || op == divide && common.IsNumeric():
		common = types.Double
	case op == quotient || !common.IsNumeric():
		return nil, common, differentTypes(call)
	}
	return []types.Type{common, common}, common, nil
}

// operandType returns the type with which an operand enters the search for a common type.
func operandType(call *builtin.Call, position int) types.Type {
	arg, other := call.Args[position], call.Args[1-position].Type
	switch {
	case arg.Type == types.String && !call.ANSI:
		return types.Double
	case arg.Literal && arg.Constant != nil && !arg.Constant.IsNull(0) && arg.Type.IsInteger() &&
		other.Kind() == types.KindDecimal:
		return coerce.LiteralDecimal(arg.Type, arg.Constant.Integer(0))
	}
	return arg.Type
}

func differentTypes(call *builtin.Call) error {
	a, b := call.Args[0].Type, call.Args[1].Type
	subclass := "BINARY_OP_DIFF_TYPES"
	if a.Equal(b) {
		subclass = "BINARY_OP_WRONG_TYPE"
	}
	return declare.Mismatch(call, subclass, "the operator does not take %s and %s", a, b)
}

func (op operator) compileNumbers(call *builtin.Call, m mode) kernel.Func {
	switch t := call.Args[0].Type; t {
	case types.TinyInt:
		return integerKernel[int8](op, m, "BINARY_ARITHMETIC_OVERFLOW")
	case types.SmallInt:
		return integerKernel[int16](op, m, "BINARY_ARITHMETIC_OVERFLOW")
	case types.Int:
		return integerKernel[int32](op, m, kernel.ArithmeticOverflow)
	case types.BigInt:
		return integerKernel[int64](op, m, kernel.ArithmeticOverflow)
	case types.Float:
		return floatKernel[float32](op, m)
	case types.Double:
		return floatKernel[float64](op, m)
	}
	return op.decimalKernel(call.Args[0].Type, call.Args[1].Type, call.Result, m)
}

// symbols are for messages.
var symbols = [...]string{"+", "-", "*", "/", "%", "pmod", "div"}

func (op operator) byZero(raise kernel.Raise) error {
	if op == remainder || op == positiveRemainder {
		return raise.Errorf("REMAINDER_BY_ZERO", "the remainder of a division by zero; try_mod gives NULL instead")
	}
	return raise.Errorf("DIVIDE_BY_ZERO", "division by zero; try_divide gives NULL instead")
}
