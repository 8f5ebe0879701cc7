package rdd

import (
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const errDestroyed types.ErrorClass = "BROADCAST_DESTROYED"

// Broadcast is a value that all tasks read, and none changes. If the memory budget has room for it, it counts
// there until it is destroyed.
type Broadcast[T any] struct {
	value atomic.Pointer[T]
	arena *memory.Arena
}

// NewBroadcast shares a value, without copying it.
func NewBroadcast[T any](c *Context, value T) *Broadcast[T] {
	b := &Broadcast[T]{arena: c.store.Budget.NewArena("a broadcast value")}
	b.value.Store(&value)
	if size := codec.NewSizer[T]().Size([]T{value}); b.arena.Fits(size) {
		b.arena.Charge(size)
	}
	c.onClose(func() error { b.Destroy(); return nil })
	return b
}

// Value returns the value, or an error once it is destroyed.
func (b *Broadcast[T]) Value() (T, error) {
	if value := b.value.Load(); value != nil {
		return *value, nil
	}
	return *new(T), errDestroyed.Errorf("a broadcast value is used after Destroy")
}

// Destroy lets go of the value.
func (b *Broadcast[T]) Destroy() {
	if b.value.Swap(nil) != nil {
		b.arena.Release()
	}
}
