package command_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

func TestNamesAndValuesStayInTheirFolder(t *testing.T) {
	s := open(t, t.TempDir())
	for _, name := range []string{"`../x`", "`..`", "`a/b`", "`_flint_commit`", "`.`"} {
		s.expectError("CREATE TABLE "+name+" (n INT)", "INVALID_SCHEMA_OR_RELATION_NAME")
		s.expectError("CREATE DATABASE "+name, "INVALID_SCHEMA_OR_RELATION_NAME")
		s.expectError("DROP TABLE "+name, "TABLE_OR_VIEW_NOT_FOUND")
	}
	if left := tree(t, s.dir); left != nil {
		t.Fatalf("statements that failed made %v", left)
	}
	s.run("CREATE TABLE t (n INT, `../p` STRING) PARTITIONED BY (`../p`)",
		`INSERT INTO t VALUES (1, '../../x'), (2, '/x'), (3, '..'), (4, 'a\\b%2F'), (5, 'x._COPYING_')`)
	s.expect("TABLE t", `1|../../x, 2|/x, 3|.., 4|a\b%2F, 5|x._COPYING_`)
	for _, path := range tree(t, s.dir) {
		if strings.HasSuffix(path, ".parquet") && filepath.ToSlash(filepath.Dir(filepath.Dir(path))) != "warehouse/t" {
			t.Errorf("%s is outside the table", path)
		}
	}
	s.expectError("INSERT INTO t VALUES (6, 'short'), (7, repeat('long', 100))", commit.ErrWrite)
	s.expect("SELECT count(*) FROM t", "5")
}

func TestDroppingAnExternalTableDeletesNoData(t *testing.T) {
	for _, location := range []string{"$DIR/data", "$DIR/warehouse/d.db/t", "$DIR/warehouse/d.db/t/inside"} {
		s := open(t, t.TempDir())
		s.run("CREATE DATABASE d", "CREATE TABLE d.t LOCATION '"+location+"' AS SELECT 1 AS n", "DROP TABLE d.t",
			"CREATE TABLE d.t LOCATION '"+location+"'", "INSERT INTO d.t VALUES (2)")
		s.expectError("TRUNCATE TABLE d.t", "UNSUPPORTED_FEATURE")
		s.run("DROP DATABASE d CASCADE")
		s.expect("FROM '"+location+"'", "1, 2")
	}
}

func TestFilesThatAreNotFlintsAreKept(t *testing.T) {
	s := open(t, t.TempDir())
	s.run("COPY (SELECT 1 AS n) TO '$DIR/warehouse/t/mine.csv'", "CREATE TABLE u (n INT)")
	s.expectError("CREATE TABLE t AS SELECT 2 AS n", "LOCATION_ALREADY_EXISTS")
	s.expectError("ALTER TABLE u RENAME TO t", "LOCATION_ALREADY_EXISTS")
	s.expectError("INSERT OVERWRITE DIRECTORY '$DIR' USING csv SELECT 2", "INVALID_LOCATION")
	s.expectError("COPY (SELECT 1 / 0) TO '$DIR/warehouse/t/mine.csv'", "DIVIDE_BY_ZERO")
	s.expect("FROM '$DIR/warehouse/t/mine.csv'", "1")
}

func TestSuccessIsMarkedLast(t *testing.T) {
	s := open(t, t.TempDir())
	isMarked := func(folder string) bool {
		_, err := os.Stat(filepath.Join(s.dir, folder, "_SUCCESS"))
		return err == nil
	}
	s.run("INSERT OVERWRITE DIRECTORY '$DIR/out' USING parquet SELECT 1 AS n", "CREATE TABLE t LOCATION '$DIR/out'")
	s.hook = func(name string) error {
		if (name == "move" || name == "remove") && isMarked("out") {
			t.Errorf("the folder is marked before a %s", name)
		}
		return nil
	}
	for _, statement := range []string{"INSERT OVERWRITE DIRECTORY '$DIR/out' USING parquet SELECT 2 AS n", "INSERT OVERWRITE t VALUES (3)"} {
		if s.run(statement); !isMarked("out") || s.outcome.FilesWritten != 1 {
			t.Errorf("%s leaves %v, and reports %+v", statement, tree(t, s.dir), s.outcome)
		}
	}
	s.expect("TABLE t", "3")
}

func TestThousandPartitionsInASmallBudget(t *testing.T) {
	s := openWithin(t, t.TempDir(), 32<<20)
	s.run("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, repeat(string(id), 20) AS s, id % 1000 AS p FROM range(400000)")
	if s.outcome.RowsWritten != 400000 || s.outcome.FilesWritten != 1000 {
		t.Errorf("the write reports %+v", s.outcome)
	}
	s.expect("SELECT count(DISTINCT p), sum(id), count_if(id % 1000 = p AND s = repeat(string(id), 20)) FROM t", "1000|79999800000|400000")
}

func TestFilesKeepTheQuerysOrder(t *testing.T) {
	s := open(t, t.TempDir())
	s.run("INSERT OVERWRITE DIRECTORY '$DIR/out' USING csv OPTIONS (maxRecordsPerFile 200000) " +
		"SELECT id FROM range(0, 450000, 1, 7) ORDER BY -id")
	var all []byte
	for _, name := range tree(t, filepath.Join(s.dir, "out")) {
		data, err := os.ReadFile(filepath.Join(s.dir, "out", name))
		if all = append(all, data...); err != nil {
			t.Fatal(err)
		}
	}
	var want []byte
	for id := 449999; id >= 0; id-- {
		want = append(strconv.AppendInt(want, int64(id), 10), '\n')
	}
	if !slices.Equal(all, want) || s.outcome.FilesWritten != 3 {
		t.Errorf("%d files hold %d bytes, which are not the %d of the rows in order", s.outcome.FilesWritten, len(all), len(want))
	}
}

func TestCacheFollowsOtherWriters(t *testing.T) {
	s := openWithin(t, t.TempDir(), 16<<20)
	s.run("CREATE TABLE t AS SELECT 1 AS n", "CACHE TABLE v AS SELECT n, rand() AS r FROM t")
	s.expect("TABLE v", s.run("TABLE v"))
	open(t, s.dir).run("INSERT INTO t VALUES (2)")
	s.expect("SELECT n FROM v", "1, 2")
	s.run("CACHE TABLE large AS SELECT id FROM range(5000000)")
	s.expect("SELECT sum(id) FROM large", "12499997500000")
	if s.run("CLEAR CACHE"); s.Budget.Used() != 0 {
		t.Errorf("%d bytes are still cached", s.Budget.Used())
	}
}

// The folder testdata/version1 was written by the first release, and is never to be changed.
func TestVersion1Opens(t *testing.T) {
	s := open(t, t.TempDir())
	if err := os.CopyFS(filepath.Join(s.dir, "warehouse"), os.DirFS("testdata/version1")); err != nil {
		t.Fatal(err)
	}
	s.run("INSERT INTO shop.sale (id, region) VALUES (3, 'west')")
	s.expect("TABLE shop.sale", "1|9.99|[{a}]|east, 2|0.50|null|null, 3|1.00|null|west")
	s.expect("TABLE totals", "11.49")
	s.expect("SHOW TBLPROPERTIES shop.sale", "owner|sales")
	s.expect("TABLE interrupted", "2, 3")

	path := filepath.Join(s.dir, "warehouse", "totals", "_flint_table.json")
	for text, class := range map[string]types.ErrorClass{
		`{"version": 2, "columns": "new"}`: commit.ErrVersion, `{"version": 1}`: "CORRUPTED_CATALOG_METADATA", `{"vers`: "CORRUPTED_CATALOG_METADATA",
	} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		s.expectError("TABLE totals", class)
		s.expectError("CREATE OR REPLACE VIEW totals AS SELECT 1 AS n", class)
	}
}
