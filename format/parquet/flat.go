package parquet

import (
	"math/bits"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// flatColumn reads a top-level column that is not nested.
//
// The first time that a run is asked for, the values that are there are decoded, densely. Placing them among the
// NULLs, and looking codes up, is then done only for the rows that are asked for.
type flatColumn struct {
	pages
	valid              validity
	pageStart, pageEnd int // the rows of the present page, counted from the start of the row group
	loaded             bool
	position           int // the row that the values are at

	dictionary *vector.Dictionary // nil until it is needed
	// piece is a run, or the part of one that lies in the present page.
	piece struct {
		first, rows int // counted from the start of the page
		hasNulls    bool
		codes       []int32
		values      *vector.Vector // nil if there are codes
	}
	decoded int            // where the run that is decoded starts, or -1
	whole   *vector.Vector // that run, if it lies in several pages

	out, joined, part, lookup *vector.Vector
	all, picked, joinedCodes  []int32
	nulls                     []bool
}

func newFlatColumn(in *input, leaf *node, wanted types.Type, widen widener) *flatColumn {
	return &flatColumn{
		pages: newPages(in, leaf, wanted, widen),
		out:   vector.NewIn(in.arena, wanted), joined: vector.NewIn(in.arena, wanted),
		part: vector.NewIn(in.arena, wanted), lookup: vector.New(wanted),
	}
}

func (c *flatColumn) open(group *rowGroup) {
	c.pages.open(group)
	c.pageStart = 0
	c.pageEnd = 0
	c.decoded = -1
	c.dictionary = nil
}

func (c *flatColumn) read(start, n int, rows []int32, coded bool) (*vector.Vector, error) {
	if c.decoded != start {
		if err := c.decodeRun(start, n); err != nil {
			return nil, err
		}
		c.decoded = start
	}
	coded = coded || c.out.Layout() == vector.Views
	switch {
	case c.whole == nil:
		return c.pick(c.out, rows, coded), nil
	case c.whole.Encoding == vector.Coded && !coded:
		codes := c.whole.Codes()
		if rows != nil {
			c.part.Gather(c.whole, rows)
			codes = c.part.Codes()
		}
		c.out.Gather(c.entries, codes)
	case rows == nil:
		return c.whole, nil
	default:
		c.out.Gather(c.whole, rows)
	}
	return c.out, nil
}

// decodeRun leaves a run that lies in one page as the piece, and joins the pieces of any other.
func (c *flatColumn) decodeRun(start, n int) error {
	c.whole = nil
	if err := c.decodePiece(start, n); err != nil || c.piece.rows == n {
		return err
	}
	c.whole, c.joinedCodes = c.joined, c.joinedCodes[:0]
	c.joined.Reset(0)
	for done := 0; ; {
		part := c.pick(c.part, nil, true)
		if part.Encoding == vector.Coded && len(c.joinedCodes) == done {
			c.joinedCodes = append(c.joinedCodes, part.Codes()...)
		} else {
			if len(c.joinedCodes) == done && done > 0 { // the writer gave up on its dictionary here
				c.lookup.BorrowCodes(c.dictionary, c.joinedCodes)
				if err := c.join(c.lookup); err != nil {
					return err
				}
			}
			if err := c.join(part); err != nil {
				return err
			}
		}
		done += part.Len()
		if done == n {
			break
		}
		if err := c.decodePiece(start+done, n-done); err != nil {
			return err
		}
	}
	if len(c.joinedCodes) == n {
		c.joined.BorrowCodes(c.dictionary, c.joinedCodes)
	}
	return nil
}

func (c *flatColumn) join(part *vector.Vector) error {
	err := c.input.countCopy(part)
	if err == nil {
		c.joined.Append(part, vector.Sequence(part.Len()))
	}
	return err
}

// seek loads the page that holds a row, and moves its values on to that row.
func (c *flatColumn) seek(row int) error {
	for row >= c.pageEnd {
		entries, err := c.advance()
		if err != nil {
			return err
		}
		c.pageStart = c.pageEnd
		c.pageEnd = c.pageEnd + entries
		c.loaded = false
	}
	if !c.loaded {
		if err := c.load(); err != nil {
			return err
		}
		rows := c.pageEnd - c.pageStart
		if c.leaf.defined > 0 {
			if err := c.valid.decode(c.input, &c.page.definitions, rows); err != nil {
				return err
			}
		}
		if err := c.startValues(c.valid.rank(rows)); err != nil {
			return err
		}
		c.loaded, c.position = true, c.pageStart
	}
	return c.skipValues(c.valid.rank(row-c.pageStart) - c.valid.rank(c.position-c.pageStart))
}

// decodePiece decodes up to n rows, stopping at the end of a page.
func (c *flatColumn) decodePiece(start, n int) (err error) {
	if err := c.seek(start); err != nil {
		return err
	}
	piece := &c.piece
	piece.first, piece.rows = start-c.pageStart, min(n, c.pageEnd-start)
	c.position = start + piece.rows
	present := c.valid.rank(piece.first+piece.rows) - c.valid.rank(piece.first)
	piece.hasNulls, piece.values = present < piece.rows, nil
	if !c.coded {
		piece.values, err = c.readPlain(present)
		return err
	}
	if piece.hasNulls && c.entries.Len() == c.size {
		c.entries.AppendNulls(1)
		c.dictionary = nil
	}
	if c.dictionary == nil {
		c.dictionary = vector.NewDictionary(c.entries)
	}
	piece.codes, err = c.readCodes(present)
	return err
}

// pick returns some rows of the piece, or all for nil, in out if they need a vector of their own.
func (c *flatColumn) pick(out *vector.Vector, rows []int32, coded bool) *vector.Vector {
	piece := &c.piece
	if piece.values != nil {
		return c.pickValues(out, rows)
	}
	codes := piece.codes
	if rows != nil || piece.hasNulls {
		codes = c.place(codes, rows, int32(c.size))
	}
	if coded {
		out.BorrowCodes(c.dictionary, codes)
		return out
	}
	c.lookup.Reference(c.entries)
	c.lookup.Nulls = nil // the entries' flags would cost a second gather
	out.Gather(c.lookup, codes)
	if piece.hasNulls {
		out.Nulls = c.nulls
	}
	return out
}

func (c *flatColumn) pickValues(out *vector.Vector, rows []int32) *vector.Vector {
	values := c.piece.values
	switch {
	case !c.piece.hasNulls && rows == nil:
		return values
	case !c.piece.hasNulls:
		out.Gather(values, rows)
	case values.Len() == 0:
		out.Reset(len(c.place(vector.Zeros(8), rows, 0)))
		out.Nulls = c.nulls
	default:
		out.Gather(values, c.place(vector.Sequence(values.Len()+8), rows, 0))
		out.Nulls = c.nulls
	}
	return out
}

// Unless the wanted rows are fewer than one in fewRowsIn, it is faster to place all, and then to pick them.
const fewRowsIn = 6

// place returns, for some rows of the piece or all, each one's number from dense, or the filler if it is NULL; it
// then sets c.nulls too. Dense has a number for each row that is not NULL, and room for 8 more.
func (c *flatColumn) place(dense, rows []int32, filler int32) []int32 {
	n := len(rows)
	if rows == nil {
		n = c.piece.rows
	}
	c.picked = memory.Resize(c.input.arena, c.picked[:0], n)
	picked := c.picked
	if !c.piece.hasNulls {
		simd.Gather(picked, dense, rows)
		return picked
	}
	c.nulls = memory.Resize(c.input.arena, c.nulls[:0], c.piece.rows)[:n]
	dense = dense[:cap(dense)]
	switch {
	case rows == nil:
		c.valid.spread(picked, c.nulls, dense, c.piece.first, filler)
	case simd.IsAccelerated() && len(rows) > c.piece.rows/fewRowsIn:
		all := memory.Resize(c.input.arena, c.all[:0], c.piece.rows)
		c.all = all
		c.valid.spread(all, c.nulls[:len(all)], dense, c.piece.first, filler)
		nulls := c.nulls[:len(all)]
		simd.Gather(picked, all, rows)
		simd.Gather(nulls, nulls, rows)
	default:
		c.valid.choose(picked, c.nulls, dense, c.piece.first, rows, filler)
	}
	return picked
}

// spread is place for all rows from the first.
func (v *validity) spread(out []int32, nulls []bool, dense []int32, first int, filler int32) {
	v.shifted = vector.Sized(v.shifted, (len(out)+63)/64)
	for i := range v.shifted {
		v.shifted[i] = v.from(first + 64*i)
	}
	simd.Expand(out, nulls, dense, bytesOf(v.shifted), filler)
}

// choose is place for some rows, counted from the first.
func (v *validity) choose(out []int32, nulls []bool, dense []int32, first int, rows []int32, filler int32) {
	before := v.rank(first)
	out, nulls = out[:len(rows)], nulls[:len(rows)]
	for i, row := range rows {
		at := first + int(row)
		upTo := v.words[at>>6] << (63 - at&63) // the row's bit is now the top one
		number := dense[int(v.ranks[at>>6])+bits.OnesCount64(upTo<<1)-before]
		isNull := int64(upTo) >= 0
		if isNull {
			number = filler
		}
		out[i], nulls[i] = number, isNull
	}
}
