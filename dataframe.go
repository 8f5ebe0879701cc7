package flint

import (
	"context"
	"slices"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// DataFrame is rows that have not been computed yet. It never changes, so goroutines may share one. Building one does
// no I/O and cannot fail: mistakes show at an action, or in Schema. Each action computes the rows anew.
type DataFrame struct {
	session   *Session
	statement unresolved.Statement
	// parameters are those of a statement that is not a query. A query holds its own.
	parameters unresolved.Parameters
	// text is the statement's SQL, if it was given as that.
	text string
}

func (s *Session) frame(plan unresolved.Plan) *DataFrame {
	return &DataFrame{session: s, statement: &unresolved.Query{Plan: plan}}
}

func (s *Session) failed(err error) *DataFrame { return s.frame(&unresolved.Invalid{Err: err}) }

func (df *DataFrame) with(plan unresolved.Plan) *DataFrame { return df.session.frame(plan) }

func (df *DataFrame) plan() unresolved.Plan {
	if query, ok := df.statement.(*unresolved.Query); ok {
		return query.Plan
	}
	return &unresolved.Invalid{Err: types.UnsupportedFeature.Errorf("only a query can be built on, and this statement is not one")}
}

func (df *DataFrame) run(ctx context.Context, request engine.Request) (Result, error) {
	request.Statement, request.Parameters, request.Text = df.statement, df.parameters, df.text
	request.Warn = func(message string) { df.session.logger.WarnContext(ctx, message) }
	outcome, err := df.session.local.Execute(ctx, request)
	return Result{Rows: outcome.RowsWritten, Files: outcome.FilesWritten}, err
}

// command returns the DataFrame of a statement about df.
func (df *DataFrame) command(statement unresolved.Statement) *DataFrame {
	return &DataFrame{session: df.session, statement: statement, parameters: df.parameters}
}

// Col is the function Col for a column of this very DataFrame, which tells the sides of a join apart.
func (df *DataFrame) Col(name string) Column { return column(nameOf(name, df.plan())) }

// Schema returns the names and types of a query's columns. It does not run the query.
func (df *DataFrame) Schema(ctx context.Context) (schema types.Schema, err error) {
	_, err = df.with(df.plan()).run(ctx, engine.Request{SchemaOnly: true, Begin: func(columns types.Schema, _ *time.Location) bool {
		schema = slices.Clone(columns)
		return false
	}})
	return schema, err
}

// Count returns the number of rows.
func (df *DataFrame) Count(ctx context.Context) (int64, error) {
	return only[int64](ctx, df.GroupBy().Count())
}

// only returns the one value of a result that has exactly one.
func only[T any](ctx context.Context, df *DataFrame) (value T, err error) {
	for value, err = range Rows[T](ctx, df) {
	}
	return value, err
}

// ExplainMode is what Explain shows.
type ExplainMode uint8

const (
	// ExplainSimple is the physical plan.
	ExplainSimple = ExplainMode(unresolved.ExplainSimple)
	// ExplainExtended adds the logical plans, and the rules that fired.
	ExplainExtended = ExplainMode(unresolved.ExplainExtended)
	// ExplainAnalyze runs the query, and shows the final plan with its rows, times and adaptive decisions.
	ExplainAnalyze = ExplainMode(unresolved.ExplainAnalyze)
)

// Explain returns the plan as text.
func (df *DataFrame) Explain(ctx context.Context, mode ExplainMode) (string, error) {
	if mode != ExplainSimple && mode != ExplainExtended && mode != ExplainAnalyze {
		return "", errArgument.Errorf("%d is not a mode of Explain", mode)
	}
	return only[string](ctx, df.command(&unresolved.Explain{Mode: unresolved.ExplainMode(mode), Statement: df.statement}))
}

// CreateTempView lets the session's SQL read the DataFrame by a name that no temporary view has yet.
func (df *DataFrame) CreateTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, false)
}

// CreateOrReplaceTempView is CreateTempView for a name that may be taken.
func (df *DataFrame) CreateOrReplaceTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, true)
}

func (df *DataFrame) createView(ctx context.Context, name string, replace bool) error {
	parts, err := splitName(name)
	if err == nil {
		view := &unresolved.CreateView{Name: parts, Replace: replace, Temporary: true, Plan: df.plan()}
		_, err = df.command(view).run(ctx, engine.Request{})
	}
	return err
}
