package analyzer

import (
	"context"
	"errors"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Variable is one of a session or of a script, as it is when a statement starts.
type Variable struct {
	// Name is the whole name, such as system.session.day.
	Name  string
	Value *vector.Vector
}

// namedVariable returns nil if a name is not that of one. A variable is a constant to all that follows.
func (a *analyzer) namedVariable(n *unresolved.Name, s *scope) logical.Expr {
	if s.catalog == nil {
		return nil
	}
	v, fields := s.catalog.Variable(n.Parts)
	if v == nil {
		return nil
	}
	shown := a.text(&unresolved.Literal{Value: v.Value})
	if v.Value.IsNull(0) {
		shown = "CAST(NULL AS " + strings.ToUpper(v.Value.Type.String()) + ")"
	} else if v.Value.Type == types.String {
		shown = "'" + shown + "'"
	}
	a.texts[n] = strings.Join(append([]string{"variablereference(" + v.Name + "=" + shown + ")"}, fields...), ".")
	return a.fields(&logical.Literal{Value: v.Value}, fields)
}

// Constant returns the value of an expression that a statement needs before it can be parsed.
func Constant(ctx context.Context, e unresolved.Expr, query *Query) (*vector.Vector, error) {
	a, top := newAnalyzer(ctx, query)
	return a.constant(e, top)
}

func (a *analyzer) constant(e unresolved.Expr, in surroundings) (*vector.Vector, error) {
	in.outer = nil
	const errNotConstant types.ErrorClass = "NOT_A_CONSTANT_STRING.NOT_CONSTANT"
	value := a.mustFold(a.expr(e, in.over(noColumns(), "a name")), errNotConstant, "a name")
	if missing, ok := errors.AsType[*types.Error](a.err); ok && errors.Is(missing, types.ErrorClass("UNRESOLVED_COLUMN")) {
		a.err = errNotConstant.Errorf("a name is made of constants, parameters and variables, and %s", missing.Message)
	}
	return value, a.err
}

func (a *analyzer) late(n *unresolved.Late, in surroundings) *relation {
	statement, err := a.ParseLate(n, func(e unresolved.Expr) (*vector.Vector, error) { return a.constant(e, in) })
	if !a.ok(err) {
		return noColumns()
	}
	return a.plan(statement.(*unresolved.Query).Plan, in)
}
