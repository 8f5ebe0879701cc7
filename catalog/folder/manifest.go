package folder

import (
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Manifest is what a table's log knows of its files, which it numbers from 0. It is safe for concurrent use.
type Manifest interface {
	// Bounds returns those of a column that is not nested, or nil if nothing is known.
	Bounds(column types.Field) *FileBounds
	// Mask returns nil if all the rows of a file count.
	Mask(ctx context.Context, file int32) (*Mask, error)
	// Statistics estimates for the Data of all files. It may ask for what the footer of one file tells.
	Statistics(ofFile func(storage.File) format.Statistics) format.Statistics
}

// FileBounds is format.Bounds with a row for each file.
type FileBounds struct {
	Min, Max          *vector.Vector
	NoNulls, NoValues []bool
}

// At returns the bounds of one file.
func (b *FileBounds) At(file int) format.Bounds {
	return format.Bounds{Min: b.Min, Max: b.Max, At: file, NoNulls: b.NoNulls[file], NoValues: b.NoValues[file]}
}

// The columns that WithPositions adds: the number of each row's file, and its position in that, from 0.
const (
	FileColumn = "_flint_file"
	RowColumn  = "_flint_row"
)

// OpenListed returns a source over the Files of a spec, which needs no Decoding, Settings or Skip.
func (o *Opener) OpenListed(ctx context.Context, spec Spec, warn func(string)) (*Source, error) {
	if err := o.openFormat(ctx, &spec, format.NewOptions(spec.Recipe.Options), warn); err != nil {
		return nil, err
	}
	return NewSource(ctx, kernel.NewEnv(spec.Recipe.Settings), spec)
}

// WithPositions returns a source that has a Manifest with FileColumn and RowColumn after its other columns.
func (s *Source) WithPositions() *Source {
	with := s.extended(types.Field{Name: FileColumn, Type: types.Int}, types.Field{Name: RowColumn, Type: types.BigInt})
	with.hasPositions = true
	return with
}

// Number returns what the Manifest calls the file at a position in Files.
func (s *Source) Number(file int) int32 {
	if s.Numbers == nil {
		return int32(file)
	}
	return s.Numbers[file]
}

// Only returns a source that has a Manifest with just some of its files, by their numbers. A mask that is not nil takes
// away more of a file's rows.
func (s *Source) Only(masks map[int32]*Mask) (*Source, error) {
	var kept []int
	for i := range s.Files {
		if _, isKept := masks[s.Number(i)]; isKept {
			kept = append(kept, i)
		}
	}
	only, err := s.subset(kept)
	only.Manifest = masked{s.Manifest, masks}
	only.identity += uuid.NewString()
	only.statistics = sync.OnceValue(func() format.Statistics {
		part := s.Statistics()
		part.Rows *= float64(bytesOf(only.Files)) / float64(max(1, bytesOf(s.Files)))
		return part
	})
	return only, err
}

func bytesOf(files []storage.File) (bytes int64) {
	for _, file := range files {
		bytes += file.Size
	}
	return bytes
}

// subset returns the source with the files at some positions, and the estimates of all.
func (s *Source) subset(kept []int) (*Source, error) {
	some := *s
	some.Files = make([]storage.File, len(kept))
	some.Numbers = make([]int32, len(kept))
	for i, file := range kept {
		some.Files[i] = s.Files[file]
		some.Numbers[i] = s.Number(file)
	}
	return &some, some.findPartitions()
}

// withinBounds returns those of some files whose bounds in the Manifest do not rule out the predicates.
func (s *Source) withinBounds(files []int, predicates []format.Predicate) []int {
	for _, p := range predicates {
		column := s.Data[s.Data.Index(p.Column)]
		if len(files) == 0 || column.Type.IsNested() {
			continue
		}
		if bounds := s.Manifest.Bounds(column); bounds != nil {
			files = slices.DeleteFunc(files, func(file int) bool { return !p.MayHold(bounds.At(int(s.Number(file)))) })
		}
	}
	return files
}

func (s *Source) maskOf(ctx context.Context, file int) (*Mask, error) {
	if s.Manifest == nil {
		return nil, nil
	}
	if s.Files[file].Size <= 0 { // which a format would pass over
		return nil, storage.ErrRead.Errorf("%s has no bytes, by the table's log", s.Files[file].Path)
	}
	return s.Manifest.Mask(ctx, s.Number(file))
}

// masked is a Manifest with further masks.
type masked struct {
	Manifest
	masks map[int32]*Mask
}

func (m masked) Mask(ctx context.Context, file int32) (*Mask, error) {
	own, err := m.Manifest.Mask(ctx, file)
	return own.And(m.masks[file]), err
}

// Unknown is the Manifest of files of which nothing is known.
type Unknown struct{}

// Bounds implements Manifest.
func (Unknown) Bounds(types.Field) *FileBounds { return nil }

// Mask implements Manifest.
func (Unknown) Mask(context.Context, int32) (*Mask, error) { return nil, nil }

// Statistics implements Manifest.
func (Unknown) Statistics(func(storage.File) format.Statistics) format.Statistics {
	return format.Statistics{}
}
