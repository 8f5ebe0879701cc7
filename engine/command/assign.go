package command

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

const errIncompatible types.ErrorClass = "INCOMPATIBLE_DATA_FOR_TABLE"

// assign returns the query of an INSERT with the table's columns, in order and of their types.
func (s *Statement) assign(ctx context.Context, n *unresolved.Insert, in *insertion) (logical.Plan, error) {
	t := in.to.Definition()
	open := in.openColumns()
	targets, err := open, error(nil)
	if n.Columns != nil {
		if err := checkColumns(t, n.Columns, errUnresolvedColumn); err != nil {
			return nil, err
		} else if targets, err = pick(open, n.Columns); err != nil {
			return nil, err
		}
	}
	query := n.Query
	if !n.ByName {
		query = withDefaults(query, targets)
	}
	plan, err := s.analyze(ctx, query)
	if err != nil {
		return nil, err
	}
	if !n.ByName && n.Columns == nil && len(plan.Output()) > len(targets) {
		// By position, only the columns after the table's last can be new.
		if err := s.evolve(in, schemaOf(plan.Output()[len(targets):])); err != nil {
			return nil, err
		}
		t, targets = in.to.Definition(), in.openColumns()
	}
	if n.ByName {
		if err := s.evolve(in, schemaOf(plan.Output())); err != nil {
			return nil, err
		}
		t, open = in.to.Definition(), in.openColumns()
		if targets, err = pick(open, format.Names(schemaOf(plan.Output()))); err != nil {
			return nil, err
		}
	} else if len(plan.Output()) != len(targets) {
		return nil, arityError("INSERT_COLUMN_ARITY_MISMATCH", shownName(t), len(targets), len(plan.Output()))
	}
	project := &logical.Project{Input: plan}
	isGiven := make([]logical.Expr, len(t.Columns))
	matching := byPosition
	if n.ByName || n.Columns != nil {
		matching = byName
	}
	if n.ByName && s.mergesSchema(in) {
		matching = byNameOrNull
	}
	targetPositions := positionsOf(targets)
	for i, column := range t.Columns {
		var value logical.Expr
		isGiven[i] = logical.True
		if at := targetPositions.find(column.Name); at >= 0 {
			value, err = s.assigned(ctx, plan.Output()[at].Ref(), column, matching)
		} else if static := in.static.find(column.Name); static != nil {
			value = &logical.Literal{Value: static.value}
		} else {
			value, err = s.defaultOf(ctx, column)
			isGiven[i] = logical.False
		}
		if err != nil {
			return nil, err
		}
		project.Exprs = append(project.Exprs, value)
		project.Columns = append(project.Columns, s.host.Query.IDs.Column(column.Name, column.Type.Type))
	}
	return s.generated(ctx, t, project, isGiven)
}

// openColumns returns those that the PARTITION clause gives no value.
func (in *insertion) openColumns() []warehouse.Column {
	return slices.DeleteFunc(slices.Clone(in.to.Definition().Columns), func(c warehouse.Column) bool { return in.static.find(c.Name) != nil })
}

func indexOf(columns []warehouse.Column, name string) int {
	return slices.IndexFunc(columns, func(c warehouse.Column) bool { return strings.EqualFold(c.Name, name) })
}

// columnPositions is indexOf for many names. Its keys are in lower case.
type columnPositions map[string]int

func positionsOf(columns []warehouse.Column) columnPositions {
	positions := make(columnPositions, len(columns))
	for i, c := range slices.Backward(columns) {
		positions[strings.ToLower(c.Name)] = i
	}
	return positions
}

func (p columnPositions) find(name string) int {
	if at, ok := p[strings.ToLower(name)]; ok {
		return at
	}
	return -1
}

const errUnresolvedColumn types.ErrorClass = "UNRESOLVED_COLUMN.WITH_SUGGESTION"

// checkColumns returns an error of a class unless a table has all the columns.
func checkColumns(t *warehouse.Table, names []string, class types.ErrorClass) error {
	positions := positionsOf(t.Columns)
	for _, name := range names {
		if positions.find(name) < 0 {
			return class.Errorf("there is no column `%s` among %s", name, strings.Join(format.Names(t.Schema()), ", "))
		}
	}
	return nil
}

func pick(open []warehouse.Column, names []string) (picked []warehouse.Column, _ error) {
	positions := positionsOf(open)
	for _, name := range names {
		at := positions.find(name)
		if at < 0 {
			return nil, (errIncompatible + ".EXTRA_COLUMNS").Errorf("no column of the table is left to take `%s`", name)
		}
		picked = append(picked, open[at])
	}
	return picked, format.CheckNames(names)
}

// withDefaults replaces the word DEFAULT where it is a whole value of VALUES, or a whole item of a SELECT.
func withDefaults(query unresolved.Plan, targets []warehouse.Column) unresolved.Plan {
	replace := func(items []unresolved.Expr) []unresolved.Expr {
		items = slices.Clone(items)
		for i, item := range items[:min(len(items), len(targets))] {
			if _, isStar := item.(*unresolved.Star); isStar {
				break
			}
			name, ok := item.(*unresolved.Name)
			if !ok || len(name.Parts) != 1 || !strings.EqualFold(name.Parts[0], "default") || indexOf(targets, "default") >= 0 {
				continue
			}
			if value, err := sql.ParseExpr(targets[i].Default); err == nil {
				items[i] = value
			} else {
				items[i] = unresolved.Null()
			}
		}
		return items
	}
	switch n := query.(type) {
	case *unresolved.Values:
		values := &unresolved.Values{}
		for _, row := range n.Rows {
			values.Rows = append(values.Rows, replace(row))
		}
		return values
	case *unresolved.Select:
		changed := *n
		changed.Items = replace(n.Items)
		return &changed
	}
	return query
}

// defaultOf returns what a column gets when it is given no value.
func (s *Statement) defaultOf(ctx context.Context, column warehouse.Column) (logical.Expr, error) {
	if column.Default == "" {
		return logical.Null(column.Type.Type), nil
	}
	parsed, err := sql.ParseExpr(column.Default)
	if err != nil {
		return nil, err
	}
	value, err := analyzer.Expr(ctx, parsed, nil, s.host.Query)
	if err == nil {
		value, err = storeCast(value, column)
	}
	if err == nil && !eval.IsFoldable(value) {
		err = types.UnsupportedFeature.Errorf("it is not a constant")
	} else if err == nil {
		_, err = eval.Constant(s.host.Query.Env, value)
	}
	if err != nil {
		return nil, types.ErrorClass("INVALID_DEFAULT_VALUE.DATA_TYPE").Errorf("%s cannot be the default of `%s`: %w",
			column.Default, column.Name, err)
	}
	if value, err = s.fitted(ctx, value, column); err == nil && column.Chars != nil {
		_, err = eval.Constant(s.host.Query.Env, value)
	}
	return value, err
}

// fieldMatching says how the fields of a struct are matched with those of a column.
type fieldMatching uint8

const (
	byPosition fieldMatching = iota
	byName
	// byNameOrNull lets a value lack some.
	byNameOrNull
)

// assigned returns a column of a query as a table's column stores it.
func (s *Statement) assigned(ctx context.Context, value logical.Expr, column warehouse.Column, matching fieldMatching) (_ logical.Expr, err error) {
	if to := column.Type.Type; matching != byPosition && !value.Type().Equal(to) {
		if err := checkFields(value.Type(), to, column.Name, matching); err != nil {
			return nil, err
		} else if value, err = analyzer.Reordered(ctx, value, to, s.host.Query); err != nil {
			return nil, err
		}
	}
	if value, err = storeCast(value, column); err != nil {
		return nil, err
	}
	return s.fitted(ctx, value, column)
}

// fitted pads and checks a value of a column's type, if that has CHAR or VARCHAR in it.
func (s *Statement) fitted(ctx context.Context, value logical.Expr, column warehouse.Column) (logical.Expr, error) {
	if column.Chars == nil {
		return value, nil
	}
	return analyzer.Fitted(ctx, value, column.Name, column.Chars, s.host.Query)
}

// allFitted applies fitted to a plan that has a table's columns.
func (s *Statement) allFitted(ctx context.Context, t *warehouse.Table, plan logical.Plan) (logical.Plan, error) {
	if charsOf(t.Columns) == nil {
		return plan, nil
	}
	project := &logical.Project{Input: plan, Columns: s.host.Query.IDs.Copies(plan.Output())}
	for i, column := range plan.Output() {
		value, err := s.fitted(ctx, column.Ref(), t.Columns[i])
		if err != nil {
			return nil, err
		}
		project.Exprs = append(project.Exprs, value)
	}
	return project, nil
}

func storeCast(value logical.Expr, column warehouse.Column) (logical.Expr, error) {
	switch from, to := value.Type(), column.Type.Type; {
	case from.Equal(to):
		return value, nil
	case !canStore(from, to):
		return nil, cannotStore(column.Name, from, to)
	default:
		return &logical.Cast{Input: value, To: to, Store: true}, nil
	}
}

func cannotStore(column string, from, to types.Type) error {
	return (errIncompatible + ".CANNOT_SAFELY_CAST").Errorf("the column `%s`, of type %s, cannot take a %s without a CAST", column, to, from)
}

// canStore is Spark's ANSI store assignment.
func canStore(from, to types.Type) bool {
	switch {
	case from == types.Null:
		return true
	case from.IsNested() || to.IsNested():
		return from.Kind() == to.Kind() &&
			slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return canStore(a.Type, b.Type) })
	}
	return from.Kind() == to.Kind() || to.Kind() == types.KindString || from.IsNumeric() && to.IsNumeric() ||
		coerce.IsDatetime(from) && coerce.IsDatetime(to)
}

// checkFields returns an error unless two types nest alike, and their structs have the same fields, in any order.
func checkFields(from, to types.Type, path string, matching fieldMatching) error {
	if !from.IsNested() {
		return nil
	} else if from.Kind() != to.Kind() {
		return cannotStore(path, from, to)
	}
	for _, field := range to.Fields() {
		at := from.Fields().Index(field.Name)
		if at < 0 && matching == byNameOrNull {
			continue
		}
		if at < 0 {
			return (errIncompatible + ".CANNOT_FIND_DATA").Errorf("`%s` needs the field `%s`, and is given %s", path, field.Name, from)
		} else if err := checkFields(from.Fields()[at].Type, field.Type, path+"."+field.Name, matching); err != nil {
			return err
		}
	}
	if len(from.Fields()) > len(to.Fields()) ||
		slices.ContainsFunc(from.Fields(), func(f types.Field) bool { return to.Fields().Index(f.Name) < 0 }) {
		return (errIncompatible + ".EXTRA_STRUCT_FIELDS").Errorf("`%s` has only the fields of %s, and is given %s", path, to, from)
	}
	return nil
}
