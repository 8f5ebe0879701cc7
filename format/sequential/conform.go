package sequential

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const errMismatch types.ErrorClass = "FAILED_READ_FILE.COLUMN_TYPE_MISMATCH"

func nulls(t types.Type, n int) *vector.Vector {
	v := vector.New(t)
	v.AppendNulls(n)
	return v
}

// conform returns a file's values as the type of a column, unless that would change any of them.
func conform(v *vector.Vector, column types.Field) (*vector.Vector, error) {
	from, to := v.Type, column.Type
	out := vector.New(to)
	var fits bool
	switch {
	case from.Equal(to):
		return v, nil
	case from == types.Null:
		return nulls(to, v.Len()), nil
	case from.IsNested() && from.Kind() == to.Kind():
		return conformNested(v, column)
	case from.Kind() == to.Kind() && from.Kind() != types.KindDecimal:
		// The files have no collations, no units of intervals, and no precision of times.
		out.Reference(v)
		out.Type = to
		return out, nil
	case from == types.Float && to == types.Double:
		fits = convert[float64](out, v, v.Floating)
	case !from.IsInteger():
		fits = false
	case to == types.TinyInt:
		fits = convert[int8](out, v, v.Integer)
	case to == types.SmallInt:
		fits = convert[int16](out, v, v.Integer)
	case to == types.Int:
		fits = convert[int32](out, v, v.Integer)
	default:
		fits = to == types.BigInt && convert[int64](out, v, v.Integer)
	}
	if !fits {
		return nil, errMismatch.Errorf("the column %s holds %s, which cannot be read as %s", column.Name, from, to)
	}
	return out, nil
}

// convert fills out with the values of v, and reports whether all fit.
func convert[To vector.Integer | float64, From int64 | float64](out, v *vector.Vector, value func(row int) From) bool {
	out.Reset(v.Len())
	values := vector.Values[To](out)
	for row := range v.Len() {
		if v.IsNull(row) {
			out.SetNull(row)
			continue
		}
		values[row] = To(value(row))
		if int64(values[row]) != int64(value(row)) {
			return false
		}
	}
	return true
}

// conformNested matches fields by name. Those that a file lacks are NULL.
func conformNested(v *vector.Vector, column types.Field) (_ *vector.Vector, err error) {
	out := vector.New(column.Type)
	out.Reset(v.Len())
	out.MergeNulls(v)
	if v.Layout() == vector.Spans {
		copy(vector.Values[vector.Span](out), vector.Values[vector.Span](v))
	}
	for i, field := range column.Type.Fields() {
		at := position(v.Type.Fields(), field.Name)
		if at < 0 {
			out.Children[i] = nulls(field.Type, v.Len())
			continue
		}
		out.Children[i], err = conform(v.Children[at], types.Field{Name: column.Name + "." + field.Name, Type: field.Type})
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}
