package iceberg

import (
	"errors"

	"github.com/flint/flint/types"
)

const (
	errNoTable    types.ErrorClass = "ICEBERG_MISSING_TABLE"
	errDamaged    types.ErrorClass = "ICEBERG_CORRUPT_METADATA"
	errNoSnapshot types.ErrorClass = "ICEBERG_SNAPSHOT_NOT_FOUND"
	errFeature    types.ErrorClass = "ICEBERG_UNSUPPORTED_FEATURE"
	errPartition  types.ErrorClass = "ICEBERG_INVALID_PARTITION_TRANSFORM"
	errConflict   types.ErrorClass = "ICEBERG_COMMIT_CONFLICT"
	errUnknown    types.ErrorClass = "ICEBERG_COMMIT_OUTCOME_UNKNOWN"
)

// damaged returns nil for nil, and leaves a refusal as it is.
func damaged(path string, err error) error {
	if err == nil || errors.Is(err, errFeature) {
		return err
	}
	return errDamaged.Errorf("%s is damaged: %w", path, err)
}
