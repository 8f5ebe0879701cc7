package flint

import (
	"context"
	"time"

	"github.com/flint/flint/internal/engine"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// DataFrame is rows that have not been computed yet. It never changes, so goroutines may share one.
type DataFrame struct {
	session   *Session
	statement unresolved.Statement
	// err is the first mistake that was made in building it.
	err error
}

func (df *DataFrame) run(ctx context.Context, request engine.Request) (Result, error) {
	if df.err != nil {
		return Result{}, df.err
	}
	request.Statement = df.statement
	request.Warn = func(message string) { df.session.logger.WarnContext(ctx, message) }
	outcome, err := df.session.local.Execute(ctx, request)
	return Result{Rows: outcome.RowsWritten, Files: outcome.FilesWritten}, err
}

// Schema returns the names and types of the columns. It does not run a query.
func (df *DataFrame) Schema(ctx context.Context) (schema types.Schema, err error) {
	_, err = df.run(ctx, engine.Request{Begin: func(columns types.Schema, _ *time.Location) bool {
		schema = columns
		return false
	}})
	return schema, err
}
