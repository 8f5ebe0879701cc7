package kernel

import (
	"errors"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// ErrNull is what a body returns for a row whose result is NULL. It never leaves the kernel.
var ErrNull = errors.New("the result is NULL")

// Classes of error that several families raise.
const (
	ArithmeticOverflow types.ErrorClass = "ARITHMETIC_OVERFLOW"
	IntervalOverflow   types.ErrorClass = "INTERVAL_ARITHMETIC_OVERFLOW"
	DatetimeOverflow   types.ErrorClass = "DATETIME_OVERFLOW"
	OutOfRange         types.ErrorClass = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
	InvalidParameter   types.ErrorClass = "INVALID_PARAMETER_VALUE"
)

// Raise says whether bad input is an error, as in ANSI mode, or gives NULL.
type Raise bool

// Errorf returns an error of the class, or ErrNull.
func (r Raise) Errorf(class types.ErrorClass, format string, args ...any) error {
	if !r {
		return ErrNull
	}
	return class.Errorf(format, args...)
}

// Filter returns err, or ErrNull in its place.
func (r Raise) Filter(err error) error {
	if !r && err != nil {
		return ErrNull
	}
	return err
}

// NullUnless returns ErrNull if ok is false.
func NullUnless(ok bool) error {
	if ok {
		return nil
	}
	return ErrNull
}

func settle(err error, out *vector.Vector, row int) error {
	if !errors.Is(err, ErrNull) {
		return err
	}
	out.SetNull(row)
	return nil
}
