package sqldb_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldb"
)

const (
	orders = "CREATE TABLE orders AS SELECT * FROM VALUES " +
		"(1, 'Oslo', 1.5D, 10.25, DATE '2024-02-29', TIMESTAMP '2024-02-29 10:00:00.000001', true, X'00'), " +
		"(2, 'oslo', double('NaN'), 20.50, DATE '1500-01-01', NULL, false, X''), " +
		"(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) AS t(id, city, weight, price, day, placed, paid, code)"
	ordersView = "CREATE TEMPORARY VIEW o USING jdbc OPTIONS (url 'shop', dbtable 'orders')"
	numbers    = "CREATE VIEW numbers AS SELECT nullif(id, 7) AS n, date_add(DATE '2024-01-01', int(id)) AS day FROM range(-50, 150)"
)

func TestATableIsRead(t *testing.T) {
	s, _ := openMock(t, sqldb.MySQL, orders)
	df := s.Read().Format("jdbc").Option("url", "shop").Load("orders")
	check(t, df.CreateTempView(t.Context(), "o"))
	s.want("SELECT typeof(struct(*)) FROM o LIMIT 1",
		"[[struct<id:bigint,city:string,weight:double,price:decimal(4,2),day:date,placed:timestamp,paid:boolean,code:binary>]]")
	s.want("SELECT id, city, weight, price, string(day), string(placed), paid, hex(code) FROM o ORDER BY id",
		"[[<nil> <nil> <nil> <nil> <nil> <nil> <nil> <nil>] [1 Oslo 1.5 10.25 2024-02-29 2024-02-29 10:00:00.000001 true 00] "+
			"[2 oslo NaN 20.50 1500-01-01 <nil> false ]]")
}

func TestAQueryIsRead(t *testing.T) {
	s, _ := openMock(t, sqldb.MySQL, orders)
	for _, option := range []string{
		"query 'SELECT max(id) AS `a``b` FROM orders;'", "query 'SELECT max(id) AS `a``b` FROM orders -- all'",
		"dbtable '(SELECT max(id) AS `a``b` FROM orders) AS q'",
	} {
		s.run("CREATE OR REPLACE TEMPORARY VIEW q USING jdbc OPTIONS (url 'shop', " + option + ")")
		s.want("SELECT * FROM q WHERE `a``b` > 0", "[[2]]")
	}
}

func TestAnUnknownDatabaseIsSentOnlyIntegersAndNulls(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	s.run(ordersView)
	const query = "SELECT id FROM o WHERE id < 5 AND city = 'Oslo' AND weight > 1 AND price < 15 AND day > '2000-01-01' AND code IS NOT NULL"
	s.want(query, "[[1]]")
	m.want(t, "SELECT t.`id`, t.`city`, t.`weight`, t.`price`, t.`day`, t.`code` FROM `orders` t WHERE t.`id` < ? AND t.`code` IS NOT NULL <5>")
	if got := s.pushed(query); got != "LessThan(id, 5), IsNotNull(code)" {
		t.Errorf("EXPLAIN shows %s", got)
	}
	s.want("SELECT count(*) FROM o", "[[3]]")
	m.want(t, "SELECT 1 FROM `orders` t")
}

func TestPartitionsLoseNoRow(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, numbers)
	for _, c := range []struct {
		column, lower, upper string
		partitions, queries  int
	}{
		{"n", "0", "100", 4, 4}, {"N", "5", "7", 10, 2}, {"n", "5", "5", 3, 1}, {"n", "1000", "2000", 2, 2},
		{"n", "-9223372036854775808", "9223372036854775807", 7, 7}, {"day", "2024-01-01", "2024-02-01", 3, 3},
	} {
		s.run(fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW v USING jdbc OPTIONS (url 'shop', dbtable 'numbers', "+
			"partitionColumn '%s', lowerBound '%s', upperBound '%s', numPartitions %d)", c.column, c.lower, c.upper, c.partitions))
		s.want("SELECT count(*), size(collect_set(n)), sum(n) FROM v", "[[200 199 9893]]")
		if got := m.take(); len(got) != c.queries {
			t.Errorf("%v took %q", c, got)
		}
	}
}

func TestOneConnectionIsEnough(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, numbers)
	m.SetMaxOpenConns(1)
	s.run("CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'shop', dbtable 'numbers', " +
		"partitionColumn 'n', lowerBound 0, upperBound 100, numPartitions 4)")
	s.want("SELECT count(*) FROM v", "[[200]]")
	m.want(t, "SELECT 1 FROM `numbers` t")
	s.want("SELECT count(*) FROM v a JOIN v b ON a.n = b.n + 1", "[[197]]")
	s.run("INSERT OVERWRITE v FROM v")
}

func TestLongRowsStayWithinTheMemoryLimit(t *testing.T) {
	_, m := openMock(t, sqldb.MySQL)
	s := open(t, sqldb.Database("shop", m.DB, sqldb.MySQL), flint.MemoryLimit(16<<20))
	s.run("CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'shop', query 'SELECT repeat(string(id % 10), 100000) AS s FROM range(400)')")
	s.want("SELECT sum(length(s)) FROM v", "[[40000000]]")
}

func TestLeavingAQueryFreesItsConnections(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL)
	s.run("CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'shop', query 'FROM range(1000000000000)')")
	s.want("FROM v LIMIT 2", "[[0] [1]]")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var err error
	for _, err = range flint.Rows[int64](ctx, s.Table("v")) {
		cancel()
	}
	if !errors.Is(err, context.Canceled) || m.Stats().InUse != 0 {
		t.Errorf("got %v, with %d connections in use", err, m.Stats().InUse)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	const partitions = "url 'shop', dbtable 'orders', numPartitions 2, "
	for options, want := range map[string]string{
		"dbtable 'orders'":                             "needs the option url",
		"url 'other', dbtable 'orders'":                "names none of the databases",
		"url 'shop'":                                   "one of the options dbtable and query",
		"url 'shop', dbtable 'orders', query 'FROM t'": "one of the options dbtable and query",
		"url 'shop', dbtable 'missing'":                "[FAILED_JDBC.LOAD_TABLE]",
		"url 'shop', dbtable 'orders; DROP TABLE a'":   "neither a table's name nor a query",
		"url 'shop', dbtable 'orders', user 'ann'":     "the option user cannot apply",
		"url 'shop', dbtable 'orders', batchsize 0":    "must be at least 1",
		"url 'shop', dbtable 'orders', dbtabel 'a'":    `no option "dbtabel"`,
		"url 'shop', query 'SELECT 1 AS a, 2 AS a'":    "COLUMN_ALREADY_EXISTS",

		partitions + "partitionColumn 'id'":                               "lowerBound is missing",
		partitions + "partitionColumn 'id', lowerBound 2, upperBound 1":   "no lowerBound and upperBound",
		partitions + "partitionColumn 'id', lowerBound 'a', upperBound 1": "no lowerBound and upperBound",
		partitions + "partitionColumn 'x', lowerBound 1, upperBound 2":    "has no column `x`",
		// NaN might be on neither side of a bound.
		partitions + "partitionColumn 'weight', lowerBound 1, upperBound 2": "cannot be divided",
	} {
		wantError(t, s.try("CREATE TEMPORARY VIEW v USING jdbc OPTIONS ("+options+")"), want)
	}
	wantError(t, s.try("CREATE TEMPORARY VIEW v (id INT) USING jdbc OPTIONS (url 'shop', dbtable 'orders')"), "takes no schema")
	wantError(t, open(t).try(ordersView), "reaches no database")
	wantError(t, open(t, sqldb.Database("shop", m.DB, sqldb.MySQL), flint.AllowPath(t.TempDir())).try(ordersView), "[PATH_NOT_ALLOWED]")

	s.run(ordersView)
	m.failing = "city"
	if err := s.try("SELECT max(city) FROM o"); !errors.Is(err, errMock) {
		t.Errorf("got %v, want the driver's error", err)
	}
}

// A database that takes double quotes for those of a string would otherwise give a column's name in each row.
func TestTheWrongQuotesFail(t *testing.T) {
	s, _ := openMock(t, sqldb.Generic)
	s.run("CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'shop', query 'SELECT string(1) AS a')")
	wantError(t, s.try("SELECT max(a) FROM v"), "[FAILED_JDBC.UNCLASSIFIED]")
}

func TestNothingStoresAPassword(t *testing.T) {
	s, _ := openMock(t, sqldb.MySQL, orders)
	s.run(ordersView)
	_, saveErr := s.Range(0, 1).Write().Format("jdbc").Option("password", "hush").SaveAsTable(t.Context(), "t")
	for _, err := range []error{
		saveErr,
		s.try("CREATE TABLE t USING jdbc OPTIONS (url 'shop', dbtable 'orders', password 'hush')"),
		s.try("CREATE TABLE t USING JDBC OPTIONS (url 'shop', dbtable 'new', password 'hush') AS SELECT 1 AS a"),
		s.try("CREATE VIEW t AS FROM read_files('orders', format => 'jdbc', url => 'shop', password => 'hush')"),
	} {
		wantError(t, err, "might then store a password")
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("the password is in %v", err)
		}
	}
	wantError(t, s.try("CREATE VIEW t AS FROM o"), "INVALID_TEMP_OBJ_REFERENCE")
	s.want("SHOW TABLES LIKE 't'", "[]")
}

func TestOptionsAreChecked(t *testing.T) {
	_, m := openMock(t, sqldb.MySQL)
	for _, option := range []flint.Option{
		sqldb.Database("", m.DB, sqldb.Generic), sqldb.Database("a", nil, sqldb.Generic), sqldb.Database("a", m.DB, 99),
		sqldb.PostgreSQLURLs("absent"),
	} {
		_, err := flint.Open(option)
		wantError(t, err, "[INVALID_ARGUMENT]")
	}
}
