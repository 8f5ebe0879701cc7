package iceberg

import (
	"sync"
)

// keptBytes is about the most that each cache holds. It is outside the memory budget, as Parquet's footers are.
const keptBytes = 128 << 20

// cache keeps what has been made of files that never change. It is safe for concurrent use.
type cache[T any] struct {
	mu      sync.Mutex
	entries map[string]cached[T]
	bytes   int64
}

type cached[T any] struct {
	value T
	bytes int64
}

// get returns what is kept under a key, or else what load gives, with its size.
func (c *cache[T]) get(key string, load func() (T, int64, error)) (T, error) {
	c.mu.Lock()
	entry, isKept := c.entries[key]
	c.mu.Unlock()
	if isKept {
		return entry.value, nil
	}
	value, bytes, err := load()
	if err == nil && bytes <= keptBytes {
		c.put(key, cached[T]{value, bytes + int64(len(key))})
	}
	return value, err
}

// put evicts arbitrary entries, which serves a table that does not fit better than evicting the oldest does.
func (c *cache[T]) put(key string, entry cached[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]cached[T]{}
	}
	c.bytes += entry.bytes - c.entries[key].bytes
	delete(c.entries, key)
	for other, evicted := range c.entries {
		if c.bytes <= keptBytes {
			break
		}
		c.bytes -= evicted.bytes
		delete(c.entries, other)
	}
	c.entries[key] = entry
}
