package store

import (
	"errors"

	"github.com/flint/flint/types"
)

// The errors of stores. A message says what to do, and holds no key, token or query part of a URL. Flint puts the path
// before it. Any error without a class becomes ErrFailed.
const (
	ErrNoCredentials types.ErrorClass = "STORE_CREDENTIALS_MISSING"
	ErrDenied        types.ErrorClass = "STORE_ACCESS_DENIED"
	ErrWrongRegion   types.ErrorClass = "STORE_WRONG_REGION"
	ErrNoBucket      types.ErrorClass = "STORE_BUCKET_NOT_FOUND"
	// ErrUnreachable tells that no connection could be made, or that nothing answered on it.
	ErrUnreachable types.ErrorClass = "STORE_UNREACHABLE"
	ErrFailed      types.ErrorClass = "STORE_REQUEST_FAILED"
	// ErrChanged tells that a file was replaced after it was listed.
	ErrChanged types.ErrorClass = "FAILED_READ_FILE.FILE_CHANGED"
)

type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// Transient marks a failure after which the same call may succeed, such as a 503 or a broken connection. The errors of
// a body that Read returned need no mark.
func Transient(err error) error { return transientError{err} }

// IsTransient reports whether an error, or one that it wraps, came from Transient.
func IsTransient(err error) bool {
	_, ok := errors.AsType[transientError](err)
	return ok
}
