package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// spillingQueries use every operator that spills. Their results follow from the sums of the numbers below 60.
var spillingQueries = map[string]int64{
	"SELECT sum(n) FROM (SELECT id % 20, count(DISTINCT id) AS n FROM range(0, 60, 1, 2) GROUP BY 1)":       60,
	"SELECT /*+ MERGE(a) */ sum(a.id) FROM range(0, 60, 1, 2) a JOIN range(0, 60, 1, 2) b USING (id)":       1770,
	"SELECT /*+ SHUFFLE_HASH(a) */ count(*) FROM range(0, 60, 1, 2) a JOIN range(60) b ON a.id % 2 = b.id":  60,
	"SELECT /*+ BROADCAST(b) */ count(*) FROM range(0, 60, 1, 2) a JOIN range(30) b USING (id)":             30,
	"SELECT max(s) FROM (SELECT sum(id) OVER (ORDER BY id ROWS 40 PRECEDING) AS s FROM range(0, 60, 1, 2))": 1599,
	"SELECT id FROM range(0, 60, 1, 2) ORDER BY -id OFFSET 59":                                              0,
}

func openSession(t *testing.T, options Options, settings ...string) *Session {
	options.Warehouse = t.TempDir()
	s := New(options).NewSession(conf.Settings{})
	for pair := range slices.Chunk(settings, 2) {
		if err := s.Set(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		s.Stop()
		s.Close()
		if err := s.Release(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// each runs a query, and passes the first column of each row to f.
func each(ctx context.Context, s *Session, query string, f func(int64)) error {
	statement, err := s.Parse(query)
	if err == nil {
		_, err = s.Execute(ctx, Request{Statement: statement, Yield: func(batch *vector.Batch) bool {
			for row := range batch.Len {
				f(batch.Columns[0].Integer(row))
			}
			return true
		}})
	}
	return err
}

var alwaysSpill = []string{"flint.spill.threshold", "0", "flint.batch.rows", "16", "spark.sql.shuffle.partitions", "2"}

func TestEachFaultInTurn(t *testing.T) {
	for _, corrupt := range []bool{false, true} {
		faults := &memory.Faults{Corrupt: corrupt}
		s := openSession(t, Options{Faults: faults, TempDir: t.TempDir()}, alwaysSpill...)
		for query, want := range spillingQueries {
			steps := int64(0)
			for ; steps == 0 || faults.Countdown.Load() < 0; steps++ {
				faults.Countdown.Store(steps)
				var got []int64
				err := each(t.Context(), s, query, func(value int64) { got = append(got, value) })
				isNamed := errors.Is(err, types.OutOfMemory) || errors.Is(err, types.ErrorClass("SPILL_FAILED"))
				// Rows that are found corrupt are computed again.
				if err == nil && !slices.Equal(got, []int64{want}) || err != nil && (corrupt || !isNamed) {
					t.Fatalf("fault %d in %s: got %v, %v", steps, query, got, err)
				}
				if s.Budget.Used() != 0 || faults.OpenFiles.Load() != 0 {
					t.Fatalf("fault %d in %s left %d bytes and %d files", steps, query, s.Budget.Used(), faults.OpenFiles.Load())
				}
			}
			if steps < 2 {
				t.Errorf("no fault struck %s", query)
			}
		}
	}
}

func TestDiskTrouble(t *testing.T) {
	const query = "SELECT id FROM range(1000) ORDER BY -id"
	absent := filepath.Join(t.TempDir(), "absent")
	for word, s := range map[string]*Session{
		absent:              openSession(t, Options{TempDir: absent}, alwaysSpill...),
		"flint.spill.quota": openSession(t, Options{}, append(alwaysSpill, "flint.spill.quota", "1kb")...),
	} {
		if err := each(t.Context(), s, query, func(int64) {}); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, which should name %s", err, word)
		}
		if err := each(t.Context(), s, "SELECT 1", func(int64) {}); err != nil {
			t.Errorf("the session does not go on: %v", err)
		}
	}
}

func TestOnlyALostBlockIsComputedAgain(t *testing.T) {
	const rows = 60
	faults := &memory.Faults{Corrupt: true}
	s := openSession(t, Options{Faults: faults, TempDir: t.TempDir()}, append(alwaysSpill, "spark.sql.adaptive.enabled", "false")...)
	statement, err := s.Parse("SELECT /*+ SHUFFLE_HASH(a) */ count(*) FROM range(0, 60, 1, 2) a JOIN range(0, 60, 1, 2) b ON a.id % 2 = b.id")
	if err != nil {
		t.Fatal(err)
	}
	// The first block that is read is corrupt. It belongs to one of the two ranges.
	st := s.newStatement(t.Context(), Request{Statement: statement})
	defer st.close()
	if err := st.execute(t.Context(), statement); err != nil || faults.Countdown.Load() >= 0 {
		t.Fatalf("got %v, with the countdown at %d", err, faults.Countdown.Load())
	}
	if scanned := st.progress.RowsScanned.Load(); scanned <= 2*rows || scanned > 3*rows {
		t.Errorf("%d rows were scanned, where each range has %d", scanned, rows)
	}
}
