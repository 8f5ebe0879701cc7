package main

import (
	"regexp"
	"strconv"
	"strings"
)

var repetition = regexp.MustCompile(`\{([^{}]*)\|([^{}|]*)\}`)

// repeating is a script in which {item|separator} stands for as many items as the size. In an item, # is its number,
// from 1, and @ the number before that. Elsewhere, $N is the size.
func repeating(script string) func(n int) string {
	return func(n int) string {
		expanded := repetition.ReplaceAllStringFunc(script, func(match string) string {
			parts := repetition.FindStringSubmatch(match)
			items := make([]string, n)
			for i := range items {
				numbered := strings.ReplaceAll(parts[1], "#", strconv.Itoa(i+1))
				items[i] = strings.ReplaceAll(numbered, "@", strconv.Itoa(i))
			}
			return strings.Join(items, parts[2])
		})
		return strings.ReplaceAll(expanded, "$N", strconv.Itoa(n))
	}
}

// wide is a script that may read w, a view with as many columns as the size.
func wide(script string) func(n int) string {
	return repeating("CREATE TEMP VIEW w AS SELECT {id + # AS c#|,} FROM range(10);" + script)
}

// stored is like wide, but w is a table.
func stored(script string) func(n int) string {
	return repeating("CREATE TABLE w AS SELECT {id + # AS c#|,} FROM range(10);" + script)
}

// dimensions grow in the size of the statement, over a few rows.
var dimensions = []workload{
	{"columns/star", 2000, wide("SELECT * FROM w")},
	{"columns/named", 2000, wide("SELECT {w.c#|,} FROM w")},
	{"columns/star-except", 2000, wide("SELECT * EXCEPT ({c#|,}) FROM (SELECT *, 1 FROM w)")},
	{"columns/lateral-aliases", 1000, repeating("SELECT {id + # AS a#, a# * 2|,} FROM range(10)")},
	{"columns/table", 1000, stored("SELECT * FROM w")},
	{"columns/filtered-table", 1000, stored("SELECT * FROM w WHERE {c# > #| AND }")},
	{"columns/insert", 1000, stored("INSERT INTO w ({c#|,}) SELECT * FROM w")},
	{"columns/csv", 1000, wide("CREATE TABLE t USING csv OPTIONS (header true) AS SELECT * FROM w; SELECT * FROM t")},
	{"columns/json", 1000, wide("CREATE TABLE t USING json AS SELECT * FROM w; SELECT * FROM t")},
	{"columns/using", 1000, stored("SELECT * FROM w a JOIN w b USING (c1)")},
	{"columns/natural-join", 1000, stored("SELECT * FROM w a NATURAL JOIN w b")},
	{"columns/natural-full-join", 1000, wide("SELECT * FROM w a NATURAL FULL JOIN w b")},
	{"columns/distinct", 1000, stored("SELECT DISTINCT * FROM w")},
	{"columns/union", 1000, wide("SELECT * FROM w UNION SELECT * FROM w")},
	{"columns/except", 1000, wide("SELECT * FROM w EXCEPT SELECT * FROM w")},
	{"columns/struct", 1000, wide("SELECT {s.c#|,} FROM (SELECT struct(*) AS s FROM w ORDER BY c1)")},
	{"columns/pivot", 1000, repeating("SELECT * FROM (SELECT id % 3 AS g, id FROM range(10)) PIVOT (count(*) FOR id IN ({#|,}))")},
	{"columns/unpivot", 1000, wide("SELECT max(v) FROM w UNPIVOT (v FOR name IN ({c#|,}))")},

	{"expressions/terms", 1000, repeating("SELECT {id * #| + } FROM range(10)")},
	{"expressions/and", 1000, repeating("SELECT * FROM range(10) WHERE {id * # <> 7| AND }")},
	{"expressions/or", 1000, repeating("SELECT * FROM range(10) WHERE {(id > # AND id % # = 1)| OR }")},
	{"expressions/arguments", 2000, repeating("SELECT coalesce({nullif(id, #)|,}), size(array({id + #|,})) FROM range(10)")},
	{"expressions/repeated", 1000, repeating("SELECT {(id + #) * (id + #)|,} FROM range(10)")},
	{"expressions/case", 2000, repeating("SELECT CASE {WHEN id * 2 = # THEN id + #| } END FROM range(10)")},
	{"expressions/simple-case", 2000, repeating("SELECT CASE id {WHEN # THEN 'v#'| } END FROM range(10)")},
	{"expressions/in-constants", 10_000, repeating("SELECT * FROM range(10) WHERE id IN ({#|,})")},
	{"expressions/in-computed", 2000, repeating("SELECT * FROM range(10) WHERE 7 IN ({id + #|,})")},
	{"expressions/in-pairs", 1000, repeating("SELECT * FROM range(10) WHERE (id, id + 1) IN ({(@L, #L)|,})")},

	{"aggregates/sums", 2000, repeating("SELECT id % 4, {sum(id * #)|,} FROM range(100) GROUP BY 1")},
	{"aggregates/of-columns", 1000, stored("SELECT {avg(c#)|,} FROM w")},
	{"aggregates/keys", 1000, wide("SELECT {c#|,}, count(*) FROM w GROUP BY {c#|,}")},
	{"aggregates/by-all", 1000, repeating("SELECT {id % #|,}, count(*) FROM range(10) GROUP BY ALL")},
	{"aggregates/having", 1000, repeating("SELECT id FROM range(10) GROUP BY id HAVING {sum(id + #) > 0| AND }")},
	{"windows/calls", 1000, repeating("SELECT {sum(id + #) OVER (ORDER BY id)|,} FROM range(10)")},
	{"windows/frames", 500, repeating("SELECT {sum(id) OVER (ORDER BY id ROWS # PRECEDING)|,} FROM range(10)")},
	{"windows/orders", 50, repeating("SELECT {rank() OVER (ORDER BY id % #)|,} FROM range(10)")},
	{"windows/keys", 1000, wide("SELECT rank() OVER (PARTITION BY {c#|,} ORDER BY c1) FROM w")},
	{"sort-keys/columns", 1000, wide("SELECT * FROM w ORDER BY {c#|,}")},
	{"sort-keys/computed", 1000, repeating("SELECT id FROM range(10) ORDER BY {id % #|,} LIMIT 3")},

	{"unions/all", 1000, repeating("{SELECT id + # FROM range(3)| UNION ALL }")},
	{"unions/distinct", 1000, repeating("{SELECT #| UNION }")},
	{"unions/of-aggregates", 100, repeating("{SELECT max(id + #) FROM range(10) GROUP BY id % 2| UNION ALL }")},
	{"joins/chain", 50, repeating("SELECT count(*) FROM range(10) t0 {JOIN range(10) t# ON t#.id = t@.id| }")},
	{"joins/left-star", 50, repeating("SELECT * FROM range(10) t0 {LEFT JOIN range(10) t# ON t#.id = t0.id + #| }")},
	{"subqueries/scalar", 90, repeating("SELECT {(SELECT max(id) + # FROM range(#))|,}")},
	{"subqueries/exists", 50, repeating("SELECT * FROM range(10) t WHERE {EXISTS (SELECT * FROM range(20) u WHERE u.id = t.id % #)| AND }")},

	{"values/rows", 5000, repeating("SELECT max(a) FROM VALUES {(#, 'row #', #.5)|,} t(a, b, c)")},
	{"values/columns", 2000, repeating("SELECT * FROM VALUES ({#|,}), ({@|,}) t({c#|,})")},
	{"nesting/calls", 100, repeating("SELECT {abs(|}id{ + #)|} FROM range(10)")},
	{"nesting/case", 100, repeating("SELECT {CASE WHEN id = # THEN # ELSE |}0{ END|} FROM range(10)")},
	{"nesting/subqueries", 100, repeating("{SELECT id + 1 AS id FROM (|}SELECT * FROM range(10){) WHERE id > 0|}")},
	{"chains/lateral-aliases", 50, repeating("SELECT id AS c0, {c@ + 1 AS c#|,} FROM range(10)")},
	{"chains/ctes", 500, repeating("WITH t0 AS (SELECT * FROM range(10)), {t# AS (SELECT id + 1 AS id FROM t@)|,} SELECT * FROM t$N")},
	{"chains/filtering-ctes", 200, repeating("WITH t0 AS (SELECT * FROM range(10)), {t# AS (SELECT id FROM t@ WHERE id <> -#)|,} FROM t$N")},
	{"chains/separate-ctes", 500, repeating("WITH {t# AS (SELECT id + # FROM range(3))|,} {SELECT * FROM t#| UNION ALL }")},
	{"chains/views", 200, repeating(`CREATE TEMP VIEW v0 AS SELECT * FROM range(10);
		{CREATE TEMP VIEW v# AS SELECT id + 1 AS id FROM v@;|} SELECT * FROM v$N`)},

	{"script/statements", 500, repeating("{SELECT #;|\n}")},
	{"script/statements-on-one-line", 500, repeating("{SELECT #;| }")},
	{"script/views", 500, repeating("{CREATE TEMP VIEW v# AS SELECT #;|\n}")},
	{"script/semicolons-in-strings", 5000, repeating("SELECT count(*) FROM VALUES {('#; @')|,\n}")},
	{"script/semicolons-in-one-string", 5000, repeating("SELECT length('{line #;|\n}')")},
	{"script/semicolons-in-comments", 5000, repeating("SELECT /* {note #;|\n} */ 1 {-- note #;|\n}\n")},
}
