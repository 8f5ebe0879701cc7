package parquet

import (
	"context"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
)

// headerSlack follows each range, since the reader of a header does not know where that ends.
const headerSlack = 64

// Part implements format.Remote.
func (s *groupSplit) Part() storage.Part {
	if !s.footer.file.Storage.IsRemote() {
		return storage.Part{}
	}
	part := storage.Part{File: s.footer.file}
	for _, leaf := range s.leaves {
		chunk := &s.footer.RowGroups[s.group].Columns[leaf].Meta
		part.Ranges = append(part.Ranges, rangeAt(chunk.start(), chunk.CompressedSize))
	}
	return part
}

func rangeAt(offset, length int64) storage.Range {
	return storage.Range{Start: offset, End: offset + min(length, 1<<50) + headerSlack}
}

// narrow reads the indexes of some row groups together, before any of their pages is fetched. It gives each split its
// candidates, and leaves out those that have none.
func (f *footer) narrow(ctx context.Context, splits []*groupSplit, predicates []format.Predicate) ([]*groupSplit, error) {
	indexes := storage.Part{File: f.file}
	for _, split := range splits {
		indexes.Ranges = f.appendIndexes(indexes.Ranges, &f.RowGroups[split.group], predicates)
	}
	if len(indexes.Ranges) == 0 {
		return splits, nil
	}
	file, err := indexes.Preload(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	const atOnce = 16
	err = parallel.Each(ctx, len(splits), atOnce, func(_ context.Context, i int) (err error) {
		var in input
		in.reset(file, f.file.Size)
		splits[i].candidates, err = f.candidateRows(&in, &f.RowGroups[splits[i].group], predicates)
		return in.confirmed(err)
	})
	splits = slices.DeleteFunc(splits, func(split *groupSplit) bool { return len(split.candidates) == 0 })
	return splits, storage.ReadError(f.file.Path, err)
}

// appendIndexes appends the ranges that candidateRows reads.
func (f *footer) appendIndexes(ranges []storage.Range, group *rowGroup, predicates []format.Predicate) []storage.Range {
	for _, p := range predicates {
		n := f.indexedLeaf(p)
		if n == nil {
			continue
		}
		chunk := &group.Columns[n.index]
		if canProbe(n, &chunk.Meta, p) {
			ranges = append(ranges, rangeAt(chunk.Meta.BloomFilterOffset, int64(chunk.Meta.BloomFilterLength)))
		}
		if f.hasPageIndex(n, chunk) {
			ranges = append(ranges, rangeAt(chunk.OffsetIndexOffset, int64(chunk.OffsetIndexLength)),
				rangeAt(chunk.ColumnIndexOffset, int64(chunk.ColumnIndexLength)))
		}
	}
	return ranges
}
