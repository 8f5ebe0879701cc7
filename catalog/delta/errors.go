package delta

import (
	"context"
	"errors"

	"github.com/flint/flint/types"
)

// The errors that callers tell apart.
const (
	ErrNoTable types.ErrorClass = "DELTA_MISSING_DELTA_TABLE"
	// ErrCreated is what the loser gets when two writers create one table, or when any other changes the protocol.
	ErrCreated types.ErrorClass = "DELTA_PROTOCOL_CHANGED"
)

const (
	errDamaged       types.ErrorClass = "DELTA_CORRUPT_LOG"
	errNoVersion     types.ErrorClass = "DELTA_VERSION_NOT_FOUND"
	errGap           types.ErrorClass = "DELTA_VERSIONS_NOT_CONTIGUOUS"
	errProtocol      types.ErrorClass = "DELTA_INVALID_PROTOCOL_VERSION"
	errReadFeatures  types.ErrorClass = "DELTA_UNSUPPORTED_FEATURES_FOR_READ"
	errWriteFeatures types.ErrorClass = "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"
	errAppendOnly    types.ErrorClass = "DELTA_CANNOT_MODIFY_APPEND_ONLY"
)

// damaged returns nil for nil, and leaves a cancellation as it is.
func damaged(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return errDamaged.Errorf("%s is damaged: %w", path, err)
}
