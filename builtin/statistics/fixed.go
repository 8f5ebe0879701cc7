package statistics

import (
	"unsafe"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// newAccumulator is the type of declare.Function.NewAccumulator.
type newAccumulator = func(*builtin.Call, *memory.Arena) (builtin.Accumulator, error)

// fixed is an accumulator whose state is an S, which holds no pointers and starts as zero. It skips the rows in which
// an argument is NULL.
type fixed[S any] struct {
	add   func(state *S, args []*vector.Vector, row int)
	merge func(state, other *S)
	// finish sets a row of out, or returns kernel.ErrNull.
	finish func(state *S, out *vector.Vector, row int) error

	arena  *memory.Arena
	states []S
	nulls  *vector.Vector
}

// start returns an empty copy.
func (f *fixed[S]) start(arena *memory.Arena) (builtin.Accumulator, error) {
	return &fixed[S]{add: f.add, merge: f.merge, finish: f.finish, arena: arena, nulls: vector.New(types.Boolean)}, nil
}

func bytesOf[S any](state *S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(state)), unsafe.Sizeof(*state))
}

func (f *fixed[S]) StateType() types.Type { return types.Binary }

func (f *fixed[S]) Resize(groups int) { f.states = memory.Extend(f.arena, f.states, groups) }

func (f *fixed[S]) Update(groups []int32, args []*vector.Vector) error {
	kernel.Begin(args, len(groups), f.nulls)
	for row, group := range groups {
		if f.nulls.Nulls == nil || !f.nulls.Nulls[row] {
			f.add(&f.states[group], args, row)
		}
	}
	return nil
}

func (f *fixed[S]) Merge(groups []int32, states *vector.Vector) error {
	var other S
	for row, group := range groups {
		copy(bytesOf(&other), states.Bytes(row))
		f.merge(&f.states[group], &other)
	}
	return nil
}

func (f *fixed[S]) State(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	for row := range to - from {
		out.SetBytes(row, bytesOf(&f.states[from+row]))
	}
	return nil
}

func (f *fixed[S]) Final(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	return kernel.Each(out, func(row int) error { return f.finish(&f.states[from+row], out, row) })
}
