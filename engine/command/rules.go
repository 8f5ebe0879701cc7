package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/builtin/misc"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// rulesOf returns all that a new row of a table has to meet.
func rulesOf(t table.Logged) ([]table.Constraint, error) {
	var rules []table.Constraint
	definition := t.Definition()
	for _, column := range definition.Columns {
		name := "`" + strings.ReplaceAll(column.Name, "`", "``") + "`"
		if column.NotNull {
			rule := table.Constraint{Name: "NOT NULL on " + column.Name, SQL: name + " IS NOT NULL", Class: table.ErrNotNull}
			if definition.Format != warehouse.DeltaFormat {
				rule.Class = table.ErrRequired
			}
			if column.Type.Type == types.String && slices.Contains(definition.PartitionBy, column.Name) {
				rule.SQL = name + " <> ''" // which a partition takes for NULL
			}
			rules = append(rules, rule)
		}
		if column.Generated != "" {
			rules = append(rules, table.Constraint{
				Name: "the generated column " + column.Name, Class: table.ErrConstraint,
				SQL: fmt.Sprintf("%s <=> CAST((%s) AS %s)", name, column.Generated, typeSQL(column.Type.Type, nil)),
			})
		}
	}
	more, err := t.Constraints()
	return append(rules, more...), err
}

// ownExpr resolves SQL that is stored with a table over its columns. It sees nothing of the session's.
func (s *Statement) ownExpr(ctx context.Context, text string, columns []logical.Column) (logical.Expr, error) {
	parsed, err := sql.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	query := *s.host.Query
	query.Catalog = nil
	query.Parameters = unresolved.Parameters{}
	resolved, err := analyzer.Expr(ctx, parsed, columns, &query)
	if err == nil && (logical.HasSubquery(resolved) || !logical.IsDeterministic(resolved)) {
		return nil, types.ErrorClass("DELTA_UNSUPPORTED_EXPRESSION").Errorf("%s has to follow from the columns of one row alone", text)
	}
	return resolved, err
}

func (s *Statement) conditionOf(ctx context.Context, rule table.Constraint, columns []logical.Column) (logical.Expr, error) {
	condition, err := s.ownExpr(ctx, rule.SQL, columns)
	if err == nil && condition.Type() != types.Boolean {
		return nil, types.ErrorClass("DELTA_NON_BOOLEAN_CHECK_CONSTRAINT").Errorf("%s is of type %s", rule.Name, condition.Type())
	}
	return condition, err
}

// generation returns the value of a generated column. It may read only the others among a table's columns.
func (s *Statement) generation(ctx context.Context, t *warehouse.Table, at int, columns []logical.Column) (logical.Expr, error) {
	var plain []logical.Column
	for i, column := range t.Columns {
		if column.Generated == "" {
			plain = append(plain, columns[i])
		}
	}
	value, err := s.ownExpr(ctx, t.Columns[at].Generated, plain)
	if err != nil {
		return nil, err
	}
	return s.assigned(ctx, value, t.Columns[at], byPosition)
}

// checkRules returns an error unless the constraints and the generated columns of a table suit its columns.
func (s *Statement) checkRules(ctx context.Context, t table.Logged) error {
	definition := t.Definition()
	plan := logical.Empty(s.newColumns(definition.Schema()))
	_, err := s.generated(ctx, definition, plan, slices.Repeat([]logical.Expr{logical.False}, len(plan.Columns)))
	if err == nil {
		_, err = s.checked(ctx, t, plan, logical.True)
	}
	return err
}

// generated computes the generated columns of a plan that starts with a table's, in the rows that are not given a value.
func (s *Statement) generated(ctx context.Context, t *warehouse.Table, plan logical.Plan, isGiven []logical.Expr) (logical.Plan, error) {
	project := logical.Keep(plan, slices.Clone(plan.Output()))
	for i, column := range t.Columns {
		if column.Generated == "" || logical.IsBool(isGiven[i], true) {
			continue
		}
		value, err := s.generation(ctx, t, i, plan.Output())
		if err != nil {
			return nil, err
		}
		project.Exprs[i] = choice(isGiven[i], project.Exprs[i], value)
		project.Columns[i] = s.host.Query.IDs.Column(column.Name, column.Type.Type)
	}
	if slices.Equal(project.Columns, plan.Output()) {
		return plan, nil
	}
	return project, nil
}

func choice(condition, then, otherwise logical.Expr) logical.Expr {
	return &logical.Case{Conditions: []logical.Expr{condition}, Results: []logical.Expr{then}, Else: otherwise}
}

func isNotTrue(condition logical.Expr) logical.Expr {
	return &logical.Not{Input: &logical.Compare{Op: logical.NullSafeEqual, Left: condition, Right: logical.True}}
}

// check is a rule with its condition over some rows.
type check struct {
	table.Constraint
	holds logical.Expr
}

// checked makes a plan that starts with a table's columns fail on a row that isNew and breaks a rule, or a further check.
func (s *Statement) checked(ctx context.Context, t table.Logged, plan logical.Plan, isNew logical.Expr, checks ...check) (logical.Plan, error) {
	rules, err := rulesOf(t)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		holds, err := s.conditionOf(ctx, rule, plan.Output()[:len(t.Definition().Columns)])
		if err != nil {
			return nil, err
		}
		checks = append(checks, check{rule, holds})
	}
	if len(checks) == 0 {
		return plan, nil
	}
	// The first column carries the checks. A filter would not do, as that may be moved to rows that are never written.
	first := plan.Output()[0]
	guarded := &logical.Case{Else: first.Ref()}
	for _, c := range checks {
		failure, err := s.failure(ctx, c, plan.Output())
		if err != nil {
			return nil, err
		}
		guarded.Conditions = append(guarded.Conditions, logical.AllOf(isNew, isNotTrue(c.holds)))
		guarded.Results = append(guarded.Results, &logical.Cast{Input: failure, To: first.Type})
	}
	project := logical.Keep(plan, slices.Clone(plan.Output()))
	project.Exprs[0] = guarded
	project.Columns[0] = s.host.Query.IDs.Column(first.Name, first.Type)
	return project, nil
}

// failure returns an expression that raises the error of a check, with the values that it has read.
func (s *Statement) failure(ctx context.Context, c check, columns []logical.Column) (logical.Expr, error) {
	message := "a row breaks " + c.Name
	if c.Class != table.ErrNotNull && c.Class != table.ErrRequired && c.SQL != "" {
		message += ", " + c.SQL
	}
	parts := []logical.Expr{logical.Text(message)}
	read := logical.References(c.holds)
	for _, column := range columns {
		if read.Has(column.ID) {
			shown := &logical.Coalesce{Args: []logical.Expr{&logical.Cast{Input: column.Ref(), To: types.String}, logical.Text("NULL")}}
			parts = append(parts, logical.Text("; "+column.Name+" is "), shown)
		}
	}
	text, err := analyzer.Apply(ctx, "concat", parts, s.host.Query)
	return &logical.Call{Function: misc.RaiseError(), Args: []logical.Expr{text, logical.Text(string(c.Class))}}, err
}
