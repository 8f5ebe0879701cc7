package core

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/types"
)

// Scheduler runs jobs on a fixed number of cores. It is safe for concurrent use, and keeps no goroutine between jobs.
type Scheduler struct {
	// cores holds a token for each task that is running. Those that wait for one are served in turn.
	cores chan struct{}
}

// NewScheduler returns a scheduler that runs at most the given number of tasks at once.
func NewScheduler(cores int) *Scheduler { return &Scheduler{cores: make(chan struct{}, cores)} }

// Cores returns the most tasks that run at once.
func (s *Scheduler) Cores() int { return cap(s.cores) }

// Run computes every partition of an RDD into sinks, after the shuffles that it needs. It returns the first error,
// once all tasks have ended.
func (s *Scheduler) Run(ctx context.Context, rdd RDD, newSink func(*Task) (Sink, error)) error {
	parents := parentShuffles(rdd)
	err := parallel(ctx, len(parents), func(ctx context.Context, i int) error { return s.Materialize(ctx, parents[i]) })
	if err != nil {
		return err
	}
	var claimed atomic.Int64
	partitions := rdd.Partitions()
	record := metrics.BeginStage(ctx, "", partitions)
	defer record.End()
	return parallel(ctx, min(s.Cores(), partitions), func(ctx context.Context, _ int) error {
		return s.RunTask(ctx, func(task *Task) error { return claim(task, partitions, &claimed, record, newSink) })
	})
}

// Each calls f for 0 to n-1, each in a task of its own, on as many cores as are free. It records no stage.
func (s *Scheduler) Each(ctx context.Context, n int, f func(*Task, int) error) error {
	var claimed atomic.Int64
	return parallel(ctx, min(s.Cores(), n), func(ctx context.Context, _ int) (err error) {
		for i := int(claimed.Add(1) - 1); i < n && err == nil; i = int(claimed.Add(1) - 1) {
			err = s.RunTask(ctx, func(task *Task) error { return f(task, i) })
		}
		return err
	})
}

// RunTask calls f on this goroutine once a core is free, and then the task's listeners.
func (s *Scheduler) RunTask(ctx context.Context, f func(*Task) error) (err error) {
	task := &Task{Context: ctx, scheduler: s}
	defer func() { err = cmp.Or(err, task.complete()) }()
	if err := task.takeCore(); err != nil {
		return err
	}
	return Protect(func() error { return f(task) })
}

func claim(task *Task, partitions int, claimed *atomic.Int64, record *metrics.Stage, newSink func(*Task) (Sink, error)) (err error) {
	var sink Sink
	for {
		partition := int(claimed.Add(1) - 1)
		if partition >= partitions {
			break
		}
		if task.Partition = partition; sink == nil {
			if sink, err = newSink(task); err != nil {
				return err
			}
		}
		end := record.BeginTask(metrics.Task{Partition: partition})
		err := sink.Consume(partition)
		if end(err); err != nil {
			return err
		} else if err := task.Wait(func() {}); err != nil {
			return err
		}
	}
	if sink == nil {
		return nil
	}
	end := record.BeginTask(metrics.Task{Partition: -1})
	err = sink.Finish()
	end(err)
	return err
}

// parentShuffles returns the shuffles at which the stage of an RDD begins, other than those that have run.
func parentShuffles(rdd RDD) []*Shuffle {
	var shuffles []*Shuffle
	visited := map[RDD]bool{rdd: true}
	for pending := []RDD{rdd}; len(pending) > 0; pending = pending[1:] {
		for _, dependency := range pending[0].Dependencies() {
			if dependency.Shuffle != nil && !dependency.Shuffle.done.Load() {
				shuffles = append(shuffles, dependency.Shuffle)
			} else if parent := dependency.Narrow; parent != nil && !visited[parent] {
				visited[parent], pending = true, append(pending, parent)
			}
		}
	}
	return shuffles
}

var errExited = types.ErrorClass("FAILED_EXECUTE_UDF").Errorf("a function ended its goroutine, as runtime.Goexit and t.Fatal do")

// parallel calls f for 0 to n-1 at once. The first error cancels the others, and is returned when all have ended.
func parallel(ctx context.Context, n int, f func(context.Context, int) error) error {
	if n == 0 {
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var running sync.WaitGroup
	for i := range n { // none on this goroutine, which a user's function could end
		running.Go(func() {
			err := errExited
			defer func() {
				if err != nil {
					cancel(err)
				}
			}()
			err = Protect(func() error { return f(ctx, i) })
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
