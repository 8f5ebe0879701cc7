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
	spec := s.Spec
	spec.Decoding = nil
	spec.Skip = nil
	spec.Files = slices.Clone(s.Files)
	for i, file := range s.Files {
		whole, err := filepath.Abs(file.Path)
		if err != nil || file.Storage != (storage.Local{}) {
			return nil
		}
		spec.Files[i].Path = whole
		spec.Files[i].Storage = nil
	}
	return &Snapshot{spec: spec, metadata: s.HasMetadata(), rows: s.Statistics().Rows}
}

// Restore returns the source of a snapshot, which it uses up. Its estimate of rows is the original's.
func (o *Opener) Restore(ctx context.Context, s *Snapshot) (catalog.Source, error) {
	spec := s.spec
	for i := range spec.Files {
		spec.Files[i].Storage = storage.Local{}
	}
	ignore := func(string) {} // an executor has no way to warn the user
	if err := o.openFormat(ctx, &spec, format.NewOptions(spec.Recipe.Options), ignore); err != nil {
		return nil, err
	}
	source, err := NewSource(kernel.NewEnv(spec.Recipe.Settings), spec)
	if err != nil {
		return nil, err
	}
	if s.metadata {
		return counted{source.WithMetadata(), s.rows}, nil
	}
	return counted{source, s.rows}, nil
}

// counted is a source whose rows were estimated elsewhere.
type counted struct {
	catalog.Source
	rows float64
}

func (c counted) Statistics() format.Statistics { return format.Statistics{Rows: c.rows} }
