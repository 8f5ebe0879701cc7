package e2e

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

type figures struct{ Rows, Total int64 }

func observed(df *flint.DataFrame, seen *[]figures) *flint.DataFrame {
	return flint.ObserveMetrics(df, func(f figures) { *seen = append(*seen, f) },
		fn.Count(fn.Col("*")).As("rows"), fn.Sum(fn.Col("id")).As("total"))
}

func wantFigures(t *testing.T, seen *[]figures, want string) {
	t.Helper()
	if got := fmt.Sprint(*seen); got != want {
		t.Errorf("observed %s, want %s", got, want)
	}
	*seen = nil
}

func TestMetricsAreOfTheRowsThatAnActionRead(t *testing.T) {
	s, ctx := open(t), t.Context()
	var passes int64
	// Each pass gives other rows.
	source := flint.FromSeq(s, func(yield func(int64, error) bool) {
		passes++
		_ = yield(passes, nil) && yield(10*passes, nil)
	}).ToDF("id")
	var seen []figures
	df := observed(source, &seen)
	must(df.Schema(ctx))(t)
	must(df.Explain(ctx, flint.ExplainSimple))(t)
	wantFigures(t, &seen, "[]")
	wantRows(t, df, "[[1] [10]]")
	wantRows(t, df.Union(df).Limit(1), "[[2]]")
	wantRows(t, observed(df.Filter(fn.Col("id").Gt(5)), &seen), "[[30]]")
	wantFigures(t, &seen, "[{2 11} {2 22} {2 33} {1 30}]")

	wantError(t, df.SelectExpr("1 / (id - id)"), "DIVIDE_BY_ZERO")
	wantError(t, flint.ObserveMetrics(source, func(flint.Row) {}, fn.Col("id")), "MISSING_GROUP_BY", "observation_test.go")
	wantError(t, flint.ObserveMetrics(source, func(flint.Row) {}), "INVALID_ARGUMENT")
	wantClass(t, df.CreateTempView(ctx, "v"), types.UnsupportedFeature, "observed")
	wantClass(t, df.Unpersist(ctx), "INVALID_ARGUMENT")
	wantFigures(t, &seen, "[]")
	if used, _ := s.MemoryInUse(); used != 0 {
		t.Errorf("%d bytes are still cached", used)
	}
}

func TestMetricsOfAWriteAreFromBeforeIt(t *testing.T) {
	s, ctx := open(t), t.Context()
	folder := filepath.ToSlash(t.TempDir())
	table := "delta.`" + folder + "`"
	var seen []figures
	must(observed(s.Range(1, 4), &seen).Write().Format("delta").Save(ctx, folder))(t)
	doubled := observed(s.Table(table).SelectExpr("2 * id AS id"), &seen).Alias("n")
	must(doubled.MergeInto(table, fn.Expr("t.id = n.id")).TargetAlias("t").WhenNotMatched().InsertAll().Merge(ctx))(t)
	wantRows(t, s.Table(table).OrderBy(fn.Col("id")), "[[1] [2] [3] [4] [6]]")
	wantFigures(t, &seen, "[{3 6} {3 12}]")
}

func TestGoroutinesShareAnObservedDataFrame(t *testing.T) {
	s := open(t)
	var total atomic.Int64
	df := flint.ObserveMetrics(s.Range(0, 100), func(n int64) { total.Add(n) }, fn.Count(fn.Col("id")))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if n, err := df.Count(t.Context()); n != 100 || err != nil {
				t.Errorf("got %d, %v", n, err)
			}
		})
	}
	group.Wait()
	if used, _ := s.MemoryInUse(); total.Load() != 800 || used != 0 {
		t.Errorf("observed %d rows, and %d bytes are still cached", total.Load(), used)
	}
}
