package analyzer_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

func analyze(ctx context.Context, text string) error {
	statement, err := sql.Parse(text)
	if query, ok := statement.(*unresolved.Query); ok {
		env := kernel.NewEnv(conf.Settings{})
		env.ParseType = sql.ParseTypeOrSchema
		_, err = analyzer.Analyze(ctx, query.Plan, &analyzer.Query{Env: env, IDs: &logical.IDs{}})
	}
	return err
}

func TestLongChainsAreRefused(t *testing.T) {
	const tooDeep = 20_001
	for _, c := range []struct {
		start, opening, middle, closing string
		fine, tooMany                   int
	}{
		{"SELECT 1", " + 1", "", "", 2_000, tooDeep},
		{"SELECT ", "(", "1", ")", 2_000, tooDeep},
		{"SELECT ", "NOT ", "true", "", 2_000, tooDeep},
		{"SELECT ", "CASE WHEN true THEN 1 ELSE ", "0", " END", 2_000, tooDeep},
		{"SELECT 1", " UNION ALL SELECT 1", "", "", 2_000, tooDeep},
		{"", "SELECT * FROM (", "SELECT 1", ")", 2_000, tooDeep},
		{"SELECT 1", " EXCEPT SELECT 1", "", "", 1_000, 1_001},
		{"SELECT 1 FROM range(1)", " JOIN range(1)", "", "", 1_000, 1_001},
		{"SELECT 1", " + (SELECT 1)", "", "", 1_000, 1_001},
		{"SELECT 1 AS x", " |> SELECT struct(x AS a, x AS b) AS x", "", "", 10, 40},
		{"SELECT 1 AS x", " |> SELECT array(x) AS x", "", "", 200, 201},
	} {
		chain := func(n int) string {
			return c.start + strings.Repeat(c.opening, n) + c.middle + strings.Repeat(c.closing, n)
		}
		if err := analyze(t.Context(), chain(c.fine)); err != nil {
			t.Errorf("%d times %q: %v", c.fine, c.opening, err)
		}
		if err := analyze(t.Context(), chain(c.tooMany)); !errors.Is(err, types.ErrorClass("FAILED_TO_PARSE_TOO_COMPLEX")) {
			t.Errorf("%d times %q: got %v", c.tooMany, c.opening, err)
		}
	}
}

// No query may make the analyzer panic, or report a fault of its own.
func FuzzAnalyze(f *testing.F) {
	const table = " FROM VALUES (1, 'x', array(1.5), named_struct('f', DATE '2024-02-29')) t(a, b, c, d) "
	for _, seed := range []string{
		"SELECT a + 1 AS e, e * 2, d.*, c[0], transform(c, (x, i) -> x + i), CAST(b AS INT)" + table + "ORDER BY ALL LIMIT 1",
		"SELECT a, grouping(a), listagg(b, ',') WITHIN GROUP (ORDER BY b)" + table + "GROUP BY ROLLUP (1, b) HAVING count(*) > 0",
		"SELECT lag(a, 1) OVER w, sum(a) OVER (ORDER BY a RANGE 1 PRECEDING), explode(c)" + table + "WINDOW w AS (ORDER BY b)",
		"SELECT *" + table + "PIVOT (max(a) FOR b IN ('x', 'y')) UNPIVOT (v FOR n IN (x, y)) |> DROP c |> SET v = 1",
		"SELECT (SELECT max(id) FROM range(3) WHERE id = a), (a, b) IN (SELECT 1, 'x')" + table + "FULL JOIN (SELECT 1 a) USING (a)",
		"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r, LATERAL stack(1, n) EXCEPT SELECT 1, 2",
		"SELECT date_format(d.f + INTERVAL 1 DAY, 'yMd'), from_json(b, 'a INT'), round(1.25, 1), decode(a, 1, 2), map(1, 2)[1]" + table,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := analyze(t.Context(), text); errors.Is(err, types.InternalError) {
			t.Fatal(err)
		}
	})
}
