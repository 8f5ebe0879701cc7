package folder

import (
	"context"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// fileSplit is a format's split, with the position of its file in a source that has listed it.
type fileSplit struct {
	format.Split
	source *Source
	file   int
	mask   *Mask
}

// Divide implements format.Divisible.
func (s fileSplit) Divide(n int) []format.Split {
	parts := format.Divide(s.Split, n)
	for i, part := range parts {
		parts[i] = fileSplit{part, s.source, s.file, s.mask}
	}
	return parts
}

// Bounds implements format.Bounded.
func (s fileSplit) Bounds(column types.Field) format.Bounds {
	return format.BoundsOf(s.Split, column)
}

// Part implements format.Remote.
func (s fileSplit) Part() storage.Part { return format.PartOf(s.Split) }

// rows returns how many rows the split is sure to have.
func (s fileSplit) rows() int64 {
	if s.mask != nil {
		placed := s.Split.(format.Placed)
		return s.mask.count(placed.Position(), placed.Rows())
	}
	if counted, ok := s.Split.(format.Counted); ok {
		return counted.Rows()
	}
	return 0
}

// Splits prunes partitions before it lists them or opens any file, and stops at those that have the scan's Limit.
func (s *Source) Splits(ctx context.Context, scan *format.Scan) ([]format.Split, error) {
	storage.TrafficOf(ctx).Take(s.opening)
	if s.rest == nil {
		selected, err := s.selected(ctx, scan)
		if err != nil {
			return nil, err
		}
		return selected.splitsOfListed(ctx, scan)
	}
	entries, err := s.wantedEntries(scan)
	if err != nil {
		return nil, err
	}
	scan.Counts().Folders.Add(int64(len(s.rest.entries)))
	scan.Counts().UnlistedFolders.Add(int64(len(s.rest.entries) - len(entries)))
	return splitsUpTo(s.limitOf(scan), entries, func(some []storage.File) ([]format.Split, error) {
		listed, err := s.over(ctx, some)
		if err != nil {
			return nil, err
		}
		return listed.splitsOfListed(ctx, scan)
	})
}

// wantedFiles returns the positions of the files that may have wanted rows, without opening any.
func (s *Source) wantedFiles(scan *format.Scan) (kept []int, _ error) {
	wanted, err := s.wantedPartitions(s.values, scan)
	if err != nil {
		return nil, err
	}
	for i := range s.Files {
		if wanted[s.partitionOf[i]] {
			kept = append(kept, i)
		}
	}
	inPartitions := len(kept)
	if s.Manifest != nil {
		kept = s.withinBounds(kept, s.innerScan(scan).Predicates)
	}
	inBounds := len(kept)
	if scan.KeepFiles != nil && s.hasMetadata && len(kept) > 0 {
		kept, err = s.withWantedMetadata(kept, scan)
		if err != nil {
			return nil, err
		}
	}
	counts := scan.Counts()
	counts.Files.Add(int64(len(s.Files)))
	counts.ByPartition.Add(int64(len(s.Files) - inPartitions))
	counts.ByBounds.Add(int64(inPartitions - inBounds))
	counts.ByMetadata.Add(int64(inBounds - len(kept)))
	return kept, nil
}

// withWantedMetadata returns those of some files that the scan's KeepFiles chooses.
func (s *Source) withWantedMetadata(files []int, scan *format.Scan) (kept []int, _ error) {
	t := scan.Columns[scan.Columns.Index(catalog.MetadataColumn)].Type
	one := vector.New(t)
	for some := range slices.Chunk(files, scan.BatchRows) {
		all := vector.New(t)
		for _, file := range some {
			describe(one, s.Files[file])
			all.AppendRow(one, 0)
		}
		rows, err := scan.KeepFiles(&vector.Batch{Len: len(some), Columns: []*vector.Vector{all}})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			kept = append(kept, some[row])
		}
	}
	return kept, nil
}

func (s *Source) splitsOfFile(ctx context.Context, file int, inner *format.Scan) (kept []format.Split, _ error) {
	splits, err := s.Decoding.Splits(ctx, s.Files[file], inner)
	if err != nil {
		return nil, s.Skip.Filter(s.Files[file], err)
	}
	mask, err := s.maskOf(ctx, file)
	if err != nil {
		return nil, err
	}
	for _, split := range splits {
		if whole := (fileSplit{split, s, file, mask}); mask == nil || whole.rows() > 0 {
			kept = append(kept, whole)
		}
	}
	return kept, nil
}

func (s *Source) splitsOfListed(ctx context.Context, scan *format.Scan) ([]format.Split, error) {
	kept, err := s.wantedFiles(scan)
	if err != nil {
		return nil, err
	}
	inner := s.innerScan(scan)
	inner.Pruning = scan.Pruning
	splitFile := func(file int) ([]format.Split, error) { return s.splitsOfFile(ctx, file, inner) }
	return splitsUpTo(s.limitOf(scan), kept, func(some []int) ([]format.Split, error) {
		perFile, err := parallel.MapOn(ctx, storage.ReadersFor(s.Files), some, splitFile)
		return slices.Concat(perFile...), err
	})
}

// limitOf returns 0 if the rows that a split counts may not all come, or if there is little to save.
func (s *Source) limitOf(scan *format.Scan) int64 {
	if s.Skip != nil || len(s.Files) == 0 || !s.Files[0].Storage.IsRemote() && s.Manifest == nil {
		return 0
	}
	return scan.Limit
}

// splitsUpTo returns the splits of some items. Given a limit, it takes ever more items at a time, until it is sure to
// have so many rows.
func splitsUpTo[T any](limit int64, items []T, splitsOf func([]T) ([]format.Split, error)) ([]format.Split, error) {
	if limit == 0 {
		return splitsOf(items)
	}
	var all []format.Split
	for step := 1; len(items) > 0; step *= 4 {
		step = min(step, len(items))
		splits, err := splitsOf(items[:step])
		if err != nil {
			return nil, err
		}
		items = items[step:]
		for _, split := range splits {
			all = append(all, split)
			limit -= split.(fileSplit).rows()
			if limit <= 0 {
				return all, nil
			}
		}
	}
	return all, nil
}

// wantedPartitions marks those of some partitions that may have wanted rows. Their values may lack the last columns.
func (s *Source) wantedPartitions(partitions *vector.Batch, scan *format.Scan) (_ []bool, err error) {
	known := s.Partitions[:len(partitions.Columns)]
	rows := vector.Sequence(partitions.Len)
	if scan.KeepPartitions != nil && len(known) > 0 && len(rows) > 0 {
		rows, err = scan.KeepPartitions(partitions)
		if err != nil {
			return nil, err
		}
	}
	wanted := make([]bool, partitions.Len)
	for _, row := range rows {
		wanted[row] = !slices.ContainsFunc(scan.Predicates, func(p format.Predicate) bool {
			at := known.Index(p.Column)
			if at < 0 {
				return false
			}
			values := partitions.Columns[at]
			null := values.IsNull(int(row))
			return !p.MayHold(format.Bounds{Min: values, Max: values, At: int(row), NoNulls: !null, NoValues: null})
		})
	}
	return wanted, nil
}
