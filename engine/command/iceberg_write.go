package command

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// withTransforms adds the partition values to a plan that has a table's columns, and brings each partition's rows together.
func (s *Statement) withTransforms(ctx context.Context, t *warehouse.Table, plan logical.Plan) (logical.Plan, error) {
	if len(t.Transforms) == 0 {
		return plan, nil
	}
	width := len(plan.Output())
	project := logical.Keep(plan, slices.Clone(plan.Output()))
	for _, by := range t.Transforms {
		column := plan.Output()[slices.IndexFunc(t.Columns, func(c warehouse.Column) bool { return c.Name == by.Column[0] })]
		var source unresolved.Expr = unresolved.Column(column.Name)
		for _, field := range by.Column[1:] {
			source = &unresolved.Field{Input: source, Name: field}
		}
		parameter := &unresolved.Literal{Value: vector.ConstantInteger(types.Int, int64(by.Width))}
		call := unresolved.Apply(transform.Function, source, unresolved.Text(string(by.Kind)), parameter)
		value, err := analyzer.Expr(ctx, call, []logical.Column{column}, s.host.Query)
		if err != nil {
			return nil, err
		}
		project.Exprs = append(project.Exprs, value)
		project.Columns = append(project.Columns, s.host.Query.IDs.Column(by.SQL(spelt(by.Column)), value.Type()))
	}
	return clustered(project, project.Columns[width:]), nil
}

// checkIcebergWrite refuses what would have Spark write to anything but the main branch.
func (s *Statement) checkIcebergWrite(given unresolved.Options) error {
	for _, key := range []string{"spark.wap.branch", "spark.wap.id"} {
		if value, _ := s.host.Query.Env.Settings.Text(key); value != "" {
			return errTableOperation.Errorf("%s is set, and Flint writes only to the main branch of an Iceberg table", key)
		}
	}
	for _, key := range []string{"branch", "overwrite-mode"} {
		if format.NewOptions(given).Has(key) {
			return format.ErrOption.Errorf("Flint does not write an Iceberg table with the option %s", key)
		}
	}
	return nil
}

// icebergDefinition returns that of a new table, and the query that is to fill it, if there is one.
func (s *Statement) icebergDefinition(ctx context.Context, n *unresolved.CreateTable) (t *warehouse.Table, rows logical.Plan, err error) {
	if !slices.Contains([]string{"", "parquet", warehouse.IcebergFormat}, n.Format) || n.Constraints != nil {
		return nil, nil, errTableOperation.Errorf("a table of an Iceberg catalog is USING iceberg, and has no CHECK constraints")
	}
	t = &warehouse.Table{Format: warehouse.IcebergFormat, Comment: n.Comment, Properties: n.Properties, Transforms: n.Transforms}
	if n.Transforms == nil {
		for _, column := range n.PartitionBy {
			t.Transforms = append(t.Transforms, transform.Field{Transform: transform.Transform{Kind: transform.Identity}, Column: []string{column}})
		}
	}
	if location := cmp.Or(n.Location, n.Options["path"]); location != "" {
		t.Location, err = s.fixedPath(location)
	}
	if err == nil {
		rows, err = s.findColumns(ctx, n, t)
	}
	return t, rows, cmp.Or(err, format.CheckNames(format.Names(t.Schema())))
}

// createIceberg makes a table and its rows appear in one commit.
func (s *Statement) createIceberg(ctx context.Context, name []string, n *unresolved.CreateTable) error {
	c, err := s.catalogOf(name)
	if err := cmp.Or(err, s.checkIcebergWrite(n.Options)); err != nil {
		return err
	}
	existing, err := s.loadIceberg(ctx, name)
	if err == nil && !n.Replace {
		return warehouse.ErrTableExists.Errorf("the table %s already exists", spelt(name))
	}
	isNew := errors.Is(err, warehouse.ErrNoTable)
	if err != nil && !isNew {
		return err
	}
	definition, rows, err := s.icebergDefinition(ctx, n)
	if err != nil {
		return err
	}
	if isNew && rows == nil {
		return c.Create(ctx, name[1:], definition)
	}
	var t table.Versioned
	change := &table.Change{}
	if isNew {
		t, err = c.Stage(ctx, name[1:], definition)
	} else {
		t, err = existing.Redefined(definition)
		change.Replaces = table.ReplaceAll
	}
	if err != nil {
		return err
	}
	if rows == nil {
		return t.Commit(ctx, change)
	}
	return s.commitRows(ctx, t, s.storedAs(t.Definition(), rows), change)
}

// storedAs casts the columns of a plan to those of the table that was made from it, which has no small integers.
func (s *Statement) storedAs(t *warehouse.Table, plan logical.Plan) logical.Plan {
	project := &logical.Project{Input: plan, Columns: s.newColumns(t.Schema())}
	for i, column := range plan.Output() {
		value := column.Ref()
		if wanted := project.Columns[i].Type; !wanted.Equal(column.Type) {
			value = &logical.Cast{Input: value, To: wanted}
		}
		project.Exprs = append(project.Exprs, value)
	}
	return project
}

func (s *Statement) truncateIceberg(ctx context.Context, t table.Versioned) error {
	if err := s.checkIcebergWrite(nil); err != nil {
		return err
	}
	return t.Commit(ctx, &table.Change{Replaces: table.ReplaceAll})
}

func (s *Statement) dropIceberg(ctx context.Context, name []string, n *unresolved.DropTable) error {
	c, err := s.catalogOf(name)
	if err != nil {
		return err
	}
	if n.View {
		return forgiving(n.IfExists, errTableOperation, refuseOutside(name))
	}
	return forgiving(n.IfExists, warehouse.ErrNoTable, c.Drop(ctx, name[1:], n.Purge))
}

// savedIceberg returns the whole name of the table that a DataFrame's write is to, or nil if that is in no catalog.
func (s *Statement) savedIceberg(n *unresolved.Save) []string {
	if n.Table != nil {
		return s.outsideName(n.Table, s.current())
	}
	if n.Format == warehouse.IcebergFormat {
		return s.icebergName(n.Path, s.current())
	}
	return nil
}

// saveIceberg is a DataFrame's write. As in Spark, an overwrite replaces the table in saveAsTable, and its rows in save.
func (s *Statement) saveIceberg(ctx context.Context, name []string, n *unresolved.Save) error {
	overwrite := n.Mode == unresolved.Overwrite
	err := s.createTable(ctx, &unresolved.CreateTable{
		Name: name, Replace: overwrite && n.Table != nil, IfNotExists: n.Mode == unresolved.Ignore,
		Format: n.Format, Options: n.Options, PartitionBy: n.PartitionBy, Query: n.Query,
	})
	if n.Mode == unresolved.ErrorIfExists || !errors.Is(err, warehouse.ErrTableExists) {
		return err
	}
	return s.insert(ctx, &unresolved.Insert{Table: name, Overwrite: overwrite, ByName: true, Options: n.Options, Query: n.Query})
}

func needsCatalog() error {
	return errTableOperation.Errorf("an Iceberg table is made and written through a catalog, as catalog.namespace.table; "+
		"the settings %sNAME.type and .uri name one", conf.CatalogPrefix)
}
