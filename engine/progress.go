package engine

import (
	"context"
	"time"

	"github.com/flint/flint/internal/metrics"
)

const progressInterval = 100 * time.Millisecond

// Progress is how far a statement or job has come. The root package's type of this name describes the fields.
type Progress struct {
	Stage                     string
	Tasks, TasksDone          int
	RowsRead, SpilledBytes    int64
	Retries                   int64
	Elapsed, Remaining        time.Duration
	Done                      bool
	RowsWritten, FilesWritten int64
}

type observerKey struct{}

// Observe returns a context whose statements and jobs report to a function, or to none if that is nil.
func Observe(ctx context.Context, observer func(Progress)) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

// watch reports to the observer of a context until stop is called, which makes the last report.
func watch(ctx context.Context, snapshot func() Progress) (stop func(Outcome)) {
	observer, _ := ctx.Value(observerKey{}).(func(Progress))
	if observer == nil {
		return func(Outcome) {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-ticks:
				observer(snapshot())
			case <-stopping:
				return
			}
		}
	}()
	return func(outcome Outcome) {
		close(stopping)
		<-stopped
		last := snapshot()
		last.Done, last.Remaining, last.RowsWritten, last.FilesWritten = true, 0, outcome.RowsWritten, outcome.FilesWritten
		observer(last)
	}
}

func (r *record) snapshot() Progress {
	stage := r.timeline.Latest()
	p := Progress{
		Stage: stage.Name, Tasks: stage.Partitions, TasksDone: stage.Done,
		RowsRead: r.progress.RowsScanned.Load(), SpilledBytes: r.spilledBytes(),
		Retries: r.timeline.Count(metrics.Retries), Elapsed: time.Since(r.timeline.Start),
	}
	if stage.Done > 0 {
		p.Remaining = (p.Elapsed - stage.Begin) / time.Duration(stage.Done) * time.Duration(stage.Partitions-stage.Done)
	}
	return p
}
