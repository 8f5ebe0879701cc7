package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// A request is tried so many times, with random waits that double from the first up to the longest.
const (
	mostTries   = 10
	firstWait   = 20 * time.Millisecond
	longestWait = 4 * time.Second
)

// How long a store that cannot be reached is tried: if it has never answered, and if it has.
const (
	patienceAtFirst = 2 * time.Second
	patienceLater   = 20 * time.Second
)

// longestRequest ends one that hangs. It is enough to send a part over a slow line.
const longestRequest = 10 * time.Minute

type trafficKey struct{}

// Counting returns a context under which requests add to some counters.
func Counting(ctx context.Context, traffic *metrics.Traffic) context.Context {
	return context.WithValue(ctx, trafficKey{}, traffic)
}

// TrafficOf returns the counters of a context, or some that nobody reads.
func TrafficOf(ctx context.Context) *metrics.Traffic {
	if traffic, ok := ctx.Value(trafficKey{}).(*metrics.Traffic); ok {
		return traffic
	}
	return &metrics.Traffic{}
}

// request makes a call about a path, which is over when it returns.
func (s *Storage) request(ctx context.Context, path string, call func(context.Context) error) error {
	if err := s.Allow(path); err != nil {
		return err
	}
	if !s.IsRemote() {
		return call(ctx)
	}
	return s.retry(ctx, func() error {
		TrafficOf(ctx).Requests.Add(1)
		bounded, cancel := context.WithTimeout(ctx, longestRequest)
		defer cancel()
		err := call(bounded)
		if err != nil && bounded.Err() != nil {
			return store.Transient(store.ErrUnreachable.Errorf("a request had no answer in %s", longestRequest))
		}
		return err
	})
}

// retry repeats a call for as long as its failures may pass.
func (s *Storage) retry(ctx context.Context, call func() error) error {
	began := time.Now()
	wait := firstWait
	for tries := 1; ; tries++ {
		err := call()
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrDenied) {
			s.hasAnswered.Store(true)
		}
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !store.IsTransient(err) {
			return classified(err, "")
		}
		if tries == mostTries || errors.Is(err, store.ErrUnreachable) && time.Since(began) > s.patience() {
			return classified(err, fmt.Sprintf(" (tried %d times)", tries))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait/2 + rand.N(wait/2)):
		}
		wait = min(2*wait, longestWait)
	}
}

func (s *Storage) patience() time.Duration {
	if s.hasAnswered.Load() {
		return patienceLater
	}
	return patienceAtFirst
}

// classified gives a store's failure a class, so that nobody takes it for damage to a file, or for its end.
func classified(err error, remark string) error {
	if named, ok := errors.AsType[*types.Error](err); ok {
		return named.Class.Errorf("%s%s", named.Message, remark)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist):
		return err
	case errors.Is(err, errors.ErrUnsupported):
		return types.UnsupportedFeature.Errorf("its store can only read single files")
	}
	class, ok := errors.AsType[types.ErrorClass](err)
	if !ok {
		class = store.ErrFailed
	}
	return class.Errorf("%s%s", err.Error(), remark)
}

// IsStoreFailure reports whether an error came of reaching a file, and says nothing of its content.
func IsStoreFailure(err error) bool {
	named, ok := errors.AsType[*types.Error](err)
	return ok && (strings.HasPrefix(string(named.Class), "STORE_") || named.Class == store.ErrChanged ||
		named.Class == ErrGone || named.Class == ErrFenced) || errors.Is(err, context.Canceled) ||
		errors.Is(err, context.DeadlineExceeded)
}
