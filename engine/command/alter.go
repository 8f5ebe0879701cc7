package command

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const errTableOperation types.ErrorClass = "UNSUPPORTED_FEATURE.TABLE_OPERATION"

func (s *Statement) alter(ctx context.Context, n *unresolved.Alter) error {
	if s.isDeltaPath(n.Name) && !n.View {
		return s.alterDelta(ctx, n)
	}
	name, view, err := s.locate(n.Name)
	if err != nil {
		return err
	} else if view != nil {
		return s.alterTemporaryView(ctx, name, n)
	}
	suits := mustBeTable
	if n.View {
		suits = mustBeView
	}
	t, err := s.warehouse.Table(ctx, name)
	if err == nil {
		err = suits(t)
	}
	if err != nil {
		return err
	}
	if t.Format == warehouse.DeltaFormat && changesLog(n.Change) {
		return s.alterDelta(ctx, n)
	}
	switch change := n.Change.(type) {
	case *unresolved.RenameTable:
		return s.rename(ctx, name, change.To, suits)
	case *unresolved.AddPartitions:
		return s.addPartitions(ctx, t, change)
	case *unresolved.DropPartitions:
		return s.dropPartitions(ctx, t, change)
	case *unresolved.RenamePartition:
		return s.renamePartition(ctx, t, change)
	case *unresolved.RecoverPartitions: // the folders are the partitions
		return mustBePartitioned(t)
	}
	edit, err := s.editFor(ctx, name, n.Change)
	if err != nil {
		return err
	}
	return s.warehouse.Alter(ctx, name, func(t *warehouse.Table) error {
		if err := suits(t); err != nil {
			return err
		}
		return edit(t)
	})
}

func (s *Statement) alterTemporaryView(ctx context.Context, name warehouse.Name, n *unresolved.Alter) error {
	switch change := n.Change.(type) {
	case *unresolved.RenameTable:
		return s.moveTemporaryView(name, change.To)
	case *unresolved.ReplaceQuery:
		return s.createTemporaryView(ctx, &unresolved.CreateView{Name: []string{name.Table}, Replace: true, Temporary: true,
			Global: name.Database != "", Plan: change.Plan, Text: change.Text})
	}
	return errTemporary.Errorf("%s is a temporary view, which can only be renamed or given another query", name)
}

func (s *Statement) rename(ctx context.Context, from warehouse.Name, parts []string, suits func(*warehouse.Table) error) error {
	to, err := qualify(parts, from.Database)
	if err == nil {
		err = s.warehouse.Rename(ctx, from, to, suits)
	}
	if err == nil && s.uncacheOne(from) {
		s.markCached(s.keyOf(to))
	}
	return err
}

// editFor does whatever reads the catalog, since the edit that it returns runs with the table locked.
func (s *Statement) editFor(ctx context.Context, name warehouse.Name, change unresolved.Change) (func(*warehouse.Table) error, error) {
	switch n := change.(type) {
	case *unresolved.ReplaceQuery:
		view, err := s.defineView(ctx, name, &unresolved.CreateView{Replace: true, Plan: n.Plan, Text: n.Text})
		return func(t *warehouse.Table) error {
			view.Query.SchemaMode = t.Query.SchemaMode
			t.Columns, t.Query = view.Columns, view.Query
			return nil
		}, err
	case *unresolved.SetSchemaMode:
		now, err := s.find(ctx, partsOf(name))
		return func(t *warehouse.Table) error {
			if now.Query == nil || t.Query.Text != now.Query.Text || t.Query.SchemaMode != now.Query.SchemaMode {
				return warehouse.ErrConflict.Errorf("%s was altered during the statement, which changed nothing", name)
			}
			t.Columns = now.Columns // as they have evolved
			if schemaModeOf(t) == unresolved.Evolution {
				t.Query.Columns = namesOf(now.Columns)
			}
			t.Query.SchemaMode = storedSchemaMode(n.Mode, !slices.Equal(t.Query.Columns, namesOf(t.Columns)))
			return nil
		}, err
	case *unresolved.AddColumns:
		added, err := s.appendedColumns(ctx, n.Columns)
		return func(t *warehouse.Table) error { return s.addColumns(t, added) }, err
	case *unresolved.AlterColumn:
		return func(t *warehouse.Table) error { return alterColumn(t, n) }, nil
	case *unresolved.AddConstraint, *unresolved.DropConstraint:
		return nil, needsDelta("a constraint")
	case *unresolved.SetComment:
		return func(t *warehouse.Table) error {
			t.Comment = n.Comment
			return nil
		}, nil
	case *unresolved.SetProperties:
		return func(t *warehouse.Table) error {
			if t.Properties == nil {
				t.Properties = map[string]string{}
			}
			maps.Copy(t.Properties, n.Properties)
			return nil
		}, nil
	case *unresolved.UnsetProperties:
		return func(t *warehouse.Table) error {
			maps.DeleteFunc(t.Properties, func(key, _ string) bool { return slices.Contains(n.Keys, key) })
			return nil
		}, nil
	case *unresolved.SetLocation:
		location, err := s.fixedPath(n.Location)
		return func(t *warehouse.Table) error {
			if t.Location = location; t.Kind != warehouse.External {
				return errTableOperation.Errorf("%s is a managed table, whose data stays in the warehouse", name)
			}
			return nil
		}, err
	}
	return nil, errTableOperation.Errorf("the files of %s name their columns, so none can be dropped or renamed "+
		"before CONVERT TO DELTA; CREATE OR REPLACE TABLE ... AS SELECT rewrites them, but keeps nothing of the definition, "+
		"so repeat the USING, OPTIONS and PARTITIONED BY that SHOW CREATE TABLE gives", name)
}

func (s *Statement) appendedColumns(ctx context.Context, added []unresolved.NewColumn) ([]warehouse.Column, error) {
	var declared []unresolved.ColumnDefinition
	for _, column := range added {
		if len(column.Parent) > 0 || column.Position != (unresolved.Position{}) || column.Generated != "" {
			return nil, needsDelta("adding a field, a generated column, or a column at a position")
		}
		declared = append(declared, column.ColumnDefinition)
	}
	return s.declaredColumns(ctx, declared)
}

func (s *Statement) addColumns(t *warehouse.Table, added []warehouse.Column) error {
	if slices.ContainsFunc(added, func(c warehouse.Column) bool { return c.Default != "" }) {
		return errTableOperation.Errorf("a column that is added is NULL in the rows that are there, so it cannot have a DEFAULT")
	}
	t.Columns = slices.Insert(t.Columns, len(t.Data()), added...)
	_, err := format.NewEncoding(t.Format, t.Data(), nil, s.host.Query.Env.Settings)
	return cmp.Or(format.CheckNames(format.Names(t.Schema())), err)
}

func alterColumn(t *warehouse.Table, n *unresolved.AlterColumn) error {
	if len(n.Column) > 1 || n.NotNull != nil || n.Position != (unresolved.Position{}) {
		return needsDelta("changing a field, a position or NOT NULL")
	}
	if err := checkColumns(t, n.Column, errUnresolvedColumn); err != nil {
		return err
	}
	column := &t.Columns[indexOf(t.Columns, n.Column[0])]
	if n.Type != nil && n.Chars == nil && column.Chars == nil && !slices.Contains(t.PartitionBy, column.Name) &&
		n.Type.WithoutCollations().Equal(column.Type.WithoutCollations()) {
		column.Type.Type = *n.Type // the files hold the same bytes under any collation
		t.Statistics = nil
	}
	if n.Type != nil && n.Chars.Spell(*n.Type) != column.DeclaredType() {
		return types.ErrorClass("NOT_SUPPORTED_CHANGE_COLUMN").Errorf("the files of %s hold `%s` as %s; CREATE OR REPLACE "+
			"TABLE ... AS SELECT rewrites them", t.Name, column.Name, column.DeclaredType())
	} else if n.Comment != nil {
		column.Comment = *n.Comment
	}
	return nil
}
