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
	used  atomic.Int64

	mu        sync.Mutex
	idle      [64][][]byte // free slabs, by the logarithm of their size
	idleBytes int64
	evictors  []*evictor // replaced, never changed
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that arenas hold now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Close unmaps the free slabs. Every arena must have been released.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trim(0)
}

func sizeClass(size int) int { return bits.Len(uint(size - 1)) }

// takeSlab returns a slab of at least size bytes, with arbitrary contents.
func (b *Budget) takeSlab(size int) []byte {
	class := sizeClass(size)
	b.mu.Lock()
	if free := b.idle[class]; len(free) > 0 {
		slab := free[len(free)-1]
		b.idle[class] = free[:len(free)-1]
		b.idleBytes -= int64(len(slab))
		b.mu.Unlock()
		return slab
	}
	b.trim(b.idleAllowance() - 1<<class)
	b.mu.Unlock()
	if 1<<class < minSlab {
		return make([]byte, 1<<class)
	}
	return mapSlab(1 << class)
}

func (b *Budget) returnSlab(slab []byte) {
	if testing.Testing() {
		// A reader that outlives its loan then gives wrong rows, which the tests notice.
		for i := range slab {
			slab[i] = poison
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	class := sizeClass(len(slab))
	b.idle[class] = append(b.idle[class], slab)
	b.idleBytes += int64(len(slab))
	b.trim(b.idleAllowance())
}

// idleAllowance keeps idle slabs and those in use, together, inside the budget.
func (b *Budget) idleAllowance() int64 { return min(maxIdle, b.limit-b.Used()) }

// trim unmaps free slabs, largest first, until at most keep bytes are idle.
func (b *Budget) trim(keep int64) {
	for class := len(b.idle) - 1; class >= 0 && b.idleBytes > keep; class-- {
		for free := b.idle[class]; len(free) > 0 && b.idleBytes > keep; free = b.idle[class] {
			if 1<<class >= minSlab {
				unmapSlab(free[len(free)-1])
			}
			free[len(free)-1] = nil
			b.idle[class] = free[:len(free)-1]
			b.idleBytes -= 1 << class
		}
	}
}
