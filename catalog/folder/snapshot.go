package folder

import (
	"context"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
)

// Snapshot is a source as plain data, for another process that can reach the same files.
type Snapshot struct {
	spec                Spec
	metadata, positions bool
	// masks has one for each file, if the source has a Manifest.
	masks []packedMask
	rows  float64
}

// SnapshotOf returns the files of a source that a scan may want, or nil if only this process can read them.
func SnapshotOf(ctx context.Context, source catalog.Source, scan *format.Scan) (*Snapshot, error) {
	s, ok := source.(*Source)
	if !ok || s.IsPrivate {
		return nil, nil
	}
	listed, err := s.Listed(ctx, scan)
	if err != nil {
		return nil, err
	}
	spec := listed.Spec
	spec.Decoding = nil
	spec.Skip = nil
	spec.Manifest = nil
	spec.Paths = []string{placeOf(spec.Paths)}
	spec.Files = slices.Clone(spec.Files)
	for i, file := range spec.Files {
		if spec.Files[i], ok = file.Detached(); !ok {
			return nil, nil
		}
	}
	snapshot := &Snapshot{spec: spec, metadata: s.hasMetadata, positions: s.hasPositions, rows: s.Statistics().Rows}
	if s.Manifest != nil {
		snapshot.masks, err = listed.packMasks(ctx)
	}
	return snapshot, err
}

func (s *Source) packMasks(ctx context.Context) ([]packedMask, error) {
	masks := make([]packedMask, len(s.Files))
	return masks, parallel.Each(ctx, len(masks), storage.ReadersFor(s.Files), func(ctx context.Context, file int) error {
		mask, err := s.maskOf(ctx, file)
		if err != nil {
			return err
		}
		masks[file], err = mask.pack()
		return err
	})
}

// manifest returns nil if the source had none.
func (s *Snapshot) manifest() (_ Manifest, err error) {
	if len(s.masks) == 0 {
		return nil, nil
	}
	masks := map[int32]*Mask{}
	for i, packed := range s.masks {
		masks[s.spec.Numbers[i]], err = packed.unpack()
		if err != nil {
			return nil, err
		}
	}
	return masked{Unknown{}, masks}, nil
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
	manifest, err := s.manifest()
	if err != nil {
		return nil, err
	}
	spec.Manifest = manifest
	source, err := o.OpenListed(ctx, spec, func(string) {}) // an executor has no way to warn the user
	if err != nil {
		return nil, err
	}
	if s.positions {
		source = source.WithPositions()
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
