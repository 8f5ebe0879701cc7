package core

import (
	"context"
	"sync"

	"github.com/flint/flint/internal/parallel"
)

// Closer is something that an executor keeps, and closes once no task uses it.
type Closer interface{ Close() }

// Leases holds things that are made once, used by many tasks, and closed when they are dropped and no task is left.
type Leases[K comparable] struct {
	mu      sync.Mutex
	entries map[K]*lease
}

type lease struct {
	made  chan struct{}
	value Closer
	// users counts the table itself, until the lease is dropped.
	users int
}

// Get calls build if there is no entry. If that fails, the next caller tries. The tasks that want a key are killed
// before it is dropped, so nothing is made that would never be dropped.
func (l *Leases[K]) Get(ctx context.Context, key K, build func() (Closer, error)) (_ Closer, release func(), err error) {
	for {
		l.mu.Lock()
		entry, known := l.entries[key]
		if ctx.Err() != nil {
			l.mu.Unlock()
			return nil, nil, context.Cause(ctx)
		} else if !known {
			entry = &lease{made: make(chan struct{}), users: 1}
			if l.entries == nil {
				l.entries = map[K]*lease{}
			}
			l.entries[key] = entry
		}
		entry.users++
		l.mu.Unlock()
		if !known {
			err = parallel.Protect(func() (err error) {
				value, err := build()
				if err == nil {
					entry.value = value
				}
				return err
			})
			if err != nil {
				l.Drop(func(other K) bool { return other == key })
			}
			close(entry.made)
		}
		select {
		case <-entry.made:
			if entry.value != nil {
				return entry.value, func() { l.leave(entry) }, nil
			}
		case <-ctx.Done():
		}
		l.leave(entry)
		if err != nil {
			return nil, nil, err
		}
	}
}

func (l *Leases[K]) leave(entry *lease) {
	l.mu.Lock()
	entry.users--
	last := entry.users == 0
	l.mu.Unlock()
	if last && entry.value != nil {
		entry.value.Close()
	}
}

// Drop removes the entries that are chosen.
func (l *Leases[K]) Drop(which func(K) bool) {
	var dropped []*lease
	l.mu.Lock()
	for key, entry := range l.entries {
		if which(key) {
			dropped = append(dropped, entry)
			delete(l.entries, key)
		}
	}
	l.mu.Unlock()
	for _, entry := range dropped {
		l.leave(entry)
	}
}
