package memory

import (
	"maps"
	"unsafe"
)

// Arena is the memory of one owner, who gives it all back with Release. It is not safe for concurrent use.
// A nil *Arena allocates on the Go heap and counts nothing, which suits scratch space of one batch.
type Arena struct {
	// Abandoned, if set, is closed when the owner's work is no longer wanted.
	Abandoned <-chan struct{}
	// Most, unless it is 0, refuses an allocation that would take the arena over so many bytes.
	Most int64

	budget   *Budget
	owner    *owner
	children []*Arena
	slabs    map[*byte][]byte
	// spare is what the arena has reserved and not allocated. The budget counts it along with used.
	used, spare   int64
	peak, largest int64
}

// NewArena returns an empty arena. The owner, such as "a hash join", is named if the budget runs out.
func (b *Budget) NewArena(owner string) *Arena { return &Arena{budget: b, owner: b.ownerNamed(owner)} }

// NewChild returns an arena that is released with a, and can be released on its own.
func (a *Arena) NewChild(owner string) *Arena {
	child := a.budget.NewArena(owner)
	child.Abandoned = a.Abandoned
	a.children = append(a.children, child)
	return child
}

// Advising says what else than a higher limit would help if the arena's owner holds the most, and returns a.
func (a *Arena) Advising(advice string) *Arena {
	a.owner.advice.Store(&advice)
	return a
}

// Bytes returns size bytes, aligned to 8, with arbitrary contents. Their capacity may be larger.
func (a *Arena) Bytes(size int) []byte {
	if a == nil || size < minPooled {
		a.Charge(costOf((size + 7) &^ 7))
		words := make([]uint64, (size+7)/8)
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*8)[:size]
	}
	slabSize := a.budget.slabSize(size)
	a.Charge(costOf(slabSize))
	slab := a.budget.takeSlab(slabSize)
	if a.slabs == nil {
		a.slabs = map[*byte][]byte{}
	}
	a.slabs[&slab[0]] = slab
	a.largest = max(a.largest, int64(len(slab)))
	return slab[:size]
}

// costOf counts a buffer on the Go heap twice, since the collector lets as much garbage gather as there is live memory.
func costOf(size int) int64 {
	if size < minSlab {
		return 2 * int64(size)
	}
	return int64(size)
}

// Charge counts bytes that the owner is about to allocate, or holds on the Go heap; a negative number gives them back.
// They come from the arena's reservation, or else from the budget. If that has no room, Charge panics with a *Refusal.
func (a *Arena) Charge(bytes int64) {
	if a == nil || bytes == 0 {
		return
	}
	switch {
	case bytes < 0:
		a.giveBack(-bytes)
	case a.Most > 0 && a.used+bytes > a.Most:
		panic(a.refusal(bytes))
	case bytes > a.spare && !a.reserve(bytes, true):
		panic(a.refusal(bytes))
	default:
		a.spare -= bytes
	}
	a.used += bytes
	a.peak = max(a.peak, a.used)
}

// Expect refuses, as Charge would, if the arena's Most has no room for scratch space of so many bytes. It counts nothing.
func (a *Arena) Expect(bytes int64) {
	if a != nil && a.Most > 0 && bytes > a.Most {
		panic(a.refusal(bytes))
	}
}

// reserve makes the spare so many bytes, or reports that it cannot, and leaves it as it was.
func (a *Arena) reserve(bytes int64, urgent bool) bool {
	more := bytes - a.spare
	switch {
	case more <= 0:
		a.giveBack(-more)
	case a.budget.take(more, urgent):
		a.owner.held.Add(more)
	default:
		return false
	}
	a.spare = bytes
	return true
}

func (a *Arena) giveBack(bytes int64) {
	if bytes > 0 {
		a.owner.held.Add(-bytes)
		a.budget.used.Add(-bytes)
	}
}

// Fits is for an owner that can spill, or do without. It reserves room for more bytes, in place of any earlier
// reservation, and reports whether it could. It evicts cached data if need be, and leaves some room for those who cannot spill.
func (a *Arena) Fits(more int64) bool { return a == nil || a.reserve(max(more, 0), false) }

// Reserve is Fits for an owner that cannot go on without the room. It may take all that is left, and returns a *Refusal.
func (a *Arena) Reserve(more int64) error {
	if a == nil || a.reserve(max(more, 0), true) {
		return nil
	}
	return a.refusal(more)
}

// Settle gives back what is reserved and has not been allocated.
func (a *Arena) Settle() {
	if a != nil {
		a.reserve(0, false)
	}
}

// Growth returns the most that the arena may need on top of what it holds, for each of its buffers to double once.
func (a *Arena) Growth() int64 { return a.used + min(a.largest, a.used) }

// IsAbandoned lets a long computation in the arena stop short. Its result must be safe to read, but may be wrong: the
// owner looks at its context before it passes anything on.
func (a *Arena) IsAbandoned() bool {
	if a == nil {
		return false
	}
	select {
	case <-a.Abandoned:
		return true
	default:
		return false
	}
}

// Budget returns the budget that the arena draws on.
func (a *Arena) Budget() *Budget { return a.budget }

// Used returns the bytes held now.
func (a *Arena) Used() int64 { return a.used }

// Peak returns the most bytes ever held.
func (a *Arena) Peak() int64 { return a.peak }

// Absorb takes over all that another arena holds, none of which may grow or be freed singly afterwards.
func (a *Arena) Absorb(other *Arena) {
	if a.slabs == nil {
		a.slabs = map[*byte][]byte{}
	}
	maps.Copy(a.slabs, other.slabs)
	clear(other.slabs)
	other.owner.held.Add(-other.used)
	a.owner.held.Add(other.used)
	a.used += other.used
	a.peak = max(a.peak, a.used)
	other.used = 0
}

// Release frees everything. The arena may be used again.
func (a *Arena) Release() {
	if a == nil {
		return
	}
	for _, child := range a.children {
		child.Release()
	}
	a.Settle()
	a.Charge(-a.used)
	for _, slab := range a.slabs {
		a.budget.returnSlab(slab)
	}
	clear(a.slabs)
	a.largest = 0
}

// Make returns n values with arbitrary contents. T must hold no pointers.
func Make[T any](a *Arena, n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	raw := a.Bytes(n * size)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), cap(raw)/size)[:n]
}

// Zeroed returns n zero values. T must hold no pointers.
func Zeroed[T any](a *Arena, n int) []T {
	values := Make[T](a, n)
	clear(values)
	return values
}

// Free gives back a slice that came from this arena.
func Free[T any](a *Arena, values []T) {
	if a == nil || cap(values) == 0 {
		return
	}
	start := (*byte)(unsafe.Pointer(unsafe.SliceData(values)))
	slab, mapped := a.slabs[start]
	if !mapped {
		a.Charge(-costOf(cap(values) * int(unsafe.Sizeof(*new(T)))))
		return
	}
	delete(a.slabs, start)
	a.Charge(-costOf(len(slab)))
	a.budget.returnSlab(slab)
}

// Resize returns values with length n, moved if they lack the capacity. Added values have arbitrary contents.
func Resize[T any](a *Arena, values []T, n int) []T {
	if n <= cap(values) {
		return values[:n]
	}
	grown := Make[T](a, max(n, 2*cap(values)))[:n]
	copy(grown, values)
	Free(a, values)
	return grown
}

// Extend is Resize that sets the added values to zero.
func Extend[T any](a *Arena, values []T, n int) []T {
	old := min(len(values), n)
	values = Resize(a, values, n)
	clear(values[old:])
	return values
}
