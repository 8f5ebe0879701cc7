package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/types"
)

// Map calls f for each item, on all cores. If some fail, it returns the error of the first of them.
func Map[In, Out any](ctx context.Context, items []In, f func(In) (Out, error)) ([]Out, error) {
	results, failures := make([]Out, len(items)), make([]error, len(items))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			if failures[i] = ctx.Err(); failures[i] == nil {
				results[i], failures[i] = recovering(f, items[i])
			}
			if failures[i] != nil {
				next.Store(int64(len(items)))
			}
		}
	}
	var others sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func recovering[In, Out any](f func(In) (Out, error), item In) (result Out, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = types.InternalError.Errorf("%v", cause)
		}
	}()
	return f(item)
}
