package cluster

import (
	"context"
	"sync"

	"github.com/flint/flint/rdd/core"
)

// leases holds things that are made once, used by many tasks, and closed when they are dropped and no task is left.
type leases[K comparable] struct {
	mu      sync.Mutex
	entries map[K]*lease
}

type lease struct {
	made  chan struct{}
	value core.Closer
	// users counts the table itself, until the lease is dropped.
	users int
}

// get calls build if there is no entry. If that fails, the next caller tries. The tasks that want a key are killed
// before it is dropped, so nothing is made that would never be dropped.
func (l *leases[K]) get(ctx context.Context, key K, build func() (core.Closer, error)) (_ core.Closer, release func(), err error) {
	for {
		l.mu.Lock()
		entry, known := l.entries[key]
		if ctx.Err() != nil {
			l.mu.Unlock()
			return nil, nil, context.Cause(ctx)
		} else if !known {
			if entry = (&lease{made: make(chan struct{}), users: 1}); l.entries == nil {
				l.entries = map[K]*lease{}
			}
			l.entries[key] = entry
		}
		entry.users++
		l.mu.Unlock()
		if !known {
			err = core.Protect(func() (err error) {
				value, err := build()
				if err == nil {
					entry.value = value
				}
				return err
			})
			if err != nil {
				l.drop(func(other K) bool { return other == key })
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
		if l.leave(entry); err != nil {
			return nil, nil, err
		}
	}
}

func (l *leases[K]) leave(entry *lease) {
	l.mu.Lock()
	entry.users--
	last := entry.users == 0
	if l.mu.Unlock(); last && entry.value != nil {
		entry.value.Close()
	}
}

func (l *leases[K]) drop(which func(K) bool) {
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
