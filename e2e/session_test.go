package e2e

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/flint/flint"
)

func TestChildSessions(t *testing.T) {
	parent, ctx := open(t), t.Context()
	child := parent.NewSession()
	for _, text := range []string{
		"CREATE TABLE t AS SELECT 1", "CREATE TEMP VIEW v AS SELECT 2", "CREATE GLOBAL TEMP VIEW g AS SELECT 3", "CACHE TABLE v",
		"SET spark.sql.ansi.enabled=false",
	} {
		must(child.Exec(ctx, text))(t)
	}
	wantRows(t, parent.SQL("SELECT * FROM t, global_temp.g"), "[[1 3]]")
	wantError(t, parent.Table("v"), "TABLE_OR_VIEW_NOT_FOUND")
	wantError(t, parent.SQL("SELECT 1 / 0"), "DIVIDE_BY_ZERO")
	wantRows(t, child.SQL("SELECT 1 / 0, * FROM v"), "[[<nil> 2]]")
	must(0, child.Close())(t)
	wantError(t, child.Table("t"), "SESSION_CLOSED")
	wantRows(t, parent.Table("t"), "[[1]]")
}

const endlessQuery = "SELECT sum(hash(id)) FROM range(1000000000000000)"

func TestCloseCancelsAndShortQueriesPass(t *testing.T) {
	s := open(t, flint.Cores(1))
	ended := make(chan error)
	go func() {
		_, err := s.NewSession().Exec(t.Context(), "SELECT sum(hash(a.id, b.id)) FROM range(8000000000) a, range(3) b")
		ended <- err
	}()
	for used := int64(0); used == 0; used, _ = s.MemoryInUse() {
		runtime.Gosched()
	}
	wantRows(t, s.Range(0, 1), "[[0]]")
	must(0, s.Close())(t)
	wantClass(t, <-ended, "SESSION_CLOSED")
}

func TestLargeInputsFinishInASmallBudget(t *testing.T) {
	s := open(t, flint.MemoryLimit(16<<20))
	for query, want := range map[string]string{
		"SELECT id FROM range(3) WHERE id NOT IN (SELECT id + 1 FROM range(3000000))":                              "[[0]]",
		"SELECT id FROM range(3) WHERE id NOT IN (SELECT nullif(id, 0) FROM range(3000000))":                       "[]",
		"SELECT count(*) FROM range(3000000) a JOIN range(3000000) b ON if(a.id % 2 = 0, 0, a.id) = b.id":          "[[3000000]]",
		"SELECT max(s) FROM (SELECT sum(id) OVER (ORDER BY id) AS s FROM range(3000000))":                          "[[4499998500000]]",
		"SELECT sum(size(l)) FROM (SELECT collect_list(id) AS l FROM range(3000000) GROUP BY id * 7919 % 1000003)": "[[3000000]]",
	} {
		wantRows(t, s.SQL(query), want)
	}
}

func TestABroadcastOfManyStrings(t *testing.T) {
	const query = "SELECT /*+ BROADCAST(b) */ sum(a.id - b.id), count(*) FROM range(200000) a JOIN range(5, 150000) b ON string(a.id) = string(b.id)"
	wantRows(t, open(t).SQL(query), "[[0 149995]]")
}

func TestManyGoroutines(t *testing.T) {
	s, ctx := open(t, flint.MemoryLimit(64<<20)), t.Context()
	must(s.Exec(ctx, "CREATE TABLE log (who INT)"))(t)
	must(s.Exec(ctx, "CACHE TABLE numbers AS SELECT id FROM range(1000)"))(t)
	var clients sync.WaitGroup
	for who := range 64 {
		clients.Go(func() {
			hurried, cancel := context.WithTimeout(ctx, time.Duration(who)*time.Millisecond/8)
			defer cancel()
			if _, err := s.Exec(hurried, endlessQuery); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a cancelled query gave %v", err)
			}
			for _, text := range []string{"CREATE OR REPLACE TEMP VIEW v AS SELECT 1", "REFRESH TABLE numbers", "INSERT INTO log SELECT ?"} {
				if _, err := s.Exec(ctx, text, who); err != nil {
					t.Error(err)
				}
			}
			sums, err := flint.Collect[int64](ctx, s.SQL("SELECT sum(a.id) FROM numbers a JOIN numbers b USING (id) WHERE id <= ?", who))
			if err != nil || sums[0] != int64(who*(who+1)/2) {
				t.Errorf("client %d got %v, %v", who, sums, err)
			}
		})
	}
	clients.Wait()
	wantRows(t, s.SQL("SELECT count(*), count(DISTINCT who) FROM log"), "[[64 64]]")
}
