package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	"github.com/flint/flint/internal/sqltest"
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
