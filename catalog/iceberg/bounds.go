package iceberg

import (
	"cmp"
	"slices"
	"sync"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// facts is what has been worked out of some files under one schema. Statements share it.
type facts struct {
	mu         sync.Mutex
	bounds     map[string]*folder.FileBounds
	statistics *format.Statistics
}

// column returns nil if there is none of the name.
func (v *view) column(name string) *field { return v.root.partNamed(name) }

// Bounds implements folder.Manifest.
func (s *fileSet) Bounds(column types.Field) *folder.FileBounds {
	f := s.column(column.Name)
	if f == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bounds == nil {
		s.bounds = map[string]*folder.FileBounds{}
	}
	if s.bounds[f.name] == nil {
		s.bounds[f.name] = boundsOf(s.files, f)
	}
	return s.bounds[f.name]
}

func boundsOf(files []*file, column *field) *folder.FileBounds {
	b := &folder.FileBounds{Min: vector.New(column.typ), Max: vector.New(column.typ)}
	for _, f := range files {
		var lower, upper encoded
		if !column.isUUID() { // which writers order in different ways
			lower = f.lower[column.id]
			upper = f.upper[column.id]
		}
		if nans, isCounted := f.nans[column.id]; column.typ.IsFloating() && (!isCounted || nans > 0) {
			upper = nil // it leaves out NaN, which is the greatest
		}
		lower.appendBound(b.Min)
		upper.appendBound(b.Max)
		nulls, isCounted := f.nulls[column.id]
		b.NoNulls = append(b.NoNulls, isCounted && nulls == 0)
		b.NoValues = append(b.NoValues, isCounted && nulls == f.rows)
	}
	return b
}

// Statistics implements folder.Manifest. A manifest has rows, ranges and NULLs; only a footer has distinct values.
func (s *fileSet) Statistics(ofFile func(storage.File) format.Statistics) format.Statistics {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.statistics != nil {
		return *s.statistics
	}
	model := ofFile(slices.MaxFunc(s.stored, func(a, b storage.File) int { return cmp.Compare(a.Size, b.Size) }))
	all := format.Statistics{Columns: model.Columns}
	for _, f := range s.files {
		all.Rows += float64(f.rows)
	}
	if len(s.files) > 1 {
		all.Columns = s.estimateColumns(model, all.Rows)
	}
	if model.Rows > 0 { // or else the footer may have been out of reach
		s.statistics = &all
	}
	return all
}

func (s *fileSet) estimateColumns(model format.Statistics, rows float64) []format.ColumnStatistics {
	sample := folder.Sample(s.files)
	columns := make([]format.ColumnStatistics, len(s.root.fields))
	for i, column := range s.root.fields {
		if column.typ.IsNested() {
			continue
		}
		bounds := boundsOf(sample, column)
		chunks := make([]format.Chunk, len(sample))
		for at, f := range sample {
			nulls := float64(f.nulls[column.id])
			chunks[at] = format.Chunk{Bounds: bounds.At(at), Values: float64(f.rows) - nulls, Nulls: nulls}
		}
		columns[i] = folder.EstimateColumn(model, i, chunks, rows)
	}
	return columns
}

// Statistics scales those of the sample to the rows that the manifest list counts.
func (u unlisted) Statistics(ofFile func(storage.File) format.Statistics) format.Statistics {
	sample := u.fileSet.Statistics(ofFile)
	rows := 0.0
	for _, manifest := range u.manifests {
		rows += float64(max(0, manifest.AddedRows()) + max(0, manifest.ExistingRows()))
	}
	return folder.Scaled(sample, rows/max(1, sample.Rows))
}
