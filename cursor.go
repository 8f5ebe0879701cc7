package flint

import (
	"cmp"
	"context"
	"io"
	"iter"
	"time"

	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/engine"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Cursor reads a result whose columns are not known in advance, a row at a time. It serves one goroutine.
type Cursor struct {
	schema types.Schema
	zone   *time.Location
	pull   func() (*vector.Batch, bool)
	// stop ends the query, and waits for it.
	stop  func()
	batch *vector.Batch
	at    int
	err   error
}

// Open starts the statement, and returns once its first rows are there. The caller must close the cursor, and before
// it closes the session.
func (df *DataFrame) Open(ctx context.Context) (*Cursor, error) {
	c := &Cursor{}
	c.pull, c.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		_, c.err = df.run(ctx, engine.Request{Yield: yield, Begin: func(schema types.Schema, zone *time.Location) bool {
			c.schema, c.zone = schema, zone
			return true
		}})
	})
	if c.batch, _ = c.pull(); c.err != nil {
		return nil, c.err
	}
	return c, nil
}

// Schema returns the columns, which the caller must not change.
func (c *Cursor) Schema() types.Schema { return c.schema }

// advance moves to a batch with rows left, or returns why there is none.
func (c *Cursor) advance() error {
	for c.batch != nil && c.at == c.batch.Len {
		c.batch, _ = c.pull()
		c.at = 0
	}
	if c.batch == nil {
		return cmp.Or(c.err, io.EOF)
	}
	return nil
}

// Next returns the next row, and after the last, io.EOF.
func (c *Cursor) Next() (Row, error) {
	if err := c.advance(); err != nil {
		return nil, err
	}
	row := make(Row, len(c.schema))
	for i, column := range c.batch.Columns {
		row[i] = encode.Value(column, c.at, c.zone)
	}
	c.at++
	return row, nil
}

// Close stops the statement, if it has not ended.
func (c *Cursor) Close() error {
	c.stop()
	c.batch = nil
	return nil
}
