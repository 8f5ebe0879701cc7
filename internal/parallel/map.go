package parallel

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// ErrExited is the error of work whose goroutine ended before it returned.
var ErrExited = types.ErrorClass("FAILED_EXECUTE_UDF").Errorf("a function ended its goroutine, as runtime.Goexit and t.Fatal do")

// Each calls f for 0 to n-1, in that order, on up to so many goroutines, of which the caller's is one. The first
// failure cancels the context of the others, and is returned once all have ended.
func Each(ctx context.Context, n, goroutines int, f func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var claimed atomic.Int64
	claimAll := func() error {
		for ctx.Err() == nil {
			i := int(claimed.Add(1) - 1)
			if i >= n {
				break
			}
			if err := f(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	work := func() {
		err := ErrExited
		defer func() {
			if err != nil {
				cancel(err)
			}
		}()
		err = Protect(claimAll)
	}
	var others sync.WaitGroup
	defer others.Wait() // even if f ends the caller's goroutine
	for range min(n, goroutines) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return context.Cause(ctx)
}

// Map calls f for each item, on all cores. If some fail, it returns the error of the first of them.
func Map[In, Out any](ctx context.Context, items []In, f func(In) (Out, error)) ([]Out, error) {
	return MapOn(ctx, runtime.GOMAXPROCS(0), items, f)
}

// MapOn is Map on up to so many goroutines.
func MapOn[In, Out any](ctx context.Context, goroutines int, items []In, f func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	failures := make([]error, len(items))
	err := Each(ctx, len(items), goroutines, func(_ context.Context, i int) error {
		results[i], failures[i] = f(items[i])
		return failures[i]
	})
	if err != nil {
		return nil, cmp.Or(cmp.Or(failures...), err)
	}
	return results, nil
}

// Protect calls f, and turns a panic into an INTERNAL_ERROR, so that a bug cannot take the host program down.
func Protect(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = types.InternalError.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	defer memory.Catch(&err)
	return f()
}
