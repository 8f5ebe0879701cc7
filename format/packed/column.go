package packed

import (
	"encoding/binary"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// column decodes one column of frame after frame.
type column struct {
	arena *memory.Arena
	// rest is what follows the bounds. It is nil once that has been parsed, which waits until a row is asked for.
	rest      section
	rows      int
	nullCount int
	hasBounds bool
	bounds    *vector.Vector

	encoding encoding
	nulls    []bool
	// list has the integers, the codes or the lengths; stored has plain values, or the entries of a dictionary.
	list       list
	stored     *vector.Vector
	dictionary *vector.Dictionary
	// The strings of text lie in strings, from starts[row] up to the next start.
	strings, buffer []byte
	starts          []int32

	run, out *vector.Vector
}

// newColumn returns a decoder of a stored type, whose structs may have more fields than those of the wanted one.
func newColumn(arena *memory.Arena, stored, wanted types.Type) *column {
	return &column{
		arena: arena, bounds: vector.New(stored), stored: vector.New(stored), run: vector.New(wanted), out: vector.NewIn(arena, wanted),
	}
}

// open moves to the column at a position in a frame of so many rows.
func (c *column) open(frame []byte, position, rows int) {
	c.rest = frame[binary.NativeEndian.Uint64(frame[8*position:]):]
	c.rows = rows
	c.nullCount = c.rest.word()
	c.hasBounds = c.rest.word() != 0
	if c.hasBounds {
		c.rest = vector.Decode(c.bounds, c.rest)
	}
}

func (c *column) knownBounds() format.Bounds {
	known := format.Bounds{NoNulls: c.nullCount == 0, NoValues: c.nullCount == c.rows}
	if c.hasBounds {
		known.Min = vector.ConstantAt(c.bounds, 0)
		known.Max = vector.ConstantAt(c.bounds, 1)
	}
	return known
}

func (c *column) parse() error {
	rest := c.rest
	c.rest = nil
	c.encoding = encoding(rest.word())
	switch c.encoding {
	case plain:
		vector.Decode(c.stored, rest)
	case coded:
		rest = vector.Decode(c.stored, rest)
		c.dictionary = vector.NewDictionary(c.stored)
		c.list = rest.list()
	case rebased, text:
		c.nulls = recast[bool](rest.bytes())
		c.list = rest.list()
	}
	if c.encoding == text {
		return c.parseText(rest)
	}
	return nil
}

func (c *column) parseText(rest section) error {
	size := rest.word()
	c.strings = rest.bytes()
	if len(c.strings) < size {
		c.buffer = memory.Resize(c.arena, c.buffer[:0], size+simd.SnappySlack)
		if !simd.Unsnappy(c.buffer[:size], c.strings) {
			return types.InternalError.Errorf("cached strings cannot be decompressed")
		}
		c.strings = c.buffer[:size]
	}
	c.starts = memory.Resize(c.arena, c.starts[:0], c.rows+1)
	read(c.starts[1:], c.list, 0, nil)
	c.starts[0] = 0
	end := int32(0)
	for i, length := range c.starts {
		end += length
		c.starts[i] = end
	}
	return nil
}

// values is format.Reader.Column, for the run of n rows that starts at one of the frame.
func (c *column) values(from, n int, rows []int32) (*vector.Vector, error) {
	if c.rest != nil {
		if err := c.parse(); err != nil {
			return nil, err
		}
	}
	count := n
	if rows != nil {
		count = len(rows)
	}
	switch c.encoding {
	case plain:
		c.run.Slice(format.Prune(c.stored, c.run.Type), from, from+n)
		if rows == nil {
			return c.run, nil
		}
		c.out.Gather(c.run, rows)
		return c.out, nil
	case coded:
		read(c.out.ResetCoded(c.dictionary, count), c.list, from, rows)
		return c.out, nil
	case rebased:
		c.readIntegers(from, count, rows)
	case text:
		c.readText(from, count, rows)
	}
	if len(c.nulls) > 0 && rows == nil {
		c.out.Nulls = c.nulls[from : from+n]
	} else if len(c.nulls) > 0 {
		simd.Gather(c.out.WritableNulls(), c.nulls[from:from+n], rows)
	}
	return c.out, nil
}

func (c *column) readIntegers(from, count int, rows []int32) {
	if c.out.Layout() == vector.Int128 {
		c.out.ResetNarrow(count)
	} else {
		c.out.Reset(count)
	}
	if c.out.Layout() == vector.Int32 {
		read(vector.Values[int32](c.out), c.list, from, rows)
	} else {
		read(vector.Values[int64](c.out), c.list, from, rows)
	}
}

func (c *column) readText(from, count int, rows []int32) {
	if rows == nil {
		rows = vector.Sequence(count)
	}
	c.out.Reset(count)
	buffer := c.out.AddBuffer(c.strings)
	views, starts := vector.Values[vector.View](c.out), c.starts[from:]
	for i, row := range rows {
		start := int(starts[row])
		views[i] = vector.MakeView(c.strings[start:starts[row+1]], buffer, start)
	}
}
