package remote_test

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/frametest"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/sqldriver"
	"github.com/flint/flint/types"
)

// newDatabase keeps a test's tables apart from whatever else the server has.
func newDatabase(t *testing.T, s *flint.Session) {
	t.Helper()
	name := "flint_" + rand.Text()
	exec(t, s, "CREATE DATABASE "+name+byServer(" LOCATION '"+filepath.ToSlash(t.TempDir())+"'", ""))
	exec(t, s, "USE "+name)
	t.Cleanup(func() {
		_, err := s.Exec(context.Background(), "DROP DATABASE "+name+" CASCADE")
		check(t, err)
	})
}

func explain(t *testing.T, df *flint.DataFrame, mode flint.ExplainMode) string {
	t.Helper()
	plan, err := df.Explain(t.Context(), mode)
	check(t, err)
	return plan
}

func TestVariablesAndVariants(t *testing.T) {
	s := onSpark(t)
	exec(t, s, "DECLARE VARIABLE n INT DEFAULT 7")
	wantRows(t, s.SQL("EXECUTE IMMEDIATE 'SELECT n + ?' USING 1"), "[[8]]")
	wantRows(t, s.SQL(`SELECT parse_json('{"a": 2}'):a::int AS a`).SelectExpr("a + 1", `parse_json('{"b": 4}'):b::int`), "[[3 4]]")
	wantRows(t, s.SQL("SELECT parse_json('[1, 2]') AS v"), "[[[1,2]]]")
}

func TestACommandRunsOnlyAtAnAction(t *testing.T) {
	s := onSpark(t)
	newDatabase(t, s)
	exec(t, s, "CREATE TABLE t (a INT) USING parquet")
	insert := s.SQL("INSERT INTO t VALUES (?), (2)", 1)
	_, err := insert.Schema(t.Context())
	wantClass(t, err, types.UnsupportedFeature, "only a query")
	wantClass(t, failure(t, insert.Limit(1)), types.UnsupportedFeature, "only a query")
	if plan := explain(t, insert, flint.ExplainSimple); !strings.Contains(plan, byServer("InsertInto", "Physical Plan")) {
		t.Errorf("the plan is\n%s", plan)
	}
	count := s.SQL("SELECT count(*) FROM t")
	wantRows(t, count, "[[0]]")
	wantRows(t, insert, "[]")
	wantRows(t, count, "[[2]]")
}

func TestWrites(t *testing.T) {
	s, ctx, folder := onSpark(t), t.Context(), filepath.Join(t.TempDir(), "it's ${out}")
	newDatabase(t, s)
	rows := s.Range(0, 4).WithColumn("odd", fn.Col("id").Mod(2))
	for _, target := range []struct {
		save   func(flint.Writer) (flint.Result, error)
		read   *flint.DataFrame
		exists types.ErrorClass
	}{
		{func(w flint.Writer) (flint.Result, error) { return w.JSON(ctx, folder) },
			s.Read().Schema("id INT, `a b` STRUCT<`c.d`: INT>").JSON(strings.ReplaceAll(folder, "{out}", "*")), "PATH_ALREADY_EXISTS"},
		{func(w flint.Writer) (flint.Result, error) { return w.SaveAsTable(ctx, "t") }, s.Table("t"), "TABLE_OR_VIEW_ALREADY_EXISTS"},
	} {
		w := rows.Write().PartitionBy("odd").Option("compression", "gzip")
		for _, step := range []struct {
			mode           flint.SaveMode
			written, total int64
		}{{flint.ErrorIfExists, 4, 4}, {flint.Ignore, 0, 4}, {flint.Append, 4, 8}, {flint.Overwrite, 4, 4}} {
			result, err := target.save(w.Mode(step.mode))
			check(t, err)
			if total, err := target.read.Count(ctx); total != step.total || result.Rows != step.written {
				t.Errorf("mode %d writes %+v and leaves %d rows (%v), want %+v", step.mode, result, total, err, step)
			}
		}
		_, err := target.save(w)
		wantClass(t, err, target.exists, "")
	}
	if files, _ := filepath.Glob(filepath.Join(filepath.Dir(folder), "*", "odd=1", "*.json.gz")); len(files) == 0 {
		t.Error("the files are not partitioned and compressed")
	}
	_, err := s.SQL("SELECT 9, 1").Write().Mode(flint.Overwrite).InsertInto(ctx, "t")
	check(t, err)
	checkpoint, err := s.Table("t").Checkpoint(ctx, "file://"+filepath.ToSlash(t.TempDir()))
	check(t, err)
	exec(t, s, "DROP TABLE t")
	wantRows(t, checkpoint, "[[9 1]]")
}

func TestViewsAndSettingsOfSessions(t *testing.T) {
	s := onSpark(t, flint.Conf("spark.sql.ansi.enabled", "false"), flint.Conf("spark.driver.maxResultSize", "1m"))
	wantRows(t, s.SQL("SELECT 1 / 0"), "[[<nil>]]")
	wantClass(t, failure(t, s.Range(0, 200_000)), "RESULT_TOO_LARGE", "")
	view := s.SQL("SELECT * FROM `a.b`")
	check(t, s.Range(0, 1).CreateTempView(t.Context(), "`a.b`"))
	wantClass(t, s.Range(0, 1).CreateTempView(t.Context(), "`a.b`"), "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "")
	wantRows(t, view, "[[0]]")
	check(t, s.Range(5, 6).CreateOrReplaceTempView(t.Context(), "`a.b`"))
	wantRows(t, view, "[[5]]")

	exec(t, s, "SET TIME ZONE 'Asia/Kolkata'")
	child := s.NewSession()
	exec(t, s, "RESET")
	wantClass(t, failure(t, child.Table("`a.b`")), "TABLE_OR_VIEW_NOT_FOUND", "")
	for session, want := range map[*flint.Session]string{s: "00:00:00", child: "05:30:00"} {
		var text strings.Builder
		df := session.SQL("SELECT timestamp_seconds(0) AS t, 1 / 0 AS n")
		check(t, df.Print(t.Context(), &text, flint.PrintOptions{Format: "csv"}))
		rows, err := flint.Collect[struct{ T time.Time }](t.Context(), df)
		if check(t, err); !strings.Contains(text.String(), want) || rows[0].T.Format(time.TimeOnly) != want {
			t.Errorf("got %q and %v, want %s", &text, rows, want)
		}
	}
	check(t, child.Close())
	wantClass(t, failure(t, child.Range(0, 1)), "SESSION_CLOSED", "")
	wantClass(t, failure(t, onSpark(t, flint.Conf("spark.sql.shuffle.partitions", "many")).Range(0, 1)), "INVALID_CONF_VALUE", "many")
}

func TestSourcesAndMetricsOnSpark(t *testing.T) { frametest.CheckSourcesAndMetrics(t, onSpark(t)) }

func TestCacheAndExplain(t *testing.T) {
	s := onSpark(t)
	cached := flint.FromSlice(s, []int64{1, 2, 3}).Repartition(2).Cache()
	large := cached.Filter(cached.Col("value").Gt(1))
	for mode, part := range map[flint.ExplainMode]string{
		flint.ExplainSimple: byServer("InMemoryTableScan", "Filter"), flint.ExplainExtended: "== Analyzed Logical Plan ==",
		flint.ExplainCost: "== Optimized Logical Plan ==", flint.ExplainFormatted: "(1) ",
		flint.ExplainAnalyze: byServer("Filter (rows: 2)", " (rows: 2)"),
	} {
		if plan := explain(t, large, mode); !strings.Contains(plan, part) {
			t.Errorf("%q is not in\n%s", part, plan)
		}
	}
	check(t, cached.Unpersist(t.Context()))
	if plan := explain(t, large, flint.ExplainSimple); strings.Contains(plan, "InMemory") {
		t.Errorf("the rows are still cached:\n%s", plan)
	}
}

func TestResultsStream(t *testing.T) {
	s := onSpark(t)
	var sum int64
	for row, err := range flint.Rows[struct{ ID int64 }](t.Context(), s.SQL("SELECT id, repeat('x', 1000) FROM range(20000)")) {
		check(t, err)
		sum += row.ID
	}
	if sum != 20000*19999/2 {
		t.Errorf("the sum is %d", sum)
	}
	cursor, err := s.Range(7, 100_000).Open(t.Context())
	check(t, err)
	if row, err := cursor.Next(); err != nil || row[0] != int64(7) {
		t.Errorf("the first row is %v, %v", row, err)
	}
	check(t, cursor.Close())

	db := sqldriver.Open(s)
	var text string
	check(t, db.QueryRowContext(t.Context(), "SELECT upper(?)", "it's").Scan(&text))
	if check(t, db.Close()); text != "IT'S" {
		t.Errorf("database/sql gives %q", text)
	}
}

// A job that went on would hold every core for days, and the next one would never end.
func TestCancellingFreesTheServer(t *testing.T) {
	s := onSpark(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = flint.Observe(ctx, func(p flint.Progress) {
		if p.Tasks == 1000 {
			cancel()
		}
	})
	if _, err := s.Exec(ctx, "SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 1000)"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	wantRows(t, s.SQL("SELECT sum(id) FROM range(4)"), "[[6]]")
}

func TestLongParametersKeepTheClass(t *testing.T) {
	wantClass(t, failure(t, onSpark(t).SQL("SELECT int(repeat('x', 5000))")), "CAST_INVALID_INPUT", "xxx")
}
