package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const errTemporaryExists types.ErrorClass = "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"

// temporaryView never changes, and no other of its catalog has its serial number.
type temporaryView struct {
	serial  int
	plan    unresolved.Plan
	columns []unresolved.ColumnDefinition
	current current
	visible map[warehouse.Name]*temporaryView
	// frozen is set for a DataFrame, which may be given the name of a view that it reads.
	frozen bool
	check  viewCheck
}

func (v *temporaryView) relation(name warehouse.Name, in *scope) *analyzer.Relation {
	found := &analyzer.Relation{Name: partsOf(name), Version: v.serial, Plan: v.plan, Catalog: in.inside(v.current, v.visible, v.frozen)}
	for _, column := range v.columns {
		found.Columns = append(found.Columns, column.Name)
	}
	return found
}

func viewColumns(ofQuery []warehouse.Column, given []unresolved.ColumnDefinition) []warehouse.Column {
	columns := slices.Clone(ofQuery)
	for i, column := range given {
		columns[i].Name, columns[i].Comment = column.Name, column.Comment
	}
	return columns
}

func namesOf(columns []warehouse.Column) []string {
	return format.Names((&warehouse.Table{Columns: columns}).Schema())
}

// checkView analyzes the query of a view that is to have a name, and returns its columns.
func (s *scope) checkView(ctx context.Context, name warehouse.Name, n *unresolved.CreateView) ([]warehouse.Column, error) {
	plan, err := s.analyzeAlone(ctx, n.Plan)
	if unbound := types.ErrorClass("UNBOUND_SQL_PARAMETER"); errors.Is(err, unbound) && !n.Temporary {
		return nil, unbound.Errorf("the view %s is stored as text, which cannot have parameters; a temporary view can", name)
	} else if err != nil {
		return nil, err
	}
	columns := s.columnsOf(plan)
	switch {
	case n.Columns != nil && len(n.Columns) != len(columns):
		return nil, arityError("CREATE_VIEW_COLUMN_ARITY_MISMATCH", name.String(), len(n.Columns), len(columns))
	case n.Text == "":
		return columns, nil
	case slices.Contains(s.trace.names, name) && n.Replace:
		return nil, types.ErrorClass("RECURSIVE_VIEW").Errorf("the view %s would be defined in terms of itself", name)
	}
	names := namesOf(viewColumns(columns, n.Columns))
	if n.Temporary {
		return columns, format.CheckNamesIn(s.host.Query.Env.Settings, names)
	}
	return columns, format.CheckNames(names)
}

// shownName returns the location of a table that has no name.
func shownName(t *warehouse.Table) string {
	if t.Name.Table == "" {
		return t.Location
	}
	return t.Name.String()
}

func arityError(class types.ErrorClass, name string, wanted, given int) error {
	if class += ".TOO_MANY_DATA_COLUMNS"; given < wanted {
		class = types.ErrorClass(strings.Replace(string(class), "TOO_MANY", "NOT_ENOUGH", 1))
	}
	return class.Errorf("%s takes %d columns, and the query gives %d", name, wanted, given)
}

func (s *Statement) createView(ctx context.Context, n *unresolved.CreateView) error {
	if n.Temporary && n.SchemaMode != "" {
		return (types.UnsupportedFeature + ".TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE").Errorf("a temporary view always has the columns of its query")
	}
	if n.Temporary {
		return s.createTemporaryView(ctx, n)
	}
	name, err := s.newName(n.Name)
	if err != nil {
		return err
	}
	view, err := s.defineView(ctx, name, n)
	if err != nil {
		return err
	}
	err = s.warehouse.Create(ctx, view, func(old *warehouse.Table) error {
		if n.Replace {
			return mustBeView(old)
		}
		return refuseExisting(old)
	})
	if err == nil {
		s.uncacheOne(name)
	}
	return forgiving(n.IfNotExists, warehouse.ErrTableExists, err)
}

func (s *Statement) defineView(ctx context.Context, name warehouse.Name, n *unresolved.CreateView) (*warehouse.Table, error) {
	in := s.newScope()
	columns, err := in.checkView(ctx, name, n)
	if err != nil {
		return nil, err
	}
	if fleeting := in.temporaryUsed(); fleeting != "" {
		return nil, types.ErrorClass("INVALID_TEMP_OBJ_REFERENCE").Errorf("the view %s would outlast `%s`, which is temporary",
			name, fleeting)
	}
	folder, err := in.trace.folder()
	return &warehouse.Table{
		Name: name, Kind: warehouse.View, Columns: viewColumns(columns, n.Columns), Comment: n.Comment, Properties: n.Properties,
		Query: &warehouse.Query{
			Text: n.Text, Database: in.current.database, Namespace: in.current.namespace, Columns: namesOf(columns), Folder: folder,
			SchemaMode: storedSchemaMode(n.SchemaMode, n.Columns != nil),
		},
	}, err
}

func temporaryName(parts []string, global bool) (warehouse.Name, error) {
	name := warehouse.Name{Table: strings.ToLower(parts[0])}
	if global {
		name.Database = globalDatabase
	}
	if len(parts) > 1 {
		return name, types.ErrorClass("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS").Errorf("a temporary view is in no database, "+
			"so it cannot be named %s", strings.Join(parts, "."))
	}
	return name, nil
}

func (s *Statement) createTemporaryView(ctx context.Context, n *unresolved.CreateView) error {
	name, err := temporaryName(n.Name, n.Global)
	if err != nil {
		return err
	}
	if given := s.host.Query.Parameters; len(given.Named)+len(given.Positional) > 0 && n.Text != "" {
		bound := *n
		bound.Plan = &unresolved.Bind{Parameters: given, Input: n.Plan}
		n = &bound
	}
	check, used, err := s.checkTemporaryView(ctx, name, n)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.views[s.keyOf(name)] != nil && !n.Replace {
		return forgiving(n.IfNotExists, errTemporaryExists, errTemporaryExists.Errorf("the temporary view %s already exists", name))
	}
	if s.views[s.keyOf(name)] != nil {
		s.viewChanges.Add(1)
	}
	s.serial++
	s.views[s.keyOf(name)] = &temporaryView{s.serial, n.Plan, n.Columns, s.current(), used, n.Text == "", check}
	s.forget(s.keyOf(name))
	return nil
}

// moveTemporaryView renames a view or, given no new name, drops it.
func (s *Statement) moveTemporaryView(from warehouse.Name, parts []string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if parts != nil && s.views[s.keyOf(from)] != nil {
		to, err := temporaryName(parts[len(parts)-1:], from.Database != "")
		if err != nil || s.views[s.keyOf(to)] != nil {
			return cmp.Or(err, warehouse.ErrTableExists.Errorf("the temporary view %s already exists", to))
		}
		s.views[s.keyOf(to)] = s.views[s.keyOf(from)]
	}
	delete(s.views, s.keyOf(from))
	s.viewChanges.Add(1)
	s.forget(s.keyOf(from))
	return nil
}
