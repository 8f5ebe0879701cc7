package core

import (
	"cmp"
	"context"
	"time"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/parallel"
)

// Task is one goroutine's share of a stage.
type Task struct {
	// Context ends when the job is cancelled, or another of its tasks fails.
	Context context.Context
	// Partition is the one that the task is on now, and Attempt counts the earlier tries of the task.
	Partition, Attempt int
	// Listeners are called when the task ends, however it ends.
	Listeners

	executor *Executor
	hasCore  bool
	// since is when the task took its core.
	since time.Time
}

// Listeners free what a task, or a part of one, holds.
type Listeners []func()

// OnCompletion has f called by Complete, the last to be registered first.
func (l *Listeners) OnCompletion(f func()) { *l = append(*l, f) }

// Complete calls the listeners, and forgets them.
func (l *Listeners) Complete() {
	for _, listener := range *l {
		defer listener() // so that a panic in one does not skip the others
	}
	*l = nil
}

// RunTask calls f on this goroutine once a core is free, and then the task's listeners.
func (e *Executor) RunTask(ctx context.Context, f func(*Task) error) (err error) {
	task := &Task{Context: ctx, executor: e}
	defer func() {
		task.releaseCore()
		err = cmp.Or(err, parallel.Protect(func() error { task.Complete(); return nil }))
	}()
	if err := task.takeCore(); err != nil {
		return err
	}
	return parallel.Protect(func() error { return f(task) })
}

// Each calls f for 0 to n-1, each in a task of its own, on as many cores as are free. It serves the work that a program
// shares among its attempts. The first error cancels the others, and is returned when all have ended.
func (e *Executor) Each(ctx context.Context, n int, f func(*Task, int) error) error {
	timed := metrics.BeginShared(ctx)
	return parallel.Each(ctx, n, e.Cores(), func(ctx context.Context, i int) error {
		return e.RunTask(ctx, func(task *Task) error { return timed(func() error { return f(task, i) }) })
	})
}

// Wait calls a function that may block for long, and lends the task's core to others meanwhile.
func (t *Task) Wait(block func()) error {
	t.releaseCore()
	block()
	return t.takeCore()
}

// Yield lets other jobs have their turn, if the task has had its own. A short task would only wait behind them all.
func (t *Task) Yield() error {
	const turn = 2 * time.Millisecond
	if time.Since(t.since) < turn {
		return context.Cause(t.Context)
	}
	return t.Wait(func() {})
}

func (t *Task) takeCore() error {
	select {
	case t.executor.cores <- struct{}{}:
		t.hasCore = true
		t.since = time.Now()
	case <-t.Context.Done():
	}
	return context.Cause(t.Context)
}

func (t *Task) releaseCore() {
	if t.hasCore {
		t.hasCore = false
		<-t.executor.cores
	}
}
