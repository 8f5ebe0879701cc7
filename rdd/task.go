package rdd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const errPanic types.ErrorClass = "FAILED_EXECUTE_UDF"

// Task is one attempt at one partition, as a function of yours sees it.
type Task struct {
	attempt   *attempt
	partition int
}

// Context ends when the task is to stop. That includes a failure of its input, which then ends early: look at the
// context's error before you act on a partition as a whole.
func (t *Task) Context() context.Context { return t.attempt.ctx }

// Partition returns the index of the partition.
func (t *Task) Partition() int { return t.partition }

// Attempt returns how many attempts at the task came before this one.
func (t *Task) Attempt() int { return t.attempt.of.Number }

// OnCompletion has f called when the task ends, however it ends, the last to be registered first. Its error fails the
// task, but does not stop the others from being called.
func (t *Task) OnCompletion(f func() error) {
	t.attempt.mu.Lock()
	defer t.attempt.mu.Unlock()
	t.attempt.listeners = append(t.attempt.listeners, f)
}

// attempt is what the RDDs of one task share.
type attempt struct {
	*process
	of       *dag.Attempt
	reads    map[*node]dag.StageID
	settings conf.Settings
	ctx      context.Context
	cancel   context.CancelCauseFunc
	// ended follows the context, and is cheap enough to look at for each record.
	ended atomic.Bool

	mu        sync.Mutex
	listeners []func() error
	outcome
}

// outcome is what an attempt has done besides its output.
type outcome struct {
	updates updates
	cached  []cachedBlock
	// value is what the function of an action has made of the partition.
	value any
}

// run calls f on a core, and then the listeners.
func (t *attempt) run(ctx context.Context, f func() error) error {
	return t.executor.RunTask(ctx, func(*core.Task) (err error) {
		t.ctx, t.cancel = context.WithCancelCause(context.WithValue(ctx, inTask{}, true))
		defer t.cancel(nil)
		defer context.AfterFunc(t.ctx, func() { t.ended.Store(true) })()
		defer func() {
			for _, listener := range slices.Backward(t.listeners) {
				err = cmp.Or(err, protect(listener))
			}
		}()
		err = protect(f)
		return cmp.Or(context.Cause(t.ctx), err)
	})
}

func protect(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errPanic.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	defer memory.Catch(&err)
	return f()
}

// abort fails the task, whatever a user's function makes of the error.
func (t *attempt) abort(err error) {
	t.cancel(err)
	t.ended.Store(true)
}

// stopped returns why the task should stop, or nil. Whatever makes records checks it for each.
func (t *attempt) stopped() error {
	if t.ended.Load() {
		return context.Cause(t.ctx)
	}
	return nil
}

// mustSpill reports whether an operator should write out what it holds: if it is over its fair share, or could not
// double. The user's threshold does not apply to records that have been spilled already.
func (t *attempt) mustSpill(arena *memory.Arena, again bool) bool {
	const leastSpill = 1 << 20
	used, budget := arena.Used(), t.store.Budget
	if !again && used > conf.SpillThreshold.GetOr(t.settings, budget.Limit()) {
		return true
	}
	return used > leastSpill && (used > budget.Limit()/int64(4*t.executor.Cores()) || !arena.Fits(used))
}

// errStop ends a computation whose consumer has had enough.
var errStop = errors.New("no more records are wanted")

func stopUnless(more bool) error {
	if more {
		return nil
	}
	return errStop
}

func withoutStop(err error) error {
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// sequence gives a partition to a user's function. A failure ends it early, and fails the task.
func sequence[T any](t *attempt, input feed[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		if err := withoutStop(input(func(record T) error { return stopUnless(yield(record)) })); err != nil {
			t.abort(err)
		}
	}
}

// drain passes on what a user's function gives.
func drain[T any](t *attempt, records iter.Seq2[T, error], out sink[T]) error {
	for record, err := range records {
		if err = cmp.Or(t.stopped(), err); err == nil {
			err = out(record)
		}
		if err != nil {
			return err
		}
	}
	return t.stopped()
}

func each[T any](t *attempt, records []T, out sink[T]) error {
	for _, record := range records {
		if t.ended.Load() {
			return t.stopped()
		} else if err := out(record); err != nil {
			return err
		}
	}
	return nil
}
