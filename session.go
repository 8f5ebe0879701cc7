package flint

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/callsite"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd"
)

// Session runs statements. It has settings, temporary views and a warehouse, and is safe for concurrent use.
type Session struct {
	local  *engine.Session
	logger *slog.Logger
	rdds   func() *rdd.Context
	// job is set in the session that a declared job is given.
	job     *job
	isChild bool
	closed  sync.Once
}

func init() {
	engine.Inside = func(session io.Closer) (*engine.Session, *slog.Logger) {
		s := session.(*Session)
		return s.local, s.logger
	}
}

// Open returns a new session. Unless it is to have executors, it starts no goroutine and touches no file.
func Open(choices ...Option) (*Session, error) {
	var o engine.Choices
	for _, choose := range choices {
		if choose == nil {
			return nil, errArgument.Errorf("an Option is nil")
		} else if err := choose(&o); err != nil {
			return nil, err
		}
	}
	if o.StartCluster != nil && o.Backend != nil {
		return nil, errArgument.Errorf("a session runs on Flint's executors or on Spark, not on both")
	}
	if err := o.MakeStores(); err != nil {
		return nil, err
	}
	local, err := engine.Open(o.Options, o.Settings)
	if err == nil && o.StartCluster != nil {
		local.Scheduler.Cluster, err = o.StartCluster(local.Options, local.Settings())
	}
	if err != nil {
		return nil, err
	}
	logger := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	for _, warning := range local.Warnings(local.Settings().Changed()...) {
		logger.Warn(warning)
	}
	return &Session{local: local, rdds: lazyRDDs(local), logger: logger}, nil
}

// NewSession returns a child, which shares the memory, cores, tables and cached tables of s. It has temporary views of
// its own, and starts with a copy of the settings and functions.
func (s *Session) NewSession() *Session {
	return &Session{local: s.local.NewChild(), rdds: s.rdds, logger: s.logger, isChild: true}
}

// Close cancels the statements that are running, those of children too, waits for them, and frees everything. It must
// not be called from inside a loop over one of the session's results. Closing a child lets its statements finish.
func (s *Session) Close() (err error) {
	s.closed.Do(func() {
		if s.isChild {
			s.local.Close()
			return
		}
		s.local.Stop()
		s.local.Close()
		err = errors.Join(s.rdds().Close(), s.local.Release())
	})
	return err
}

// MemoryInUse returns the bytes that queries and caches hold now, and the most that they may.
func (s *Session) MemoryInUse() (used, limit int64) {
	return s.local.Budget.Used(), s.local.Budget.Limit()
}

// SQL returns the result of a statement, which runs at each action. The arguments are the values of its parameters: of
// each ? in turn, and through database/sql's Named, of :name. They are Go values, and never become part of the text. A
// slice that is alone in an IN list stands for its elements.
func (s *Session) SQL(text string, args ...any) *DataFrame {
	parameters := unresolved.Parameters{Named: map[string]unresolved.Expr{}}
	for _, arg := range args {
		if named, ok := arg.(sql.NamedArg); ok {
			parameters.Named[named.Name] = operand(named.Value)
		} else {
			parameters.Positional = append(parameters.Positional, operand(arg))
		}
	}
	if s.local.IsRemote() {
		return &DataFrame{session: s, statement: sited(engine.Verbatim(text, parameters))}
	}
	statement, err := s.local.Parse(text)
	if err != nil {
		unparsed := s.failed(err)
		unparsed.text = text // for the profile
		return unparsed
	}
	if query, ok := statement.(*unresolved.Query); ok && len(args) > 0 {
		statement, parameters = &unresolved.Query{Plan: &unresolved.Bind{Parameters: parameters, Input: query.Plan}}, unresolved.Parameters{}
	}
	return &DataFrame{session: s, statement: sited(statement), parameters: parameters, text: text}
}

// sited has a new statement remember the program's call, if it is a query.
func sited(statement unresolved.Statement) unresolved.Statement {
	if query, isQuery := statement.(*unresolved.Query); isQuery && query.Plan != nil {
		*query.Plan.Site() = callsite.Here()
	}
	return statement
}

// Table returns the rows of a table or a view. A Delta table may also be named by its folder, as delta.`path`.
func (s *Session) Table(name string) *DataFrame { return s.Read().Table(name) }

// Range returns the numbers from start up to end, in the column id.
func (s *Session) Range(start, end int64) *DataFrame {
	return s.frame(&unresolved.TableFunction{Call: unresolved.Apply("range", operand(start), operand(end))})
}

// Result is what a statement wrote. For UPDATE, DELETE and MERGE, Rows counts the rows that were affected. On Spark,
// only the Rows of a Writer and those that a Delta table reports are known, and the rest is 0.
type Result struct {
	Rows, Files int64
}

// Exec runs a statement now, and drops any rows that it gives. The arguments are as for SQL.
func (s *Session) Exec(ctx context.Context, text string, args ...any) (Result, error) {
	return s.SQL(text, args...).run(ctx, engine.Request{})
}

// WriteProfile writes one HTML page, which needs no network, on where the time of the session's last query or RDD job
// went. That may have finished, failed or been cancelled; it is not run again. The page shows the query's text, and may
// show the values of hot keys. If nothing has run, the error has the class NOTHING_TO_PROFILE.
func (s *Session) WriteProfile(w io.Writer) error {
	page, err := s.local.Profile()
	if err != nil {
		return err
	}
	return page.Write(w)
}

// Progress is how far a statement or an RDD job has come.
type Progress struct {
	// Stage names the stage that began last, as EXPLAIN ANALYZE does. It is empty until one begins.
	Stage string
	// Tasks and TasksDone count the partitions of that stage.
	Tasks, TasksDone int
	// RowsRead counts the rows that a query took from its sources, before any filter. SpilledBytes is what went to
	// temporary files.
	RowsRead, SpilledBytes int64
	// Retries counts the tasks that were run again.
	Retries int64
	// Elapsed counts from the start. Remaining is an estimate for the present stage alone, or 0 if there is none yet.
	Elapsed, Remaining time.Duration
	// Done marks the last event, which has the totals.
	Done bool
	// RowsWritten and FilesWritten are set in the last event of a write that succeeded.
	RowsWritten, FilesWritten int64
}

// Observe returns a context whose statements and RDD jobs report their progress. For each, the observer is called about
// ten times a second from another goroutine, one call at a time, and once more when it ends, however it ends.
func Observe(ctx context.Context, observer func(Progress)) context.Context {
	if observer == nil {
		return engine.Observe(ctx, nil)
	}
	return engine.Observe(ctx, func(p engine.Progress) { observer(Progress(p)) })
}
