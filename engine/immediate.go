package engine

import (
	"cmp"
	"context"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// mostNesting bounds statements that run each other.
const mostNesting = 32

// inner does some work as a statement of its own, which sees the settings and the tables as they are now.
func (st *statement) inner(ctx context.Context, request Request, in *frame, work func(context.Context, *statement) error) error {
	if st.depth == mostNesting {
		return types.ErrorClass("NESTED_EXECUTE_IMMEDIATE").Errorf("statements may run each other only %d deep", mostNesting)
	}
	request.Warn = st.warn
	request.Text = cmp.Or(request.Text, st.request.Text)
	own := st.newStatement(ctx, request)
	defer own.close()
	own.progress = st.progress
	own.frame = in
	own.depth = st.depth + 1
	err := own.recorded(ctx, func(ctx context.Context) error { return work(ctx, own) })
	st.failedInside = err != nil
	st.outcome.RowsWritten += own.outcome.RowsWritten
	st.outcome.FilesWritten += own.outcome.FilesWritten
	return err
}

// passingOn returns a request whose result is the statement's own.
func (st *statement) passingOn(parameters unresolved.Parameters) Request {
	return Request{Parameters: parameters, Begin: st.beginIn, Yield: st.yield}
}

func (st *statement) late(ctx context.Context, n *unresolved.Late) error {
	statement, err := sql.ParseLate(n, func(e unresolved.Expr) (*vector.Vector, error) { return analyzer.Constant(ctx, e, st.analysis) })
	if err != nil {
		return err
	}
	return st.execute(ctx, statement)
}

// executeImmediate hides a script's variables from the text, which gets their values through USING.
func (st *statement) executeImmediate(ctx context.Context, n *unresolved.ExecuteImmediate) error {
	text, parameters, err := st.immediateText(ctx, n)
	if err != nil {
		return err
	}
	parsed, err := st.parseIn(st.Settings(), text)
	if err != nil {
		return err
	}
	if _, isScript := parsed.(*unresolved.Script); isScript {
		return types.ErrorClass("SQL_SCRIPT_IN_EXECUTE_IMMEDIATE").Errorf("EXECUTE IMMEDIATE runs one statement, and no script")
	}
	if n.Into == nil {
		return st.inner(ctx, st.passingOn(parameters), nil, func(ctx context.Context, own *statement) error { return own.execute(ctx, parsed) })
	}
	query, isQuery := parsed.(*unresolved.Query)
	if !isQuery {
		return types.ErrorClass("INVALID_STATEMENT_FOR_EXECUTE_INTO").Errorf("INTO takes the row of a query")
	}
	targets, err := st.targetsOf(n.Into)
	if err != nil {
		return err
	}
	return st.finish(st.inner(ctx, Request{Parameters: parameters}, nil, func(ctx context.Context, own *statement) error {
		return own.assign(ctx, targets, query.Plan)
	}))
}

// immediateText returns the statement to run, and the values of its parameters.
func (st *statement) immediateText(ctx context.Context, n *unresolved.ExecuteImmediate) (_ string, p unresolved.Parameters, _ error) {
	values, err := st.valuesOf(ctx, append([]unresolved.Expr{n.Text}, n.Using...)...)
	switch {
	case err != nil:
		return "", p, err
	case values[0].Type.Kind() != types.KindString:
		return "", p, types.ErrorClass("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE").Errorf("a statement is a STRING, not %s", values[0].Type)
	case values[0].IsNull(0):
		return "", p, types.ErrorClass("NULL_QUERY_STRING_EXECUTE_IMMEDIATE").Errorf("the statement is NULL")
	}
	text := string(values[0].Bytes(0))
	positional, named := sql.Markers(text)
	if positional && named {
		return "", p, types.ErrorClass("INVALID_QUERY_MIXED_QUERY_PARAMETERS").Errorf("the statement has both ? and :name")
	}
	p.Named = map[string]unresolved.Expr{}
	for i, argument := range n.Using {
		value := &unresolved.Literal{Value: values[i+1]}
		p.Positional = append(p.Positional, value)
		switch name := argumentName(argument); {
		case !named:
		case name == "":
			return "", p, types.ErrorClass("ALL_PARAMETERS_MUST_BE_NAMED").Errorf("argument %d needs AS and the name of a parameter", i+1)
		case p.Named[name] != nil:
			return "", p, types.ErrorClass("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES").Errorf("two arguments are called %s", name)
		default:
			p.Named[name] = value
		}
	}
	return text, p, nil
}

// argumentName returns an alias, or the name of a variable, or nothing.
func argumentName(e unresolved.Expr) string {
	switch n := e.(type) {
	case *unresolved.Alias:
		return n.Names[0]
	case *unresolved.Name:
		return n.Parts[len(n.Parts)-1]
	}
	return ""
}
