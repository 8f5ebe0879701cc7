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
