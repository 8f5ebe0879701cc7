package catalog

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Batches is a source whose rows have been computed already.
type Batches struct {
	name    string
	schema  types.Schema
	batches []*vector.Batch
}

// NewBatches returns a source over flat batches, which nobody may change, with a split for each.
func NewBatches(name string, schema types.Schema, batches []*vector.Batch) *Batches {
	return &Batches{name, schema, batches}
}

// Name returns the name that was given.
func (b *Batches) Name() string { return b.name }

// Identity is the source's address.
func (b *Batches) Identity() string { return fmt.Sprintf("%p", b) }

// Schema returns the columns.
func (b *Batches) Schema() types.Schema { return b.schema }

// PartitionColumns returns none.
func (b *Batches) PartitionColumns() []string { return nil }

// Statistics gives the exact number of rows.
func (b *Batches) Statistics() (s format.Statistics) {
	for _, batch := range b.batches {
		s.Rows += float64(batch.Len)
	}
	return s
}

// Splits returns the batches.
func (b *Batches) Splits(context.Context, *format.Scan) ([]format.Split, error) {
	splits := make([]format.Split, len(b.batches))
	for i, batch := range b.batches {
		splits[i] = batchSplit{batch}
	}
	return splits, nil
}

type batchSplit struct{ *vector.Batch }

func (s batchSplit) Bytes() int64 { return max(1, s.Size()) }

// NewReader returns a reader that lends out parts of the batches.
func (b *Batches) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	return NewBatchReader(b.schema, scan, arena, &batchFeed{}), nil
}

// batchFeed gives the one batch of a split.
type batchFeed struct{ unread *vector.Batch }

func (f *batchFeed) Open(_ context.Context, split format.Split) { f.unread = split.(batchSplit).Batch }
func (f *batchFeed) Close()                                     {}

func (f *batchFeed) Next() (*vector.Batch, error) {
	batch := f.unread
	f.unread = nil
	return batch, nil
}

// Feed gives the rows of splits as flat batches with all the columns of a source.
type Feed interface {
	// Open starts on a split, and abandons any earlier one.
	Open(context.Context, format.Split)
	// Next returns a batch, as a loan until the next call; at the end, nil.
	Next() (*vector.Batch, error)
	Close()
}

// NewBatchReader returns a reader of the batches of a feed, whose columns have a schema.
func NewBatchReader(schema types.Schema, scan *format.Scan, arena *memory.Arena, feed Feed) format.Reader {
	r := &batchReader{feed: feed, limit: scan.BatchRows}
	for _, field := range scan.Columns {
		r.positions = append(r.positions, slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == field.Name }))
		r.runs = append(r.runs, vector.New(field.Type))
		r.picked = append(r.picked, vector.NewIn(arena, field.Type))
	}
	return r
}

type batchReader struct {
	feed         Feed
	positions    []int
	runs, picked []*vector.Vector
	// The present run is the rows of batch from from up to to.
	batch           *vector.Batch
	from, to, limit int
}

func (r *batchReader) Open(ctx context.Context, split format.Split) error {
	r.batch = nil
	r.feed.Open(ctx, split)
	return nil
}

func (r *batchReader) Next() (_ int, err error) {
	if r.batch == nil || r.to == r.batch.Len {
		r.to = 0
		if r.batch, err = r.feed.Next(); r.batch == nil || err != nil {
			return 0, err
		}
	}
	r.from = r.to
	r.to = min(r.to+r.limit, r.batch.Len)
	return r.to - r.from, nil
}

func (r *batchReader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	run := r.runs[position]
	run.Slice(format.Prune(r.batch.Columns[r.positions[position]], run.Type), r.from, r.to)
	if rows == nil {
		return run, nil
	}
	r.picked[position].Gather(run, rows)
	return r.picked[position], nil
}

func (r *batchReader) Close() error {
	r.feed.Close()
	return nil
}

// UniqueNames returns a copy of a schema with a suffix on each name that repeats, as a source's columns are found by name.
func UniqueNames(schema types.Schema) types.Schema {
	schema = slices.Clone(schema)
	for i := range schema {
		for schema.Index(schema[i].Name) < i {
			schema[i].Name += "#" + strconv.Itoa(i)
		}
	}
	return schema
}
