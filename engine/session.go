package engine

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flint/flint/engine/command"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/engine/profile"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Session is one user's settings and names. It is safe for concurrent use.
type Session struct {
	*Engine
	tables *command.Catalog
	// backend, if set, runs the statements.
	backend Backend
	// opening is the settings that the session started with.
	opening conf.Settings
	// lastPage gives the profile of the query or job that ended last.
	lastPage atomic.Pointer[func() *profile.Page]
	closed   atomic.Bool

	mu        sync.Mutex
	settings  conf.Settings
	variables variables
}

// NewSession returns a session with no temporary views or functions.
func (e *Engine) NewSession(settings conf.Settings) *Session {
	return &Session{
		Engine: e, tables: command.NewCatalog(e.Warehouse, e.TempDir, e.Stores, e.Budget), settings: settings, opening: settings,
		variables: variables{},
	}
}

// NewChild returns a session with the same tables, which starts with the settings, functions and variables that s has now.
func (s *Session) NewChild() *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	child := &Session{
		Engine: s.Engine, tables: s.tables.NewChild(), settings: s.settings, opening: s.settings, variables: maps.Clone(s.variables),
	}
	child.closed.Store(s.closed.Load())
	if s.IsRemote() {
		child.backend = s.backend.NewChild()
	}
	return child
}

// Close refuses further statements, and frees what the session has cached once those that are running have ended.
func (s *Session) Close() {
	s.closed.Store(true)
	s.tables.Close()
	if s.IsRemote() {
		s.backend.Close()
	}
}

// Settings returns the settings as they are now.
func (s *Session) Settings() conf.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

// IsCached reports whether CACHE TABLE is in force for a table or a view.
func (s *Session) IsCached(ctx context.Context, name []string) bool {
	st := s.newStatement(ctx, Request{})
	defer st.close()
	return st.names.IsCached(name)
}

// HasKept reports whether a statement has computed the rows of a node since it was last unpersisted.
func (s *Session) HasKept(node *unresolved.Cached) bool { return s.tables.HasKept(node) }

// Request is a statement, with what is to receive its result. Any of the functions may be nil. Begin and Yield are called
// on the goroutine that executes the request.
type Request struct {
	Statement  unresolved.Statement
	Parameters unresolved.Parameters
	// Text is the statement's SQL, if it has any, for its profile.
	Text string
	// Analyzed is shown the plan of a query, before Begin.
	Analyzed func(logical.Plan)
	// SchemaOnly tells that Begin will return false.
	SchemaOnly bool
	// Begin is told the columns and the session's time zone before any rows. If it returns false, a query is not run.
	Begin func(schema types.Schema, zone *time.Location) bool
	// Yield takes flat batches, which it may keep, until it returns false.
	Yield func(*vector.Batch) bool
	Warn  func(message string)
	// Annotated is told of each column that an alias gives metadata to, before Analyzed.
	Annotated func(column logical.ColumnID, metadata string)
	// Ran is called at the end if the statement has run a plan. Its argument builds the last one, with its counts.
	Ran func(plan func() *explain.Node)
}

// Outcome is what a statement did.
type Outcome struct {
	RowsWritten, FilesWritten int64
}

// Execute runs a request to its end. A panic of the engine's own comes back as an error.
func (s *Session) Execute(ctx context.Context, request Request) (outcome Outcome, err error) {
	if s.closed.Load() {
		return outcome, ErrClosed
	}
	ctx, leave, err := s.Enter(ctx)
	if err != nil {
		return outcome, err
	}
	defer leave()
	if s.IsRemote() {
		outcome, err = s.delegate(ctx, request)
		return outcome, redact.Error(err)
	}
	st := s.newStatement(ctx, request)
	defer st.close()
	err = st.recorded(ctx, func(ctx context.Context) error { return st.execute(ctx, request.Statement) })
	if request.Ran != nil && st.runner != nil && st.runner.Final != nil {
		request.Ran(func() *explain.Node { return countedPlan(st.runner) })
	}
	return st.outcome, err
}
