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

// MaxLength is the most bytes in a string that a function builds, and MaxElements the most elements in an array.
const (
	MaxLength   = 1 << 28
	MaxElements = 1 << 26
)

// CheckLength refuses to build a string of more than MaxLength bytes.
func CheckLength(length int64) error {
	if length > MaxLength {
		return types.ErrorClass("EXCEED_LIMIT_LENGTH").Errorf("a string of %d bytes is over the limit of %d", length, MaxLength)
	}
	return nil
}

// CheckElements refuses to build an array of more than MaxElements elements.
func CheckElements(count int64) error {
	if count > MaxElements {
		return types.ErrorClass("COLLECTION_SIZE_LIMIT_EXCEEDED").Errorf(
			"an array of %d elements is over the limit of %d", count, MaxElements)
	}
	return nil
}

// IndexOfZero returns the error for a position of 0 where they count from 1.
func IndexOfZero() error {
	return types.ErrorClass("INVALID_INDEX_OF_ZERO").Errorf("the first position is 1, and the last -1; there is no position 0")
}
