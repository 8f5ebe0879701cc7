package iceberg

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	ice "github.com/apache/iceberg-go"
)

func isCommit(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.Contains(r.URL.Path, "/tables/")
}

// atNextCommit has a function take the place of the catalog, once.
func (s session) atNextCommit(instead func(http.ResponseWriter, *http.Request, http.Handler)) {
	s.catalog.interceptWith(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if !isCommit(r) {
			serve.ServeHTTP(w, r)
			return
		}
		s.catalog.interceptWith(nil)
		s.endTurns()
		instead(w, r, serve)
	})
}

// endTurns lets another session commit at once, as a program would that takes no turns.
func (s session) endTurns() {
	paths, _ := filepath.Glob(s.catalog.root + "/*/metadata/*.avro")
	for _, path := range paths {
		if text, _ := os.ReadFile(path); bytes.HasPrefix(text, []byte("Flint is committing")) {
			s.check(os.Remove(path))
		}
	}
}

func TestAnotherWriterComesFirst(t *testing.T) {
	const conflict = ""
	for _, c := range []struct{ ours, theirs, want string }{
		{"INSERT INTO t VALUES (3, 'a')", "DELETE FROM t WHERE k = 'a'", "2 | b; 3 | a"},
		{"INSERT OVERWRITE t VALUES (3, 'a')", "INSERT INTO t VALUES (4, 'b')", "3 | a"},
		{"UPDATE t SET n = 5 WHERE k = 'a'", "UPDATE t SET n = 6 WHERE k = 'b'", "5 | a; 6 | b"},
		{"UPDATE t SET n = 5 WHERE k = 'a'", "INSERT INTO t VALUES (4, 'a')", conflict},
		{"DELETE FROM t WHERE n = 1", "UPDATE t SET n = 7 WHERE n = 1", conflict},
		{"INSERT INTO t SELECT max(n) + 1, 'c' FROM t", "INSERT INTO t VALUES (3, 'c')", conflict},
		{"MERGE INTO t USING (SELECT 3 AS n, 'c' AS k) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT *", "INSERT INTO t VALUES (3, 'c')", conflict},
		{"INSERT INTO t VALUES (3, 'a')", "CREATE OR REPLACE TABLE t AS SELECT 1 AS other", conflict},
		{"CREATE OR REPLACE TABLE t AS SELECT 1 AS other", "INSERT INTO t VALUES (3, 'a')", conflict},
	} {
		s := open(t)
		other := s.another()
		s.run("CREATE TABLE t PARTITIONED BY (k) AS FROM VALUES (1, 'a'), (2, 'b') v(n, k)")
		theirs := make(chan string, 1)
		s.atNextCommit(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
			other.run(c.theirs)
			theirs <- other.rows("FROM t")
			serve.ServeHTTP(w, r)
		})
		if c.want == conflict {
			s.refuses(c.ours, "ICEBERG_COMMIT_CONFLICT", "run the statement again")
			s.want("FROM t", <-theirs)
			// Each file that is left belongs to a snapshot.
			s.want("SELECT sum(bigint(summary['added-data-files'])) FROM lake.db.t.snapshots", fmt.Sprint(len(s.filesIn("data"))))
		} else {
			s.run(c.ours)
			s.want("FROM t", c.want)
		}
	}
}

func TestDeletesThatComeFirstConflict(t *testing.T) {
	s := open(t)
	other := s.another()
	s.run("CREATE TABLE t AS FROM range(3)")
	s.atNextCommit(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		other.commitForeign("t", equality("SELECT 2L", 1))
		serve.ServeHTTP(w, r)
	})
	s.refuses("DELETE FROM t WHERE id = 0", "ICEBERG_COMMIT_CONFLICT", "rewrites")
	s.want("FROM t", "0; 1")
}

func TestTwoCreateOneTable(t *testing.T) {
	s := open(t)
	other := s.another()
	s.atNextCommit(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		other.run("CREATE TABLE t AS SELECT 'theirs' AS s")
		serve.ServeHTTP(w, r)
	})
	s.refuses("CREATE TABLE t AS SELECT 'ours' AS s", "TABLE_OR_VIEW_ALREADY_EXISTS", "")
	s.want("FROM t", "theirs")
}

func TestLostAnswers(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t (n INT)")
	for _, status := range []int{http.StatusBadGateway, http.StatusConflict} {
		s.atNextCommit(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
			serve.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(status)
		})
		s.run(fmt.Sprint("INSERT INTO t SELECT ", status))
	}
	s.want("FROM t", "409; 502")

	s.atNextCommit(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) })
	s.refuses("INSERT INTO t VALUES (0)", "CATALOG_ACCESS_DENIED", "403")
	if files := s.filesIn(""); len(files) != 2*3 {
		t.Errorf("two commits have left %v", files)
	}

	// A commit that is carried out only after the writer has given up finds its files.
	late := make(chan func(), 1)
	s.atNextCommit(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		body, _ := io.ReadAll(r.Body)
		late <- func() {
			serve.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(r.Method, r.URL.Path, bytes.NewReader(body)))
		}
		w.WriteHeader(http.StatusGatewayTimeout)
	})
	s.refuses("INSERT INTO t VALUES (504)", "ICEBERG_COMMIT_OUTCOME_UNKNOWN", "no file was deleted")
	(<-late)()
	s.want("FROM t", "409; 502; 504")
}

// TestWritersThatAppendAtOnce also wants no two to ask for a commit on one snapshot together, which some catalogs would grant.
func TestWritersThatAppendAtOnce(t *testing.T) {
	const writers, appends = 4, 10
	s := open(t)
	s.run("CREATE TABLE t (n INT)")
	var asking sync.Map
	s.catalog.interceptWith(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if isCommit(r) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			requirements := fmt.Sprint(decode(bytes.NewReader(body))["requirements"])
			if _, isAsked := asking.LoadOrStore(requirements, true); isAsked {
				t.Errorf("two writers ask at once with %s", requirements)
			}
			time.Sleep(5 * time.Millisecond)
			asking.Delete(requirements)
		}
		serve.ServeHTTP(w, r)
	})
	var running sync.WaitGroup
	for writer := range writers {
		own := s.another()
		running.Go(func() {
			for i := range appends {
				if err := own.try(fmt.Sprint("INSERT INTO t SELECT ", writer*appends+i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	s.want("SELECT count(*), count(DISTINCT n) FROM t", "40 | 40")
}

func (s session) manifestsOf(table string) []ice.ManifestFile {
	snapshots := s.metadataOf(table)["snapshots"].([]any)
	list, err := os.ReadFile(snapshots[len(snapshots)-1].(object)["manifest-list"].(string))
	s.check(err)
	manifests, err := ice.ReadManifestList(bytes.NewReader(list))
	s.check(err)
	return manifests
}

func TestManifestsAreMergedAndKeepEmptyBounds(t *testing.T) {
	for _, version := range []string{"1", "2", "3"} {
		s := open(t)
		s.run("CREATE TABLE t (n INT, k STRING) PARTITIONED BY (k) " +
			"TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '6', 'format-version' = '" + version + "')")
		for n := range 12 {
			s.run(fmt.Sprintf("INSERT INTO t VALUES (%d, ''), (%[1]d, 'a'), (%[1]d, NULL)", n))
			s.want("SELECT count(*) FROM t WHERE k = 'a'", fmt.Sprint(n+1))
			for _, manifest := range s.manifestsOf("t") {
				if manifest.Partitions()[0].LowerBound == nil {
					t.Fatalf("in version %s, after commit %d, the bound '' is NULL", version, n)
				}
			}
		}
		// The seventh commit merges six, and the twelfth that one and five more.
		if manifests := s.manifestsOf("t"); len(manifests) != 2 {
			t.Errorf("version %s has %d manifests", version, len(manifests))
		}
	}
}

func TestReplacingKeepsFieldIDs(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t PARTITIONED BY (k) AS SELECT 1 AS n, 2 AS k", "CREATE OR REPLACE TABLE t PARTITIONED BY (k) AS SELECT 'x' AS k, 3 AS m")
	s.want("SELECT partition.k, spec_id, array_sort(map_keys(value_counts)) FROM lake.db.t.files", "x | 0 | [2, 3]")
	s.run("CREATE OR REPLACE TABLE t AS SELECT 4 AS n, 5 AS k")
	s.want("FROM t", "4 | 5")
}
