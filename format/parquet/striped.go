package parquet

import (
	"errors"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// stripedColumn is a column for whose pages there is no room, as in a scan of thousands. It copies a stripe of rows at a
// time, and lets go of the pages, which it has to decompress again for the next stripe.
type stripedColumn struct {
	reader *reader
	field  types.Field
	// stripeBytes is the size at which a stripe ends, once it has the run that was asked for.
	stripeBytes int64
	group       *rowGroup
	// stripe has rows of the row group, from first on.
	stripe, run, out *vector.Vector
	first            int
}

func newStripedColumn(r *reader, field types.Field, stripeBytes int64) *stripedColumn {
	arena := r.input.arena
	return &stripedColumn{
		reader: r, field: field, stripeBytes: stripeBytes,
		stripe: vector.NewIn(arena, field.Type), run: vector.New(field.Type), out: vector.NewIn(arena, field.Type),
	}
}

func (c *stripedColumn) open(group *rowGroup) {
	c.group = group
	c.first = 0
	c.stripe.Reset(0)
}

func (c *stripedColumn) read(start, n int, rows []int32, _ bool) (*vector.Vector, error) {
	if start+n > c.first+c.stripe.Len() {
		if err := c.load(start, n); err != nil {
			return nil, err
		}
	}
	c.run.Slice(c.stripe, start-c.first, start-c.first+n)
	if rows == nil {
		return c.run, nil
	}
	c.out.Gather(c.run, rows)
	return c.out, nil
}

func (c *stripedColumn) load(start, n int) error {
	r := c.reader
	in := &input{file: r.input.file, size: r.input.size, arena: r.input.arena.Budget().NewArena("a scan"), decompressor: r.input.decompressor}
	defer func() {
		r.input.decompressor = in.decompressor
		in.release()
	}()
	paged, err := newColumn(in, r.footer, c.field)
	if err != nil {
		return err
	}
	paged.open(c.group)
	c.first = start
	c.stripe.Reset(0)
	for at := start; at == start || at < r.split.rows.end && c.stripe.Size() < c.stripeBytes; at += n {
		n = min(n, r.split.rows.end-at)
		in.beginRun(n, r.scan.BatchBytes)
		values, err := paged.read(at, n, nil, false)
		if err == nil {
			err = in.countCopy(values)
		}
		if errors.Is(err, format.ErrRunTooLarge) && at > start {
			break // that is for the run which has those rows to find
		} else if err != nil {
			return err
		}
		c.stripe.AppendRange(values, 0, n)
	}
	return nil
}
