package core

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/parallel"
)

// Releaser is something that an executor keeps, and releases once no task uses it.
type Releaser interface{ Release() }

// Leases holds things that are made once, used by many tasks, and released when they are dropped and no task is left.
type Leases[K comparable] struct {
	// Final makes a failure to build last, as a value does. Otherwise the next caller tries.
	Final bool

	mu      sync.Mutex
	entries map[K]*lease
}

type lease struct {
	making sync.Mutex
	value  Releaser
	err    error
	// users counts the table itself, until the lease is dropped.
	users atomic.Int32
}

// Get returns the value of a key, which it builds if need be, and the function that ends its use. The tasks that want
// a key are killed before it is dropped, so nothing is made that would never be dropped.
func (l *Leases[K]) Get(ctx context.Context, key K, build func() (Releaser, error)) (Releaser, func(), error) {
	entry := l.enter(ctx, key)
	if entry == nil {
		return nil, nil, context.Cause(ctx)
	}
	entry.making.Lock()
	defer entry.making.Unlock()
	if entry.value == nil && (entry.err == nil || !l.Final) {
		entry.err = parallel.Protect(func() error {
			value, err := build()
			if err == nil {
				entry.value = value
			}
			return err
		})
	}
	if entry.err != nil {
		entry.leave()
		return nil, nil, entry.err
	}
	return entry.value, entry.leave, nil
}

func (l *Leases[K]) enter(ctx context.Context, key K) *lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	} else if l.entries == nil {
		l.entries = map[K]*lease{}
	}
	if l.entries[key] == nil {
		l.entries[key] = &lease{}
		l.entries[key].users.Add(1)
	}
	l.entries[key].users.Add(1)
	return l.entries[key]
}

func (l *lease) leave() {
	if l.users.Add(-1) == 0 && l.value != nil {
		l.value.Release()
	}
}

// Drop removes the entries that are chosen.
func (l *Leases[K]) Drop(which func(K) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, entry := range l.entries {
		if which(key) {
			delete(l.entries, key)
			entry.leave()
		}
	}
}
