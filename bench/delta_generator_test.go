package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// deltaColumn is a column of the random tables. Its texts read the same in Flint, DuckDB and deltalake, except where
// inDuckDB mends them.
type deltaColumn struct {
	name, sqlType string
	values        []string
	// change computes a new value from the old, which is %s.
	change string
}

// longDecimal has more digits than a double.
const longDecimal = "'1234567890123456789.01'"

// deltaColumns has values that strain partition folders and statistics: characters to escape, text longer than a
// bound keeps, times within one millisecond, and numbers that a double cannot tell apart.
var deltaColumns = []deltaColumn{
	{"id", "BIGINT", numbersBelow(60), "%s + 7"},
	{"p", "INT", []string{"-1", "0", "1", "2"}, "1 - %s"},
	{"k", "STRING", []string{"'a'", "'a/b'", "'x y+z'", "'é=%41'"}, "nullif(%s, 'a')"},
	{"d", "DATE", []string{"'1969-12-31'", "'2024-02-29'", "'2024-03-01'"}, "coalesce(%s, DATE '2000-01-01')"},
	{"flag", "BOOLEAN", []string{"true", "false"}, "NOT %s"},
	{"big", "BIGINT", []string{"-9007199254740993", "0", "9007199254740992", "9007199254740993"}, "%s - 1"},
	{"amount", "DECIMAL(22, 2)", []string{"'-0.01'", "'12.50'", "'99.99'", longDecimal}, "%s + 1"},
	{"x", "DOUBLE", []string{"'-2.5'", "'0.125'", "'1.5'", "'1000.25'", "'NaN'", "'Infinity'"}, "%s + 1"},
	{"ts", "TIMESTAMP", []string{
		"'1969-12-31 23:59:59.9995'", "'2024-01-31 10:00:00'", "'2024-01-31 10:00:00.000001'",
		"'2024-01-31 10:00:00.000999'",
	}, "coalesce(%s, CAST('2001-02-03 04:05:06' AS TIMESTAMP))"},
	{"s", "STRING", []string{
		"''", "'a'", "'B'", "'" + strings.Repeat("z", 40) + "a'", "'" + strings.Repeat("z", 40) + "b'",
		"'" + strings.Repeat("語", 33) + "'",
	}, "%s || 'z'"},
}

var deltaPartitionings = [][]string{nil, {"p"}, {"k"}, nil, {"d", "flag"}, {"k", "p"}, {"ts"}}

func numbersBelow(n int) (numbers []string) {
	for i := range n {
		numbers = append(numbers, strconv.Itoa(i))
	}
	return numbers
}

// eachColumn joins a text for each column.
func eachColumn(text func(deltaColumn) string) string {
	texts := make([]string, len(deltaColumns))
	for i, c := range deltaColumns {
		texts[i] = text(c)
	}
	return strings.Join(texts, ", ")
}

var deltaColumnNames = eachColumn(func(c deltaColumn) string { return c.name })

// deltaStep is one change of the table $T, which may read the view src.
type deltaStep struct {
	// inFlint is the statement, and inPython does the same with deltalake, if that can.
	inFlint, inPython string
	// inDuckDB has the same effect on the rows. Each statement returns INSERT, UPDATE or DELETE for each row changed.
	inDuckDB []string
}

// deltaGenerator makes the steps of a random history, which follow from its seed.
type deltaGenerator struct {
	*rand.Rand
	partitionBy []string
	// isShared is set if deltalake also writes the table.
	isShared bool
}

func newDeltaGenerator(seed uint64) *deltaGenerator {
	partitionBy := deltaPartitionings[seed%uint64(len(deltaPartitionings))]
	return &deltaGenerator{Rand: rand.New(rand.NewPCG(seed, 0)), partitionBy: partitionBy, isShared: seed%3 == 2}
}

func pick[T any](g *deltaGenerator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (c deltaColumn) cast(value string) string { return "CAST(" + value + " AS " + c.sqlType + ")" }

func (g *deltaGenerator) value(c deltaColumn) string {
	value := pick(g, c.values...)
	if value == longDecimal && g.isShared {
		// deltalake writes its bounds as doubles, and where they are equal, takes them for the column's values.
		value = c.values[0]
	}
	return c.cast(value)
}

func (g *deltaGenerator) valueOrNull(c deltaColumn) string {
	if g.IntN(6) == 0 {
		return c.cast("NULL")
	}
	return g.value(c)
}

// source returns a query for the rows of src. No id but NULL occurs twice, so a MERGE has one answer.
func (g *deltaGenerator) source() string {
	var rows []string
	for _, id := range g.Perm(len(deltaColumns[0].values))[:pick(g, 1, 3, 12, 30)] {
		rows = append(rows, "("+eachColumn(func(c deltaColumn) string {
			if c.name != "id" {
				return g.valueOrNull(c)
			}
			if id%20 == 0 {
				return c.cast("NULL")
			}
			return c.cast(strconv.Itoa(id))
		})+")")
	}
	return "SELECT * FROM (VALUES " + strings.Join(rows, ", ") + ") AS v(" + deltaColumnNames + ")"
}

// comparison tests one column, whose name follows a prefix, in a way that statistics could answer.
func (g *deltaGenerator) comparison(prefix string) string {
	c := pick(g, deltaColumns...)
	name := prefix + c.name
	if g.IntN(6) == 0 {
		return name + pick(g, " IS NULL", " IS NOT NULL")
	}
	if g.IntN(6) == 0 {
		return fmt.Sprintf("%s IN (%s, %s)", name, g.value(c), g.value(c))
	}
	return name + pick(g, " = ", " = ", " <> ", " < ", " <= ", " > ", " >= ") + g.value(c)
}

func (g *deltaGenerator) condition(prefix string) string {
	form := pick(g, "%[1]s", "%[1]s", "(%s AND %s)", "(%s OR %s)", "NOT (%s OR %s)")
	return fmt.Sprintf(form, g.comparison(prefix), g.comparison(prefix))
}

func (g *deltaGenerator) subquery() string {
	return fmt.Sprintf(pick(g,
		"t.id IN (SELECT id FROM src s WHERE %s)",
		"t.id NOT IN (SELECT id FROM src s WHERE %s) AND t.p = 1",
		"EXISTS (SELECT 1 FROM src s WHERE s.id = t.id AND %s)",
		"NOT EXISTS (SELECT 1 FROM src s WHERE s.p = t.p AND %s) AND t.flag",
		"t.id > (SELECT max(id) FROM src s WHERE %s)",
		"t.id IN (SELECT max(id) FROM $T s WHERE %s GROUP BY p)",
	), g.condition("s."))
}

// assignments sets a few columns, from the rows whose names start with the prefixes.
func (g *deltaGenerator) assignments(prefixes ...string) (inSQL, inPython string) {
	var set, entries []string
	for _, i := range g.Perm(len(deltaColumns))[:1+g.IntN(3)] {
		c := deltaColumns[i]
		old := pick(g, prefixes...) + c.name
		value := pick(g, g.valueOrNull(c), old, fmt.Sprintf(c.change, old), fmt.Sprintf(c.change, old))
		set = append(set, c.name+" = "+value)
		entries = append(entries, fmt.Sprintf("%q: %q", c.name, value))
	}
	return strings.Join(set, ", "), "{" + strings.Join(entries, ", ") + "}"
}

func (g *deltaGenerator) step() deltaStep {
	return pick(g, g.insert, g.insert, g.insert, g.overwrite, g.replaceWhere, g.update, g.update, g.delete, g.merge,
		g.merge, g.merge, g.optimize)()
}

const (
	insertSource = "INSERT INTO $T SELECT * FROM src RETURNING 'INSERT'"
	// pythonSource is src, which DuckDB has written out.
	pythonSource = "fitted(table(), pyarrow.parquet.read_table('$DIR/src.parquet'))"
)

func deleteWhere(condition string) string {
	return "DELETE FROM $T AS t WHERE " + condition + " RETURNING 'DELETE'"
}

func (g *deltaGenerator) insert() deltaStep {
	return deltaStep{
		inFlint:  "INSERT INTO $T SELECT * FROM src",
		inPython: "write_deltalake(path, " + pythonSource + ", mode='append')",
		inDuckDB: []string{insertSource},
	}
}

// overwrite replaces all rows, or only the partitions that src has, with the mode as an option of the statement.
func (g *deltaGenerator) overwrite() deltaStep {
	if g.partitionBy == nil || g.IntN(3) == 0 {
		return deltaStep{
			inFlint:  "INSERT OVERWRITE $T SELECT * FROM src",
			inPython: "write_deltalake(path, " + pythonSource + ", mode='overwrite')",
			inDuckDB: []string{deleteWhere("true"), insertSource},
		}
	}
	var same []string
	for _, name := range g.partitionBy {
		same = append(same, fmt.Sprintf("s.%s IS NOT DISTINCT FROM t.%[1]s", name))
	}
	isReplaced := "EXISTS (SELECT 1 FROM src s WHERE " + strings.Join(same, " AND ") + ")"
	return deltaStep{
		inFlint:  "INSERT OVERWRITE $T WITH ('partitionOverwriteMode' = 'dynamic') SELECT * FROM src",
		inDuckDB: []string{deleteWhere(isReplaced), insertSource},
	}
}

func (g *deltaGenerator) replaceWhere() deltaStep {
	condition := g.condition("")
	rows := " SELECT * FROM src WHERE " + condition
	return deltaStep{
		inFlint:  "INSERT INTO $T REPLACE WHERE " + condition + rows,
		inDuckDB: []string{deleteWhere(condition), "INSERT INTO $T" + rows + " RETURNING 'INSERT'"},
	}
}

// where returns the condition of an UPDATE or a DELETE, and whether deltalake can take it.
func (g *deltaGenerator) where() (condition string, isPortable bool) {
	if g.IntN(3) == 0 {
		return g.subquery(), false
	}
	condition = g.condition("")
	// deltalake misses rows, in its own tables too, when it updates whole files that it has chosen by partition.
	isPartition := func(word string) bool { return slices.Contains(g.partitionBy, strings.TrimLeft(word, "(")) }
	if slices.ContainsFunc(strings.Fields(condition), isPartition) {
		return condition, false
	}
	// It also cannot write a condition on a timestamp into its log.
	return condition, deltalakeCanFilter(condition) && !strings.Contains(condition, "TIMESTAMP")
}

// deltalakeCanFilter leaves out conditions on doubles: deltalake skips row groups by bounds that ignore NaN.
func deltalakeCanFilter(condition string) bool { return !strings.Contains(condition, "DOUBLE") }

func (g *deltaGenerator) update() deltaStep {
	set, entries := g.assignments("")
	condition, isPortable := g.where()
	statement := "UPDATE $T AS t SET " + set + " WHERE " + condition
	step := deltaStep{inFlint: statement, inDuckDB: []string{statement + " RETURNING 'UPDATE'"}}
	if isPortable {
		step.inPython = fmt.Sprintf("table().update(%s, predicate=%q)", entries, condition)
	}
	return step
}

func (g *deltaGenerator) delete() deltaStep {
	condition, isPortable := g.where()
	step := deltaStep{inFlint: "DELETE FROM $T AS t WHERE " + condition, inDuckDB: []string{deleteWhere(condition)}}
	if isPortable {
		step.inPython = fmt.Sprintf("table().delete(%q)", condition)
	}
	return step
}

func (g *deltaGenerator) merge() deltaStep {
	var clauses []string
	for len(clauses) == 0 {
		clauses = slices.Concat(
			g.clauses("MATCHED", g.matchedAction, "t.", "s."),
			g.clauses("NOT MATCHED", g.insertAction, "s."),
			g.clauses("NOT MATCHED BY SOURCE", g.unmatchedAction, "t."))
	}
	on := "t.id = s.id" + pick(g, "", "", " AND t.p = s.p", " AND "+g.condition("t."), " AND "+g.condition("s."))
	statement := "MERGE INTO $T AS t USING src AS s ON " + on + " " + strings.Join(clauses, " ")
	return deltaStep{inFlint: statement, inDuckDB: []string{statement + " RETURNING merge_action"}}
}

// clauses returns up to two clauses of a kind. Only the last may lack a condition.
func (g *deltaGenerator) clauses(kind string, action func() string, prefixes ...string) (clauses []string) {
	for left := g.IntN(3); left > 0; left-- {
		condition := ""
		if left > 1 || g.IntN(2) == 0 {
			condition = " AND " + g.condition(pick(g, prefixes...))
		}
		clauses = append(clauses, "WHEN "+kind+condition+" THEN "+action())
	}
	return clauses
}

func (g *deltaGenerator) matchedAction() string {
	set, _ := g.assignments("t.", "s.")
	return pick(g, "DELETE", "UPDATE SET *", "UPDATE SET "+set, "UPDATE SET "+set)
}

func (g *deltaGenerator) insertAction() string {
	c := pick(g, deltaColumns[1:]...)
	some := fmt.Sprintf("INSERT (%s, id) VALUES (%s, s.id)", c.name, fmt.Sprintf(c.change, "s."+c.name))
	return pick(g, "INSERT *", "INSERT *", some)
}

func (g *deltaGenerator) unmatchedAction() string {
	set, _ := g.assignments("t.")
	return pick(g, "DELETE", "UPDATE SET "+set, "UPDATE SET "+set)
}

func (g *deltaGenerator) optimize() deltaStep {
	step := deltaStep{inFlint: "OPTIMIZE $T", inPython: "table().optimize.compact()"}
	if g.partitionBy != nil && g.IntN(3) == 0 {
		step.inFlint += " WHERE " + g.partitionBy[0] + " IS NOT NULL"
	}
	if g.IntN(2) == 0 {
		step.inFlint += " ZORDER BY (" + pick(g, "id", "s, x", "amount, id, big") + ")"
	}
	return step
}
