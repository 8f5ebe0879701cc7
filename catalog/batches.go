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
	r := &batchReader{limit: scan.BatchRows}
	for _, field := range scan.Columns {
		r.positions = append(r.positions, slices.IndexFunc(b.schema, func(f types.Field) bool { return f.Name == field.Name }))
		r.runs = append(r.runs, vector.New(field.Type))
		r.picked = append(r.picked, vector.NewIn(arena, field.Type))
	}
	return r, nil
}

type batchReader struct {
	positions    []int
	runs, picked []*vector.Vector
	// The present run is the rows of batch from from up to to.
	batch           *vector.Batch
	from, to, limit int
}

func (r *batchReader) Open(_ context.Context, split format.Split) error {
	r.batch = split.(batchSplit).Batch
	r.to = 0
	return nil
}

func (r *batchReader) Next() (int, error) {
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

func (*batchReader) Close() error { return nil }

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
