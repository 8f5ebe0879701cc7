package core

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/types"
)

// Task is one goroutine's share of a stage.
type Task struct {
	// Context ends when the job is cancelled, or another of its tasks fails.
	Context context.Context
	// Partition is the one that the task is on now, and Attempt counts the earlier tries of the task.
	Partition, Attempt int

	executor  *Executor
	hasCore   bool
	listeners []func()
}

// RunTask calls f on this goroutine once a core is free, and then the task's listeners.
func (e *Executor) RunTask(ctx context.Context, f func(*Task) error) (err error) {
	task := &Task{Context: ctx, executor: e}
	defer func() { err = cmp.Or(err, task.complete()) }()
	if err := task.takeCore(); err != nil {
		return err
	}
	return Protect(func() error { return f(task) })
}

// Each calls f for 0 to n-1, each in a task of its own, on as many cores as are free. It serves the work that a program
// shares among its attempts. The first error cancels the others, and is returned when all have ended.
func (e *Executor) Each(ctx context.Context, n int, f func(*Task, int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var claimed atomic.Int64
	var running sync.WaitGroup
	for range min(e.Cores(), n) { // none on this goroutine, which a user's function could end
		running.Go(func() {
			err := errExited
			defer func() {
				if err != nil {
					cancel(err)
				}
			}()
			for i := int(claimed.Add(1) - 1); i < n; i = int(claimed.Add(1) - 1) {
				if failure := e.RunTask(ctx, func(task *Task) error { return f(task, i) }); failure != nil {
					err = failure
					return
				}
			}
			err = nil
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

// OnCompletion has f called when the task ends, however it ends. The last to be registered is called first.
func (t *Task) OnCompletion(f func()) { t.listeners = append(t.listeners, f) }

// Wait calls a function that may block for long, and lends the task's core to others meanwhile.
func (t *Task) Wait(block func()) error {
	t.releaseCore()
	block()
	return t.takeCore()
}

func (t *Task) takeCore() error {
	select {
	case t.executor.cores <- struct{}{}:
		t.hasCore = true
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

// complete runs every listener, and returns the first panic among them.
func (t *Task) complete() (err error) {
	t.releaseCore()
	for _, listener := range slices.Backward(t.listeners) {
		if failure := Protect(func() error { listener(); return nil }); err == nil {
			err = failure
		}
	}
	return err
}

// Protect calls f, and turns a panic into an INTERNAL_ERROR, so that a bug cannot take the host program down.
func Protect(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = types.InternalError.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
