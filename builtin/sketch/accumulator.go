package sketch

import (
	"encoding/binary"
	"unsafe"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// state is a sketch that is being built.
type state interface {
	// add takes a value as appendValue has written it.
	add(value []byte) error
	// merge takes what another state has encoded, or else a sketch of the user's.
	merge(encoded []byte) error
	encode() ([]byte, error)
	// bytes is about what the state takes of the heap.
	bytes() int64
}

// aggregate says how the sketches of one call are made.
type aggregate struct {
	newState func() (state, error)
	// merges is set if the call's values are sketches.
	merges bool
	// fullBytes is about the length of a sketch of very many values.
	fullBytes int64
}

// group keeps its values for as long as they take far less than a sketch. Otherwise many groups of a few rows would each
// send a whole sketch through the shuffle.
type group struct {
	// values has the length of each before it. It is empty once there is a sketch.
	values []byte
	sketch state
	// charged is what the arena counts for both.
	charged int64
}

// A partial result starts with a byte that says what follows.
const (
	ofValues byte = iota
	ofSketch
)

// accumulator is a builtin.GrowingAccumulator.
type accumulator struct {
	aggregate
	arena   *memory.Arena
	groups  []group
	scratch []byte
}

func (a aggregate) start(arena *memory.Arena) (builtin.Accumulator, error) {
	const mostAssumed = 1 << 20 // few sketches of the largest kinds ever fill up
	a.fullBytes = min(a.fullBytes, mostAssumed)
	return &accumulator{aggregate: a, arena: arena}, nil
}

func (a *accumulator) StateType() types.Type { return types.Binary }

func (a *accumulator) KeepsRows() bool { return false }

func (a *accumulator) Size(from, to int) (size int64) {
	for _, g := range a.groups[from:to] {
		size += max(g.charged, a.fullBytes)
	}
	return size
}

func (a *accumulator) Resize(groups int) {
	kept := min(groups, len(a.groups))
	for _, g := range a.groups[kept:] {
		a.arena.Charge(-g.charged)
	}
	a.arena.Charge(2 * int64(unsafe.Sizeof(group{})) * int64(groups-len(a.groups)))
	clear(a.groups[kept:])
	a.groups = append(a.groups[:kept], make([]group, groups-kept)...)
}

func (a *accumulator) Update(groups []int32, args []*vector.Vector) (err error) {
	for row, number := range groups {
		g := &a.groups[number]
		switch {
		case args[0].IsNull(row):
			continue
		case a.merges:
			err = a.merge(g, args[0].Bytes(row))
		default:
			a.scratch = appendValue(a.scratch[:0], args[0], row)
			err = a.add(g, a.scratch)
		}
		if err != nil {
			return err
		}
		a.charge(g)
	}
	return nil
}

func (a *accumulator) Merge(groups []int32, states *vector.Vector) (err error) {
	for row, number := range groups {
		g, partial := &a.groups[number], states.Bytes(row)
		if partial[0] == ofSketch {
			err = a.merge(g, partial[1:])
		} else {
			err = eachValue(partial[1:], func(value []byte) error { return a.add(g, value) })
		}
		if err != nil {
			return err
		}
		a.charge(g)
	}
	return nil
}

func (a *accumulator) add(g *group, value []byte) error {
	if g.sketch == nil && int64(len(g.values)+len(value)) < a.fullBytes/4 {
		g.values = append(binary.AppendUvarint(g.values, uint64(len(value))), value...)
		return nil
	}
	if err := a.makeSketch(g); err != nil {
		return err
	}
	return g.sketch.add(value)
}

func (a *accumulator) merge(g *group, encoded []byte) error {
	if err := a.makeSketch(g); err != nil {
		return err
	}
	return g.sketch.merge(encoded)
}

// makeSketch gives a group a sketch in place of its values, unless it has one.
func (a *accumulator) makeSketch(g *group) error {
	if g.sketch != nil {
		return nil
	}
	sketch, err := a.newState()
	if err != nil {
		return err
	}
	values := g.values
	g.sketch = sketch
	g.values = nil
	return eachValue(values, sketch.add)
}

// charge counts a group twice, since the collector lets as much garbage gather as there is live memory.
func (a *accumulator) charge(g *group) {
	size := int64(cap(g.values))
	if g.sketch != nil {
		size = g.sketch.bytes()
	}
	if more := 2*size - g.charged; more > 0 {
		a.arena.Charge(more)
		g.charged += more
	}
}

func (a *accumulator) State(from, to int, out *vector.Vector) (err error) {
	out.Reset(0)
	for _, g := range a.groups[from:to] {
		kind, rest := ofValues, g.values
		if g.sketch != nil {
			kind = ofSketch
			if rest, err = g.sketch.encode(); err != nil {
				return err
			}
		}
		a.scratch = append(append(a.scratch[:0], kind), rest...)
		out.AppendBytes(a.scratch)
	}
	return nil
}

func (a *accumulator) Final(from, to int, out *vector.Vector) error {
	out.Reset(0)
	for _, copied := range a.groups[from:to] {
		if err := a.makeSketch(&copied); err != nil {
			return err
		}
		encoded, err := copied.sketch.encode()
		if err != nil {
			return err
		}
		out.AppendBytes(encoded)
	}
	return nil
}
