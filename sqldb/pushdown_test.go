//go:build servers

package sqldb_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
)

var seeds = flag.Int("seeds", 2, "how many random tables are filtered on PostgreSQL")

// sample is a column, with values that are hard to compare.
type sample struct {
	name, postgresType, flintType string
	// isPushed tells whether comparisons are sent to a database in UTF-8, by a session in UTC.
	isPushed bool
	// stored are texts that both can read, and constants are further ones for Flint.
	stored, constants []string
}

var (
	words = []string{"", " ", "a", "a ", "A", "B", "b", "ab", "a%", "a_", `a\`, `a\b`, "ä", "a\u0308", "Z", "_", "-a", "\uffee", "😀", "10", "9"}
	// badWords cannot be sent.
	badWords = []string{"a\x00", "\xff", "a\xc3"}
	floats   = []string{"NaN", "Infinity", "-Infinity", "0", "-0", "0.1", "1e-45", "7.038531e-26", "16777217", "3.4028235e38", "-1.5"}
	// The clocks of New York were put forward at 2:00 on 10 March 2024, and back on 3 November.
	times = []string{
		"2024-03-10 01:59:59.999999", "2024-03-10 02:30:00", "2024-03-10 03:15:00", "2024-11-03 01:30:00", "1582-10-10 00:00:00",
		"0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "1883-11-18 12:00:00", "1969-12-31 23:59:59.5",
	}
	farTimes = []string{"-9000-01-01", "0000-06-01", "+200000-01-01", "2024-11-03 01:30:00-05:00", "2024-11-03 01:30:00-04:00"}

	samples = []sample{
		{"plain", "text", "STRING", true, words, badWords},
		{"varying", "varchar(5)", "STRING", true, words, badWords},
		{"caseless", "text COLLATE caseless", "STRING", true, words, badWords},
		{"padded", "char(3)", "STRING", false, words, []string{"a  ", "ab "}},
		{"mood", "mood", "STRING", true, []string{"sad", "Fine", "glad"}, words},
		{"pair", "pair", "STRING", true, []string{"(1,2)", "(1,)", "(,)"}, words},
		{"single", "real", "FLOAT", true, floats, nil},
		{"wide", "float8", "DOUBLE", true, append([]string{"5e-324", "1.7976931348623157e308"}, floats...), nil},
		{"small", "int2", "SMALLINT", true, []string{"-32768", "0", "1", "32767"}, nil},
		{"large", "int8", "BIGINT", true, []string{"-9223372036854775808", "0", "9007199254740993", "9007199254740992"}, nil},
		{"price", "numeric(30, 2)", "DECIMAL(30, 2)", true, []string{"-0.01", "0", "1.005", "1", "9999999999999999999999999999.99"}, nil},
		{"free", "numeric", "DECIMAL(38, 18)", false, []string{"0", "1e-20", "-1e-20", "1", "0.9999999999999999999"}, nil},
		{"truth", "boolean", "BOOLEAN", true, []string{"true", "false"}, nil},
		{"bytes", "bytea", "BINARY", true, []string{"", "a", "ab", "B", "ä"}, badWords},
		{"day", "date", "DATE", true, times, farTimes},
		{"wall", "timestamp", "TIMESTAMP", true, times, farTimes},
		{"instant", "timestamptz", "TIMESTAMP", true, times, farTimes},
	}
)

func pick[T any](random *rand.Rand, values []T) T { return values[random.IntN(len(values))] }

func (c sample) constant(text string) string {
	return fmt.Sprintf("CAST(string(X'%x') AS %s)", text, c.flintType)
}

func (c sample) condition(random *rand.Rand) string {
	constant := func() string { return c.constant(pick(random, slices.Concat(c.stored, c.constants))) }
	switch kind := random.IntN(10); {
	case kind == 0:
		return c.name + pick(random, []string{" IS NULL", " IS NOT NULL"})
	case kind == 1:
		return fmt.Sprintf("%s IN (%s, %s, %s)", c.name, constant(), constant(), constant())
	case kind <= 3 && c.flintType == "STRING":
		return fmt.Sprintf("startswith(%s, %s)", c.name, constant())
	}
	return c.name + pick(random, []string{" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> "}) + constant()
}

func fillSamples(p postgres, random *rand.Rand) {
	p.execThere(`CREATE TYPE mood AS ENUM ('sad', 'Fine', 'glad'); CREATE TYPE pair AS (a int, b int);
		CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`)
	var columns, placeholders []string
	for i, c := range samples {
		columns = append(columns, `"`+c.name+`" `+c.postgresType)
		placeholders = append(placeholders, fmt.Sprint("$", i+1))
	}
	p.execThere("CREATE TABLE t (" + strings.Join(columns, ", ") + ", id serial)")
	for range 100 {
		row := make([]any, len(samples))
		for i, c := range samples {
			if random.IntN(8) > 0 {
				row[i] = pick(random, c.stored)
			}
		}
		_, err := p.db.Exec("INSERT INTO t VALUES ("+strings.Join(placeholders, ", ")+")", row...)
		check(p.t, err)
	}
}

func (p postgres) idsOf(view, condition string) []int32 {
	p.t.Helper()
	ids, err := flint.Collect[int32](p.t.Context(), p.SQL("SELECT id FROM "+view+" WHERE "+condition))
	if err != nil {
		p.t.Fatalf("%s: %v", condition, err)
	}
	slices.Sort(ids)
	return ids
}

func TestServerFiltersAsFlintDoes(t *testing.T) {
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		p := openPostgres(t, "")
		p.wantThere("SELECT 'a' < 'B'", "true") // which it is not in Flint
		fillSamples(p, random)
		p.run("SET TIME ZONE '" + []string{"UTC", "America/New_York"}[seed%2] + "'")
		p.view("pushed", "dbtable 't'")
		p.view("unpushed", "dbtable 't', pushDownPredicate false")
		for _, c := range samples {
			for range 40 {
				condition := c.condition(random)
				if random.IntN(4) == 0 {
					condition += " AND " + pick(random, samples).condition(random)
				}
				got := p.idsOf("pushed", condition)
				want := p.idsOf("unpushed", condition)
				if !slices.Equal(got, want) {
					t.Errorf("seed %d: %s gives %v, and %v when it is not pushed", seed, condition, got, want)
				}
			}
		}
	}
}

func TestServerIsSentOnlyWhatItComparesAlike(t *testing.T) {
	p := openPostgres(t, "")
	fillSamples(p, rand.New(rand.NewPCG(0, 0)))
	p.view("t", "dbtable 't'")
	p.view("unpushed", "dbtable 't', pushDownPredicate false")
	for _, c := range samples {
		condition := c.name + " <=> " + c.constant(c.stored[0])
		if got := p.pushed("SELECT * FROM t WHERE " + condition); (got != "") != c.isPushed {
			t.Errorf("%s is pushed as %q", condition, got)
		}
		if got := p.pushed("SELECT * FROM unpushed WHERE " + condition); got != "" {
			t.Errorf("%s is pushed despite the option", got)
		}
	}

	// The database fails on any row that it is not told to leave out.
	p.view("guarded", "query 'SELECT n, 1 / (n - 5) AS a FROM generate_series(1, 9) n'")
	p.want("SELECT sum(a) FROM guarded WHERE n > 5", "[[1]]")
	p.want("SELECT a FROM guarded LIMIT 1", "[[0]]")
	wantError(t, p.try("SELECT sum(a) FROM guarded WHERE n * n > 25"), "division by zero")

	// In this encoding € comes before é, and there is no emoji.
	p = openPostgres(t, "TEMPLATE template0 ENCODING 'WIN1252' LOCALE 'C' LOCALE_PROVIDER libc")
	p.execThere("CREATE TABLE t AS SELECT '€' AS a")
	p.view("t", "dbtable 't'")
	p.want("SELECT * FROM t WHERE a > 'é' AND a <> '😀'", "[[€]]")
}

func TestServerPartitionsLoseNoRow(t *testing.T) {
	p := openPostgres(t, "")
	fillSamples(p, rand.New(rand.NewPCG(0, 0)))
	p.run("SET TIME ZONE 'America/New_York'")
	for _, column := range []string{"single", "wide", "small", "large", "price", "free", "day", "wall", "instant"} {
		bounds := "lowerBound '-3', upperBound 7"
		if column == "day" || column == "wall" || column == "instant" {
			bounds = "lowerBound '1900-01-01', upperBound '2024-06-01 12:00:00'"
		}
		p.view("t", "dbtable 't', numPartitions 5, partitionColumn '"+column+"', "+bounds)
		p.want("SELECT count(*), size(collect_set(id)), max(p) > min(p) FROM (SELECT id, spark_partition_id() p FROM t)", "[[100 100 true]]")
	}
}
