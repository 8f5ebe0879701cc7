package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Batches is a source whose rows are in memory.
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
func (b *Batches) Statistics() (s Statistics) {
	for _, batch := range b.batches {
		s.Rows += float64(batch.Len)
	}
	return s
}

type batchSplit struct{ *vector.Batch }

func (s batchSplit) Bytes() int64 { return max(1, s.Size()) }

// Splits returns the batches.
func (b *Batches) Splits(context.Context, *Scan) ([]Split, error) {
	splits := make([]Split, len(b.batches))
	for i, batch := range b.batches {
		splits[i] = batchSplit{batch}
	}
	return splits, nil
}

// NewReader returns a reader that lends out parts of the batches.
func (b *Batches) NewReader(scan *Scan, arena *memory.Arena) (Reader, error) {
	r := &batchReader{limit: scan.BatchRows}
	for _, field := range scan.Columns {
		r.positions = append(r.positions, slices.IndexFunc(b.schema, func(f types.Field) bool { return f.Name == field.Name }))
		r.runs, r.picked = append(r.runs, vector.New(field.Type)), append(r.picked, vector.NewIn(arena, field.Type))
	}
	return r, nil
}

type batchReader struct {
	positions       []int
	runs, picked    []*vector.Vector
	batch           *vector.Batch
	from, to, limit int
}

func (r *batchReader) Open(_ context.Context, split Split) error {
	r.batch, r.to = split.(batchSplit).Batch, 0
	return nil
}

func (r *batchReader) Next() (int, error) {
	r.from, r.to = r.to, min(r.to+r.limit, r.batch.Len)
	return r.to - r.from, nil
}

func (r *batchReader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	run := r.runs[position]
	if run.Slice(Prune(r.batch.Columns[r.positions[position]], run.Type), r.from, r.to); rows == nil {
		return run, nil
	}
	r.picked[position].Gather(run, rows)
	return r.picked[position], nil
}

func (r *batchReader) Close() error { return nil }

// Prune returns a flat vector as a type whose structs may have only some of their fields.
func Prune(v *vector.Vector, t types.Type) *vector.Vector {
	if v.Type.Equal(t) {
		return v
	}
	pruned := vector.New(t)
	pruned.Reference(v)
	pruned.Children = slices.Clone(v.Children[:len(t.Fields())])
	for i, field := range t.Fields() {
		at := slices.IndexFunc(v.Type.Fields(), func(f types.Field) bool { return f.Name == field.Name })
		pruned.Children[i] = Prune(v.Children[at], field.Type)
	}
	return pruned
}
