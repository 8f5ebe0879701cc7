//go:build servers

package sqldb_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	_ "github.com/lib/pq"
	"golang.org/x/sync/errgroup"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldb"
)

const password = "flint-secret"

// postgres is a new database on the server that .ci/postgres starts, and a session that knows it as shop.
type postgres struct {
	session
	db  *sql.DB
	url string
}

func connect(t *testing.T, database string) *sql.DB {
	address := os.Getenv("FLINT_TEST_POSTGRES")
	if address == "" {
		t.Fatal("run this test with .ci/postgres")
	}
	db, err := sql.Open("postgres", "postgres://flint:"+password+"@"+address+"/"+database+"?sslmode=disable")
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func openPostgres(t *testing.T, how string) postgres {
	name := "d" + strings.ReplaceAll(uuid.NewString(), "-", "")
	_, err := connect(t, "postgres").Exec("CREATE DATABASE " + name + " " + how)
	check(t, err)
	db := connect(t, name)
	s := open(t, sqldb.Database("shop", db, sqldb.PostgreSQL), sqldb.PostgreSQLURLs("postgres"), flint.Cores(4))
	return postgres{s, db, "jdbc:postgresql://" + os.Getenv("FLINT_TEST_POSTGRES") + "/" + name}
}

func (p postgres) execThere(statement string) {
	p.t.Helper()
	_, err := p.db.Exec(statement)
	check(p.t, err)
}

// there returns the one value of a query that PostgreSQL runs.
func (p postgres) there(query string) string {
	p.t.Helper()
	var value sql.NullString
	check(p.t, p.db.QueryRow(query).Scan(&value))
	return value.String
}

func (p postgres) wantThere(query, want string) {
	p.t.Helper()
	if got := p.there(query); got != want {
		p.t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

func (p postgres) view(name, options string) {
	p.t.Helper()
	p.run("CREATE OR REPLACE TEMPORARY VIEW " + name + " USING jdbc OPTIONS (url 'shop', " + options + ")")
}

func TestServerTypesAreRead(t *testing.T) {
	p := openPostgres(t, "")
	p.execThere("CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN age AS int")
	p.run("SET TIME ZONE 'Asia/Kolkata'")
	for value, want := range map[string]string{
		"true": "boolean true", "(-32768)::int2": "smallint -32768", "7::age": "int 7", "9223372036854775807": "bigint 9223372036854775807",
		"0.1::float4": "float 0.1", "'-Infinity'::float8": "double -Infinity", "'NaN'::float4": "float NaN",
		"(-1.5)::numeric(5, 2)": "decimal(5,2) -1.50", "(-1.5)::numeric(30, 2)": "decimal(30,2) -1.50",
		"2 / 3.0": "decimal(38,18) 0.666666666666666667", "1.25::numeric(40, 3)": "decimal(38,1) 1.3",
		"'é'::varchar(3)": "string é", "'a'::char(3)": "string a  ", `'\x4142'::bytea`: "binary AB",
		"'0001-12-31 BC'::date": "date 0000-12-31", "'12345-01-01'::date": "date +12345-01-01",
		"'2024-01-01 10:00:00.000001'::timestamp": "timestamp 2024-01-01 10:00:00.000001",
		"'2024-01-01 10:00Z'::timestamptz":        "timestamp 2024-01-01 15:30:00",
		"'glad'::mood":                            "string glad", "ARRAY[1, 2]": "string {1,2}", `'{"a":1}'::jsonb`: `string {"a": 1}`,
		"'10:30'::time": "string 10:30:00", "NULL::uuid": "string <nil>",
	} {
		p.execThere("DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT " + value + " AS a")
		p.view("t", "dbtable 't'")
		p.want("SELECT typeof(a), string(a) FROM t", "[["+want+"]]")
	}
	for _, value := range []string{"'NaN'::numeric", "1e30", "'infinity'::date", "'-infinity'::timestamptz", "'294276-01-01'::timestamp"} {
		p.execThere("DROP TABLE t; CREATE TABLE t AS SELECT " + value + " AS a")
		wantError(t, p.try("SELECT max(a) FROM t"), "[FAILED_JDBC.UNREADABLE_VALUE] the column `a`")
	}
}

func TestServerNamesAreQuoted(t *testing.T) {
	p := openPostgres(t, "")
	p.execThere(`CREATE SCHEMA sales; CREATE TABLE sales."Order ""x"".y" ("a"" FROM b; --" int, "select" text)`)
	p.view("t", `dbtable 'SALES."Order ""x"".y"'`)
	p.run(`INSERT INTO t VALUES (1, "'; --$1")`)
	p.want("SELECT * FROM t WHERE `a\" FROM b; --` = 1 AND `select` = \"'; --$1\"", "[[1 '; --$1]]")
}

func TestServerGetsWhatIsWritten(t *testing.T) {
	p := openPostgres(t, "")
	p.run("SET TIME ZONE 'Europe/Oslo'")
	_, err := p.save("SELECT true a, 1Y b, 2S c, 3 d, 4L e, 0.1F f, double('-Infinity') g, -1.50 h, 'é' i, X'' j, DATE '0000-02-03' k, "+
		"TIMESTAMP '2024-07-01 12:00:00.5' l, TIMESTAMP_NTZ '2024-03-31 02:30:00' m, string(NULL) n", flint.Append, "t")
	check(t, err)
	p.wantThere("SELECT string_agg(format_type(atttypid, atttypmod), '|' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0",
		"boolean|smallint|smallint|integer|bigint|real|double precision|numeric(3,2)|text|bytea|date|"+
			"timestamp with time zone|timestamp without time zone|text")
	p.wantThere("SELECT concat_ws('|', a, b, c, d, e, f, g, h, i, j, k, l AT TIME ZONE 'UTC', m, n IS NULL) FROM t",
		`t|1|2|3|4|0.1|-Infinity|-1.50|é|\x|0001-02-03 BC|2024-07-01 10:00:00.5|2024-03-31 02:30:00|t`)

	p.execThere("CREATE TABLE u (id serial, n numeric, at timestamp, doc jsonb)")
	p.view("u", "dbtable 'u'")
	p.run(`INSERT INTO u (n, at, doc) VALUES (0.1234567890123456789012, TIMESTAMP '2024-07-01 12:00:00', '{"a":1}')`)
	p.wantThere("SELECT concat_ws('|', id, n, at, doc) FROM u", `1|0.1234567890123456789012|2024-07-01 12:00:00|{"a": 1}`)
}

func TestServerWritesAllOrNothing(t *testing.T) {
	p := openPostgres(t, "")
	p.execThere("CREATE TABLE t (id bigint PRIMARY KEY CHECK (id < 5000)); INSERT INTO t VALUES (-1), (-2)")
	p.view("t", "dbtable 't'")
	wantError(t, p.try("INSERT INTO t FROM range(6000)"), "violates check constraint")
	wantError(t, p.try("INSERT OVERWRITE t FROM range(6000)"), "violates check constraint")
	for _, table := range []string{"t", "fresh"} {
		_, err := p.save("SELECT if(id = 5, char(0), 'a') AS s FROM range(9)", flint.Overwrite, table)
		wantError(t, err, "[FAILED_JDBC.UNCLASSIFIED]")
	}
	p.wantThere("SELECT sum(id) || coalesce(to_regclass('fresh')::text, '') FROM t", "-3")

	p.run("CACHE TABLE t", "INSERT OVERWRITE t SELECT id * 10 FROM t")
	p.want("SELECT sum(id) FROM t", "[[-30]]")
	_, err := p.Range(0, 6000).Write().Format("jdbc").Option("url", "shop").Option("truncate", "true").Mode(flint.Overwrite).Save(t.Context(), "t")
	wantError(t, err, "violates check constraint")
	_, err = p.save("SELECT string(id) AS s FROM t", flint.Overwrite, "t")
	check(t, err)
	p.wantThere("SELECT string_agg(s, ' ' ORDER BY s) FROM t", "-10 -20")

	// The same INSERT meets a column of another type.
	p.db.SetMaxOpenConns(1)
	for _, value := range []string{"7", "'007'"} {
		_, err = p.save("SELECT "+value+" AS a", flint.Overwrite, "t")
		check(t, err)
	}
	p.want("FROM t", "[[007]]")
}

func TestServerOverwritesOneAtATime(t *testing.T) {
	p := openPostgres(t, "")
	p.execThere("CREATE TABLE t (id bigint)")
	p.view("t", "dbtable 't'")
	var writers errgroup.Group
	for range 4 {
		writers.Go(func() error { return p.try("INSERT OVERWRITE t FROM range(20000)") })
	}
	check(t, writers.Wait())
	p.wantThere("SELECT count(*) FROM t", "20000")
}

func TestServerStopsWhatIsCancelled(t *testing.T) {
	p := openPostgres(t, "")
	p.execThere("CREATE TABLE locked (id bigint)")
	holder, err := p.db.Begin()
	check(t, err)
	_, err = holder.Exec("LOCK TABLE locked IN SHARE MODE")
	check(t, err)
	account := fmt.Sprintf("url '%s', user 'flint', password '%s', ", p.url, password)
	p.run("CREATE TEMPORARY VIEW slow USING jdbc OPTIONS ("+account+"query 'SELECT pg_sleep(600)::text AS a')",
		"CREATE TEMPORARY VIEW endless USING jdbc OPTIONS ("+account+"query 'SELECT generate_series(1, 1e15::bigint) AS n')",
		"CREATE TEMPORARY VIEW locked USING jdbc OPTIONS ("+account+"dbtable 'locked')")
	p.want("SELECT * FROM endless WHERE n % 2 = 0 LIMIT 1", "[[2]]")
	for _, statement := range []string{"SELECT max(a) FROM slow", "SELECT max(n) FROM endless", "INSERT INTO locked VALUES (1)"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := p.Exec(ctx, statement)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	const connections = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'Flint' AND datname = current_database()"
	for deadline := time.Now().Add(30 * time.Second); p.there(connections) != "0" && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	p.wantThere(connections, "0")
	check(t, holder.Rollback())
	p.wantThere("SELECT count(*) FROM locked", "0")
}

func TestServerIsReachedByURL(t *testing.T) {
	p := openPostgres(t, "")
	user := "u" + strings.ReplaceAll(uuid.NewString(), "-", "")
	p.execThere("CREATE USER " + user + " SUPERUSER PASSWORD 'hush +&/@%é'; CREATE SCHEMA sales; CREATE TABLE sales.t AS SELECT 1 AS a")
	create := func(options string) error {
		return p.try("CREATE OR REPLACE TEMPORARY VIEW t USING jdbc OPTIONS (dbtable 't', user '" + user + "', " + options + ")")
	}
	for _, options := range []string{
		"url '" + p.url + "', currentSchema 'sales', driver 'org.postgresql.Driver', password 'hush +&/@%é'",
		"url '" + p.url + "?currentSchema=sales&password=hush+%2B%26/@%25%C3%A9'",
	} {
		check(t, create(options))
		p.want("FROM t", "[[1]]")
		for _, statement := range []string{"EXPLAIN EXTENDED FROM t", "EXPLAIN ANALYZE FROM t", "DESCRIBE EXTENDED t", "SHOW VIEWS"} {
			rows, err := flint.Collect[flint.Row](t.Context(), p.SQL(statement))
			if err != nil || strings.Contains(fmt.Sprint(rows), "hush") {
				t.Errorf("%s: %v, %v", statement, rows, err)
			}
		}
	}
	for options, want := range map[string]string{
		"url '" + p.url + "', password 'hush'":                        "password authentication failed",
		"url '" + p.url + "?ssl=true', password 'hush +&/@%é'":        "[FAILED_JDBC.CONNECTION]",
		"url '" + p.url + "?sslmode=require', password 'hush +&/@%é'": "[FAILED_JDBC.CONNECTION]",
		"url '" + p.url + "?password=a&hush'":                         "has a property that is none of",
		"url '" + p.url + "?password=hush%'":                          "is not of the form",
		"url '" + strings.Replace(p.url, "//", "//a:hush@", 1) + "'":  "is not of the form",
	} {
		err := create(options)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("the password is in %v", err)
		}
	}
}
