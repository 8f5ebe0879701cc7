package types

import (
	"errors"
	"fmt"
	"strings"
)

// ErrorClass is the stable name of a kind of error, the same as Spark's where Spark has one. A subclass follows a
// dot. Match one with errors.Is(err, types.ErrorClass("DIVIDE_BY_ZERO")); a class also matches its subclasses.
type ErrorClass string

// Classes that any part of the engine may raise.
const (
	// InternalError is a bug in Flint.
	InternalError ErrorClass = "INTERNAL_ERROR"
	// UnsupportedFeature refuses what Flint cannot do exactly as Spark does.
	UnsupportedFeature ErrorClass = "UNSUPPORTED_FEATURE"
	// OutOfMemory ends a query that does not fit the memory budget.
	OutOfMemory ErrorClass = "UNABLE_TO_ACQUIRE_MEMORY"
)

// Error returns the name of the class.
func (c ErrorClass) Error() string { return string(c) }

// Errorf returns an *Error of this class. The verb %w wraps a cause, as in fmt.Errorf.
func (c ErrorClass) Errorf(format string, args ...any) error {
	message := fmt.Errorf(format, args...)
	return &Error{Class: c, Message: message.Error(), cause: errors.Unwrap(message)}
}

// Error is a failure with a name. Programs may rely on the class; the message is free to improve.
type Error struct {
	Class   ErrorClass
	Message string
	cause   error
}

// Error returns the class in brackets, then the message.
func (e *Error) Error() string { return "[" + string(e.Class) + "] " + e.Message }

// Unwrap returns the cause, if there is one.
func (e *Error) Unwrap() error { return e.cause }

// Is reports whether target is the error's class, or a class above it.
func (e *Error) Is(target error) bool {
	class, ok := target.(ErrorClass)
	return ok && (e.Class == class || strings.HasPrefix(string(e.Class), string(class)+"."))
}
