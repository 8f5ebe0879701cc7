package sqldriver_test

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldriver"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *sql.DB {
	db, err := sql.Open("flint", "memory-limit=64MiB&spark.sql.session.timeZone=UTC&warehouse="+url.QueryEscape(t.TempDir()))
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func TestParametersAndTypes(t *testing.T) {
	db, day := open(t), time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	_, err := db.Exec("CREATE TABLE t (id INT, price DECIMAL(5,2), note STRING, at TIMESTAMP)")
	check(t, err)
	insert, err := db.Prepare("INSERT INTO t VALUES (?, 1.5, ?, ?), (2, NULL, '', NULL)")
	check(t, err)
	result, err := insert.Exec(1, sql.NullString{}, day)
	check(t, cmp.Or(err, insert.Close()))
	if n, _ := result.RowsAffected(); n != 2 {
		t.Errorf("%d rows were inserted", n)
	}
	rows, err := db.Query("SELECT * FROM t WHERE id IN (:ids)", sql.Named("ids", []int{1, 9}))
	check(t, err)
	columns, err := rows.ColumnTypes()
	check(t, err)
	if precision, scale, _ := columns[1].DecimalSize(); columns[1].DatabaseTypeName() != "DECIMAL" || precision != 5 || scale != 2 {
		t.Errorf("the price is described as %+v", columns[1])
	}
	var id int
	var price float64
	var note *string
	var at time.Time
	rows.Next()
	check(t, rows.Scan(&id, &price, &note, &at))
	if id != 1 || price != 1.5 || note != nil || !at.Equal(day) || rows.Next() {
		t.Errorf("got %v %v %v %v, or more rows", id, price, note, at)
	}
	check(t, cmp.Or(rows.Err(), rows.Close()))
}

func TestConnectionsOwnTheirViews(t *testing.T) {
	db := open(t)
	conn, err := db.Conn(t.Context())
	check(t, err)
	_, err = conn.ExecContext(t.Context(), "CREATE TEMP VIEW v AS SELECT 1")
	check(t, err)
	check(t, conn.QueryRowContext(t.Context(), "SELECT * FROM v").Scan(new(int)))
	if err := db.QueryRow("SELECT * FROM v").Scan(new(int)); !errors.Is(err, types.ErrorClass("TABLE_OR_VIEW_NOT_FOUND")) {
		t.Errorf("another connection got %v", err)
	}
	check(t, conn.Close())
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := open(t).QueryContext(ctx, "SELECT * FROM range(1000000000000)")
	check(t, err)
	for rows.Next() {
		cancel()
	}
	if !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("got %v", rows.Err())
	}
}

func TestBadName(t *testing.T) {
	if _, err := sql.Open("flint", "data.db"); err == nil || !strings.Contains(err.Error(), "warehouse=") {
		t.Errorf("got %v", err)
	}
}

func TestDecimalsAndCloseWithOpenRows(t *testing.T) {
	db, err := sql.Open("flint", "")
	check(t, err)
	price, err := types.ParseBigDecimal("-12.50")
	check(t, err)
	var first, whole types.BigDecimal
	var second, null sql.Null[types.BigDecimal]
	row := db.QueryRow("SELECT ?, -3, ?, ?", price, sql.Null[types.BigDecimal]{V: price, Valid: true}, null)
	if check(t, row.Scan(&first, &whole, &second, &null)); first != price || whole.String() != "-3" || second.V != price || null.Valid {
		t.Error(first, whole, second, null)
	}
	rows, err := db.Query("SELECT id FROM range(1000000000000)")
	check(t, cmp.Or(err, db.Close()))
	for rows.Next() {
	}
	if !errors.Is(rows.Err(), types.ErrorClass("SESSION_CLOSED")) {
		t.Error(rows.Err())
	}
}

type level int

func (l level) Value() (driver.Value, error) { return []string{"low", "high"}[l], nil }

func TestValuersAndFloats(t *testing.T) {
	var narrow, null string
	var found bool
	var wide float64
	var single float32
	row := open(t).QueryRow("SELECT typeof(?), typeof(?), 'high' IN (?), 0.1F, 0.1F",
		sql.NullInt32{Int32: 1, Valid: true}, sql.NullInt32{}, []level{0, 1})
	check(t, row.Scan(&narrow, &null, &found, &wide, &single))
	if narrow != "int" || null != "void" || !found || wide != 0.1 || single != 0.1 {
		t.Error(narrow, null, found, wide, single)
	}
}

func TestDeadConnectionsAreDropped(t *testing.T) {
	for name, use := range map[string]func(*sql.DB) error{
		"Ping":  (*sql.DB).Ping,
		"Query": func(db *sql.DB) error { return db.QueryRow("SELECT 1").Scan(new(int)) },
	} {
		session, err := flint.Open()
		check(t, err)
		db := sqldriver.Open(session)
		check(t, use(db))
		if _, err := db.Exec("SELECT 1 / 0"); err == nil || db.Stats().Idle != 1 {
			t.Errorf("%s: the error %v left %d connections", name, err, db.Stats().Idle)
		}
		check(t, session.Close())
		if err := use(db); !errors.Is(err, types.ErrorClass("SESSION_CLOSED")) || db.Stats().OpenConnections != 0 {
			t.Errorf("%s: the error %v left %d connections", name, err, db.Stats().OpenConnections)
		}
		check(t, db.Close())
	}
}

func TestAllowedPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	db, err := sql.Open("flint", "allow-path=a&allow-path=b")
	check(t, err)
	defer func() { check(t, db.Close()) }()
	for folder, want := range map[string]error{"a": nil, "b": nil, "c": types.ErrorClass("PATH_NOT_ALLOWED")} {
		if _, err := db.Exec("COPY (SELECT 1) TO '" + folder + "/one.csv'"); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", folder, err, want)
		}
	}
}
