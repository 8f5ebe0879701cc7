package e2e

import (
	"errors"
	"reflect"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/types"
)

// One core is enough for a query over an RDD over a query.
func TestDatasetToRDDAndBack(t *testing.T) {
	s, err := flint.Open(flint.Cores(1), flint.TempDir(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	type pair = rdd.Pair[int64, int64]
	pairs := flint.As[pair](s.SQL("SELECT id % 3 AS key, id AS value FROM range(10)")).RDD()
	sums := rdd.ReduceByKey(pairs, func(a, b int64) (int64, error) { return a + b, nil }, rdd.HashPartitioner[int64](4)).Cache()
	if err := flint.FromRDD(s, sums).DataFrame().CreateTempView(t.Context(), "sums"); err != nil {
		t.Fatal(err)
	}
	got, err := flint.Collect[pair](t.Context(), s.SQL("SELECT * FROM sums WHERE value > 12 ORDER BY key"))
	if want := []pair{{Key: 0, Value: 18}, {Key: 2, Value: 15}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if used, _ := s.MemoryInUse(); used == 0 {
		t.Error("a cached RDD does not count in the session's memory")
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if used, _ := s.MemoryInUse(); used != 0 {
		t.Errorf("%d bytes are in use after Close", used)
	}
	if _, err := sums.Count(t.Context()); !errors.Is(err, types.ErrorClass("SESSION_CLOSED")) {
		t.Errorf("after Close: %v", err)
	}
}
