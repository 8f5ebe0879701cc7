package parquet

import (
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// entries are the levels of some part of a nested column. The zero entries stand for each row of a top-level column.
type entries struct {
	repetitions, definitions []int32
	// rows has, for each entry, its row in the part's vector, or -1 if something above is NULL or empty.
	rows []int32
}

func (e *entries) add(repetition, definition, row int32) {
	e.repetitions = append(e.repetitions, repetition)
	e.definitions = append(e.definitions, definition)
	e.rows = append(e.rows, row)
}

// shred calls leaf for each leaf of a vector, in order. The levels are the highest above the vector. A top-level
// leaf with no NULLs gets the zero entries.
func shred(v *vector.Vector, at entries, repetition, definition int32, optional bool,
	leaf func(*vector.Vector, entries) error) error {
	if definition == 0 {
		if v.Nulls == nil && !v.Type.IsNested() && v.Type != types.Variant {
			return leaf(v, at)
		}
		at = entries{vector.Zeros(v.Len()), vector.Zeros(v.Len()), vector.Sequence(v.Len())}
	}
	if optional {
		at, definition = at.withoutNulls(v), definition+1
	}
	if v.Type == types.Variant {
		parts := variant.Split(v).Children
		if err := leaf(parts[0], at); err != nil {
			return err
		}
		return leaf(parts[1], at)
	}
	switch v.Layout() {
	case vector.Spans:
		repetition, definition = repetition+1, definition+1
		at = at.items(vector.Values[vector.Span](v), repetition)
	case vector.Fields:
	case vector.Bool, vector.Int8, vector.Int16, vector.Int32, vector.Int64, vector.Float32, vector.Float64, vector.Int128,
		vector.Intervals, vector.Views:
		return leaf(v, at)
	}
	for i, child := range v.Children {
		isKey := v.Layout() == vector.Spans && i < len(v.Children)-1
		if err := shred(child, at, repetition, definition, !isKey, leaf); err != nil {
			return err
		}
	}
	return nil
}

func (e entries) withoutNulls(v *vector.Vector) entries {
	inner := entries{e.repetitions, make([]int32, len(e.rows)), make([]int32, len(e.rows))}
	for i, row := range e.rows {
		inner.definitions[i], inner.rows[i] = e.definitions[i], -1
		if row >= 0 && (v.Nulls == nil || !v.Nulls[row]) {
			inner.definitions[i], inner.rows[i] = e.definitions[i]+1, row
		}
	}
	return inner
}

func (e entries) items(spans []vector.Span, repetition int32) (inner entries) {
	count := 0
	for _, row := range e.rows {
		count++
		if row >= 0 {
			count += max(int(spans[row].Len)-1, 0)
		}
	}
	inner = entries{make([]int32, 0, count), make([]int32, 0, count), make([]int32, 0, count)}
	for i, row := range e.rows {
		if row < 0 || spans[row].Len == 0 {
			inner.add(e.repetitions[i], e.definitions[i], -1)
			continue
		}
		inner.add(e.repetitions[i], e.definitions[i]+1, spans[row].Offset)
		for item := int32(1); item < spans[row].Len; item++ {
			inner.add(repetition, e.definitions[i]+1, spans[row].Offset+item)
		}
	}
	return inner
}
