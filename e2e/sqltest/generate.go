package sqltest

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	// maxJoins keeps results small: each join may multiply the rows.
	maxJoins = 3
	// After maxAliases, a query grows no more subqueries.
	maxAliases = 8
)

// Generator makes random queries over the tables t0, t1 and t2. Every table and query has the columns a INT, b INT and
// s STRING, and one right answer, and is written so that DuckDB reads it in the same way.
type Generator struct {
	// SparkOnly adds the types that DuckDB lacks, or reads in another way.
	SparkOnly bool

	random         *rand.Rand
	aliases, joins int
	// collation, if set, is that of the column s.
	collation string
}

// NewGenerator returns a generator whose output follows from a seed.
func NewGenerator(seed uint64) *Generator { return &Generator{random: rand.New(rand.NewPCG(seed, 0))} }

// NewCollatedGenerator is NewGenerator for strings that are spelled in several ways, and have a collation which takes
// those for equal. DuckDB does not read its queries.
func NewCollatedGenerator(seed uint64) *Generator {
	g := NewGenerator(seed)
	g.collation = []string{"UTF8_LCASE_RTRIM", "UNICODE_CI_AI_RTRIM", "de_CI_RTRIM"}[seed%3]
	return g
}

// Plain returns a table or a query with one plain spelling for each string. Whether it is put around a query, or around
// each table that the query reads, the answer is the same.
func Plain(query string) string {
	return "SELECT a, b, lower(rtrim(s COLLATE UTF8_BINARY)) AS s FROM (" + query + ")"
}

func (g *Generator) oneOf(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// Table returns a query for the rows of a small table, with NULLs and duplicates.
func (g *Generator) Table() string {
	rows := make([]string, 1+g.random.IntN(14))
	for i := range rows {
		rows[i] = fmt.Sprintf("(%s, %s, %s)", g.oneOf("NULL", "0", "1", "1", "1", "2", "3"),
			g.oneOf("NULL", "-1", "0", "1", "2", "5"), g.spelled(g.text()))
	}
	text := "CAST(s AS STRING)"
	if g.collation != "" {
		text += " COLLATE " + g.collation
	}
	return "SELECT CAST(a AS INT) AS a, CAST(b AS INT) AS b, " + text + " AS s FROM (VALUES " +
		strings.Join(rows, ", ") + ") AS v(a, b, s)"
}

func (g *Generator) spelled(text string) string {
	if g.collation == "" {
		return text
	}
	return g.oneOf(text, "upper("+text+")", text+" || '  '", "initcap("+text+") || ' '")
}

func (g *Generator) text() string {
	null := "CAST(NULL AS STRING)"
	if g.collation != "" {
		null = "NULL" // a cast would claim the plain collation
	}
	return g.oneOf(null, "''", "'x'", "'x'", "'y'", "'a string that is not short'")
}

// Query returns the next query.
func (g *Generator) Query() string {
	g.aliases, g.joins = 0, 0
	if g.random.IntN(6) == 0 {
		g.joins = maxJoins - 1
		return fmt.Sprintf("WITH c AS (%s) SELECT x.a, y.b, y.s FROM c x %s c y ON %s WHERE %s", g.query(2), g.joinType(),
			g.joinCondition("x", "y"), g.condition(scope{"x", "y"}, 1))
	}
	return g.query(3)
}

// scope is the aliases whose columns an expression may read.
type scope []string

func (g *Generator) column(s scope) string { return g.oneOf(s...) + g.oneOf(".a", ".b") }

// from returns a table or a subquery, with a new alias.
func (g *Generator) from(depth int) (text, alias string) {
	g.aliases++
	alias = "r" + strconv.Itoa(g.aliases)
	if g.SparkOnly && g.random.IntN(8) == 0 {
		return "(" + g.throughVariants() + ") " + alias, alias
	}
	if g.SparkOnly && g.random.IntN(8) == 0 {
		return "(" + g.throughTimes() + ") " + alias, alias
	}
	if depth <= 0 || g.aliases > maxAliases || g.random.IntN(3) == 0 {
		return g.oneOf("t0 ", "t1 ", "t2 ") + alias, alias
	}
	return "(" + g.query(depth) + ") " + alias, alias
}

// throughVariants returns a query whose rows are packed into variants, carried through an operator, and unpacked.
func (g *Generator) throughVariants() string {
	packed := "SELECT a AS k, " + g.oneOf("to_variant_object(struct(a, b, s))", "parse_json(to_json(struct(a, b, s)))") +
		" AS v FROM " + g.oneOf("t0", "t1", "t2")
	carried := strings.Replace(g.oneOf(
		"SELECT /*+ REPARTITION(3) */ v FROM (%)",
		"SELECT explode(collect_list(v)) AS v FROM (%) GROUP BY k",
		"SELECT v FROM t1 LEFT JOIN (%) ON t1.b = v:b::int",
		"SELECT v FROM (%) p WHERE EXISTS (SELECT 1 FROM t0 WHERE t0.a < p.v:b::int)",
		"SELECT v FROM (%), LATERAL variant_explode(v) e WHERE e.key = 'b' AND NOT is_variant_null(e.value)",
	), "%", packed, 1)
	return "SELECT v:a::int AS a, variant_get(v, '$.b', 'int') AS b, v:s::string AS s FROM (" + carried + ")"
}

// throughTimes returns a query whose numbers become times of day, are the keys of an operator, and come back.
func (g *Generator) throughTimes() string {
	times := "SELECT make_time(a, 0, 0.5) AS x, TIME'12:00' + b * INTERVAL 1 MINUTE AS y, s FROM " +
		g.oneOf("t0", "t1", "t2")
	carried := strings.ReplaceAll(g.oneOf(
		"SELECT x, max(y) AS y, min(s) AS s FROM (%) GROUP BY x",
		"SELECT DISTINCT x, y, s FROM (%) WHERE y >= '12:00' OR x IN (TIME'01:00:00.5', TIME'02:00')",
		"SELECT p.x, q.y, q.s FROM (%) p LEFT JOIN (%) q ON p.y = q.y AND p.x < q.x",
		"SELECT x, min(y) OVER (PARTITION BY x ORDER BY y DESC) AS y, s FROM (%)",
		"SELECT * FROM (%) ORDER BY y DESC, x, s LIMIT 4",
	), "%", times)
	return "SELECT hour(x) AS a, CAST(time_diff('MINUTE', TIME'12:00', y) AS INT) AS b, s FROM (" + carried + ")"
}

func (g *Generator) query(depth int) string {
	from, r := g.from(depth - 1)
	s := scope{r}
	switch g.random.IntN(10) {
	case 0, 1, 2:
		for more := 1 + g.random.IntN(3); more > 0 && g.joins < maxJoins; more-- {
			g.joins++
			other, alias := g.from(depth - 2)
			from += " " + g.joinType() + " " + other + " ON " + g.joinCondition(g.oneOf(s...), alias)
			s = append(s, alias)
		}
	case 3:
		other, alias := g.from(depth - 1)
		from += g.oneOf(" SEMI JOIN ", " ANTI JOIN ") + other + " ON " + g.joinCondition(r, alias)
	case 4:
		return g.grouped(from, r)
	case 5:
		operator := g.oneOf("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
		return "(" + g.query(depth-1) + ") " + operator + " (" + g.query(depth-1) + ")"
	case 6:
		return fmt.Sprintf("SELECT %s.a, CAST(%s AS INT) AS b, %[1]s.s FROM %[3]s", r, g.window(r), from)
	case 7:
		return fmt.Sprintf("SELECT * FROM %s ORDER BY %s LIMIT %d OFFSET %d", from, g.totalOrder(r), g.random.IntN(8), g.random.IntN(2))
	}
	text := fmt.Sprintf("SELECT %s%s AS a, %s AS b, %s.s FROM %s", g.oneOf("", "", "", "DISTINCT "), g.number(s, 2), g.number(s, 1), g.oneOf(s...), from)
	if g.random.IntN(3) > 0 {
		text += " WHERE " + g.condition(s, 2)
	}
	return text
}

func (g *Generator) joinType() string {
	return g.oneOf("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
}

func (g *Generator) joinCondition(left, right string) string {
	key := g.column(scope{left}) + g.oneOf(" = ", " = ", " = ", " = ", " IS NOT DISTINCT FROM ", " < ") + g.column(scope{right})
	return g.oneOf(key, key, left+".s = "+right+".s", key+" AND "+left+".s = "+right+".s", key+" AND "+g.condition(scope{left, right}, 0))
}

func (g *Generator) aggregate(s scope) string {
	call := g.oneOf("count(*)", "count(%)", "count(DISTINCT %)", "sum(%)", "sum(DISTINCT %)", "min(%)", "max(%)")
	return "CAST(" + strings.Replace(call, "%", g.column(s), 1) + " AS INT)"
}

func (g *Generator) grouped(from, r string) string {
	s := scope{r}
	if g.random.IntN(5) == 0 {
		return fmt.Sprintf("SELECT %s AS a, %s AS b, max(%s.s) AS s FROM %s", g.aggregate(s), g.aggregate(s), r, from)
	}
	// Over no rows, Spark and DuckDB differ on the grouping set that has no keys, so it is left out.
	keys := strings.ReplaceAll(g.oneOf("@.a, @.s", "@.a, @.s", "@.a, ROLLUP(@.s)", "GROUPING SETS ((@.a), (@.s), (@.a, @.s))"), "@", r)
	return fmt.Sprintf("SELECT %s.a, %s AS b, %[1]s.s FROM %[3]s GROUP BY %s%s", r, g.aggregate(s), from, keys, g.oneOf("", "", " HAVING count(*) > 1"))
}

func (g *Generator) direction() string {
	return g.oneOf(" ASC", " DESC") + g.oneOf(" NULLS FIRST", " NULLS LAST")
}

func (g *Generator) totalOrder(r string) string {
	return r + ".b" + g.direction() + ", " + r + ".s" + g.direction() + ", " + r + ".a" + g.direction()
}

// window returns a call for a query that drops the column b, so that rows which tie are interchangeable.
func (g *Generator) window(r string) string {
	over := " OVER (" + g.oneOf("", "PARTITION BY "+r+".a ", "PARTITION BY "+r+".s ")
	call := g.oneOf("sum", "min", "max", "count") + "(" + g.column(scope{r}) + ")"
	frame := " BETWEEN " + g.oneOf("UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW") + " AND " + g.oneOf("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING")
	byKey, byAll := "ORDER BY "+r+".b"+g.direction(), "ORDER BY "+g.totalOrder(r)
	return g.oneOf(
		call+over+")", call+over+byKey+" RANGE"+frame+")", call+over+byAll+" ROWS"+frame+")",
		g.oneOf("rank()", "dense_rank()")+over+byKey+")",
		g.oneOf("row_number()", "ntile(3)", "lag("+r+".b)", "lead("+r+".b, 2, 7)")+over+byAll+")",
	)
}

func (g *Generator) number(s scope, depth int) string {
	switch choice := g.random.IntN(12); {
	case depth <= 0 || g.aliases > maxAliases || choice < 6:
		return g.column(s)
	case choice == 6:
		return g.oneOf("0", "1", "2", "CAST(NULL AS INT)")
	case choice == 7:
		return "(" + g.number(s, depth-1) + g.oneOf(" + ", " - ") + g.number(s, depth-1) + ")"
	case choice == 8:
		return "coalesce(" + g.number(s, depth-1) + ", " + g.number(s, depth-1) + ")"
	case choice == 9:
		return "CASE WHEN " + g.condition(s, depth-1) + " THEN " + g.number(s, depth-1) + " ELSE " + g.number(s, 0) + " END"
	}
	rest, r := g.subquery(s)
	return "(SELECT " + g.aggregate(scope{r}) + rest + ")"
}

// subquery returns a FROM clause, and perhaps a WHERE clause that reads the outer scope.
func (g *Generator) subquery(outer scope) (text, alias string) {
	from, r := g.from(g.random.IntN(2))
	link := g.joinCondition(r, g.oneOf(outer...))
	return " FROM " + from + g.oneOf("", " WHERE "+link, " WHERE "+link, " WHERE "+link+" OR "+g.condition(scope{r}, 0)), r
}

func (g *Generator) condition(s scope, depth int) string {
	switch choice := g.random.IntN(12); {
	case choice == 0:
		return g.column(s) + g.oneOf(" IS NULL", " IS NOT NULL")
	case choice == 1:
		return g.column(s) + g.oneOf(" IN ", " NOT IN ") + g.oneOf("(1, 2)", "(0, 5, NULL)", "(1)")
	case choice == 2:
		return g.oneOf(s...) + ".s" + g.oneOf(" = ", " <> ", " < ") + g.text()
	case depth <= 0 || g.aliases > maxAliases || choice < 6:
		return g.number(s, depth) + g.oneOf(" = ", " <> ", " < ", " >= ") + g.oneOf(g.column(s), "0", "1", "2")
	case choice < 9:
		return g.oneOf("(", "(", "NOT (") + g.condition(s, depth-1) + g.oneOf(" AND ", " OR ") + g.condition(s, depth-1) + ")"
	}
	rest, r := g.subquery(s)
	return g.oneOf("EXISTS", "NOT EXISTS", g.column(s)+" IN", g.column(s)+" NOT IN") + " (SELECT " + g.column(scope{r}) + rest + ")"
}
