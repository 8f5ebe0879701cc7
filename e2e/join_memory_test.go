package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

// repeated joins n copies of a text, in each of which # is the copy's number.
func repeated(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "#", strconv.Itoa(i))
	}
	return strings.Join(copies, separator)
}

func TestJoinsWhoseTablesDoNotFitTogether(t *testing.T) {
	const texts = "(SELECT id, repeat('x', 400) || id AS s FROM range(60000))"
	cases := []struct{ name, query, want, plan string }{
		{
			"a chain of broadcast joins",
			"SELECT count(" + repeated(12, "t#.v", " + ") + ") FROM range(90000) b " +
				repeated(12, "LEFT JOIN (SELECT id * 3 AS k, id AS v FROM range(60000 + #)) t# ON t#.k = b.id", " "),
			"30000", "Materialize",
		},
		{
			"a union of them",
			"SELECT count(v) FROM (" +
				repeated(12, "SELECT v FROM range(90000) b JOIN (SELECT id * 3 AS k, id AS v FROM range(60000 + #)) t ON k = b.id", " UNION ALL ") + ")",
			"360000", "Materialize",
		},
		{
			"sides that are far larger than estimated",
			"SELECT count(" + repeated(10, "t#.k", " + ") + ") FROM range(90000) b " +
				repeated(10, "LEFT JOIN (SELECT explode(sequence(id * 1000, id * 1000 + 999)) AS k FROM range(100 + #)) t# ON t#.k = b.id", " "),
			"90000", "plan again to fit the memory limit|order the joins again",
		},
		{
			// The even numbers of a match half of b, and all numbers match themselves; 0 does both with one row.
			"a join with no key",
			"SELECT count(*) FROM " + texts + " a FULL JOIN " + texts + " b ON a.id = b.id * 2 OR a.s = b.s",
			"89999", "in chunks",
		},
		{
			// The subquery has the texts of the ids 10, 20, 30 and so on.
			"NOT IN over one column",
			"SELECT count(*) FROM " + texts + " WHERE s NOT IN (SELECT s || '0' FROM " + texts + " WHERE id > 0)",
			"54001", "LeftAnti",
		},
		{
			// The id 0 has a partner, and 5 may have.
			"NOT IN over two columns",
			"SELECT count(*) FROM " + texts + " WHERE (s, id) NOT IN (SELECT s, nullif(id * 2, 10) FROM " + texts + ")",
			"59998", "in chunks",
		},
		{
			"several DISTINCT aggregates",
			"SELECT count(DISTINCT s) + count(DISTINCT s || 'y') FROM " + texts,
			"120000", "hashpartitioning",
		},
	}
	for _, adaptive := range []string{"true", "false"} {
		session := sqltest.Default.Open(t, flint.MemoryLimit(32<<20), flint.Conf("spark.sql.adaptive.enabled", adaptive))
		ask := func(t *testing.T, query string) string {
			answer, err := sqltest.Ask(t.Context(), session.SQL(query))
			if err != nil {
				t.Fatal(err)
			}
			return *answer.Rows[0][0]
		}
		for _, c := range cases {
			t.Run(c.name+", adaptive "+adaptive, func(t *testing.T) {
				if got := ask(t, c.query); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
				if plan := ask(t, "EXPLAIN ANALYZE "+c.query); !regexp.MustCompile(c.plan).MatchString(plan) {
					t.Errorf("the plan does not show %q:\n%s", c.plan, plan)
				}
			})
		}
	}
}
