package folder

import (
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
)

// Selector is a Manifest that can rule out files by more than their Bounds, or that has not read all of its log.
type Selector interface {
	Manifest
	// IsSample reports whether the source's Files are only some.
	IsSample() bool
	// Select returns the files that may have rows which pass some predicates.
	Select(ctx context.Context, predicates []format.Predicate) (Selection, error)
}

// Selection takes the place of the same fields of a Spec.
type Selection struct {
	Files    []storage.File
	Numbers  []int32
	Manifest Manifest
}

// selected returns the source with the files that its Manifest selects for a scan.
func (s *Source) selected(ctx context.Context, scan *format.Scan) (*Source, error) {
	selector, ok := s.Manifest.(Selector)
	if !ok {
		return s, nil
	}
	chosen, err := selector.Select(ctx, s.innerScan(scan).Predicates)
	if err != nil {
		return nil, err
	}
	some := *s
	some.Files = chosen.Files
	some.Numbers = chosen.Numbers
	some.Manifest = chosen.Manifest
	return &some, some.findPartitions()
}
