package parquet

import (
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Summary is what a footer proves of a column over its whole file.
type Summary struct {
	// Min and Max are constants, or nil if they are not known.
	Min, Max *vector.Vector
	// Nulls is -1 if it is not known. A field counts as NULL where its struct is.
	Nulls int64
	// Fields follows those of a struct.
	Fields []Summary
}

// Summarize returns the number of rows in a file, and a summary of each of some columns.
func (f *Format) Summarize(ctx context.Context, file storage.File, columns types.Schema) (int64, []Summary, error) {
	footer, err := f.footer(ctx, file)
	if err != nil {
		return 0, nil, err
	}
	return footer.rows, footer.summarizeFields(footer.root, columns), nil
}

func (f *footer) summarizeFields(parent *node, fields types.Schema) []Summary {
	summaries := make([]Summary, len(fields))
	for i, field := range fields {
		n := parent.child(field.Name)
		switch {
		case n == nil || f.hasWrongChunkStatistics():
			summaries[i].Nulls = -1
		case n.typ.Kind() == types.KindStruct && field.Type.Kind() == types.KindStruct:
			summaries[i] = Summary{Nulls: -1, Fields: f.summarizeFields(n, field.Type.Fields())}
		case n.hasValues() && n.typ == field.Type:
			summaries[i] = f.summarizeLeaf(n)
		default:
			summaries[i].Nulls = -1
		}
	}
	return summaries
}

func (f *footer) summarizeLeaf(n *node) Summary {
	var s Summary
	var estimator format.Estimator
	bounds := f.boundsOf(n)
	isBounded := true
	for g, group := range f.RowGroups {
		nulls, isCounted := group.Columns[n.index].Meta.Statistics.Nulls.Get()
		if !isCounted || s.Nulls < 0 {
			s.Nulls = -1
		} else {
			s.Nulls += nulls
		}
		if isCounted && nulls == group.Rows {
			continue
		}
		isBounded = isBounded && !bounds.min.IsNull(g) && !bounds.max.IsNull(g) && vector.Compare(bounds.min, g, bounds.max, g) <= 0
		estimator.Add(format.Chunk{Bounds: format.Bounds{Min: bounds.min, Max: bounds.max, At: g}})
	}
	if !isBounded {
		return s
	}
	extremes := estimator.Result(1)
	s.Min = extremes.Min
	if !n.typ.IsFloating() || f.CreatedBy == writerName { // others leave NaN out of it
		s.Max = extremes.Max
	}
	return s
}
