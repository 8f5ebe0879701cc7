package core

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/flint/flint/types"
)

// Task is one goroutine's share of a stage.
type Task struct {
	// Context ends when the job is cancelled, or another of its tasks fails.
	Context context.Context
	// Partition is the one that the task is on now.
	Partition int

	scheduler *Scheduler
	hasCore   bool
	listeners []func()
	locals    map[RDD]Iterator
}

// OnCompletion has f called when the task ends, however it ends. The last to be registered is called first.
func (t *Task) OnCompletion(f func()) { t.listeners = append(t.listeners, f) }

// Local returns the iterator that the task keeps for an RDD from one partition to the next, making it if need be.
func Local[T Iterator](t *Task, rdd RDD, create func() (T, error)) (T, error) {
	if kept, ok := t.locals[rdd].(T); ok {
		return kept, nil
	}
	made, err := create()
	if err == nil {
		if t.locals == nil {
			t.locals = map[RDD]Iterator{}
		}
		t.locals[rdd] = made
	}
	return made, err
}

// Wait calls a function that may block for long, and lends the task's core to others meanwhile.
func (t *Task) Wait(block func()) error {
	t.releaseCore()
	block()
	return t.takeCore()
}

func (t *Task) takeCore() error {
	select {
	case t.scheduler.cores <- struct{}{}:
		t.hasCore = true
	case <-t.Context.Done():
	}
	return context.Cause(t.Context)
}

func (t *Task) releaseCore() {
	if t.hasCore {
		t.hasCore = false
		<-t.scheduler.cores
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
