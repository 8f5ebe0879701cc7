package frametest

import (
	"context"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint"
	"github.com/flint/flint/flinttest"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

// Source is a source of one partition, which a function gives.
type Source[T any] func(wanted flint.Pushdown, yield func(T, error) bool)

// Partitions implements flint.Source.
func (s Source[T]) Partitions(_ context.Context, wanted flint.Pushdown) ([]iter.Seq2[T, error], error) {
	return []iter.Seq2[T, error]{func(yield func(T, error) bool) { s(wanted, yield) }}, nil
}

// Record returns the record of a JSON array of objects.
func Record(t *testing.T, schema *arrow.Schema, rows string) arrow.RecordBatch {
	t.Helper()
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// CheckSourcesAndMetrics joins two sources whose columns come at run time, and observes one of them.
func CheckSourcesAndMetrics(t *testing.T, s *flint.Session) {
	t.Helper()
	pays := flint.FromRowSource(s, types.Schema{{Name: "id", Type: types.Int}, {Name: "pay", Type: types.BigInt}},
		Source[flint.Row](func(_ flint.Pushdown, yield func(flint.Row, error) bool) {
			_ = yield(flint.Row{1, 30}, nil) && yield(flint.Row{2, 20}, nil)
		}))
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int32}, {Name: "name", Type: arrow.BinaryTypes.String}}, nil)
	record := Record(t, schema, `[{"id": 2, "name": "bo"}, {"id": 3, "name": "cy"}]`)
	names := flint.FromArrowSource(s, schema, Source[arrow.RecordBatch](func(_ flint.Pushdown, yield func(arrow.RecordBatch, error) bool) {
		yield(record, nil)
	}))
	var sums []int64
	observed := flint.ObserveMetrics(pays, func(sum int64) { sums = append(sums, sum) }, fn.Sum(pay))
	joined := names.JoinUsing(observed, []string{"id"}, flint.Inner)
	for range 2 {
		flinttest.Equal(t, joined, s.SQL("SELECT 2 AS id, 'bo' AS name, 20L AS pay"))
	}
	if !slices.Equal(sums, []int64{50, 50}) {
		t.Errorf("observed %v", sums)
	}
	var tree strings.Builder
	if err := names.PrintSchema(t.Context(), &tree); err != nil || !strings.Contains(tree.String(), " |-- id: integer (nullable = true)\n") {
		t.Errorf("got %q, %v", &tree, err)
	}
}
