package flint

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Cursor reads a result whose columns are not known in advance, a row at a time. It serves one goroutine.
type Cursor struct {
	schema types.Schema
	zone   *time.Location
	// pull waits for the next batch, or gives nil once the statement has ended.
	pull func() *vector.Batch
	// stop ends the statement, and waits for it.
	stop  func()
	batch *vector.Batch
	at    int
	err   error
}

// Open starts the statement, and returns once its first rows are there. The caller must close the cursor. The end of
// the context, or of the session, stops the statement without waiting for that, and is then the error of Next.
func (df *DataFrame) Open(ctx context.Context) (*Cursor, error) {
	ctx, leave, err := df.session.local.Enter(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cursor{}
	// The statement and its reader take turns: each batch is answered on more. Failure is set before ended is closed.
	batches, more, ended := make(chan *vector.Batch, 1), make(chan bool), make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		defer leave()
		var interruption error
		_, err := df.run(ctx, engine.Request{
			Begin: func(schema types.Schema, zone *time.Location) bool {
				c.schema, c.zone = schema, zone
				return true
			},
			Yield: func(batch *vector.Batch) (wanted bool) {
				batches <- batch
				select {
				case wanted = <-more:
				case <-ctx.Done():
					interruption = context.Cause(ctx)
				}
				return wanted
			},
		})
		failure = cmp.Or(interruption, err)
		close(batches)
	}()
	answer := func(wanted bool) {
		select {
		case more <- wanted:
		case <-ended:
		}
	}
	receive := func() *vector.Batch {
		batch, ok := <-batches
		if !ok {
			<-ended
			c.err = failure
		}
		return batch
	}
	c.pull = func() *vector.Batch { answer(true); return receive() }
	c.stop = func() { answer(false); <-ended }
	if c.batch = receive(); c.err != nil {
		return nil, c.err
	}
	return c, nil
}

// Schema returns the columns, which the caller must not change.
func (c *Cursor) Schema() types.Schema { return c.schema }

// advance moves to a batch with rows left, or returns why there is none.
func (c *Cursor) advance() error {
	for c.batch != nil && c.at == c.batch.Len {
		c.batch, c.at = c.pull(), 0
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
