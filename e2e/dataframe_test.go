package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/frametest"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/types"

	fn "github.com/flint/flint/functions"
)

func open(t *testing.T, options ...flint.Option) *flint.Session {
	t.Helper()
	options = append([]flint.Option{flint.Warehouse(t.TempDir()), flint.Conf("spark.sql.session.timeZone", "UTC")}, options...)
	s, err := flint.Open(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = s.Close()
		if used, _ := s.MemoryInUse(); used != 0 {
			t.Errorf("%d bytes are in use after Close", used)
		}
	})
	return s
}

// must returns a check of a result that has a value and an error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantRows(t *testing.T, df *flint.DataFrame, want string) {
	t.Helper()
	if got := fmt.Sprint(must(flint.Collect[flint.Row](t.Context(), df))(t)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func wantError(t *testing.T, df *flint.DataFrame, class types.ErrorClass, parts ...string) {
	t.Helper()
	_, err := flint.Collect[flint.Row](t.Context(), df)
	wantClass(t, err, class, parts...)
}

func wantClass(t *testing.T, err error, class types.ErrorClass, parts ...string) {
	t.Helper()
	if !errors.Is(err, class) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got %v, want %s with %q", err, class, parts)
	}
}

func TestDataFrames(t *testing.T) {
	columnIDs := regexp.MustCompile(`#\d+`)
	for _, batchRows := range []string{"4096", "1"} {
		s := open(t, flint.Conf("flint.batch.rows", batchRows), flint.Conf("flint.optimizer.validate", "true"))
		for _, c := range frametest.Cases(t, s) {
			t.Run(c.Name, func(t *testing.T) {
				if c.Check(t); c.SQL == "" {
					return
				}
				plan := func(df *flint.DataFrame) string {
					return columnIDs.ReplaceAllString(must(df.Explain(t.Context(), flint.ExplainSimple))(t), "")
				}
				if got, want := plan(c.Frame), plan(s.SQL(c.SQL)); got != want {
					t.Errorf("the DataFrame has the plan\n%s\nand its SQL has\n%s", got, want)
				}
			})
		}
	}
}

func TestMistakesShowAtAnAction(t *testing.T) {
	s := open(t)
	ids, id := s.Range(0, 3), fn.Col("id")
	for class, frames := range map[types.ErrorClass][]*flint.DataFrame{
		"UNRESOLVED_COLUMN":             {ids.Select(fn.Col("di")), ids.FillNulls(1, "di"), ids.Select(ids.Col("di"))},
		"PARSE_SYNTAX_ERROR":            {s.SQL("SELEC").Limit(1), ids.SelectExpr("1 +"), s.Read().Schema("a (").CSV("x")},
		"INVALID_ATTRIBUTE_NAME_SYNTAX": {ids.Select(fn.Col("a..b")), s.Table("`t")},
		"AMBIGUOUS_COLUMN_REFERENCE":    {ids.Join(ids, ids.Col("id").Eq(ids.Col("id")), flint.Inner)},
		"ENCODER_NOT_FOUND":             {ids.Filter(id.Eq(func() {})), flint.FromSlice(s, []chan int{nil})},
		"UNSUPPORTED_FEATURE":           {s.SQL("DROP TABLE t").Limit(1)},
		"PATH_NOT_FOUND":                {s.Read().Parquet(filepath.Join(t.TempDir(), "absent"))},
		"INVALID_ARGUMENT": {
			ids.Select(flint.Column{}), ids.Select(id.Desc()), ids.Select(id.Otherwise(1)), ids.Select(id.Distinct()), ids.Drop(id.Add(1)),
			ids.Sample(math.NaN(), 0), ids.Union(open(t).Range(0, 1)), ids.Union(nil), ids.Select(flint.Function{}.Call(id)), s.Read().JSON(),
		},
	} {
		for _, df := range frames {
			wantError(t, df, class)
		}
	}
}

func TestParameters(t *testing.T) {
	s := open(t)
	wantRows(t, s.SQL("SELECT ?, ? + 1, ?", "it's ?", 1, nil), "[[it's ? 2 <nil>]]")
	wantRows(t, s.SQL("SELECT id FROM range(9) WHERE id IN (:ids) LIMIT :n", sql.Named("ids", []int{3, 5, 7}), sql.Named("n", 2)), "[[3] [5]]")
	wantRows(t, s.SQL("SELECT id FROM range(9) WHERE id IN (?)", []int{}), "[]")
	wantRows(t, s.SQL("SELECT ? AS a", 1).Union(s.SQL("SELECT ? AS a", 2)), "[[1] [2]]")
	wantError(t, s.SQL("SELECT ?, ?", 1), "UNBOUND_SQL_PARAMETER")
	must(s.Exec(t.Context(), "CREATE TABLE t AS SELECT id FROM range(?)", 3))(t)
	if plan := must(s.SQL("SELECT * FROM t WHERE id = ?", 2).Explain(t.Context(), flint.ExplainSimple))(t); !strings.Contains(plan, "EqualTo(id, 2)") {
		t.Errorf("the parameter is not pushed to the scan:\n%s", plan)
	}
}

func TestSaveModes(t *testing.T) {
	s, ctx, folder := open(t), t.Context(), filepath.Join(t.TempDir(), "out")
	rows := s.Range(0, 4).WithColumn("odd", fn.Col("id").Mod(2))
	for _, target := range []struct {
		save   func(flint.Writer) (flint.Result, error)
		read   *flint.DataFrame
		exists types.ErrorClass
	}{
		{func(w flint.Writer) (flint.Result, error) { return w.Parquet(ctx, folder) }, s.Read().Parquet(folder), "PATH_ALREADY_EXISTS"},
		{func(w flint.Writer) (flint.Result, error) { return w.SaveAsTable(ctx, "t") }, s.Table("t"), "TABLE_OR_VIEW_ALREADY_EXISTS"},
	} {
		w := rows.Write().PartitionBy("odd")
		if result := must(target.save(w))(t); result != (flint.Result{Rows: 4, Files: 2}) {
			t.Errorf("wrote %+v", result)
		}
		_, err := target.save(w)
		wantClass(t, err, target.exists)
		for _, step := range []struct {
			mode flint.SaveMode
			rows int64
		}{{flint.Ignore, 4}, {flint.Append, 8}, {flint.Overwrite, 4}} {
			must(target.save(w.Mode(step.mode)))(t)
			if got := must(target.read.Count(ctx))(t); got != step.rows {
				t.Errorf("mode %d leaves %d rows, want %d", step.mode, got, step.rows)
			}
		}
	}
	must(s.SQL("SELECT 9, 1").Write().Mode(flint.Overwrite).InsertInto(ctx, "t"))(t)
	wantRows(t, s.Table("t"), "[[9 1]]")
	must(rows.Limit(1).Write().File(ctx, folder+".csv"))(t)
	wantRows(t, s.Read().Option("HEADER", "true").Schema("a INT, b BOOLEAN").CSV(folder+".csv").Select(fn.Col("a")), "[[0]]")
}

func TestFileSystems(t *testing.T) {
	s := open(t)
	one, two := fstest.MapFS{"d/a.csv": {Data: []byte("x\n1\n")}}, fstest.MapFS{"d/a.csv": {Data: []byte("x\n2\n")}}
	total := func(files fs.FS) *flint.DataFrame {
		return s.Read().FS(files).Detect("d").GroupBy().Agg(fn.Sum(fn.Col("x")))
	}
	wantRows(t, total(one).Union(total(two)), "[[1] [2]]")

	path := filepath.Join(t.TempDir(), "a.parquet")
	must(s.Range(0, 5).ToDF("x").Write().File(t.Context(), path))(t)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(must(archive.Create("d/a.parquet"))(t).Write(must(os.ReadFile(path))(t)))(t)
	must(0, archive.Close())(t)
	wantRows(t, total(must(zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len())))(t)), "[[10]]")
}

func TestCache(t *testing.T) {
	s, ctx := open(t, flint.MemoryLimit(32<<20)), t.Context()
	var calls atomic.Int64
	counted := flint.Func1(func(id int64) (int64, error) { calls.Add(1); return id, nil })
	value := counted.Call(fn.Col("id")).As("v")
	noise := fn.Expr("xxhash64(id)") // takes 8 bytes a row, however it is encoded
	wantCalls := func(df *flint.DataFrame, rows, want int64) {
		t.Helper()
		wantRows(t, df.GroupBy().Agg(fn.Sum(fn.Col("a.v"))), fmt.Sprintf("[[%d]]", rows*(rows-1)/2))
		if got := calls.Swap(0); got != want {
			t.Errorf("%d rows were computed, want %d", got, want)
		}
	}
	for _, rows := range []int64{10, 3_000_000} { // the second goes partly to disk
		cached := s.Range(0, rows).Select(value, noise).Alias("a").Cache()
		must(cached.Schema(ctx))(t)
		if calls.Load() != 0 {
			t.Error("Schema ran the query")
		}
		wantCalls(cached, rows, rows)
		wantCalls(cached, rows, 0)
		must(0, cached.Unpersist(ctx))(t)
		if used, _ := s.MemoryInUse(); used != 0 {
			t.Errorf("%d bytes are left", used)
		}
		wantCalls(cached, rows, rows)
	}

	for level, computedAgain := range map[rdd.StorageLevel]int64{rdd.DiskOnly: 0, rdd.MemoryOnly: 3_000_000} {
		kept := s.Range(0, 3_000_000).Select(value, noise).Alias("a").Persist(level)
		must(kept.Count(ctx))(t)
		calls.Store(0)
		wantCalls(kept, 3_000_000, computedAgain)
	}

	// A sort takes the memory of cached rows. They go to disk if they may, and are otherwise computed again.
	for level, computedAgain := range map[rdd.StorageLevel]int64{rdd.MemoryAndDisk: 0, rdd.MemoryOnly: 1_000_000} {
		large := s.Range(0, 1_000_000).Select(value, noise).Alias("a").Persist(level)
		wantCalls(large, 1_000_000, 1_000_000)
		before, _ := s.MemoryInUse()
		wantRows(t, s.SQL("SELECT * FROM range(0, 2000000, 1, 1) ORDER BY -id OFFSET 1999999"), "[[0]]")
		if after, _ := s.MemoryInUse(); after >= before {
			t.Errorf("%s: the cache held %d bytes before the sort, and %d after it", level, before, after)
		}
		wantCalls(large, 1_000_000, computedAgain)
		must(0, large.Unpersist(ctx))(t)
	}

	must(s.Exec(ctx, "CREATE TABLE t AS SELECT 1 AS a"))(t)
	table := s.Table("t").Select(fn.Col("a"), fn.Col("a").Add(1).As("a")).Cache()
	wantRows(t, table, "[[1 2]]")
	must(s.Exec(ctx, "INSERT OVERWRITE t SELECT 5"))(t)
	wantRows(t, table, "[[5 6]]")
	checkpoint := must(table.Checkpoint(ctx, t.TempDir()))(t)
	must(s.Exec(ctx, "DROP TABLE t"))(t)
	wantRows(t, checkpoint, "[[5 6]]")
}
