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

// Piece is some rows: a flat batch, which nobody may change, or else its columns encoded in a file.
type Piece struct {
	Len    int
	Batch  *vector.Batch
	File   *memory.File
	Extent memory.Extent
}

// Bytes implements Split.
func (p Piece) Bytes() int64 {
	if p.Batch == nil {
		return int64(p.Extent.Size)
	}
	return max(1, p.Batch.Size())
}

// Batches is a source whose rows have been computed already.
type Batches struct {
	name   string
	schema types.Schema
	pieces []Piece
}

// NewBatches returns a source over flat batches, which nobody may change, with a split for each.
func NewBatches(name string, schema types.Schema, batches []*vector.Batch) *Batches {
	pieces := make([]Piece, len(batches))
	for i, batch := range batches {
		pieces[i] = Piece{Len: batch.Len, Batch: batch}
	}
	return NewPieces(name, schema, pieces)
}

// NewPieces returns a source with a split for each piece.
func NewPieces(name string, schema types.Schema, pieces []Piece) *Batches {
	return &Batches{name, schema, pieces}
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
	for _, piece := range b.pieces {
		s.Rows += float64(piece.Len)
	}
	return s
}

// Splits returns the batches.
func (b *Batches) Splits(context.Context, *format.Scan) ([]format.Split, error) {
	splits := make([]format.Split, len(b.pieces))
	for i, piece := range b.pieces {
		splits[i] = piece
	}
	return splits, nil
}

// NewReader returns a reader that lends out parts of the batches.
func (b *Batches) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	r := &batchReader{limit: scan.BatchRows, schema: b.schema, arena: arena}
	for _, field := range scan.Columns {
		r.positions = append(r.positions, slices.IndexFunc(b.schema, func(f types.Field) bool { return f.Name == field.Name }))
		r.runs, r.picked = append(r.runs, vector.New(field.Type)), append(r.picked, vector.NewIn(arena, field.Type))
	}
	return r, nil
}

type batchReader struct {
	schema          types.Schema
	arena           *memory.Arena
	encoded         []byte
	positions       []int
	runs, picked    []*vector.Vector
	batch           *vector.Batch
	from, to, limit int
}

func (r *batchReader) Open(_ context.Context, split format.Split) error {
	piece := split.(Piece)
	if r.batch, r.to = piece.Batch, 0; r.batch != nil {
		return nil
	}
	r.encoded = memory.Resize(r.arena, r.encoded[:0], int(piece.Extent.Size))
	if err := piece.File.Read(piece.Extent, r.encoded); err != nil {
		return err
	}
	r.batch = &vector.Batch{Len: piece.Len}
	for rest := r.encoded; len(r.batch.Columns) < len(r.schema); {
		column := vector.New(r.schema[len(r.batch.Columns)].Type)
		r.batch.Columns, rest = append(r.batch.Columns, column), vector.Decode(column, rest)
	}
	return nil
}

func (r *batchReader) Next() (int, error) {
	r.from, r.to = r.to, min(r.to+r.limit, r.batch.Len)
	return r.to - r.from, nil
}

func (r *batchReader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	run := r.runs[position]
	if run.Slice(format.Prune(r.batch.Columns[r.positions[position]], run.Type), r.from, r.to); rows == nil {
		return run, nil
	}
	r.picked[position].Gather(run, rows)
	return r.picked[position], nil
}

func (r *batchReader) Close() error { return nil }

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
