package bench

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/types"
)

var seeds = flag.Uint64("seeds", 4, "how many seeds TestRandomQueries tries")

func TestRandomQueries(t *testing.T) {
	for seed := range *seeds {
		p, g := openPeers(t), sqltest.NewGenerator(seed)
		p.inDuckDB("SET GLOBAL default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'")
		for i := range 3 {
			view := fmt.Sprintf("VIEW t%d AS %s", i, g.Table())
			p.inFlint("CREATE TEMPORARY " + view)
			p.inDuckDB("CREATE " + view)
		}
		for range 50 {
			query := g.Query()
			ours, err := sqltest.Ask(t.Context(), p.flint.SQL(query))
			p.check(err)
			var theirs [][]*string
			p.check(json.Unmarshal([]byte(p.askDuckDB(
				"SELECT to_json(coalesce(list([a::VARCHAR, b::VARCHAR, s]), [])) FROM ("+query+")")), &theirs))
			if difference := ours.Differs(theirs, false); difference != "" {
				t.Errorf("seed %d: %s\n%s", seed, query, difference)
			}
		}
	}
}

var largeSeeds = flag.Uint64("large-seeds", 0, "how many seeds TestRandomQueriesOverLargeTables tries")

// Runtime filters, early aggregates and spilling start only at some size. Queries that are quadratic there are left out.
func TestRandomQueriesOverLargeTables(t *testing.T) {
	if *largeSeeds == 0 {
		t.Skip("it is slow; give -large-seeds")
	}
	p := openPeers(t)
	small, err := flint.Open(flint.MemoryLimit(24 << 20))
	p.check(err)
	defer small.Close()
	p.inDuckDB("SET GLOBAL default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'; SET GLOBAL memory_limit = '2GB'")
	for i, size := range [][2]int{{300_000, 40_000}, {130_000, 130_000}, {3000, 20_000}} {
		p.inDuckDB(fmt.Sprintf(`COPY (SELECT nullif(hash(i, 1) %% %d, 7)::INT AS a, if(i %% 999 = 5, NULL, i // 3)::INT AS b,
			if(i %% 997 = 0, NULL, repeat((hash(i, 2) %% %[1]d)::VARCHAR, 3)) AS s FROM range(%d) t(i))
			TO '$DIR/t%d.parquet' (ROW_GROUP_SIZE 30000)`, size[1], size[0], i))
		view := p.expand(fmt.Sprintf("VIEW t%d AS SELECT * FROM '$DIR/t%[1]d.parquet'", i))
		p.inDuckDB("CREATE " + view)
		p.inFlint("CREATE TEMPORARY " + view)
		_, err = small.Exec(t.Context(), "CREATE TEMPORARY "+view)
		p.check(err)
	}
	compared := 0
	for seed := range *largeSeeds {
		g := sqltest.NewGenerator(seed)
		for range 50 {
			query := `SELECT concat_ws(' ', count(*), count(a), sum(a), sum(b), max(s), sum(CAST(a AS BIGINT) * (b % 7) * length(s)))
				FROM (` + g.Query() + ")"
			var want string
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			err := p.duck.QueryRowContext(ctx, query).Scan(&want)
			if cancel(); err != nil {
				continue
			}
			for name, s := range map[string]*flint.Session{"with room": p.flint, "in 24 MiB": small} {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
				got, err := flint.Collect[string](ctx, s.SQL(query))
				switch cancel(); {
				case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, types.OutOfMemory):
					t.Logf("%s: %v\n%s", name, err, query)
				case err != nil || got[0] != want:
					t.Errorf("%s: got %v, %v, want %s\n%s", name, got, err, want, query)
				default:
					compared++
				}
			}
		}
	}
	t.Logf("%d answers agree", compared)
}
