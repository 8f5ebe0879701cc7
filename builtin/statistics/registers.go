package statistics

import (
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// registers is an accumulator whose state is a row of bytes, all of one width.
type registers struct {
	arena *memory.Arena
	width int
	// add sees the rows whose first argument is not NULL.
	add    func(state []byte, v *vector.Vector, row int) error
	merge  func(a, b byte) byte
	finish func(state []byte, out *vector.Vector)
	bytes  []byte
}

func (r *registers) of(group int) []byte { return r.bytes[group*r.width:][:r.width] }

func (r *registers) StateType() types.Type { return types.Binary }

func (r *registers) KeepsRows() bool { return false }

func (r *registers) Size(from, to int) int64 { return int64(to-from) * int64(r.width) }

func (r *registers) Resize(groups int) { r.bytes = memory.Extend(r.arena, r.bytes, groups*r.width) }

func (r *registers) Update(groups []int32, args []*vector.Vector) (err error) {
	for row := 0; row < len(groups) && err == nil; row++ {
		if args[0].Nulls == nil || !args[0].Nulls[row] {
			err = r.add(r.of(int(groups[row])), args[0], row)
		}
	}
	return err
}

func (r *registers) Merge(groups []int32, states *vector.Vector) error {
	for row, group := range groups {
		state := r.of(int(group))
		for i, other := range states.Bytes(row) {
			state[i] = r.merge(state[i], other)
		}
	}
	return nil
}

func appendState(state []byte, out *vector.Vector) { out.AppendBytes(state) }

func (r *registers) State(from, to int, out *vector.Vector) error {
	return r.each(from, to, out, appendState)
}

func (r *registers) Final(from, to int, out *vector.Vector) error {
	return r.each(from, to, out, r.finish)
}

func (r *registers) each(from, to int, out *vector.Vector, write func([]byte, *vector.Vector)) error {
	out.Reset(0)
	for group := from; group < to; group++ {
		write(r.of(group), out)
	}
	return nil
}
