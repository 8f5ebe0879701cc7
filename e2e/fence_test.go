//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/web"
)

const notAllowed = "PATH_NOT_ALLOWED"

// enterFolders makes a working folder with data, which is to be allowed, and data2, which is not. The test fails if
// anything in data2 changes.
func enterFolders(t *testing.T) (root string) {
	root = t.TempDir()
	t.Chdir(root)
	for _, path := range []string{
		"data/a.csv", "data/mixed/a.csv", "data/parts/p=1/a.csv", "data2/a.csv", "data2/p=2/a.csv",
	} {
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))(t)
		must(0, os.WriteFile(path, []byte("n\n1\n"), 0o666))(t)
	}
	for link, target := range map[string]string{
		"data/inner.csv": "a.csv", "data/file.csv": "../data2/a.csv", "data/folder": "../data2",
		"data/dangling.csv": "../data2/new.csv", "data/mixed/b.csv": "../../data2/a.csv",
		"data/parts/p=2": "../../data2/p=2",
	} {
		must(0, os.Symlink(target, link))(t)
	}
	keepUnchanged(t, filepath.Join(root, "data2"))
	return root
}

func keepUnchanged(t *testing.T, folder string) {
	contents := func() map[string]string {
		found := map[string]string{}
		must(0, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path) // a folder has none
			found[path] = string(data)
			return err
		}))(t)
		return found
	}
	before := contents()
	t.Cleanup(func() {
		if after := contents(); !maps.Equal(before, after) {
			t.Errorf("%v has become %v", before, after)
		}
	})
}

func wantFenced(t *testing.T, s *flint.Session, statements ...string) {
	t.Helper()
	for _, text := range statements {
		t.Run(text, func(t *testing.T) { wantError(t, s.SQL(text), notAllowed) })
	}
}

func TestFenceConfinesReads(t *testing.T) {
	root := enterFolders(t)
	s := open(t, flint.AllowPath("data"))
	for _, path := range []string{
		"data/a.csv", "data/inner.csv", "data2/../data/a.csv", "data/{a,b}.csv", "data/a*",
		"file://" + root + "/data/a.csv",
	} {
		wantRows(t, s.SQL("FROM '"+path+"'"), "[[1]]")
	}
	for _, path := range []string{
		"data2/a.csv", "data2", ".", "-", "data/../data2/a.csv", "data/file.csv", "data/folder", "data/folder/a.csv",
		"data/dangling.csv", "data/mixed", "data/parts", "data/f*.csv", "data/*/p=2", "data*/a.csv",
		"data/{..,x}/data2/a.csv",
		"data/{../data2,x}/*", "data/{folder,x}/*.csv", "data/**/a.csv", root + "/data2/a.csv",
		"file:" + root + "/data2/a.csv",
		"file://" + root + "/data/../data2/a.csv", "memory://b/a.csv",
	} {
		wantFenced(t, s, "FROM '"+path+"'")
	}
	wantFenced(t, s,
		"FROM csv.`data2/a.csv`", "DESCRIBE QUERY FROM 'data2/a.csv'", "EXPLAIN FROM 'data2/a.csv'",
		"CREATE TEMP VIEW v USING csv OPTIONS (path 'data2')", "CACHE TABLE c AS FROM 'data2/a.csv'",
		"CREATE TEMP VIEW v USING csv OPTIONS (path 'data2/p=2', basePath 'data')",
		"CREATE TEMP VIEW v USING csv OPTIONS (path 'data/mixed', ignoreCorruptFiles true, ignoreMissingFiles true)",
	)
	wantError(t, s.NewSession().Read().CSV("data/a.csv", "data2/a.csv"), notAllowed)
	wantRows(t, s.Read().Option("basePath", root).Option("header", "true").CSV("data/parts/p=1"), "[[1 1]]")
	_, err := rdd.TextFile(s.RDDs(), "data/file.csv", 0).Count(t.Context())
	wantClass(t, err, notAllowed)
}

func TestFenceDoesNotTellWhatIsOutside(t *testing.T) {
	enterFolders(t)
	outside := t.TempDir()
	must(0, os.WriteFile(outside+"/file", nil, 0o666))(t)
	must(0, os.Mkdir(outside+"/folder", 0o777))(t)
	must(0, syscall.Mkfifo(outside+"/pipe", 0o666))(t)
	must(0, os.Symlink(outside, "data/out"))(t)
	s := open(t, flint.AllowPath("data"))
	for _, layout := range []string{
		"FROM '" + outside + "//%s'", "FROM 'data/out/%s'", "FROM 'data/out/%s/x'", "FROM 'data/{out,x}/%s'",
		"FROM 'data/{out,x}/%s/*'", "COPY (SELECT 1) TO 'data/out/%s'", "CREATE TABLE t (n INT) LOCATION 'data/out/%s'",
	} {
		messages := map[string]bool{}
		for _, name := range []string{"file", "folder", "pipe", "nothing"} {
			_, err := s.Exec(t.Context(), fmt.Sprintf(layout, name))
			wantClass(t, err, notAllowed)
			messages[strings.ReplaceAll(fmt.Sprint(err), "/"+name, "/NAME")] = true
		}
		if len(messages) > 1 {
			t.Errorf("the errors differ: %v", messages)
		}
	}
}

func TestFenceDoesNotTellWhereALinkLeads(t *testing.T) {
	enterFolders(t)
	s := open(t, flint.AllowPath("data"))
	for _, target := range []string{"data2", "data2/a.csv", "nothing"} {
		must(0, os.RemoveAll("data/t"))(t)
		must(0, os.Mkdir("data/t", 0o777))(t)
		must(0, os.Symlink("../../"+target, "data/t/link"))(t)
		wantFenced(t, s, "FROM csv.`data/t`", "FROM 'data/t/*/x'", "FROM 'data/t/**/x'")
		must(0, os.Rename("data/t/link", "data/t/_flint_commit"))(t)
		wantError(t, s.SQL("FROM 'data/t'"), "TASK_WRITE_FAILED", "not a plain file")
	}
}

func TestFenceConfinesWrites(t *testing.T) {
	enterFolders(t)
	s := open(t, flint.AllowPath("data"), flint.Warehouse("data"))
	for _, path := range []string{
		"data2/b.csv", "data/../data2/b.csv", "data/file.csv", "data/dangling.csv", "data/folder/b.csv",
	} {
		wantFenced(t, s, "COPY (SELECT 1) TO '"+path+"'")
	}
	for _, path := range []string{
		"data2", "data2/new", "data/folder", "data/folder/new/deep", "data/dangling.csv", "data/..",
	} {
		wantFenced(t, s, "INSERT OVERWRITE DIRECTORY '"+path+"' USING csv SELECT 1",
			"CREATE TABLE x (n INT) LOCATION '"+path+"'", "CREATE TABLE x OPTIONS (path '"+path+"') AS SELECT 1 AS n")
	}
	execAll(t, s, "COPY (SELECT 2 AS n) TO 'data/new/b.csv'",
		"INSERT OVERWRITE DIRECTORY 'data/mixed' USING json SELECT 3 AS n",
		"CREATE TABLE t (n INT, p STRING) USING csv PARTITIONED BY (p)",
		"INSERT INTO t VALUES (4, '/../../../data2')", "ALTER TABLE t ADD PARTITION (p = '/../../../data2/x')",
		"ALTER TABLE t PARTITION (p = '/../../../data2') RENAME TO PARTITION (p = '/../../../data2/y')")
	wantRows(t, s.SQL("FROM 'data/new/b.csv', 'data/mixed', t"), "[[2 3 4 /../../../data2/y]]")
	wantError(t, s.SQL("CREATE DATABASE d LOCATION 'data2'"), "UNSUPPORTED_FEATURE")

	// A partition's folder is a link that leads outside.
	execAll(t, s, "CREATE TABLE parts (n INT, p INT) USING csv PARTITIONED BY (p) LOCATION 'data/parts'")
	wantFenced(t, s, "ALTER TABLE parts SET LOCATION 'data2'", "ALTER TABLE parts SET LOCATION 'data/folder'")
	for _, text := range []string{
		"INSERT INTO parts VALUES (5, 2)", "INSERT OVERWRITE parts PARTITION (p = 2) VALUES (5)", "FROM parts",
	} {
		if _, err := s.Exec(t.Context(), text); err == nil {
			t.Errorf("%s succeeded", text)
		}
	}
}

func TestFenceHoldsForWhatWasStoredBeforeIt(t *testing.T) {
	enterFolders(t)
	execAll(t, open(t, flint.Warehouse("house")), "CREATE VIEW v AS FROM 'data2/a.csv'",
		"CREATE TABLE t (n STRING, p INT) USING csv PARTITIONED BY (p) LOCATION 'data2'")
	s := open(t, flint.Warehouse("house"), flint.AllowPath("data"))
	wantFenced(t, s, "FROM v", "FROM t", "INSERT INTO t VALUES ('a', 1)", "INSERT OVERWRITE t VALUES ('a', 2)",
		"SHOW PARTITIONS t", "ANALYZE TABLE t COMPUTE STATISTICS", "CACHE TABLE t",
		"ALTER TABLE t ADD PARTITION (p = 3)")
	execAll(t, s, "CREATE TABLE own AS SELECT 1", "DROP TABLE t")
	for _, name := range []string{"own/_flint_table.json", "own/_flint_commit", "d.db/_flint_database.json"} {
		wantError(t, s.SQL("COPY (SELECT 1 AS version) TO 'house/"+name+"' (FORMAT json)"), "INVALID_LOCATION",
			"is kept")
	}
}

func TestWarehouseOutsideTheFence(t *testing.T) {
	root := enterFolders(t)
	execAll(t, open(t, flint.Warehouse("")), "CREATE TABLE t AS SELECT 1", "CREATE VIEW v AS SELECT 2",
		"CREATE DATABASE d", "CREATE TABLE d.t AS SELECT 3")
	keepUnchanged(t, filepath.Join(root, "flint-warehouse"))
	s := open(t, flint.Warehouse(""), flint.AllowPath("data"))
	wantFenced(t, s, "CREATE TABLE t (n INT)", "CREATE TABLE u AS SELECT 1", "CREATE OR REPLACE VIEW v AS SELECT 1",
		"CREATE TABLE u USING csv LOCATION 'data/a.csv'", "CREATE DATABASE d", "CREATE DATABASE e")
	for _, text := range []string{
		"FROM t", "FROM v", "FROM d.t", "FROM unknown", "DESCRIBE t", "DROP TABLE t", "DROP VIEW v",
		"ALTER TABLE t RENAME TO u",
		"INSERT INTO t VALUES (1)",
	} {
		wantError(t, s.SQL(text), "TABLE_OR_VIEW_NOT_FOUND")
	}
	wantError(t, s.SQL("DROP DATABASE d CASCADE"), "SCHEMA_NOT_FOUND")
	wantRows(t, s.SQL("SHOW DATABASES"), "[[default]]")
	execAll(t, s, "CREATE TEMP VIEW w AS FROM 'data/a.csv'")
	wantRows(t, s.SQL("SHOW TABLES"), "[[ w true]]")

	// Links in a warehouse that is allowed.
	must(0, os.Symlink("../flint-warehouse/v", "data/v"))(t)
	must(0, os.Symlink("../flint-warehouse/d.db", "data/d.db"))(t)
	s = open(t, flint.Warehouse("data"), flint.AllowPath("data"))
	wantError(t, s.SQL("FROM v"), "TABLE_OR_VIEW_NOT_FOUND")
	wantError(t, s.SQL("USE d"), "SCHEMA_NOT_FOUND")
	wantFenced(t, s, "CREATE OR REPLACE VIEW v AS SELECT 1", "CREATE DATABASE d")

	wantRows(t, open(t, flint.Warehouse(""), flint.AllowPath(".")).SQL("FROM t, v, d.t"), "[[1 2 3]]")
}

func TestFenceFixesTheSettingsOfStores(t *testing.T) {
	s := open(t, flint.AllowPath(t.TempDir()), flint.Conf("fs.s3a.endpoint.region", "here")).NewSession()
	for _, text := range []string{
		"SET fs.s3a.endpoint.region=there", "SET `spark.hadoop.fs.s3a.bucket.b.endpoint.region` = there",
		"RESET fs.s3a.endpoint.region", "EXPLAIN ANALYZE SET fs.s3a.endpoint.region=there",
	} {
		wantError(t, s.SQL(text), "CANNOT_MODIFY_CONFIG")
	}
	execAll(t, s, "SET spark.sql.ansi.enabled=false", "RESET")
	wantRows(t, s.SQL("SET fs.s3a.endpoint.region"), "[[fs.s3a.endpoint.region here]]")
}

func TestFenceInAStore(t *testing.T) {
	memory := flint.Store(&store.Memory{})
	free := open(t, memory)
	for _, folder := range []string{"b/data", "b/data2", "b2/data"} {
		execAll(t, free, "COPY (SELECT 1 AS n) TO 'memory://"+folder+"/a.csv'")
	}
	s := open(t, memory, flint.AllowPath("memory://b/data/"))
	execAll(t, s, "COPY (SELECT 2 AS n) TO 'memory://b/data/b.csv'")
	wantRows(t, s.SQL("SELECT sum(n) FROM 'memory://b/data/*.csv'"), "[[3]]")
	for _, path := range []string{
		"b", "b/data2", "b2/data", "b/data/../data2", "b/data*", "b/data/{../data2,x}", "{b,b2}/data",
	} {
		wantFenced(t, s, "FROM 'memory://"+path+"'")
	}
	wantFenced(t, s, "COPY (SELECT 2) TO 'memory://b/data2/a.csv'",
		"CREATE TABLE t (n INT) LOCATION 'memory://b/data2'",
		"INSERT OVERWRITE DIRECTORY 'memory://b/data/../data2' USING csv SELECT 2")
	wantRows(t, free.SQL("FROM 'memory://b/data2'"), "[[1]]")
}

func TestFenceOnTheWeb(t *testing.T) {
	var strays atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/data/a.csv":
			http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("n\n1\n"))
		case "/data/moved.csv":
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(http.StatusFound)
		default:
			strays.Add(1)
		}
	}))
	defer server.Close()
	s := open(t, flint.Store(web.New()), flint.AllowPath(server.URL+"/data"))
	wantRows(t, s.SQL("FROM '"+server.URL+"/data/moved.csv?to=a.csv'"), "[[1]]")
	for _, rest := range []string{
		"/data2/a.csv", "/data/../a.csv", "/data/%2e%2E/a.csv", "/data/..%2fa.csv", "/data/%252e%252e/a.csv",
		"/data/..;/a.csv",
		"/a.csv?/data/a.csv", "?/data/a.csv", "/data/moved.csv?to=../a.csv",
		"/data/moved.csv?to=/data/%252e%252e/a.csv",
		"/data/moved.csv?to=" + other.URL + "/data/a.csv",
		"@" + strings.TrimPrefix(other.URL, "http://") + "/data/a.csv",
	} {
		wantFenced(t, s, "FROM '"+server.URL+rest+"'")
	}
	if n := strays.Load(); n != 0 {
		t.Errorf("%d requests went outside the fence", n)
	}
}
