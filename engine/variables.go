package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// variable is a value with a name. It never changes: an assignment puts another in its place.
type variable struct {
	// value is a constant, whose type is the variable's.
	value *vector.Vector
	// initial is what DEFAULT stands for.
	initial unresolved.Expr
}

// variables has keys in lower case.
type variables map[string]variable

// frame is the variables of a block of a script, or the row of a FOR.
type frame struct {
	label     string
	variables variables
	outer     *frame
}

// slot is the place of a variable. Its frame is nil for the session's.
type slot struct {
	frame *frame
	name  string
}

var sessionQualifier = []string{"system", "session"}

// sessionName returns the last part of a name, if what is before it may qualify a variable of the session.
func sessionName(parts []string) (string, bool) {
	last := len(parts) - 1
	ok := last <= len(sessionQualifier) && slices.EqualFunc(parts[:last], sessionQualifier[len(sessionQualifier)-last:], strings.EqualFold)
	return strings.ToLower(parts[last]), ok
}

// locate finds the variable with a whole name: the innermost from a frame on, or else the session's.
func (s *Session) locate(parts []string, innermost *frame) (slot, variable, bool) {
	name, mayBeSessions := sessionName(parts)
	for f := innermost; f != nil && len(parts) <= 2; f = f.outer {
		if v, ok := f.variables[name]; ok && (len(parts) == 1 || strings.EqualFold(parts[0], f.label)) {
			return slot{f, name}, v, true
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	v, ok := s.variables[name]
	return slot{nil, name}, v, ok && mayBeSessions
}

// findVariable takes as much of a name as it can for a variable's, and leaves the rest for its fields.
func (st *statement) findVariable(parts []string, withLocals bool) (*analyzer.Variable, []string) {
	innermost := st.frame
	if !withLocals {
		innermost = nil
	}
	for n := min(len(parts), len(sessionQualifier)+1); n > 0; n-- {
		at, v, ok := st.locate(parts[:n], innermost)
		if !ok {
			continue
		}
		qualifier := strings.Join(sessionQualifier, ".")
		if at.frame != nil {
			qualifier = at.frame.label
		}
		return &analyzer.Variable{Name: strings.TrimPrefix(qualifier+"."+at.name, "."), Value: v.value}, parts[n:]
	}
	return nil, nil
}

// variablesOf is for one who holds the session's mutex.
func (s *Session) variablesOf(f *frame) variables {
	if f == nil {
		return s.variables
	}
	return f.variables
}

const errNoVariable types.ErrorClass = "UNRESOLVED_VARIABLE"

func declaredNames(n *unresolved.Declare) (names []string, _ error) {
	for _, parts := range n.Names {
		name, ok := sessionName(parts)
		if !ok {
			return nil, errNoVariable.Errorf("%s cannot be a variable; those of the session are in system.session", strings.Join(parts, "."))
		}
		if slices.Contains(names, name) {
			return nil, types.ErrorClass("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE").Errorf("%s is declared twice", name)
		}
		names = append(names, name)
	}
	return names, nil
}

func (st *statement) declare(ctx context.Context, n *unresolved.Declare) error {
	names, err := declaredNames(n)
	if err != nil {
		return err
	}
	initial := cmp.Or[unresolved.Expr](n.Default, unresolved.Null())
	values, err := st.initialValues(ctx, initial, len(names))
	if err != nil {
		return err
	}
	for i := 0; i < len(values) && n.Type != nil; i++ {
		if values[i], err = st.converted(values[i], *n.Type); err != nil {
			return err
		}
	}
	st.mu.Lock()
	declared := st.variablesOf(st.frame)
	for _, name := range names {
		if _, exists := declared[name]; exists && !n.Replace {
			err = types.ErrorClass("VARIABLE_ALREADY_EXISTS").Errorf("there is a variable %s already", name)
		}
	}
	for i := 0; i < len(names) && err == nil; i++ {
		declared[names[i]] = variable{value: values[i], initial: initial}
	}
	st.mu.Unlock()
	return st.finish(err)
}

// initialValues evaluates a default for each of some variables.
func (st *statement) initialValues(ctx context.Context, initial unresolved.Expr, n int) ([]*vector.Vector, error) {
	resolved, err := analyzer.Expr(ctx, initial, nil, st.analysis)
	if err != nil {
		return nil, err
	}
	if logical.HasSubquery(resolved) {
		return nil, types.ErrorClass("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION").Errorf("a DEFAULT cannot have a subquery; " +
			"declare the variable with a type, and then SET it")
	}
	return st.valuesOf(ctx, slices.Repeat([]unresolved.Expr{initial}, n)...)
}

// finish gives the empty result of a statement, unless that has failed.
func (st *statement) finish(err error) error {
	if err != nil {
		return err
	}
	return st.give(nil, nil)
}

// converted casts as ANSI mode does, whatever the session's.
func (st *statement) converted(value *vector.Vector, to types.Type) (*vector.Vector, error) {
	if value.Type.Equal(to) {
		return value, nil
	}
	env := *st.analysis.Env
	env.ANSI = true
	return cast.Constant(&env, value, to, cast.Default)
}

// valuesOf returns those of some expressions, none of which sees another.
func (st *statement) valuesOf(ctx context.Context, list ...unresolved.Expr) ([]*vector.Vector, error) {
	query := &unresolved.Select{}
	for i, e := range list {
		query.Items = append(query.Items, unresolved.Named(e, "\x00"+strconv.Itoa(i)))
	}
	plan, err := analyzer.Analyze(ctx, query, st.analysis)
	if err != nil {
		return nil, err
	}
	return st.onlyRow(ctx, plan)
}

// onlyRow returns the row of a plan as constants, which are NULL if there is none.
func (st *statement) onlyRow(ctx context.Context, plan logical.Plan) ([]*vector.Vector, error) {
	values := make([]*vector.Vector, len(plan.Output()))
	for i, column := range plan.Output() {
		values[i] = vector.ConstantNull(column.Type)
	}
	rows := 0
	err := st.stream(ctx, plan, func(batch *vector.Batch) bool {
		rows += batch.Len
		for i := 0; i < len(values) && batch.Len == 1; i++ {
			values[i] = vector.ConstantAs(values[i].Type, batch.Columns[i], 0)
		}
		return rows <= 1
	})
	if err == nil && rows > 1 {
		return nil, types.ErrorClass("ROW_SUBQUERY_TOO_MANY_ROWS").Errorf("the query gives more than the one row that variables can take")
	}
	return values, err
}

// target is a variable that is to be set.
type target struct {
	slot
	variable
}

func (st *statement) targetsOf(names [][]string) (targets []target, _ error) {
	for _, parts := range names {
		at, v, ok := st.locate(parts, st.frame)
		if !ok {
			return nil, errNoVariable.Errorf("there is no variable %s; DECLARE makes one", strings.Join(parts, "."))
		}
		if slices.ContainsFunc(targets, func(other target) bool { return other.slot == at }) {
			return nil, types.ErrorClass("DUPLICATE_ASSIGNMENTS").Errorf("the variable %s is set twice", at.name)
		}
		targets = append(targets, target{at, v})
	}
	return targets, nil
}

func (st *statement) setVariables(ctx context.Context, n *unresolved.SetVariables) error {
	targets, err := st.targetsOf(n.Names)
	if err != nil {
		return err
	}
	return st.finish(st.assign(ctx, targets, n.Query))
}

// assign sets all of some variables to the row of a query, or none.
func (st *statement) assign(ctx context.Context, targets []target, query unresolved.Plan) error {
	plan, err := analyzer.Analyze(ctx, query, st.analysis)
	if errors.Is(err, types.ErrorClass("UNRESOLVED_COLUMN")) { // a column called default comes first
		plan, err = analyzer.Analyze(ctx, withInitialValues(query, targets), st.analysis)
	}
	if err != nil {
		return err
	}
	if len(plan.Output()) != len(targets) {
		return types.ErrorClass("ASSIGNMENT_ARITY_MISMATCH").Errorf("there are %d values for %d variables", len(plan.Output()), len(targets))
	}
	values, err := st.onlyRow(ctx, plan)
	for i := 0; i < len(targets) && err == nil; i++ {
		targets[i].value, err = st.converted(values[i], targets[i].value.Type)
	}
	if err != nil {
		return err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, t := range targets {
		st.variablesOf(t.frame)[t.name] = t.variable
	}
	return nil
}

// withInitialValues replaces the word DEFAULT where it is a whole item of a query.
func withInitialValues(query unresolved.Plan, targets []target) unresolved.Plan {
	replace := func(items []unresolved.Expr) []unresolved.Expr {
		items = slices.Clone(items)
		for i, item := range items[:min(len(items), len(targets))] {
			if alias, ok := item.(*unresolved.Alias); ok {
				item = alias.Input
			}
			if name, ok := item.(*unresolved.Name); ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default") {
				items[i] = targets[i].initial
			}
		}
		return items
	}
	switch n := query.(type) {
	case *unresolved.Limit:
		return &unresolved.Limit{Count: n.Count, Offset: n.Offset, Input: withInitialValues(n.Input, targets)}
	case *unresolved.Values:
		return &unresolved.Values{Rows: append([][]unresolved.Expr{replace(n.Rows[0])}, n.Rows[1:]...)}
	case *unresolved.Select:
		changed := *n
		changed.Items = replace(n.Items)
		return &changed
	}
	return query
}

func (st *statement) dropVariable(n *unresolved.DropVariable) error {
	at, _, exists := st.locate(n.Name, nil)
	if exists {
		st.mu.Lock()
		delete(st.variables, at.name)
		st.mu.Unlock()
	} else if !n.IfExists {
		return types.ErrorClass("VARIABLE_NOT_FOUND").Errorf("there is no variable %s to drop", strings.Join(n.Name, "."))
	}
	return st.give(nil, nil)
}
