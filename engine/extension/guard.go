package extension

import (
	"errors"
	"runtime/debug"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const errUser types.ErrorClass = "FAILED_EXECUTE_UDF"

// guard calls a user's code, and turns its panic into an error with the stack.
func guard(name string, f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errUser.Errorf("%s panicked: %v\n%s", name, cause, debug.Stack())
		}
	}()
	defer memory.Catch(&err)
	return f()
}

// failure gives a user's error a class, unless it has one. errors.Is still finds the error itself.
func failure(name string, err error) error {
	if _, named := errors.AsType[*types.Error](err); named || err == nil {
		return err
	}
	return errUser.Errorf("%s failed: %w", name, err)
}
