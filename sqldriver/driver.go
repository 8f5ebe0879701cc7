package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

func init() { sql.Register("flint", flintDriver{}) }

// Open returns a pool whose connections are children of a session. Closing the pool leaves the session open.
func Open(session *flint.Session) *sql.DB { return sql.OpenDB(connector{session: session}) }

type flintDriver struct{}

// Open serves only callers that bypass database/sql. The connection owns its session.
func (flintDriver) Open(name string) (driver.Conn, error) {
	session, err := openSession(name)
	if err != nil {
		return nil, err
	}
	return &conn{session: session}, nil
}

func (flintDriver) OpenConnector(name string) (driver.Connector, error) {
	session, err := openSession(name)
	return connector{session: session, ownsSession: true}, err
}

func openSession(name string) (*flint.Session, error) {
	const errName types.ErrorClass = "INVALID_ARGUMENT"
	values, err := url.ParseQuery(name)
	if err != nil {
		return nil, errName.Errorf("the data source name is not a query string: %w", err)
	}
	var options []flint.Option
	for key := range values {
		switch value := values.Get(key); {
		case key == "warehouse":
			options = append(options, flint.Warehouse(value))
		case key == "temp-dir":
			options = append(options, flint.TempDir(value))
		case key == "allow-path":
			for _, prefix := range values[key] {
				options = append(options, flint.AllowPath(prefix))
			}
		case key == "memory-limit":
			bytes, err := conf.ParseBytes(value)
			if err != nil {
				return nil, errName.Errorf("memory-limit: %w", err)
			}
			options = append(options, flint.MemoryLimit(bytes))
		case strings.HasPrefix(key, "spark.") || strings.HasPrefix(key, "flint."):
			options = append(options, flint.Conf(key, value))
		default:
			return nil, errName.Errorf("the data source name has the unknown key %q; a folder goes after warehouse=", key)
		}
	}
	return flint.Open(options...)
}

type connector struct {
	session     *flint.Session
	ownsSession bool
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{session: c.session.NewSession()}, nil
}
func (connector) Driver() driver.Driver { return flintDriver{} }

func (c connector) Close() error {
	if c.ownsSession {
		return c.session.Close()
	}
	return nil
}

// conn is used by one goroutine at a time, as database/sql promises.
type conn struct {
	session *flint.Session
	dead    bool
}

func (c *conn) Prepare(text string) (driver.Stmt, error) { return statement{c, text}, nil }
func (c *conn) Close() error                             { return c.session.Close() }

func (*conn) Begin() (driver.Tx, error) {
	return nil, types.UnsupportedFeature.Errorf("there are no transactions; each statement is all or nothing")
}

func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.session.Exec(ctx, text, arguments(args)...)
	return driver.RowsAffected(result.Rows), c.observe(err)
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	cursor, err := c.session.SQL(text, arguments(args)...).Open(ctx)
	if err != nil {
		return nil, c.observe(err)
	}
	return rows{cursor, c}, nil
}

// statement is planned at each run, with its arguments as constants, so that they prune as literals do.
type statement struct {
	conn *conn
	text string
}

var errOldInterface = types.UnsupportedFeature.Errorf("a statement runs only with a context")

func (statement) Close() error                               { return nil }
func (statement) NumInput() int                              { return -1 }
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errOldInterface }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errOldInterface }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.text, args)
}
