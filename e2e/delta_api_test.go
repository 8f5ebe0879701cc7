package e2e

import (
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldriver"

	fn "github.com/flint/flint/functions"
)

type assignments = map[string]fn.Column

// stockTable makes a Delta table at a path, and returns its name.
func stockTable(t *testing.T, s *flint.Session) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "it's v1.0")
	rows := s.SQL("SELECT * FROM VALUES (1, 10), (2, 20), (3, 30), (4, 40) AS v(id, n)")
	must(rows.Write().Format("delta").Save(t.Context(), path))(t)
	return "delta.`" + path + "`"
}

func wantRowsByID(t *testing.T, df *flint.DataFrame, want string) {
	t.Helper()
	wantRows(t, df.OrderBy(fn.Col("id")), want)
}

func wantChanges(t *testing.T, got, want flint.Changes) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFormatWithLoadAndSave(t *testing.T) {
	s, ctx := open(t), t.Context()
	for _, format := range []string{"Parquet", "json", "DELTA"} {
		path := filepath.Join(t.TempDir(), "t")
		w, read := s.Range(0, 2).Write().Format(format), s.Read().Format(format).Load(path)
		for _, step := range []struct {
			mode    flint.SaveMode
			written int64
			want    string
		}{
			{flint.ErrorIfExists, 2, "[[0] [1]]"}, {flint.Ignore, 0, "[[0] [1]]"},
			{flint.Append, 2, "[[0] [0] [1] [1]]"}, {flint.Overwrite, 2, "[[0] [1]]"},
		} {
			if result := must(w.Mode(step.mode).Save(ctx, path))(t); result.Rows != step.written {
				t.Errorf("%s in mode %d writes %+v, want %d rows", format, step.mode, result, step.written)
			}
			wantRowsByID(t, read, step.want)
		}
		if _, err := w.Save(ctx, path); err == nil {
			t.Errorf("%s: the default mode writes to a folder that exists", format)
		}
	}
}

func TestMistakesWithFormatsAndChanges(t *testing.T) {
	s, ctx, path := open(t), t.Context(), filepath.Join(t.TempDir(), "a.csv")
	ids, always := s.Range(0, 1), fn.Lit(true)
	wantError(t, s.Read().Load(path), "INVALID_ARGUMENT", "Format")
	wantError(t, s.Read().Format("delta").Load(), "INVALID_ARGUMENT", "path")
	wantError(t, s.Read().Schema("a INT").Table("t"), "INVALID_ARGUMENT", "Schema")
	wantError(t, s.Read().FS(fstest.MapFS{}).Table("t"), "INVALID_ARGUMENT", "FS")
	_, err := ids.Write().Save(ctx, path)
	wantClass(t, err, "INVALID_ARGUMENT", "Format")
	_, err = ids.Write().Format("delta").File(ctx, path)
	wantClass(t, err, "INVALID_ARGUMENT", "extension")

	table := stockTable(t, s)
	_, err = s.Modify(table).Delete(ctx, fn.Column{})
	wantClass(t, err, "INVALID_ARGUMENT", "zero value")
	_, err = s.Modify(table).Update(ctx, always, nil)
	wantClass(t, err, "INVALID_ARGUMENT", "no column")
	_, err = s.Modify("a..b").Delete(ctx, always)
	wantClass(t, err, "INVALID_ATTRIBUTE_NAME_SYNTAX")
	_, err = ids.MergeInto(table, always).Merge(ctx)
	wantClass(t, err, "NO_MERGE_ACTION_SPECIFIED")
	_, err = ids.MergeInto(table, always).WhenMatched().Update(assignments{"`n": always}).
		WhenNotMatched().InsertAll().Merge(ctx)
	wantClass(t, err, "INVALID_ATTRIBUTE_NAME_SYNTAX")
	_, err = s.Range(0, 2).MergeInto(table, always).WhenMatched().Update(assignments{"n": fn.Lit(0)}).Merge(ctx)
	wantClass(t, err, "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE")
	wantRowsByID(t, s.Table(table), "[[1 10] [2 20] [3 30] [4 40]]")
}

func TestFolderTablesDropNoOptionOfDelta(t *testing.T) {
	s, ctx := open(t), t.Context()
	must(s.Range(0, 2).Write().SaveAsTable(ctx, "plain"))(t)
	if _, err := s.Read().Option("versionAsOf", "0").Table("plain").Count(ctx); err == nil {
		t.Error("a table without versions is read as of one")
	}
	replace := s.Range(0, 1).Write().Mode(flint.Overwrite).Option("replaceWhere", "id = 0")
	if _, err := replace.InsertInto(ctx, "plain"); err == nil {
		t.Error("a folder table takes replaceWhere")
	}
	_, err := s.Modify("plain").Delete(ctx, fn.Lit(true))
	wantClass(t, err, "UNSUPPORTED_FEATURE", "CONVERT TO DELTA")
	wantRowsByID(t, s.Table("plain"), "[[0] [1]]")
}

func TestReadingOldVersions(t *testing.T) {
	s, ctx, path := open(t), t.Context(), t.TempDir()
	for i := range int64(3) {
		w := s.Range(i, i+1).Write().Format("delta").Mode(flint.Append)
		must(w.Save(ctx, path))(t)
		must(w.SaveAsTable(ctx, "t"))(t)
	}
	second := s.Read().Format("delta").Option("versionAsOf", "1")
	for _, df := range []*flint.DataFrame{second.Load(path), second.Table("t"), second.Table("delta.`" + path + "`")} {
		wantRowsByID(t, df, "[[0] [1]]")
	}
	wantRowsByID(t, s.Table("t"), "[[0] [1] [2]]")
	wantError(t, second.Option("versionAsOf", "3").Table("t"), "DELTA_VERSION_NOT_FOUND")
	wantError(t, s.Read().Option("timestampAsOf", "2999-01-01").Table("t"), "DELTA_TIMESTAMP_GREATER_THAN_COMMIT")
}

func TestReadingTheChangeFeed(t *testing.T) {
	s := open(t)
	execAll(t, s, "CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
		"INSERT INTO t VALUES (1), (2)", "DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (3)")
	feed := s.Read().Option("readChangeFeed", "true").Option("startingVersion", "2").Option("endingVersion", "2")
	wantRows(t, feed.Table("t").SelectExpr("id", "_change_type", "_commit_version"), "[[1 delete 2]]")
}

func TestOptionsOfDeltaWrites(t *testing.T) {
	ctx := t.Context()
	for name, save := range map[string]func(w flint.Writer, path string) (flint.Result, error){
		"Save":        func(w flint.Writer, path string) (flint.Result, error) { return w.Save(ctx, path) },
		"SaveAsTable": func(w flint.Writer, _ string) (flint.Result, error) { return w.SaveAsTable(ctx, "t") },
		"InsertInto":  func(w flint.Writer, _ string) (flint.Result, error) { return w.InsertInto(ctx, "t") },
	} {
		t.Run(name, func(t *testing.T) {
			s, path := open(t), t.TempDir()
			execAll(t, s,
				"CREATE TABLE t (id INT, day INT) USING delta PARTITIONED BY (day) LOCATION '"+filepath.ToSlash(path)+"'",
				"INSERT INTO t VALUES (1, 1), (2, 2)")
			writer := func(mode flint.SaveMode, items string) flint.Writer {
				return s.SQL("SELECT " + items).Write().Format("delta").Mode(mode)
			}
			write := func(w flint.Writer, want string) {
				t.Helper()
				must(save(w, path))(t)
				wantRowsByID(t, s.Table("t"), want)
			}
			write(writer(flint.Overwrite, "3 id, 1 day").Option("replaceWhere", "day = 1"), "[[2 2] [3 1]]")
			write(writer(flint.Overwrite, "4 id, 2 day").Option("partitionOverwriteMode", "dynamic"), "[[3 1] [4 2]]")
			once := writer(flint.Append, "5 id, 3 day").Option("txnAppId", "job").Option("txnVersion", "7")
			write(once, "[[3 1] [4 2] [5 3]]")
			write(once, "[[3 1] [4 2] [5 3]]")
			wider := writer(flint.Append, "6 id, 3 day, 'x' note")
			if _, err := save(wider, path); err == nil {
				t.Error("a new column is taken without mergeSchema")
			}
			write(wider.Option("mergeSchema", "true"), "[[3 1 <nil>] [4 2 <nil>] [5 3 <nil>] [6 3 x]]")
		})
	}
}

func TestSavingByNameAndOverwritingTheSchema(t *testing.T) {
	s, ctx, path := open(t), t.Context(), t.TempDir()
	read := s.Read().Format("delta").Load(path)
	must(s.SQL("SELECT 1 id, 10 n").Write().Format("delta").Save(ctx, path))(t)
	must(s.SQL("SELECT 20 n, 2 id").Write().Format("delta").Mode(flint.Append).Save(ctx, path))(t)
	other := s.SQL("SELECT 'a' id, true ok").Write().Format("delta").Mode(flint.Overwrite)
	if _, err := other.Save(ctx, path); err == nil {
		t.Error("other columns are taken without overwriteSchema")
	}
	wantRowsByID(t, read, "[[1 10] [2 20]]")
	must(other.Option("overwriteSchema", "true").Option("userMetadata", "anew").Save(ctx, path))(t)
	wantRows(t, read, "[[a true]]")
	history := s.SQL("DESCRIBE HISTORY delta.`" + path + "` LIMIT 1")
	if got := must(flint.Collect[struct{ UserMetadata string }](ctx, history))(t); got[0].UserMetadata != "anew" {
		t.Errorf("the last commit has %+v", got)
	}
}

func TestUpdateAndDeleteWithColumns(t *testing.T) {
	s, ctx := open(t), t.Context()
	name, id, n := stockTable(t, s), fn.Col("id"), fn.Col("n")
	table := s.Modify(name)
	swapped := must(table.Update(ctx, id.Gt(2), assignments{"id": n, "n": id}))(t)
	wantChanges(t, swapped, flint.Changes{Affected: 2, Updated: 2})
	wantRowsByID(t, s.Table(name), "[[1 10] [2 20] [30 3] [40 4]]")
	isListed := fn.Expr("EXISTS (SELECT 1 FROM range(2) r WHERE r.id = x.id)").Or(fn.Col("x.n").Eq(4))
	wantChanges(t, must(table.Alias("x").Delete(ctx, isListed))(t), flint.Changes{Affected: 2, Deleted: 2})
	wantChanges(t, must(table.Delete(ctx, id.In()))(t), flint.Changes{})
	wantRowsByID(t, s.Table(name), "[[2 20] [30 3]]")

	execAll(t, s, "CREATE TABLE nested USING delta AS SELECT named_struct('a', 1, 'b.c', 2) AS s")
	must(s.Modify("nested").Update(ctx, fn.Lit(true), assignments{"s.`b.c`": fn.Col("s.a").Add(6)}))(t)
	wantRows(t, s.SQL("SELECT s.* FROM nested"), "[[1 7]]")
}

func TestMergeWithEveryClause(t *testing.T) {
	s := open(t)
	table := stockTable(t, s)
	execAll(t, s, "INSERT INTO "+table+" VALUES (5, 50), (6, 60)")
	source := s.SQL("SELECT * FROM VALUES (1, 0), (2, 2), (3, 3), (7, 7), (8, 8), (9, 9) AS v(id, n)")
	id, n := source.Col("id"), source.Col("n")
	changes := must(source.MergeInto(table, fn.Col("t.id").Eq(id)).TargetAlias("t").
		WhenMatched(n.Eq(0)).Delete().
		WhenMatched(n.Gt(1), n.Lt(3)).UpdateAll().
		WhenMatched().Update(assignments{"n": fn.Col("t.n").Add(n)}).
		WhenNotMatched(id.Eq(7)).InsertAll().
		WhenNotMatched(id.Eq(8)).Insert(assignments{"id": id}).
		WhenNotMatchedBySource(fn.Col("t.id").Eq(4)).Delete().
		WhenNotMatchedBySource(fn.Col("t.id").Eq(5)).Update(assignments{"n": fn.Lit(-1)}).
		Merge(t.Context()))(t)
	wantChanges(t, changes, flint.Changes{Affected: 7, Updated: 3, Deleted: 2, Inserted: 2})
	wantRowsByID(t, s.Table(table), "[[2 2] [3 33] [5 -1] [6 60] [7 7] [8 <nil>]]")
}

func TestMergeWritersShareNothing(t *testing.T) {
	s, ctx := open(t), t.Context()
	table, never := stockTable(t, s), fn.Lit(false)
	source := s.SQL("SELECT 1 id, 11 n, 'x' note").Alias("s")
	// Three clauses leave room for a fourth in their slice.
	start := source.MergeInto(table, fn.Expr("t.id = s.id")).TargetAlias("t").
		WhenMatched(never).Delete().WhenMatched(never).Delete().WhenMatched(never).Delete()
	update, remove := start.WhenMatched().UpdateAll(), start.WhenMatched().Delete()
	evolve := update.WithSchemaEvolution()
	must(update.Merge(ctx))(t)
	wantRows(t, s.Table(table).Filter(fn.Expr("id = 1")), "[[1 11]]")
	must(evolve.Merge(ctx))(t)
	wantRows(t, s.Table(table).Filter(fn.Expr("id = 1")), "[[1 11 x]]")
	wantChanges(t, must(remove.Merge(ctx))(t), flint.Changes{Affected: 1, Deleted: 1})
}

func TestAMergeThatLostCanBeTriedAgain(t *testing.T) {
	type item struct{ ID, N int32 }
	s, rival, ctx := open(t), open(t), t.Context()
	table := stockTable(t, s)
	// The rival commits while the merge reads its source.
	interfere := sync.OnceValue(func() error {
		_, err := rival.Exec(ctx, "INSERT INTO "+table+" VALUES (5, 50)")
		return err
	})
	source := flint.FromSeq(s, func(yield func(item, error) bool) { yield(item{5, 1}, interfere()) }).Alias("s")
	merge := source.MergeInto(table, fn.Expr("t.id = s.id")).TargetAlias("t").
		WhenMatched().Update(assignments{"n": fn.Expr("t.n + s.n")}).
		WhenNotMatched().InsertAll()
	_, err := merge.Merge(ctx)
	wantClass(t, err, "DELTA_CONCURRENT_APPEND")
	wantChanges(t, must(merge.Merge(ctx))(t), flint.Changes{Affected: 1, Updated: 1})
	wantRows(t, s.Table(table).Filter(fn.Expr("id = 5")), "[[5 51]]")
}

func TestATransactionIDMakesAnUpdateHappenOnce(t *testing.T) {
	s := open(t)
	table := stockTable(t, s)
	for _, want := range []int64{4, 0} {
		child := s.NewSession()
		execAll(t, child,
			"SET spark.databricks.delta.write.txnAppId = job", "SET spark.databricks.delta.write.txnVersion = 1")
		changes := must(child.Modify(table).Update(t.Context(), fn.Lit(true), assignments{"n": fn.Expr("n + 1")}))(t)
		wantChanges(t, changes, flint.Changes{Affected: want, Updated: want})
	}
	wantRowsByID(t, s.Table(table), "[[1 11] [2 21] [3 31] [4 41]]")
}

func TestRowsAffectedThroughTheDriver(t *testing.T) {
	s := open(t)
	table, db := stockTable(t, s), sqldriver.Open(s)
	defer func() { _ = db.Close() }()
	for _, c := range []struct {
		statement string
		want      int64
	}{
		{"UPDATE " + table + " SET n = 0 WHERE id < ?", 2},
		{"DELETE FROM " + table + " WHERE id = ?", 1},
		{"DELETE FROM " + table + " WHERE id = ?", 0},
		{"INSERT INTO " + table + " VALUES (?, 1), (9, 9)", 2},
		{"MERGE INTO " + table + " t USING range(?) s ON t.id = s.id WHEN MATCHED THEN DELETE " +
			"WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)", 3},
	} {
		result := must(db.ExecContext(t.Context(), c.statement, 3))(t)
		if got := must(result.RowsAffected())(t); got != c.want {
			t.Errorf("%s affects %d rows, want %d", c.statement, got, c.want)
		}
	}
	wantRowsByID(t, s.Table(table), "[[0 <nil>] [3 1] [4 40] [9 9]]")
}
