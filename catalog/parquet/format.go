package parquet

import (
	"context"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// Format reads Parquet files. It is a files.Format.
type Format struct{ footers *Footers }

// NewFormat returns a format that keeps footers in the cache.
func NewFormat(footers *Footers) *Format { return &Format{footers: footers} }

// Schema returns the columns of the first file or, with merge, those of all the files, matched by name.
func (f *Format) Schema(ctx context.Context, all []files.File, merge bool) (types.Schema, error) {
	if !merge {
		all = all[:1]
	}
	footers, err := files.Map(ctx, all, f.footers.get)
	if err != nil {
		return nil, err
	}
	merged := footers[0].root.typ
	for _, footer := range footers[1:] {
		var ok bool
		if merged, ok = mergeTypes(merged, footer.root.typ); !ok {
			return nil, types.ErrorClass("CANNOT_MERGE_SCHEMAS").Errorf("%s has %s, which does not go with the %s of "+
				"the files before it", footer.file.Path, footer.root.typ, merged)
		}
	}
	return merged.Fields(), nil
}

// mergeTypes returns a type that both can be read as, or the first and false.
func mergeTypes(a, b types.Type) (types.Type, bool) {
	if a.Equal(b) {
		return a, true
	}
	if !a.IsNested() || a.Kind() != b.Kind() {
		if _, err := widenerFor(&node{typ: b}, a); err == nil {
			return a, true
		} else if _, err := widenerFor(&node{typ: a}, b); err == nil {
			return b, true
		}
		return a, false
	}
	fields := slices.Clone(a.Fields())
	for _, field := range b.Fields() {
		var ok bool
		if at := fields.Index(field.Name); at < 0 {
			fields = append(fields, field)
		} else if fields[at].Type, ok = mergeTypes(fields[at].Type, field.Type); !ok {
			return a, false
		}
	}
	return catalog.WithFields(a, fields), true
}

// groupSplit is a row group.
type groupSplit struct {
	footer          *footer
	group           int
	stored, decoded int64 // the bytes of the wanted columns
}

func (s *groupSplit) Bytes() int64 { return s.stored }

// Splits returns the row groups whose statistics allow a match.
func (f *Format) Splits(_ context.Context, file files.File, scan *catalog.Scan) ([]catalog.Split, error) {
	footer, err := f.footers.get(file)
	if err != nil {
		return nil, err
	}
	var leaves []int
	for _, field := range scan.Columns {
		leaves = appendLeaves(leaves, footer.root.child(field.Name))
	}
	splits := make([]catalog.Split, 0, len(footer.RowGroups))
	for g, group := range footer.RowGroups {
		if group.Rows == 0 || !footer.mayMatch(g, scan.Predicates) {
			continue
		}
		split := &groupSplit{footer: footer, group: g}
		for _, leaf := range leaves {
			split.stored += group.Columns[leaf].Meta.CompressedSize
			split.decoded += group.Columns[leaf].Meta.UncompressedSize
		}
		split.stored, split.decoded = max(1, split.stored), max(0, split.decoded)
		splits = append(splits, split)
	}
	return splits, nil
}

func appendLeaves(leaves []int, n *node) []int {
	if n == nil {
		return leaves
	} else if len(n.children) == 0 {
		return append(leaves, n.index)
	}
	for _, child := range n.children {
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

// NewReader returns a reader of the splits.
func (f *Format) NewReader(scan *catalog.Scan, arena *memory.Arena) catalog.Reader {
	return &reader{scan: scan, input: input{arena: arena}}
}
