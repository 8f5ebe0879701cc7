package e2e

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

var (
	randomSeed  = flag.Uint64("seed", 1, "the first seed of TestRandomQueries")
	randomSeeds = flag.Uint64("seeds", 6, "how many seeds TestRandomQueries tries")
)

// hangGuard names a query that never ends, long before the test binary would be killed.
const hangGuard = time.Minute

// No rule or strategy may change an answer, so all configurations must agree on any query.
func TestRandomQueries(t *testing.T) {
	const queriesPerSeed = 50
	for seed := *randomSeed; seed < *randomSeed+*randomSeeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			g := sqltest.NewGenerator(seed)
			g.SparkOnly = true
			sessions := openWithRandomTables(t, g)
			for range queriesPerSeed {
				compareConfigs(t, sessions, g.Query())
			}
		})
	}
}

// Collated strings must give, under every configuration, what one plain spelling of each gives.
func TestRandomCollatedQueries(t *testing.T) {
	const queriesPerSeed = 20
	for seed := *randomSeed; seed < *randomSeed+*randomSeeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			g := sqltest.NewCollatedGenerator(seed)
			sessions := openWithRandomTables(t, g)
			for i := range 3 {
				table := sqltest.Plain(fmt.Sprint("SELECT * FROM t", i))
				mustExec(t, sessions[0], fmt.Sprintf("CREATE TEMPORARY VIEW plain%d AS %s", i, table))
			}
			overPlain := strings.NewReplacer(" t0 ", " plain0 ", " t1 ", " plain1 ", " t2 ", " plain2 ")
			for range queriesPerSeed {
				query := g.Query()
				want, err := sqltest.Ask(t.Context(), sessions[0].SQL(overPlain.Replace(query)))
				if err != nil {
					t.Fatalf("%s\nover plain strings: %v", query, err)
				}
				got := compareConfigs(t, sessions, sqltest.Plain(query))
				if difference := got.Differs(want.Rows, false); difference != "" {
					t.Fatalf("%s\nagainst plain strings: %s", query, difference)
				}
			}
		})
	}
}

// openWithRandomTables gives each configuration the same three tables: one inline, one shuffled, and one in files.
func openWithRandomTables(t *testing.T, g *sqltest.Generator) (sessions []*flint.Session) {
	folder := filepath.ToSlash(t.TempDir())
	mustExec(t, sqltest.Default.Open(t), fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT /*+ REPARTITION(3) */ * FROM (%s)", folder, g.Table()))
	tables := []string{g.Table(), "SELECT /*+ REPARTITION(4) */ * FROM (" + g.Table() + ")", "SELECT * FROM parquet.`" + folder + "`"}
	for _, config := range sqltest.Configs {
		session := config.Open(t)
		for i, table := range tables {
			mustExec(t, session, fmt.Sprintf("CREATE TEMPORARY VIEW t%d AS %s", i, table))
		}
		sessions = append(sessions, session)
	}
	return sessions
}

func compareConfigs(t *testing.T, sessions []*flint.Session, query string) (first sqltest.Answer) {
	ctx, cancel := context.WithTimeout(t.Context(), hangGuard)
	defer cancel()
	for i, session := range sessions {
		answer, err := sqltest.Ask(ctx, session.SQL(query))
		if err != nil {
			t.Fatalf("%s\n%s: %v", query, sqltest.Configs[i].Name, err)
		}
		if i == 0 {
			first = answer
		} else if difference := answer.Differs(first.Rows, false); difference != "" {
			t.Fatalf("%s\n%s against %s: %s", query, sqltest.Configs[i].Name, sqltest.Configs[0].Name, difference)
		}
	}
	return first
}

func mustExec(t testing.TB, session *flint.Session, statement string) {
	t.Helper()
	if _, err := session.Exec(t.Context(), statement); err != nil {
		t.Fatalf("%s\n%v", statement, err)
	}
}

func execAll(t *testing.T, s *flint.Session, statements ...string) {
	t.Helper()
	for _, text := range statements {
		mustExec(t, s, text)
	}
}
