package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"testing"
)

const (
	// minSlab is the least size that is mapped; smaller slabs are on the Go heap.
	minSlab = 16 << 10
	// minPooled is the least size that is kept for reuse, which spares the collector.
	minPooled = 2 << 10
	// maxIdle bounds the free slabs that are kept for reuse, which saves their page faults.
	maxIdle = 192 << 20
	poison  = 0xDB
)

// Budget is the memory of one session, shared by its queries. It is safe for concurrent use.
type Budget struct {
	// Faults may be set before the first use.
	Faults *Faults

	limit int64
	// headroom is the part of the limit that is kept from those who can spill.
	headroom   int64
	used, peak atomic.Int64

	mu        sync.Mutex
	idle      [64][]idleSlab // by the logarithm of their size, oldest first
	returns   int64
	idleBytes int64
	evictors  []*evictor // replaced, never changed
	owners    map[string]*owner
}

// idleSlab is a free slab, with the number of slabs that were returned before it.
type idleSlab struct {
	bytes []byte
	since int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	const enoughForFewTasks = 16 << 20
	return &Budget{limit: limit, headroom: max(limit/8, min(limit/3, enoughForFewTasks)), owners: map[string]*owner{}}
}

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that arenas hold or have reserved now. It never passes the limit.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most that Used has been.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// take counts more bytes as used, after evicting if need be, and reports whether there was room. Only what is urgent
// may have the headroom.
func (b *Budget) take(more int64, urgent bool) bool {
	ceiling := b.limit
	if !urgent {
		ceiling -= b.headroom
	}
	if more > ceiling || b.Faults.Step() != nil {
		return false
	}
	for {
		used := b.used.Load()
		if short := used + more - ceiling; short > 0 {
			if !b.evict(short, urgent) && b.used.Load() >= used {
				return false
			}
		} else if b.used.CompareAndSwap(used, used+more) {
			b.notePeak(used + more)
			return true
		}
	}
}

func (b *Budget) notePeak(used int64) {
	peak := b.peak.Load()
	for used > peak && !b.peak.CompareAndSwap(peak, used) {
		peak = b.peak.Load()
	}
}

// Close unmaps the free slabs. Every arena must have been released.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trim(0)
}

func sizeClass(size int) int { return bits.Len(uint(size - 1)) }

// slabSize rounds up to a power of two, so that slabs can be used again; unless that wastes much of the limit.
func (b *Budget) slabSize(size int) int {
	if power := 1 << sizeClass(size); int64(power-size) <= max(b.limit/128, minSlab) {
		return power
	}
	return (size + minSlab - 1) / minSlab * minSlab
}

// takeSlab returns a slab of a size from slabSize, with arbitrary contents.
func (b *Budget) takeSlab(size int) []byte {
	class := sizeClass(size)
	b.mu.Lock()
	if free := b.idle[class]; len(free) > 0 && size == 1<<class {
		slab := free[len(free)-1].bytes
		free[len(free)-1] = idleSlab{}
		b.idle[class] = free[:len(free)-1]
		b.idleBytes -= costOf(len(slab))
		b.mu.Unlock()
		return slab
	}
	b.trim(min(maxIdle-int64(size), b.limit-b.Used())) // which already counts this slab
	b.mu.Unlock()
	if size < minSlab {
		return make([]byte, size)
	}
	return mapSlab(size)
}

func (b *Budget) returnSlab(slab []byte) {
	if testing.Testing() {
		// A reader that outlives its loan then gives wrong rows, which the tests notice.
		for i := range slab {
			slab[i] = poison
		}
	}
	class := sizeClass(len(slab))
	if len(slab) != 1<<class {
		unmapSlab(slab)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle[class] = append(b.idle[class], idleSlab{slab, b.returns})
	b.returns++
	b.idleBytes += costOf(len(slab))
	b.trim(b.idleAllowance())
}

// idleAllowance keeps idle slabs and those in use, together, inside the budget.
func (b *Budget) idleAllowance() int64 { return min(maxIdle, b.limit-b.Used()) }

// trim unmaps free slabs until at most keep bytes are idle. The oldest go first, so that what an earlier query has left
// makes way for the sizes that are in use now.
func (b *Budget) trim(keep int64) {
	for b.idleBytes > max(keep, 0) {
		class := b.oldestClass()
		slab := b.idle[class][0].bytes
		b.idle[class][0] = idleSlab{}
		b.idle[class] = b.idle[class][1:]
		b.idleBytes -= costOf(len(slab))
		if len(slab) >= minSlab {
			unmapSlab(slab)
		}
	}
}

// oldestClass returns the class of the slab that has been idle longest. There must be one.
func (b *Budget) oldestClass() int {
	oldest, since := 0, b.returns
	for class, free := range b.idle[:] {
		if len(free) > 0 && free[0].since < since {
			oldest, since = class, free[0].since
		}
	}
	return oldest
}
