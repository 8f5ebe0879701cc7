package memory

import (
	"maps"
	"unsafe"

	"github.com/flint/flint/types"
)

// Arena is the memory of one owner, who gives it all back with Release. It is not safe for concurrent use.
// A nil *Arena allocates on the Go heap and counts nothing, which suits scratch space of one batch.
type Arena struct {
	// Abandoned, if set, is closed when the owner's work is no longer wanted.
	Abandoned <-chan struct{}

	budget     *Budget
	owner      string
	slabs      map[*byte][]byte
	used, peak int64
}

// NewArena returns an empty arena. The owner, such as "a hash join", is named if the budget runs out.
func (b *Budget) NewArena(owner string) *Arena { return &Arena{budget: b, owner: owner} }

// Bytes returns size bytes, aligned to 8, with arbitrary contents. Their capacity may be larger.
func (a *Arena) Bytes(size int) []byte {
	if a == nil || size < minPooled {
		words := make([]uint64, (size+7)/8)
		a.Charge(int64(len(words) * 8))
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*8)[:size]
	}
	slab := a.budget.takeSlab(size)
	if a.slabs == nil {
		a.slabs = map[*byte][]byte{}
	}
	a.slabs[&slab[0]] = slab
	a.Charge(int64(len(slab)))
	return slab[:size]
}

// Charge counts bytes that the owner holds on the Go heap; a negative number gives them back.
func (a *Arena) Charge(bytes int64) {
	if a != nil {
		a.used += bytes
		a.peak = max(a.peak, a.used)
		a.budget.used.Add(bytes)
	}
}

// Fits reports whether the budget has room for more bytes, after evicting cached data if need be.
func (a *Arena) Fits(more int64) bool { return a == nil || a.budget.makeRoom(more) }

// Reserve returns a named error unless the budget has room for more bytes. With 0 it checks what is already held.
func (a *Arena) Reserve(more int64) error {
	if a.Fits(more) {
		return nil
	}
	return types.OutOfMemory.Errorf("%s needs %s, and the session already uses %s of its %s; raise the memory limit",
		a.owner, FormatBytes(a.used+more), FormatBytes(a.budget.Used()), FormatBytes(a.budget.limit))
}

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
	held := other.used
	other.Charge(-held)
	a.Charge(held)
}

// Release frees everything. The arena may be used again.
func (a *Arena) Release() {
	if a == nil {
		return
	}
	a.Charge(-a.used)
	for _, slab := range a.slabs {
		a.budget.returnSlab(slab)
	}
	clear(a.slabs)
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
		a.Charge(-int64(cap(values)) * int64(unsafe.Sizeof(*new(T))))
		return
	}
	delete(a.slabs, start)
	a.Charge(-int64(len(slab)))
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
