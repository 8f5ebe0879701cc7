package memory

import "slices"

// An evictor frees cached data that nobody is reading, up to about so many bytes, and returns how many it freed.
type evictor func(bytes int64) (freed int64)

// AddEvictor has evict called when an arena is short of room, on that arena's goroutine, until remove is called.
// While a cache holds a lock that evict takes, it must ask with HasRoom, not with Fits or Reserve.
func (b *Budget) AddEvictor(evict func(bytes int64) (freed int64)) (remove func()) {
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

// HasRoom reports whether more bytes fit, with nothing evicted.
func (b *Budget) HasRoom(more int64) bool { return b.Used()+more <= b.limit && b.Faults.Step() == nil }

// makeRoom evicts until more bytes fit, and reports whether they do.
func (b *Budget) makeRoom(more int64) bool {
	if b.HasRoom(more) || more > b.limit {
		return more <= b.limit
	}
	b.mu.Lock()
	evictors := b.evictors
	b.mu.Unlock()
	for _, evict := range evictors {
		if (*evict)(b.Used()+more-b.limit) > 0 && b.HasRoom(more) {
			return true
		}
	}
	return false
}
