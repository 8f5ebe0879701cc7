package flint

import (
	"context"
	"time"

	"github.com/flint/flint/engine"
)

// Progress is how far a statement or an RDD job has come.
type Progress struct {
	// Stage names the stage that began last, as EXPLAIN ANALYZE does. It is empty until one begins.
	Stage string
	// Tasks and TasksDone count the partitions of that stage.
	Tasks, TasksDone int
	// RowsRead counts the rows that a query took from its sources, before any filter. SpilledBytes is what went to
	// temporary files.
	RowsRead, SpilledBytes int64
	// Retries counts the tasks that were run again.
	Retries int64
	// Elapsed counts from the start. Remaining is an estimate for the present stage alone, or 0 if there is none yet.
	Elapsed, Remaining time.Duration
	// Done marks the last event, which has the totals.
	Done bool
	// RowsWritten and FilesWritten are set in the last event of a write that succeeded.
	RowsWritten, FilesWritten int64
}

// Observe returns a context whose statements and RDD jobs report their progress. For each, the observer is called about
// ten times a second from another goroutine, one call at a time, and once more when it ends, however it ends.
func Observe(ctx context.Context, observer func(Progress)) context.Context {
	if observer == nil {
		return engine.Observe(ctx, nil)
	}
	return engine.Observe(ctx, func(p engine.Progress) { observer(Progress(p)) })
}
