package folder

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
)

// Snapshot is a source over local files as plain data, for another process that has the same files.
type Snapshot struct {
	spec     Spec
	metadata bool
	rows     float64
}

// SnapshotOf returns nil for a source that only this process can read.
func SnapshotOf(source catalog.Source) *Snapshot {
	s, ok := source.(*Source)
	if !ok {
		return nil
	}
	snapshot := &Snapshot{s.Spec, s.HasMetadata(), s.Statistics().Rows}
	snapshot.spec.Decoding, snapshot.spec.Files = nil, slices.Clone(s.Files)
	snapshot.spec.Skip = nil
	for i, file := range s.Files {
		whole, err := filepath.Abs(file.Path)
		if err != nil || file.Storage != (storage.Local{}) {
			return nil
		}
		snapshot.spec.Files[i].Path, snapshot.spec.Files[i].Storage = whole, nil
	}
	return snapshot
}

// Restore returns the source of a snapshot, which it uses up. Its estimate of rows is the original's.
func (f *Opener) Restore(ctx context.Context, s *Snapshot) (catalog.Source, error) {
	spec, recipe := s.spec, s.spec.Recipe
	for i := range spec.Files {
		spec.Files[i].Storage = storage.Local{}
	}
	// An executor has no way to warn the user.
	r := Request{Format: recipe.Format, Schema: recipe.Given, Settings: recipe.Settings, Warn: func(string) {}}
	options := format.NewOptions(recipe.Options)
	if recipe.Format == "parquet" {
		f.setParquetFormat(r, &spec, options)
	} else {
		spec.Data = recipe.Given
		if err := f.openTextSkipping(ctx, r, &spec, options); err != nil {
			return nil, err
		}
	}
	source, err := NewSource(kernel.NewEnv(recipe.Settings), spec)
	if err != nil {
		return nil, err
	} else if s.metadata {
		return counted{source.WithMetadata(), s.rows}, nil
	}
	return counted{source, s.rows}, nil
}

type counted struct {
	catalog.Source
	rows float64
}

func (c counted) Statistics() format.Statistics { return format.Statistics{Rows: c.rows} }
