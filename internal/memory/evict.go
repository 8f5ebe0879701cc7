package memory

import "slices"

// An evictor frees cached data that nobody is reading, up to about so many bytes, and returns how many it freed. If
// it is urgent, a query fails for want of them.
type evictor func(bytes int64, urgent bool) (freed int64)

// AddEvictor has evict called when an arena is short of room, on that arena's goroutine, until remove is called.
// While a cache holds a lock that evict takes, it must not allocate from an arena, nor reserve.
func (b *Budget) AddEvictor(evict func(bytes int64, urgent bool) (freed int64)) (remove func()) {
	added := new(evictor(evict))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.evictors = append(slices.Clip(b.evictors), added)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.evictors = slices.DeleteFunc(slices.Clone(b.evictors), func(e *evictor) bool { return e == added })
	}
}

// HasRoom reports whether more bytes fit, with nothing evicted. It reserves nothing.
func (b *Budget) HasRoom(more int64) bool { return b.Used()+more <= b.limit && b.Faults.Step() == nil }

// evict reports whether anything was freed.
func (b *Budget) evict(bytes int64, urgent bool) bool {
	b.mu.Lock()
	evictors := b.evictors
	b.mu.Unlock()
	return slices.ContainsFunc(evictors, func(evict *evictor) bool { return (*evict)(bytes, urgent) > 0 })
}
