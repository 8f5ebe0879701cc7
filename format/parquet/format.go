package parquet

import (
	"context"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Format reads Parquet files. It is a format.Decoding.
type Format struct {
	footers *Footers
	options Options
}

// NewFormat returns a format that keeps footers in the cache.
func NewFormat(footers *Footers, options Options) *Format {
	return &Format{footers: footers, options: options}
}

func (f *Format) footer(ctx context.Context, file storage.File) (*footer, error) {
	return f.footers.get(ctx, file, f.options)
}

// Schema returns the columns of the first file or, with merge, those of all the files, matched by name. It passes over
// the files that are empty or that skip allows it to, and gives nil if all of them are.
func (f *Format) Schema(ctx context.Context, all []storage.File, merge bool, skip *format.Skipper) (types.Schema, error) {
	step := 1
	if merge {
		step = max(1, len(all))
	}
	for some := range slices.Chunk(all, step) {
		footers, err := storage.MapFiles(ctx, some, func(file storage.File) (*footer, error) {
			if file.Size == 0 {
				return nil, nil
			}
			footer, err := f.footer(ctx, file)
			return footer, skip.Filter(file, err)
		})
		if err != nil {
			return nil, err
		}
		footers = slices.DeleteFunc(footers, func(f *footer) bool { return f == nil })
		if len(footers) > 0 {
			return mergedSchema(footers)
		}
	}
	return nil, nil
}

func mergedSchema(footers []*footer) (types.Schema, error) {
	merged := footers[0].collatedType()
	for _, footer := range footers[1:] {
		var ok bool
		merged, ok = mergeTypes(merged, footer.collatedType())
		if !ok {
			return nil, types.ErrorClass("CANNOT_MERGE_SCHEMAS").Errorf("%s has %s, which does not go with the %s of "+
				"the files before it", footer.file.Path, footer.collatedType(), merged)
		}
	}
	return append(types.Schema{}, nullsAsInts(merged).Fields()...), nil
}

// groupSplit is a row group, or some rows of one.
type groupSplit struct {
	footer          *footer
	group           int
	groupPosition   int64 // of the group's first row in the file
	rows            rowRange
	stored, decoded int64 // the bytes of the wanted columns in those rows
	repeated        int64 // the values in them beyond one for each row
	shared          *sharedPages
	// leaves are the wanted ones, which all splits of a file share.
	leaves []int
	// candidates, unless it is nil, is the rows that the file's indexes do not rule out.
	candidates []rowRange
}

func (s *groupSplit) Bytes() int64 { return s.stored }

// Rows implements format.Counted.
func (s *groupSplit) Rows() int64 { return int64(s.rows.end - s.rows.start) }

// Position implements format.Placed.
func (s *groupSplit) Position() int64 { return s.groupPosition + int64(s.rows.start) }

// Bounds implements format.Bounded.
func (s *groupSplit) Bounds(column types.Field) format.Bounds {
	return s.footer.boundsIn(s.group, column)
}

// A part of a row group has at least this many rows and decoded bytes, to repay the work on its dictionaries.
const (
	partRows  = 1 << 13
	partBytes = 1 << 17
)

// Divide implements format.Divisible.
func (s *groupSplit) Divide(n int) []format.Split {
	rows := s.rows.end
	n = min(n, rows/partRows, int(s.decoded/partBytes))
	if n < 2 || s.shared != nil {
		return []format.Split{s}
	}
	parts := make([]format.Split, n)
	shared := &sharedPages{}
	for i := range parts {
		part := *s
		part.rows, part.shared = rowRange{rows * i / n, rows * (i + 1) / n}, shared
		part.stored = s.stored / int64(n)
		part.decoded = s.decoded / int64(n)
		parts[i] = &part
	}
	return parts
}

// Splits returns the row groups whose statistics allow a match.
func (f *Format) Splits(ctx context.Context, file storage.File, scan *format.Scan) ([]format.Split, error) {
	if file.Size == 0 {
		return nil, nil
	}
	footer, err := f.footer(ctx, file)
	if err != nil {
		return nil, err
	}
	var leaves []int
	for _, field := range scan.Columns {
		leaves = appendLeaves(leaves, footer.root.child(field.Name), field.Type)
	}
	splits := make([]*groupSplit, 0, len(footer.RowGroups))
	var end int64
	for g, group := range footer.RowGroups {
		end += group.Rows
		if group.Rows == 0 || !footer.mayMatch(g, scan.Predicates) {
			continue
		}
		split := &groupSplit{footer: footer, group: g, groupPosition: end - group.Rows, rows: rowRange{0, int(group.Rows)}, leaves: leaves}
		for _, leaf := range leaves {
			split.stored += group.Columns[leaf].Meta.CompressedSize
			split.decoded += group.Columns[leaf].Meta.UncompressedSize
			split.repeated += min(max(group.Columns[leaf].Meta.Values-group.Rows, 0), 1<<40)
		}
		split.stored, split.decoded = max(1, split.stored), max(0, split.decoded)
		splits = append(splits, split)
	}
	if file.Storage.IsRemote() {
		splits, err = footer.narrow(ctx, splits, scan.Predicates)
	}
	scan.Counts().RowGroups.Add(int64(len(footer.RowGroups)))
	scan.Counts().SkippedRowGroups.Add(int64(len(footer.RowGroups) - len(splits)))
	all := make([]format.Split, len(splits))
	for i, split := range splits {
		all[i] = split
	}
	return all, err
}

// appendLeaves appends the leaves that are read to give a node as a type, which may have only some of its fields.
func appendLeaves(leaves []int, n *node, wanted types.Type) []int {
	if n == nil {
		return leaves
	}
	if wanted == types.Variant && n.storesVariant() {
		n = n.asStruct()
		wanted = n.typ
	}
	before := len(leaves)
	if wanted.IsNested() && wanted.Kind() == n.typ.Kind() {
		for i, field := range wanted.Fields() {
			stored := n.child(field.Name)
			if wanted.Kind() != types.KindStruct {
				stored = n.children[i]
			}
			leaves = appendLeaves(leaves, stored, field.Type)
		}
	}
	if len(leaves) == before {
		leaves = append(leaves, n.firstLeaf().index)
	}
	return leaves
}

// NewReader returns a reader of the splits.
func (f *Format) NewReader(scan *format.Scan, arena *memory.Arena) format.Reader {
	return &reader{scan: scan, input: input{arena: arena}}
}
