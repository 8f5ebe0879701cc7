package engine

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/engine/command"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// statement is one request being executed.
type statement struct {
	*Session
	request  Request
	analysis *analyzer.Query
	names    *command.Statement
	// progress is shared with the statements inside this one.
	progress *metrics.Progress
	// frame is nil unless the statement is a step of a script. depth counts the statements that it is inside.
	frame *frame
	depth int
	// runner is that of the latest plan to run.
	runner         *adaptive.Runner
	runnerStart    time.Time
	optimizerInput optimizerInput
	// runs ends with that of runner.
	runs []planRun
	// failedInside is set if a statement inside this one has failed, and so has left its own profile.
	failedInside bool
	// watchRules, if set, is given each optimizer before that starts.
	watchRules func(*optimizer.Query)
	outcome    Outcome
	// warnings may be added to by tasks, which hold warningsMu.
	warningsMu sync.Mutex
	warnings   []string
	// inCaller is set while a function of the request runs, whose panics are not the engine's.
	inCaller bool
	// ticket is set while a large query runs.
	ticket *ticket
}

func (s *Session) newStatement(ctx context.Context, request Request) *statement {
	st := &statement{Session: s, request: request, progress: &metrics.Progress{}}
	env := kernel.NewEnv(s.Settings())
	env.Context = ctx
	env.ParseType = func(text string) (types.Type, error) { return sql.ParseTypeOrSchema(SpellTypes(text, env.Settings)) }
	st.analysis = &analyzer.Query{
		Env: env, IDs: &logical.IDs{}, Parse: s.parseView, ParseName: sql.ParseName, ParseLate: sql.ParseLate,
		ParseSchema: sql.ParseSchema, ParseExpr: sql.ParseExpr, Annotated: request.Annotated, Warn: st.warn,
		Parameters: request.Parameters, User: cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "flint"),
	}
	st.names = s.tables.Begin(command.Host{
		Query: st.analysis, Variable: st.findVariable, Cores: s.Cores, Write: st.write, Stream: st.lend, Cache: st.cache,
		Databases: s.Databases, Iceberg: s.Iceberg, PlansOnly: request.SchemaOnly || onlyPlans(request.Statement),
	})
	return st
}

// onlyPlans reports whether a statement analyzes queries without running them.
func onlyPlans(statement unresolved.Statement) bool {
	switch n := statement.(type) {
	case *unresolved.Explain:
		return n.Mode != unresolved.ExplainAnalyze
	case *unresolved.CreateView, *unresolved.Describe:
		return true
	}
	return false
}

func (st *statement) close() { st.names.Close() }

// protect is parallel.Protect, except that it lets a panic in the caller's own code go on its way.
func (st *statement) protect(f func() error) (err error) {
	defer func() {
		if st.inCaller {
			return
		}
		if cause := recover(); cause != nil {
			err = types.InternalError.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	defer memory.Catch(&err)
	return f()
}

func (st *statement) warn(message string) {
	message = redact.URLs(message)
	st.warningsMu.Lock()
	defer st.warningsMu.Unlock()
	if slices.Contains(st.warnings, message) {
		return
	}
	st.warnings = append(st.warnings, message)
	if st.request.Warn != nil {
		st.request.Warn(message)
	}
}

func (st *statement) begin(schema types.Schema) bool { return st.beginIn(schema, st.analysis.Env.Zone) }

func (st *statement) beginIn(schema types.Schema, zone *time.Location) bool {
	st.inCaller = true
	more := st.request.Begin == nil || st.request.Begin(schema, zone)
	st.inCaller = false
	return more
}

func (st *statement) yield(batch *vector.Batch) bool {
	st.inCaller = true
	more := true
	if st.request.Yield != nil {
		st.ticket.pause(func() { more = st.request.Yield(batch) })
	}
	st.inCaller = false
	return more
}

// give passes on a whole result. Its rows may be nil.
func (st *statement) give(schema types.Schema, rows *vector.Batch) error {
	if st.begin(schema) && rows != nil && rows.Len > 0 {
		st.yield(rows)
	}
	return nil
}

// giveText passes on a result whose columns are all strings.
func (st *statement) giveText(names []string, rows ...[]string) error {
	schema := make(types.Schema, len(names))
	batch := vector.NewBatch(nil, slices.Repeat([]types.Type{types.String}, len(names)))
	for i, name := range names {
		schema[i] = types.Field{Name: name, Type: types.String}
		for _, row := range rows {
			batch.Columns[i].AppendString(row[i])
		}
	}
	batch.Len = len(rows)
	return st.give(schema, batch)
}

func (st *statement) execute(ctx context.Context, statement unresolved.Statement) error {
	switch n := statement.(type) {
	case *unresolved.Query:
		return st.query(ctx, n.Plan)
	case *unresolved.Explain:
		return st.explain(ctx, n)
	case *unresolved.Set:
		return st.set(n)
	case *unresolved.Reset:
		return st.reset(n)
	case *unresolved.Late:
		return st.late(ctx, n)
	case *unresolved.Declare:
		return st.declare(ctx, n)
	case *unresolved.SetVariables:
		return st.setVariables(ctx, n)
	case *unresolved.DropVariable:
		return st.dropVariable(n)
	case *unresolved.ExecuteImmediate:
		return st.executeImmediate(ctx, n)
	case *unresolved.Script:
		return st.script(ctx, n)
	case *unresolved.Show:
		if n.Kind == unresolved.ShowFunctions {
			return st.showFunctions(n)
		}
	case *unresolved.Describe:
		if n.Kind == unresolved.DescribeFunction {
			return st.describeFunction(ctx, n)
		}
	}
	result, err := st.names.Execute(ctx, statement)
	if err != nil {
		return err
	}
	if result.Written != nil {
		st.outcome.RowsWritten, st.outcome.FilesWritten = result.Written.Rows, result.Written.Files
	}
	return st.give(result.Schema, result.Rows)
}
