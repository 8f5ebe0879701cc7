package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sqlstate"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// interpreter runs the steps of a script, each as a statement of its own.
type interpreter struct {
	*statement
	script *unresolved.Script
	// last is the result of the latest query, which is the script's. It is nil until there is one.
	last *heldRows
	// hasAnswered is set if the last step has given its result to the caller itself.
	hasAnswered bool
}

// heldRows is a result in memory, within the budget.
type heldRows struct {
	schema  types.Schema
	zone    *time.Location
	batches []*vector.Batch
	arena   *memory.Arena
}

func (r *heldRows) release() {
	if r != nil {
		r.arena.Release()
	}
}

func (st *statement) script(ctx context.Context, n *unresolved.Script) error {
	in := &interpreter{statement: st, script: n}
	defer func() { in.last.release() }()
	_, err := in.block(ctx, n.Block, nil)
	if failed, ok := errors.AsType[*stepError](err); ok {
		return failed.placedIn(n)
	}
	if err != nil || in.hasAnswered {
		return err
	}
	if in.last == nil {
		return st.give(nil, nil)
	}
	more := st.beginIn(in.last.schema, in.last.zone)
	for i := 0; i < len(in.last.batches) && more; i++ {
		kept := vector.NewBatch(nil, typesOf(in.last.schema)) // which the caller may keep
		kept.AppendAll(in.last.batches[i])
		more = st.yield(kept)
	}
	return nil
}

func typesOf(schema types.Schema) []types.Type {
	all := make([]types.Type, len(schema))
	for i, field := range schema {
		all[i] = field.Type
	}
	return all
}

// stepError is the error of a step that has a class, and so may be handled.
type stepError struct {
	cause *types.Error
	step  unresolved.Step
}

func (e *stepError) Error() string { return e.cause.Error() }

func (e *stepError) placedIn(script *unresolved.Script) error {
	placed := *e.cause
	placed.Message += " " + sql.PointAt(script, e.step)
	return &placed
}

// steps returns the jump that ended them, if one did.
func (in *interpreter) steps(ctx context.Context, steps []unresolved.Step, f *frame) (*unresolved.Jump, error) {
	for _, step := range steps {
		jump, err := in.step(ctx, step, f)
		if named, ok := errors.AsType[*types.Error](err); ok && ctx.Err() == nil {
			err = &stepError{named, step}
		}
		if jump != nil || err != nil {
			return jump, err
		}
	}
	return nil, nil
}

func (in *interpreter) step(ctx context.Context, step unresolved.Step, f *frame) (*unresolved.Jump, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	switch n := step.Statement.(type) {
	case *unresolved.Jump:
		return n, nil
	case *unresolved.Block:
		return in.block(ctx, n, f)
	case *unresolved.Branches:
		return in.branches(ctx, n, f)
	case *unresolved.Loop:
		return in.loop(ctx, n, f)
	case *unresolved.For:
		return in.forEach(ctx, n, f)
	}
	return nil, in.plain(ctx, step, f)
}

// plain runs a step that is no part of the script's own language.
func (in *interpreter) plain(ctx context.Context, step unresolved.Step, f *frame) error {
	run := func(ctx context.Context, own *statement) error { return own.execute(ctx, step.Statement) }
	_, isQuery := step.Statement.(*unresolved.Query)
	_, isImmediate := step.Statement.(*unresolved.ExecuteImmediate)
	if !isQuery && !isImmediate {
		return in.inner(ctx, Request{Parameters: in.request.Parameters}, f, run)
	}
	if top := in.script.Block; isQuery && top.Handlers == nil && step == top.Steps[len(top.Steps)-1] { // so it need not be held
		in.hasAnswered = true
		return in.inner(ctx, in.passingOn(in.request.Parameters), f, run)
	}
	rows, err := in.hold(ctx, f, run)
	if err == nil && (isQuery || len(rows.schema) > 0) {
		rows, in.last = in.last, rows
	}
	rows.release()
	return err
}

// hold returns the result of some work. The caller must release it, even after an error.
func (in *interpreter) hold(ctx context.Context, f *frame, work func(context.Context, *statement) error) (*heldRows, error) {
	rows := &heldRows{arena: in.Budget.NewArena("a query in a script")}
	var full error
	request := Request{Parameters: in.request.Parameters}
	request.Begin = func(schema types.Schema, zone *time.Location) bool {
		rows.schema = schema
		rows.zone = zone
		return true
	}
	request.Yield = func(batch *vector.Batch) bool {
		defer memory.Catch(&full)
		kept := vector.NewBatch(rows.arena, typesOf(rows.schema))
		kept.AppendAll(batch)
		rows.batches = append(rows.batches, kept)
		return true
	}
	err := in.inner(ctx, request, f, work)
	return rows, cmp.Or(full, err)
}

func (in *interpreter) block(ctx context.Context, n *unresolved.Block, outer *frame) (*unresolved.Jump, error) {
	f := &frame{label: n.Label, variables: variables{}, outer: outer}
	jump, err := in.steps(ctx, n.Steps, f)
	if failed, ok := errors.AsType[*stepError](err); ok {
		if h := handlerFor(n.Handlers, failed.cause.Class); h != nil {
			jump, err = in.steps(ctx, []unresolved.Step{h.Body}, f)
		}
	}
	if jump != nil && jump.Label == n.Label {
		return nil, err
	}
	return jump, err
}

// handlerFor returns the one of a block's handlers that names an error most narrowly, or nil.
func handlerFor(handlers []unresolved.Handler, class types.ErrorClass) *unresolved.Handler {
	main, _, _ := strings.Cut(string(class), ".")
	state, _ := sqlstate.Of(class)
	isNoData, isInternal := strings.HasPrefix(state, "02"), strings.HasPrefix(state, "XX")
	for _, names := range []func(unresolved.Handler) bool{
		func(h unresolved.Handler) bool { return slices.Contains(h.Classes, string(class)) },
		func(h unresolved.Handler) bool { return slices.Contains(h.Classes, main) },
		func(h unresolved.Handler) bool { return slices.Contains(h.States, state) },
		func(h unresolved.Handler) bool {
			return h.NotFound && isNoData || h.AnyError && !isNoData && !isInternal
		},
	} {
		if at := slices.IndexFunc(handlers, names); at >= 0 {
			return &handlers[at]
		}
	}
	return nil
}

// value returns that of a query of one.
func (in *interpreter) value(ctx context.Context, query unresolved.Plan, f *frame) (value *vector.Vector, _ error) {
	err := in.inner(ctx, Request{Parameters: in.request.Parameters}, f, func(ctx context.Context, own *statement) error {
		plan, err := analyzer.Analyze(ctx, query, own.analysis)
		if err != nil {
			return err
		}
		row, err := own.onlyRow(ctx, plan)
		if err == nil {
			value = row[0]
		}
		return err
	})
	return value, err
}

// holds takes NULL for false.
func (in *interpreter) holds(ctx context.Context, test unresolved.Plan, f *frame) (bool, error) {
	value, err := in.value(ctx, test, f)
	if err != nil {
		return false, err
	}
	if value.Type != types.Boolean {
		return false, types.ErrorClass("INVALID_BOOLEAN_STATEMENT").Errorf("a condition is a BOOLEAN, not %s", value.Type)
	}
	return !value.IsNull(0) && value.Bool(0), nil
}

func (in *interpreter) branches(ctx context.Context, n *unresolved.Branches, f *frame) (_ *unresolved.Jump, err error) {
	var compared *vector.Vector
	if n.Value != nil {
		if compared, err = in.value(ctx, n.Value, f); err != nil {
			return nil, err
		}
	}
	for _, branch := range n.Branches {
		test := branch.Test
		if compared != nil {
			equal := &unresolved.Binary{Op: "=", Left: &unresolved.Literal{Value: compared}, Right: unresolved.Column("value")}
			test = &unresolved.Select{Items: []unresolved.Expr{equal}, From: &unresolved.As{Columns: []string{"value"}, Input: test}}
		}
		holds, err := in.holds(ctx, test, f)
		if err != nil {
			return nil, err
		}
		if holds {
			return in.steps(ctx, branch.Steps, f)
		}
	}
	return in.steps(ctx, n.Else, f)
}

// round runs the steps of a loop once, and reports whether it goes on. The jump is one that leads further out.
func (in *interpreter) round(ctx context.Context, label string, steps []unresolved.Step, f *frame) (bool, *unresolved.Jump, error) {
	jump, err := in.steps(ctx, steps, f)
	if jump != nil && jump.Label == label {
		return jump.Iterates, nil, err
	}
	return jump == nil && err == nil, jump, err
}

func (in *interpreter) loop(ctx context.Context, n *unresolved.Loop, f *frame) (*unresolved.Jump, error) {
	for {
		if n.While != nil {
			if holds, err := in.holds(ctx, n.While, f); !holds {
				return nil, err
			}
		}
		if goesOn, jump, err := in.round(ctx, n.Label, n.Steps, f); !goesOn {
			return jump, err
		}
		if n.Until != nil {
			if holds, err := in.holds(ctx, n.Until, f); holds || err != nil {
				return nil, err
			}
		}
	}
}

// forEach holds the rows, so that its steps may change the tables that they came from.
func (in *interpreter) forEach(ctx context.Context, n *unresolved.For, outer *frame) (*unresolved.Jump, error) {
	rows, err := in.hold(ctx, outer, func(ctx context.Context, own *statement) error { return own.query(ctx, n.Query) })
	defer rows.release()
	if err != nil {
		return nil, err
	}
	for _, batch := range rows.batches {
		for row := range batch.Len {
			f := &frame{label: n.Row, variables: variables{}, outer: outer}
			for i, column := range rows.schema {
				value := vector.ConstantAs(column.Type, batch.Columns[i], row)
				f.variables[strings.ToLower(column.Name)] = variable{value: value, initial: unresolved.Null()}
			}
			if goesOn, jump, err := in.round(ctx, n.Label, n.Steps, f); !goesOn {
				return jump, err
			}
		}
	}
	return nil, nil
}
