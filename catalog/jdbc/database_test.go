package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flint/flint/format"
)

// idle is a connector, and its connections, which can only be closed.
type idle struct{ driver.Conn }

func (idle) Connect(context.Context) (driver.Conn, error) { return idle{}, nil }
func (idle) Driver() driver.Driver                        { return nil }
func (idle) Close() error                                 { return nil }

func TestAFullPoolIsWaitedForOnlyWhileItWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := sql.OpenDB(idle{})
		defer func() { _ = pool.Close() }()
		pool.SetMaxOpenConns(1)
		var databases Databases
		databases.Add("a", pool, Generic)
		d := databases.pools["a"]
		held, err := d.connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := d.connect(t.Context()); !errors.Is(err, ErrConnection) {
			t.Errorf("got %v while the only connection was idle", err)
		}
		end := d.work()
		time.AfterFunc(time.Hour, func() {
			end()
			held.release()
		})
		next, err := d.connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		next.release()
	})
}

// stale is idle, with a query that fails once as pgx's does after its table has changed.
type stale struct {
	idle
	queries int
}

type stalePlanError struct{ error }

func (stalePlanError) SQLState() string { return "0A000" }

var errSecondQuery = errors.New("the second query")

func (s *stale) Connect(context.Context) (driver.Conn, error) { return s, nil }

func (s *stale) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	s.queries++
	if s.queries == 1 {
		return nil, stalePlanError{errors.New("cached plan must not change result type")}
	}
	return nil, errSecondQuery
}

func TestAStaleQueryIsRunAgain(t *testing.T) {
	pool := sql.OpenDB(&stale{})
	defer func() { _ = pool.Close() }()
	var databases Databases
	databases.Add("a", pool, Generic)
	table, err := databases.Table(map[string]string{"url": "a", "dbtable": "t"}, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := table.Open(t.Context()); !errors.Is(err, errSecondQuery) {
		t.Errorf("got %v", err)
	}
}

func TestURLs(t *testing.T) {
	const start = "postgresql://h/d?application_name=Flint&connect_timeout=10&"
	for properties, want := range map[string]string{
		"":                          "password=a%20b%2B&sslmode=prefer",
		"?ssl":                      "password=a%20b%2B&sslmode=verify-full",
		"?ssl=false&password=c":     "password=c&sslmode=prefer",
		"?ssl=true&sslMode=require": "password=a%20b%2B&sslmode=require",
	} {
		d, err := postgreSQLAt("", "jdbc:postgresql://h/d"+properties, format.NewOptions(map[string]string{"password": "a b+"}))
		if err != nil {
			t.Fatal(err)
		}
		if d.address != start+want || strings.Contains(d.identity, "password") {
			t.Errorf("%s: got %s, known as %s", properties, d.address, d.identity)
		}
		shown := d.connectionError(t.Context(), errors.New("cannot parse "+d.address)).Error()
		if strings.Contains(shown, "password=") {
			t.Errorf("the password is in %s", shown)
		}
	}
}
