package command_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/flint/flint/storage/commit"
)

// change is a statement, with the rows that a query gives before and after it. An error counts as the rows "none".
type change struct {
	name, statement, query, before, after string
	// next is for a change that is one rename, after which only a later write clears up.
	next string
}

var changeSetup = []string{
	"SET spark.sql.files.maxRecordsPerFile = 1",
	"CREATE TABLE t PARTITIONED BY (p) AS VALUES (1, 'a'), (2, 'b') AS v(n, p)",
	"COPY t TO '$DIR/out/t.csv'",
}

const oldRows = "1|a, 2|b"

var changes = []change{
	{"append", "INSERT INTO t VALUES (3, 'b'), (4, 'c')", "TABLE t", oldRows, "1|a, 2|b, 3|b, 4|c", ""},
	{"overwrite from itself", "INSERT OVERWRITE t SELECT n + 10, 'a' FROM t", "TABLE t", oldRows, "11|a, 12|a", ""},
	{"overwrite a partition", "INSERT OVERWRITE t PARTITION (p = 'b') VALUES (5), (6)", "FROM '$DIR/warehouse/t'", oldRows, "1|a, 5|b, 6|b", ""},
	{"create with partitions", "CREATE TABLE u PARTITIONED BY (p, q) AS SELECT *, n AS q FROM t", "TABLE u", "none", "1|a|1, 2|b|2", ""},
	{"add partitions", "ALTER TABLE t ADD PARTITION (p = 'c') PARTITION (p = 'd')", "SHOW PARTITIONS t", "p=a, p=b", "p=a, p=b, p=c, p=d", ""},
	{"truncate", "TRUNCATE TABLE t", "TABLE t", oldRows, "", ""},
	{"create", "CREATE TABLE u AS TABLE t", "TABLE u", "none", oldRows, ""},
	{"replace", "CREATE OR REPLACE TABLE t AS SELECT p FROM t", "TABLE t", oldRows, "a, b", ""},
	{"alter", "ALTER TABLE t ADD COLUMNS (m INT)", "TABLE t", oldRows, "1|null|a, 2|null|b", "TRUNCATE TABLE t"},
	{"rename", "ALTER TABLE t RENAME TO u", "TABLE u", "none", oldRows, ""},
	{"drop", "DROP TABLE t", "TABLE t", oldRows, "none", "CREATE TABLE u (n INT); DROP TABLE u"},
	{"directory", "INSERT OVERWRITE DIRECTORY '$DIR/out' USING json SELECT n FROM t", "FROM '$DIR/out'", oldRows, "1, 2", ""},
	{"copy", "COPY (SELECT n FROM t) TO '$DIR/out/t.csv'", "FROM '$DIR/out/t.csv'", oldRows, "1, 2", "COPY t TO '$DIR/out/t.csv'"},
}

// atStep has f decide the outcome of the nth step that changes the disk, and reports whether that was reached.
func (s *session) atStep(n int, f func() error) (reached func() bool) {
	var steps atomic.Int64
	s.hook = func(string) error {
		if steps.Add(1) == int64(n) {
			return f()
		}
		return nil
	}
	return func() bool {
		s.hook = nil
		return steps.Load() >= int64(n)
	}
}

// TestMain lets the test binary be the writer that is killed.
func TestMain(m *testing.M) {
	if step, err := strconv.Atoi(os.Getenv("FLINT_TEST_KILL_AT")); err == nil {
		var steps atomic.Int64
		kill := func(name string) error {
			if self, err := os.FindProcess(os.Getpid()); err == nil && steps.Add(1) == int64(step) {
				fmt.Println("killed before", name)
				_ = self.Kill()
				select {}
			}
			return nil
		}
		dir := os.Args[1]
		s := &session{Session: newSession(dir, 256<<20), dir: dir, hook: kill}
		for _, text := range os.Args[2:] {
			if _, err := s.try(context.Background(), text); err != nil {
				fmt.Println(err)
				os.Exit(1)
			}
		}
		return
	}
	m.Run()
}

func writer(t *testing.T, dir string, killAt int, statements ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{dir}, statements...)...)
	cmd.Env = append(os.Environ(), "FLINT_TEST_KILL_AT="+strconv.Itoa(killAt))
	return cmd
}

var debris = regexp.MustCompile(`_flint_(stage|commit|dropped)`)

// checkRecovery finds the old rows or the new, runs the statement again if it has to, and then finds no debris.
func checkRecovery(t *testing.T, dir string, c change, step int) {
	t.Helper()
	s := open(t, dir)
	rows := func() string {
		rows, err := s.try(t.Context(), c.query)
		if isNoTable(err) {
			return "none"
		} else if err != nil {
			t.Fatalf("after step %d: %v", step, err)
		}
		return rows
	}
	if rows() == c.before {
		s.run(c.statement)
	}
	if got := rows(); got != c.after {
		t.Fatalf("after step %d: got %q, want %q or %q", step, got, c.before, c.after)
	}
	if c.next != "" {
		s.run(strings.Split(c.next, ";")...)
	}
	for _, path := range tree(t, dir) {
		if debris.MatchString(path) {
			t.Fatalf("after step %d, %s is left", step, path)
		}
	}
}

// eachStep interrupts each change at each of its steps, until interrupt reports that there are no more.
func eachStep(t *testing.T, changes []change, interrupt func(s *session, c change, step int) bool) {
	model := open(t, t.TempDir())
	model.run(changeSetup...)
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			for step, more := 1, true; more; step++ {
				s := open(t, t.TempDir())
				if err := os.CopyFS(s.dir, os.DirFS(model.dir)); err != nil {
					t.Fatal(err)
				}
				s.run(changeSetup[0])
				if more = interrupt(s, c, step); !more && step < 3 {
					t.Fatal("the statement was never interrupted")
				}
				checkRecovery(t, s.dir, c, step)
			}
		})
	}
}

func TestKilledAtEachStep(t *testing.T) {
	eachStep(t, changes, func(s *session, c change, step int) bool {
		out, err := writer(s.t, s.dir, step, changeSetup[0], c.statement).CombinedOutput()
		if err != nil && !bytes.HasPrefix(out, []byte("killed")) {
			s.t.Fatalf("%v: %s", err, out)
		}
		return err != nil
	})
}

func TestDiskFullAtEachStep(t *testing.T) {
	eachStep(t, changes[1:3], func(s *session, c change, step int) bool {
		reached := s.atStep(step, func() error { return syscall.ENOSPC })
		_, err := s.try(s.t.Context(), c.statement)
		if err == nil { // only the removal of an empty folder may fail unseen
			if rows, _ := s.try(s.t.Context(), c.query); rows != c.after {
				s.t.Fatalf("the statement failed in silence at step %d, and left %q", step, rows)
			}
		}
		return reached()
	})
}

// failFrom fails, from the nth step on, every step that has one of some names.
func (s *session) failFrom(n int, names ...string) (hasFailed func() bool) {
	var steps, failures atomic.Int64
	s.hook = func(name string) error {
		if steps.Add(1) < int64(n) || !slices.Contains(names, name) {
			return nil
		}
		failures.Add(1)
		return syscall.ENOSPC
	}
	return func() bool {
		s.hook = nil
		return failures.Load() > 0
	}
}

var stepsThatTakeAnInode = []string{"mkdir", "stage", "data", "write"}

// Inodes do not come back by themselves, so the table has to be readable while there are still none.
func TestNoInodesFromEachStep(t *testing.T) {
	needingInodes := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.name == "rename" || c.name == "drop" })
	eachStep(t, needingInodes, func(s *session, c change, step int) bool {
		hasFailed := s.failFrom(step, stepsThatTakeAnInode...)
		want := c.after
		if _, err := s.try(s.t.Context(), c.statement); errors.Is(err, commit.ErrWrite) {
			want = c.before
		} else if err != nil {
			s.t.Fatalf("step %d: %v", step, err)
		}
		if want == "none" {
			s.expectError(c.query, "TABLE_OR_VIEW_NOT_FOUND")
		} else {
			s.expect(c.query, want)
		}
		return hasFailed()
	})
}

func TestTableWhoseCommitCannotBeCompletedIsDropped(t *testing.T) {
	for _, statement := range []string{"INSERT INTO d.t VALUES (2, 2)", "CREATE OR REPLACE TABLE d.t AS SELECT 2 AS n", "CREATE TABLE d.u AS TABLE d.t"} {
		s := open(t, t.TempDir())
		s.run("CREATE DATABASE d", "CREATE TABLE d.t PARTITIONED BY (p) AS SELECT 1 AS n, 1 AS p")
		hasFailed := s.failFrom(1, "move")
		s.expectError(statement, commit.ErrWrite)
		s.run("DROP TABLE d.t", "DROP DATABASE d CASCADE")
		if left := tree(t, s.dir); !hasFailed() || len(left) != 1 {
			t.Errorf("%s leaves %v", statement, left)
		}
	}
}

// The first release left it to the journal to make folders.
func TestJournalThatMakesItsFolders(t *testing.T) {
	for _, drops := range []bool{false, true} {
		s := open(t, t.TempDir())
		s.run("CREATE TABLE t (n INT, p INT) PARTITIONED BY (p)", "COPY (SELECT 7 AS n) TO '$DIR/warehouse/t/_flint_stage_1/1' (format 'parquet')")
		const journal = `{"version":1,"make":["p=1"],"add":[{"from":"_flint_stage_1/1","to":"p=2/part-1.parquet"}],"remove":["_flint_stage_1"]}`
		if err := os.WriteFile(filepath.Join(s.dir, "warehouse", "t", "_flint_commit"), []byte(journal), 0o666); err != nil {
			t.Fatal(err)
		}
		if drops {
			s.failFrom(1, stepsThatTakeAnInode...)
			s.expectError("TABLE t", commit.ErrWrite)
			s.run("DROP TABLE t")
			s.expectError("TABLE t", "TABLE_OR_VIEW_NOT_FOUND")
		} else {
			s.expect("TABLE t", "7|2")
			s.expect("SHOW PARTITIONS t", "p=1, p=2")
		}
	}
}

func TestCancelledAtEachStep(t *testing.T) {
	external := change{"create external", "CREATE TABLE u LOCATION '$DIR/u' AS TABLE t", "TABLE u", "none", oldRows, ""}
	eachStep(t, []change{changes[1], changes[2], external}, func(s *session, c change, step int) bool {
		ctx, cancel := context.WithCancel(s.t.Context())
		defer cancel()
		reached := s.atStep(step, func() error { cancel(); return nil })
		_, err := s.try(ctx, c.statement)
		if rows, missing := s.try(s.t.Context(), c.query); err != nil && rows != c.before && (c.before != "none" || !isNoTable(missing)) {
			s.t.Fatalf("the statement was cancelled at step %d, and yet left %q", step, rows)
		}
		return reached()
	})
}
