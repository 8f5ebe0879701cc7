package engine

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// Backend is a session of another engine, which resolves and runs statements in place of this one. It is safe for
// concurrent use, and only Execute and Close do I/O.
type Backend interface {
	// Execute runs a request, whose Begin and Yield are nil if its rows are not wanted. It may report its latest stage.
	Execute(ctx context.Context, request Request, report func(Progress)) (Outcome, error)
	// NewChild returns a session with the settings that this one has now, and none of its temporary views.
	NewChild() Backend
	// Close frees a session once its statements have ended. Closing the first session closes all.
	Close()
}

// OpenBackend returns the first session of a backend.
type OpenBackend func(settings []Setting) (Backend, error)

// Setting is a configuration key with its value, which has not been checked.
type Setting struct{ Key, Value string }

// Open returns the first session of a new engine.
func Open(options Options, chosen []Setting) (_ *Session, err error) {
	var settings conf.Settings
	var passed []Setting
	for _, c := range chosen {
		// The limit on results is that of Collect, which runs here.
		if options.Backend != nil && !strings.HasPrefix(c.Key, "flint.") && c.Key != "spark.driver.maxResultSize" {
			passed = append(passed, c)
		} else if settings, err = settings.With(c.Key, c.Value); err != nil {
			return nil, err
		}
	}
	var backend Backend
	if options.Backend != nil {
		if options.Dialect != nil {
			return nil, CannotTravel("another dialect", "Spark gets each statement as it was written")
		} else if backend, err = options.Backend(passed); err != nil {
			return nil, err
		}
	}
	s := New(options).NewSession(settings)
	s.backend = backend
	return s, nil
}

// IsRemote reports whether a backend runs the session's statements.
func (s *Session) IsRemote() bool { return s.backend != nil }

// CannotTravel refuses something that works only in this process.
func CannotTravel(what, why string) error {
	return types.ErrorClass("UNSUPPORTED_FEATURE.REMOTE").Errorf("%s cannot go to Spark: %s", what, why)
}

// ErrRemoteRDD refuses an RDD in a session with a backend.
var ErrRemoteRDD = CannotTravel("an RDD", "it is Go code, and Spark Connect carries only SQL and DataFrames")

// Verbatim returns the statement that hands some SQL to a backend. It is a Query only if reading its columns or
// building on it would change nothing, since Spark runs a command as soon as it sees one.
func Verbatim(text string, parameters unresolved.Parameters) unresolved.Statement {
	n := &unresolved.Verbatim{Text: text, Parameters: parameters}
	n.Parsed, _ = sql.Parse(text) // the backend is the judge of the text
	if _, isQuery := n.Parsed.(*unresolved.Query); isQuery || n.Parsed == nil && looksLikeQuery(text) {
		return &unresolved.Query{Plan: n}
	}
	return n
}

// looksLikeQuery judges text that Flint cannot parse by its words.
func looksLikeQuery(text string) bool {
	var words []string
	for span := range sql.Spans(text) {
		if span.Kind == sql.WordSpan {
			words = append(words, strings.ToUpper(text[span.Start:span.End]))
		}
	}
	if len(words) == 0 || !slices.Contains([]string{"SELECT", "WITH", "FROM", "VALUES", "TABLE"}, words[0]) {
		return false
	}
	// A write may start with WITH or FROM.
	return words[0] == "SELECT" ||
		!slices.ContainsFunc(words, func(w string) bool { return w == "INSERT" || w == "UPDATE" || w == "DELETE" || w == "MERGE" })
}

// Parsed returns a statement as Flint understands it, or nil if it does not.
func Parsed(statement unresolved.Statement) unresolved.Statement {
	if n, ok := statement.(*unresolved.Verbatim); ok {
		return n.Parsed
	}
	return statement
}

// delegate gives a request to the backend, with the same care for panics and observers as a statement gets here.
func (s *Session) delegate(ctx context.Context, request Request) (outcome Outcome, err error) {
	var latest atomic.Pointer[Progress]
	latest.Store(&Progress{})
	start := time.Now()
	stop := watch(ctx, func() Progress {
		p := *latest.Load()
		p.Elapsed = time.Since(start)
		return p
	})
	defer func() { stop(outcome) }()
	st := &statement{Session: s, request: request}
	if request.Begin != nil {
		request.Begin = st.beginIn
	}
	if request.Yield != nil {
		request.Yield = st.yield
	}
	err = st.protect(func() (err error) {
		outcome, err = s.backend.Execute(ctx, request, func(p Progress) { latest.Store(&p) })
		return err
	})
	return outcome, err
}
