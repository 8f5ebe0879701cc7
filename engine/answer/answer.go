package answer

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// Answer is the rows of one run, in flat batches.
type Answer []*vector.Batch

// row has the floating-point numbers apart from the rest, as the order of a sum changes their last digits.
type row struct {
	exact   []byte
	numbers []number
	batch   *vector.Batch
	at      int
}

type number struct{ value, tolerance float64 }

// The share by which a DOUBLE and a FLOAT may differ.
const doubleTolerance, floatTolerance = 1e-9, 1e-5

// Difference says how an answer to an analyzed query differs from the expected one, or returns "".
func Difference(query logical.Plan, got, expected Answer) string {
	all := make([]int, len(query.Output()))
	for i := range all {
		all[i] = i
	}
	gotRows, expectedRows := got.rows(all), expected.rows(all)
	if len(gotRows) != len(expectedRows) {
		return fmt.Sprintf("%d rows in place of %d", len(gotRows), len(expectedRows))
	}
	slices.SortFunc(gotRows, compareRows)
	slices.SortFunc(expectedRows, compareRows)
	for i, r := range gotRows {
		if !r.matches(expectedRows[i]) {
			return fmt.Sprintf("the row %s in place of %s", r, expectedRows[i])
		}
	}
	keys := sortedColumns(query)
	if !slices.EqualFunc(got.rows(keys), expected.rows(keys), row.matches) {
		return "the rows in another order"
	}
	return ""
}

func (a Answer) rows(columns []int) (rows []row) {
	for _, batch := range a {
		for at := range batch.Len {
			r := row{batch: batch, at: at}
			for _, column := range columns {
				r.add(batch.Columns[column], at)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func (r *row) add(v *vector.Vector, at int) {
	v, at = v.Locate(at)
	if v.IsNull(at) {
		r.exact = append(r.exact, 0)
		return
	}
	r.exact = append(r.exact, 1)
	switch v.Layout() {
	case vector.Float64:
		r.numbers = append(r.numbers, number{v.Floating(at), doubleTolerance})
	case vector.Float32:
		r.numbers = append(r.numbers, number{v.Floating(at), floatTolerance})
	case vector.Fields:
		r.addChildren(v, at)
	case vector.Spans:
		span := vector.Values[vector.Span](v)[at]
		for k := range span.Len {
			r.exact = append(r.exact, 1)
			r.addChildren(v, int(span.Offset+k))
		}
		r.exact = append(r.exact, 0)
	case vector.Bool, vector.Int8, vector.Int16, vector.Int32, vector.Int64, vector.Int128, vector.Intervals,
		vector.Views:
		r.exact = vector.AppendKey(r.exact, v, at)
	}
}

func (r *row) addChildren(v *vector.Vector, at int) {
	for _, child := range v.Children {
		r.add(child, at)
	}
}

// compareRows rounds numbers first, so that their last digits do not decide which rows are paired.
func compareRows(a, b row) int {
	rounded := func(x, y number) int { return cmp.Compare(float32(x.value), float32(y.value)) }
	precise := func(x, y number) int { return cmp.Compare(x.value, y.value) }
	return cmp.Or(bytes.Compare(a.exact, b.exact),
		slices.CompareFunc(a.numbers, b.numbers, rounded), slices.CompareFunc(a.numbers, b.numbers, precise))
}

func (r row) matches(other row) bool {
	return bytes.Equal(r.exact, other.exact) && slices.EqualFunc(r.numbers, other.numbers, number.isNear)
}

func (n number) isNear(other number) bool {
	// Terms that cancel leave a remainder near 0, so small numbers get the tolerance of 1.
	scale := max(min(math.Abs(n.value), math.Abs(other.value)), 1)
	if math.IsInf(scale, 0) {
		return n.value == other.value
	}
	return cmp.Compare(n.value, other.value) == 0 || math.Abs(n.value-other.value) <= n.tolerance*scale
}

// String shows all the columns of the row.
func (r row) String() string {
	values := make([]string, len(r.batch.Columns))
	for i, column := range r.batch.Columns {
		values[i] = logical.FormatValue(column, r.at)
	}
	return "(" + strings.Join(values, ", ") + ")"
}
