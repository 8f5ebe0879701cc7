package sqldb_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldb"
	_ "github.com/flint/flint/sqldriver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

type session struct {
	*flint.Session
	t *testing.T
}

func open(t *testing.T, options ...flint.Option) session {
	defaults := []flint.Option{flint.Warehouse(t.TempDir()), flint.TempDir(t.TempDir()), flint.Conf("spark.sql.session.timeZone", "UTC")}
	s, err := flint.Open(append(defaults, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return session{s, t}
}

func (s session) try(statement string) error {
	_, err := s.Exec(s.t.Context(), statement)
	return err
}

func (s session) run(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		check(s.t, s.try(statement))
	}
}

// want compares the rows of a query, as Go prints them.
func (s session) want(query, rows string) {
	s.t.Helper()
	got, err := flint.Collect[flint.Row](s.t.Context(), s.SQL(query))
	if err != nil || fmt.Sprint(got) != rows {
		s.t.Errorf("%s: got %v, %v; want %s", query, got, err, rows)
	}
}

// pushed returns the PushedFilters of a query's first scan.
func (s session) pushed(query string) string {
	s.t.Helper()
	plan, err := flint.Collect[string](s.t.Context(), s.SQL("EXPLAIN "+query))
	check(s.t, err)
	_, filters, _ := strings.Cut(plan[0], "PushedFilters: [")
	filters, _, _ = strings.Cut(filters, "], ReadSchema")
	return filters
}

// mock is a database that answers queries with Flint's own driver, and only notes any other statement.
type mock struct {
	*sql.DB
	flint driver.Driver
	name  string
	// failing, if set, is in the statements that fail.
	failing string

	mu  sync.Mutex
	log []string
}

// openMock returns a session that knows a mock as shop, and the mock, which has been given some statements.
func openMock(t *testing.T, dialect sqldb.Dialect, statements ...string) (session, *mock) {
	m := &mock{name: url.Values{"warehouse": {t.TempDir()}, "spark.sql.session.timeZone": {"UTC"}}.Encode()}
	setup, err := sql.Open("flint", m.name)
	check(t, err)
	for _, statement := range statements {
		_, err := setup.Exec(statement)
		check(t, err)
	}
	m.flint = setup.Driver()
	check(t, setup.Close())
	m.DB = sql.OpenDB(m)
	t.Cleanup(func() {
		if inUse := m.Stats().InUse; inUse != 0 {
			t.Errorf("%d connections were not given back", inUse)
		}
		check(t, m.Close())
	})
	return open(t, sqldb.Database("shop", m.DB, dialect), flint.Cores(4)), m
}

func (m *mock) Driver() driver.Driver { return m.flint }

func (m *mock) Connect(context.Context) (driver.Conn, error) {
	conn, err := m.flint.Open(m.name)
	return &mockConn{conn, m}, err
}

func (m *mock) note(text string, args []driver.NamedValue) error {
	for _, arg := range args {
		text += fmt.Sprintf(" <%v>", arg.Value)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !strings.HasSuffix(text, "WHERE 1 = 0") {
		m.log = append(m.log, text)
	}
	if m.failing != "" && strings.Contains(text, m.failing) {
		return errMock
	}
	return nil
}

var errMock = errors.New("the mock refuses")

// take returns the statements since the last call, without those that only find columns.
func (m *mock) take() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	log := m.log
	m.log = nil
	return log
}

func (m *mock) want(t *testing.T, statements ...string) {
	t.Helper()
	if got := m.take(); !slices.Equal(got, statements) {
		t.Errorf("the database got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(statements, "\n"))
	}
}

type mockConn struct {
	driver.Conn
	mock *mock
}

func (c *mockConn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	if err := c.mock.note(text, args); err != nil {
		return nil, err
	}
	return c.Conn.(driver.QueryerContext).QueryContext(ctx, text, args)
}

func (c *mockConn) ExecContext(_ context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	return driver.ResultNoRows, c.mock.note(text, args)
}

func (c *mockConn) Begin() (driver.Tx, error) { return c, c.mock.note("BEGIN", nil) }
func (c *mockConn) Commit() error             { return c.mock.note("COMMIT", nil) }
func (c *mockConn) Rollback() error           { return c.mock.note("ROLLBACK", nil) }

func (c *mockConn) Prepare(text string) (driver.Stmt, error) {
	return mockStatement{conn: c, text: text}, nil
}

type mockStatement struct {
	driver.Stmt
	conn *mockConn
	text string
}

func (mockStatement) NumInput() int { return -1 }
func (mockStatement) Close() error  { return nil }

func (s mockStatement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}
