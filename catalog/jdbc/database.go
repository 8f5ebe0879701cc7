package jdbc

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// Format is the name of the source, as in USING jdbc.
const Format = "jdbc"

// The errors of a database. Each wraps the driver's own.
const (
	ErrConnection types.ErrorClass = "FAILED_JDBC.CONNECTION"
	ErrNoTable    types.ErrorClass = "FAILED_JDBC.LOAD_TABLE"
	ErrStatement  types.ErrorClass = "FAILED_JDBC.UNCLASSIFIED"
)

// Databases is those that the sessions of an engine can reach. It is filled before the first of them opens.
type Databases struct {
	// PostgreSQLDriver is the name of the driver that opens PostgreSQL's URLs. Without one, they are refused.
	PostgreSQLDriver string

	pools  map[string]*database
	writes atomic.Int64
}

// Add lets the option url name a pool, which stays its caller's to close.
func (d *Databases) Add(name string, pool *sql.DB, dialect *Dialect) {
	if d.pools == nil {
		d.pools = map[string]*database{}
	}
	d.pools[name] = &database{dialect: dialect, identity: name, pool: pool, patience: 30 * time.Second}
}

// Writes counts the writes so far, to any table, so that a cache can tell that it may be out of date.
func (d *Databases) Writes() int64 { return d.writes.Load() }

// find returns the database that the option url names. No error repeats the URL, which may hold a password.
func (d *Databases) find(options *format.Options) (*database, error) {
	url := options.Text("url", "")
	if url == "" {
		return nil, format.ErrOption.Errorf("jdbc needs the option url")
	}
	if d == nil {
		return nil, types.UnsupportedFeature.Errorf("this session reaches no database; package sqldb has the options that add one")
	}
	if found := d.pools[url]; found != nil {
		for _, name := range connectionOptions() {
			if options.Has(name) {
				return nil, format.ErrOption.Errorf("the option %s cannot apply to a database that the program has opened", name)
			}
		}
		return found, nil
	}
	if d.PostgreSQLDriver == "" {
		return nil, format.ErrOption.Errorf("the option url names none of the databases that the session was given")
	}
	return postgreSQLAt(d.PostgreSQLDriver, url, options)
}

// database is a program's pool, or else an address that is dialled for each use.
type database struct {
	dialect *Dialect
	// identity tells the database and its user from others, and has no secret.
	identity string

	pool *sql.DB
	// patience is how long to wait for a connection of the pool while none of Flint's is at work.
	patience time.Duration
	// begun and ended count the pieces of work on connections.
	begun, ended atomic.Int64

	driver, address, password string
}

// connection is one use of a database.
type connection struct {
	*sql.Conn
	// own is set if the pool was opened for this connection alone.
	own *sql.DB
}

// query runs one again if a driver such as pgx has kept it from before its table changed. The failure makes that forget it.
func (c *connection) query(ctx context.Context, text string, parameters ...any) (*sql.Rows, error) {
	const stalePlan = "0A000"
	rows, err := c.QueryContext(ctx, text, parameters...)
	if sqlState(err) == stalePlan {
		return c.QueryContext(ctx, text, parameters...)
	}
	return rows, err
}

// sqlState returns that of an error of PostgreSQL's drivers, and otherwise nothing.
func sqlState(err error) string {
	var coded interface{ SQLState() string }
	if !errors.As(err, &coded) {
		return ""
	}
	return coded.SQLState()
}

func (c *connection) release() {
	_ = c.Close() // all that was to be kept has been committed
	if c.own != nil {
		_ = c.own.Close()
	}
}

func (d *database) connect(ctx context.Context) (*connection, error) {
	if d.pool != nil {
		conn, err := d.borrow(ctx)
		if err != nil {
			return nil, d.connectionError(ctx, err)
		}
		return &connection{Conn: conn}, nil
	}
	own, err := sql.Open(d.driver, d.address)
	if err != nil {
		return nil, d.connectionError(ctx, err)
	}
	conn, err := own.Conn(ctx)
	if err != nil {
		_ = own.Close() // it has no connection
		return nil, d.connectionError(ctx, err)
	}
	return &connection{Conn: conn, own: own}, nil
}

// borrow waits for a connection of the pool as long as others are at work. If none is, those that hold the connections
// may be waiting for this very task, as the second half of a UNION ALL waits for the rows of the first to be taken.
func (d *database) borrow(ctx context.Context) (*sql.Conn, error) {
	for {
		endedBefore := d.ended.Load()
		limited, cancel := context.WithTimeout(ctx, d.patience)
		conn, err := d.pool.Conn(limited)
		isLate := limited.Err() != nil && ctx.Err() == nil
		cancel()
		if err == nil || !isLate {
			return conn, err
		}
		if d.begun.Load() == endedBefore {
			return nil, errors.New("the pool gave no connection in " + d.patience.String() + "; SetMaxOpenConns may allow too few")
		}
	}
}

// work notes that a connection is at work, until the result is called.
func (d *database) work() (end func()) {
	d.begun.Add(1)
	return func() { d.ended.Add(1) }
}

// connectionError hides the password, since a driver may repeat the address that it was given.
func (d *database) connectionError(ctx context.Context, err error) error {
	text := err.Error()
	if d.password != "" && (strings.Contains(text, d.address) || strings.Contains(text, d.password)) {
		err = errors.New(strings.NewReplacer(d.address, "***", d.password, "***").Replace(text))
	}
	return failure(ctx, ErrConnection, "cannot connect to the database", err)
}

// failure names a driver's error. After a cancellation, which each driver reports in its own way, it gives the cause.
func failure(ctx context.Context, class types.ErrorClass, what string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return class.Errorf("%s: %w", what, err)
}
