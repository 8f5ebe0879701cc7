package sqldb_test

import (
	"errors"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldb"
)

func (s session) save(query string, mode flint.SaveMode, table string) (flint.Result, error) {
	return s.SQL(query).Write().Format("jdbc").Option("url", "shop").Option("batchsize", "2").Mode(mode).Save(s.t.Context(), table)
}

func TestAnInsertIsOneTransactionWithBoundValues(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	s.run(ordersView, `INSERT INTO o (CITY, price) VALUES ("'); --", 1), (NULL, 2.555)`)
	m.want(t, "BEGIN", "INSERT INTO `orders` (`city`, `price`) VALUES (?, ?), (?, ?) <'); --> <1.00> <<nil>> <2.56>", "COMMIT")
	s.run("INSERT OVERWRITE o BY NAME SELECT day, id FROM o WHERE id = 1")
	m.want(t, "SELECT t.`id`, t.`day` FROM `orders` t WHERE t.`id` IN (?) <1>",
		"BEGIN", "DELETE FROM `orders`", "INSERT INTO `orders` (`day`, `id`) VALUES (?, ?) <2024-02-29> <1>", "COMMIT")
}

func TestModesOfAWriter(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	result, err := s.save("SELECT id, 1.5 AS `a``b` FROM range(3)", flint.ErrorIfExists, `"new ""table"`)
	if err != nil || result.Rows != 3 {
		t.Errorf("got %v, %v", result, err)
	}
	m.want(t, "CREATE TABLE `new \"table` (`id` BIGINT, `a``b` DECIMAL(2, 1))", "BEGIN",
		"INSERT INTO `new \"table` (`id`, `a``b`) VALUES (?, ?), (?, ?) <0> <1.5> <1> <1.5>",
		"INSERT INTO `new \"table` (`id`, `a``b`) VALUES (?, ?) <2> <1.5>", "COMMIT")

	_, err = s.save("FROM range(1)", flint.ErrorIfExists, "orders")
	wantError(t, err, "[TABLE_OR_VIEW_ALREADY_EXISTS]")
	_, err = s.save("FROM range(1)", flint.Ignore, "orders")
	check(t, err)
	m.want(t)

	_, err = s.save("FROM range(1)", flint.Append, "orders")
	check(t, err)
	m.want(t, "BEGIN", "INSERT INTO `orders` (`id`) VALUES (?) <0>", "COMMIT")
	_, err = s.save("FROM range(0)", flint.Overwrite, "orders")
	check(t, err)
	m.want(t, "BEGIN", "DELETE FROM `orders`", "COMMIT")
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	m.failing = "<2>"
	if _, err := s.save("FROM range(9)", flint.Append, "fresh"); !errors.Is(err, errMock) {
		t.Errorf("got %v, want the driver's error", err)
	}
	m.want(t, "CREATE TABLE `fresh` (`id` BIGINT)", "BEGIN", "INSERT INTO `fresh` (`id`) VALUES (?), (?) <0> <1>",
		"INSERT INTO `fresh` (`id`) VALUES (?), (?) <2> <3>", "ROLLBACK", "DROP TABLE `fresh`")

	// A table that could not be read may be someone's all the same.
	m.failing = "CREATE"
	_, err := s.save("FROM range(1)", flint.Overwrite, "hidden")
	wantError(t, err, "cannot read hidden, nor create it")
	m.want(t, "CREATE TABLE `hidden` (`id` BIGINT)")

	_, err = s.save("SELECT double('NaN') AS weight", flint.Overwrite, "orders")
	wantError(t, err, "NaN cannot be written")
	m.want(t, "BEGIN", "DELETE FROM `orders`", "ROLLBACK")
}

func TestWhatCannotBeWrittenReachesNoDatabase(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	s.run(ordersView, "CREATE TEMPORARY VIEW q USING jdbc OPTIONS (url 'shop', query 'FROM orders')")
	for statement, want := range map[string]string{
		"INSERT OVERWRITE o (id) SELECT 1 DIV (id - 5000) FROM range(9000)": "[DIVIDE_BY_ZERO]",
		"INSERT INTO o VALUES (1)":                                          "NOT_ENOUGH_DATA_COLUMNS",
		"INSERT INTO o (id) VALUES ('1')":                                   "CANNOT_SAFELY_CAST",
		"INSERT INTO o (id, ID) VALUES (1, 2)":                              "is given twice",
		"INSERT INTO o (zip) VALUES (1)":                                    "has no column `zip`",
		"INSERT OVERWRITE o PARTITION (id = 1) SELECT 1":                    "takes no PARTITION",
		"INSERT INTO q (id) VALUES (1)":                                     "a query cannot be written to",
		"FROM range(1) INSERT INTO o (id) SELECT id INSERT INTO o SELECT 1": "NOT_ENOUGH_DATA_COLUMNS",
		"DELETE FROM o":                                                     "is a view",
	} {
		wantError(t, s.try(statement), want)
	}
	_, err := s.save("SELECT array(1) AS a", flint.Append, "fresh")
	wantError(t, err, "[UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE]")
	m.want(t)
}

func TestADatabaseGetsNoValueThatItMightChange(t *testing.T) {
	s, _ := openMock(t, sqldb.Generic)
	_, err := s.save("SELECT -1234567890123.45000 AS a", flint.Append, "fresh")
	check(t, err)
	_, err = s.save("SELECT 1234567890123.456 AS a", flint.Append, "fresh")
	wantError(t, err, "a decimal of over 15 digits")
	_, err = s.save("SELECT TIMESTAMP_NTZ '2024-01-01' AS a", flint.Append, "fresh")
	wantError(t, err, "[UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE]")
}

func TestMySQLKeepsABooleanInATinyInt(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, "CREATE TABLE flags (a TINYINT)")
	_, err := s.save("SELECT true AS a", flint.Append, "flags")
	check(t, err)
	m.want(t, "BEGIN", "INSERT INTO `flags` (`a`) VALUES (?) <true>", "COMMIT")
}

func TestLongRowsAreSentInSmallStatements(t *testing.T) {
	s, m := openMock(t, sqldb.MySQL, orders)
	s.run(ordersView, "INSERT INTO o (city) SELECT repeat('a', 300000) FROM range(20)")
	for _, statement := range m.take() {
		if len(statement) > 2<<20 {
			t.Errorf("a statement has %d bytes", len(statement))
		}
	}
}
