package folder

import (
	"context"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/kernel"
)

// Snapshot is a source as plain data, for another process that can reach the same files.
type Snapshot struct {
	spec     Spec
	metadata bool
	rows     float64
}

// SnapshotOf returns the files of a source that a scan may want, or nil if only this process can read them.
func SnapshotOf(ctx context.Context, source catalog.Source, scan *format.Scan) (*Snapshot, error) {
	s, ok := source.(*Source)
	if !ok {
		return nil, nil
	}
	listed, err := s.Listed(ctx, scan)
	if err != nil {
		return nil, err
	}
	spec := listed.Spec
	spec.Decoding = nil
	spec.Skip = nil
	spec.Paths = []string{placeOf(spec.Paths)}
	spec.Files = slices.Clone(spec.Files)
	for i, file := range spec.Files {
		if spec.Files[i], ok = file.Detached(); !ok {
			return nil, nil
		}
	}
	return &Snapshot{spec: spec, metadata: s.HasMetadata(), rows: s.Statistics().Rows}, nil
}

// Restore returns the source of a snapshot, which it uses up. Its estimate of rows is the original's.
func (o *Opener) Restore(ctx context.Context, s *Snapshot) (catalog.Source, error) {
	spec := s.spec
	for i := range spec.Files {
		found, err := o.Find(spec.Recipe.Settings, spec.Files[i].Address())
		if err != nil {
			return nil, err
		}
		spec.Files[i].Storage = found
	}
	ignore := func(string) {} // an executor has no way to warn the user
	if err := o.openFormat(ctx, &spec, format.NewOptions(spec.Recipe.Options), ignore); err != nil {
		return nil, err
	}
	source, err := NewSource(ctx, kernel.NewEnv(spec.Recipe.Settings), spec)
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
