package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

func refuseExisting(old *warehouse.Table) error {
	return warehouse.ErrTableExists.Errorf("the table or view %s already exists", old.Name)
}

func (s *Statement) createTable(ctx context.Context, n *unresolved.CreateTable) error {
	return forgiving(n.IfNotExists, warehouse.ErrTableExists, s.createNewTable(ctx, n))
}

func (s *Statement) createNewTable(ctx context.Context, n *unresolved.CreateTable) error {
	if n.Format == jdbc.Format {
		return refuseStoredJDBC("a table of the warehouse")
	}
	isPath := s.isDeltaPath(n.Name) || s.isIcebergPath(n.Name)
	if outside := s.outsideName(n.Name, s.current()); outside != nil && !isPath {
		return s.createIceberg(ctx, outside, n)
	}
	if n.Format == warehouse.IcebergFormat || s.isIcebergPath(n.Name) {
		return needsCatalog()
	}
	if n.Transforms != nil {
		return types.UnsupportedFeature.Errorf("partitioning by a function or a field of a column needs a table in an Iceberg catalog")
	}
	if isPath {
		return s.createAtPath(ctx, n)
	}
	t, err := s.newDefinition(ctx, n)
	if err != nil {
		return err
	}
	replace := refuseExisting
	if n.Replace {
		replace = mustBeTable
	}
	if err := s.warehouse.Read(ctx, t.Name, replace); err != nil && !errors.Is(err, warehouse.ErrNoTable) {
		return err
	}
	if t.Format == warehouse.DeltaFormat {
		return s.createDelta(ctx, n, t, replace)
	}
	plan, err := s.findColumns(ctx, n, t)
	if err != nil {
		return err
	}
	if len(n.Constraints) > 0 || slices.ContainsFunc(t.Columns, func(c warehouse.Column) bool { return c.Generated != "" }) {
		return errTableOperation.Errorf("a constraint or a generated column needs a table that is USING delta")
	}
	spec, err := s.folderTable(t).Layout(ctx)
	switch {
	case err != nil && (plan != nil || t.Kind == warehouse.Managed || errors.Is(err, format.ErrType)):
		return err // an external table may have options that serve only to read
	case plan != nil:
		if plan, err = s.allFitted(ctx, t, inOrderOf(t, plan)); err != nil {
			return err
		}
		return s.createFilled(ctx, t, replace, plan, spec)
	case t.Kind == warehouse.External && !storage.IsURL(t.Location) && !isGlob(ctx, write.Local(t.Location)):
		if _, err := os.Stat(t.Location); err != nil {
			if _, err := commit.MakeFolder(ctx, t.Location); err != nil {
				return commit.WriteError(err)
			}
		}
	}
	return s.warehouse.Create(ctx, t, replace)
}

// newDefinition has all but the columns.
func (s *Statement) newDefinition(ctx context.Context, n *unresolved.CreateTable) (*warehouse.Table, error) {
	t := &warehouse.Table{Kind: warehouse.Managed, Format: s.formatOf(ctx, n), Comment: n.Comment,
		Options: maps.Clone(n.Options), Properties: n.Properties}
	var err error
	if t.Name, err = s.newName(n.Name); err != nil {
		return nil, err
	}
	path := t.Options["path"]
	switch delete(t.Options, "path"); {
	case path != "" && n.Location != "":
		return nil, errPath.Errorf("give the table's place once: after LOCATION, or as the option path")
	case path != "" || n.Location != "":
		t.Kind = warehouse.External
		t.Location, err = s.fixedPath(path + n.Location)
	case n.External:
		return nil, errPath.Errorf("an external table needs a LOCATION")
	}
	if err == nil && t.Format != warehouse.DeltaFormat {
		_, err = format.ByName(t.Format)
	}
	return t, cmp.Or(err, s.warehouse.CheckNew(t.Name))
}

// formatOf returns that of a new table.
func (s *Statement) formatOf(ctx context.Context, n *unresolved.CreateTable) string {
	if n.Format == "" && n.Like != nil {
		if model, err := s.find(ctx, n.Like); err == nil && model.Format != "" { // an error comes again with the columns
			return model.Format
		}
	}
	return cmp.Or(n.Format, conf.DefaultSource.Get(s.host.Query.Env.Settings))
}

// findColumns completes a definition, and returns the query that is to fill the table, if there is one.
func (s *Statement) findColumns(ctx context.Context, n *unresolved.CreateTable, t *warehouse.Table) (plan logical.Plan, err error) {
	partitions := n.PartitionBy
	switch {
	case n.Query != nil && (n.Columns != nil || n.Like != nil):
		return nil, types.UnsupportedFeature.Errorf("a table that is made from a query takes its columns from that")
	case n.Query != nil:
		if plan, err = s.analyze(ctx, n.Query); err == nil {
			t.Columns = s.columnsOf(plan)
		}
	case n.Like != nil:
		var model *warehouse.Table
		if model, err = s.findAny(ctx, n.Like); err == nil {
			t.Columns = slices.Clone(model.Columns)
			partitions = model.PartitionBy
			if t.Transforms == nil && t.Format == model.Format {
				t.Transforms = model.Transforms
			}
			if t.Options == nil && t.Format == model.Format {
				t.Options = model.Options
			}
		}
	default:
		t.Columns, err = s.declaredColumns(ctx, n.Columns)
		if err == nil && t.Kind == warehouse.External && partitions == nil && t.Format != warehouse.DeltaFormat {
			partitions, err = s.adoptColumns(ctx, t)
		}
	}
	if err == nil && len(t.Columns) == 0 {
		err = types.ErrorClass("UNABLE_TO_INFER_SCHEMA").Errorf("the table needs columns, a query, or a LOCATION with files")
	}
	if err != nil {
		return nil, err
	}
	if t.Format == warehouse.IcebergFormat {
		return plan, nil
	}
	if t.Format == warehouse.DeltaFormat {
		return plan, partitionBy(t, partitions)
	}
	return plan, arrange(t, partitions)
}

func (s *Statement) declaredColumns(ctx context.Context, declared []unresolved.ColumnDefinition) (columns []warehouse.Column, _ error) {
	for _, d := range declared {
		column := warehouse.Column{
			Name: d.Name, Type: format.JSONType{Type: d.Type}, Chars: d.Chars, Comment: d.Comment, Default: d.DefaultText,
			NotNull: d.NotNull, Generated: d.Generated,
		}
		if _, err := s.defaultOf(ctx, column); err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// adoptColumns adds the columns of an external table that only its files tell, and returns those of its folders.
func (s *Statement) adoptColumns(ctx context.Context, t *warehouse.Table) ([]string, error) {
	wanted := &unresolved.Files{Format: t.Format, Paths: []string{t.Location}, Options: t.Options}
	if t.Columns != nil {
		wanted.Schema = t.Schema()
	} else if format.NewOptions(t.Options).Bool("detect", false) {
		return nil, types.UnsupportedFeature.Errorf("a table's columns are fixed, so they cannot be detected; " +
			"CREATE VIEW ... AS SELECT * FROM 'path' detects them each time")
	}
	source, err := s.formats.Open(ctx, s.requestFor(wanted))
	if err != nil {
		return nil, forgiving(t.Columns != nil, storage.ErrNotFound, err)
	}
	for _, column := range warehouse.ColumnsOf(source.Schema()) {
		if indexOf(t.Columns, column.Name) < 0 {
			t.Columns = append(t.Columns, column)
		}
	}
	return source.PartitionColumns(), nil
}

// partitionBy gives a definition its partition columns.
func partitionBy(t *warehouse.Table, names []string) error {
	err := cmp.Or(format.CheckNames(format.Names(t.Schema())), format.CheckNames(names),
		checkColumns(t, names, "COLUMN_NOT_DEFINED_IN_TABLE"))
	if err != nil {
		return err
	} else if len(names) > 0 && len(names) == len(t.Columns) {
		return types.ErrorClass("ALL_PARTITION_COLUMNS_NOT_ALLOWED").Errorf("the files need a column that is not a partition's")
	}
	for _, name := range names {
		column := t.Columns[indexOf(t.Columns, name)]
		if of := column.Type.Type; of.IsNested() || of == types.Null || of == types.Binary || of == types.CalendarInterval ||
			of == types.Variant || of.HasCollation() {
			return types.ErrorClass("INVALID_PARTITION_COLUMN_DATA_TYPE").Errorf("`%s`, of type %s, cannot name folders", name, of)
		}
		t.PartitionBy = append(t.PartitionBy, column.Name)
	}
	return nil
}

// arrange is partitionBy for a plain folder, whose partition columns come last.
func arrange(t *warehouse.Table, names []string) error {
	err := partitionBy(t, names)
	for _, name := range t.PartitionBy {
		at := indexOf(t.Columns, name)
		column := t.Columns[at]
		t.Columns = append(slices.Delete(t.Columns, at, at+1), column)
	}
	return err
}

// columnsOf returns the columns of a table or a view that is made from a plan.
func (s *Statement) columnsOf(plan logical.Plan) []warehouse.Column {
	columns := warehouse.ColumnsOf(schemaOf(plan.Output()))
	for i, column := range plan.Output() {
		columns[i].Chars = s.host.Query.IDs.Chars(column)
	}
	return columns
}

// inOrderOf puts the columns of a plan in the order of the table that was made from it.
func inOrderOf(t *warehouse.Table, plan logical.Plan) logical.Plan {
	if len(t.PartitionBy) == 0 {
		return plan
	}
	schema, columns := schemaOf(plan.Output()), make([]logical.Column, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = plan.Output()[schema.Index(column.Name)]
	}
	return logical.Keep(plan, columns)
}

// createFilled commits a managed table's rows along with its definition, and an external table's just before that.
func (s *Statement) createFilled(ctx context.Context, t *warehouse.Table, replace func(*warehouse.Table) error,
	plan logical.Plan, spec write.Spec) error {
	isVacant := func(*commit.Change) error {
		if taken, _, err := spec.Folder.Contents(ctx, ""); len(taken) == 0 || t.Kind == warehouse.Managed {
			return err
		}
		return types.ErrorClass("LOCATION_ALREADY_EXISTS").Errorf("%s already holds files", spec.Folder.Path)
	}
	if err := isVacant(nil); err != nil {
		return err
	}
	spec.KeepEmpty = true
	return s.write(ctx, clustered(plan, plan.Output()[len(spec.Data):]), spec, func(job *write.Job) error {
		if t.Kind == warehouse.Managed {
			return s.warehouse.CreateWith(ctx, t, replace, job.LocalStage(), func(ctx context.Context, amend func(*commit.Change) error) error {
				return job.Commit(ctx, func(change *commit.Change) error {
					return cmp.Or(amend(change), table.Reads(s.read).CheckOverwrite(ctx, spec.Folder, change))
				})
			})
		} else if err := job.Commit(ctx, isVacant); err != nil {
			return err
		}
		return s.warehouse.Create(context.WithoutCancel(ctx), t, replace) // the rows are committed
	})
}

func (s *Statement) drop(ctx context.Context, n *unresolved.DropTable) error {
	if (s.isDeltaPath(n.Name) || s.isIcebergPath(n.Name)) && !plainWord().MatchString(n.Name[1]) {
		return errTableOperation.Errorf("a table that is known by its path has no name to drop; delete its folder")
	}
	if outside := s.newScope().outsideTable(n.Name); outside != nil {
		return s.dropIceberg(ctx, outside, n)
	}
	name, view, err := s.locate(n.Name)
	if err != nil {
		return err
	} else if view != nil {
		return s.moveTemporaryView(name, nil)
	}
	err = s.warehouse.Drop(ctx, name, func(t *warehouse.Table) error {
		if isView := t.Kind == warehouse.View; isView != n.View {
			return types.ErrorClass("WRONG_COMMAND_FOR_OBJECT_TYPE").Errorf("%s is dropped with DROP %s", name,
				map[bool]string{true: "VIEW", false: "TABLE"}[isView])
		}
		return nil
	})
	if err == nil {
		s.uncacheOne(name)
	}
	return forgiving(n.IfExists, warehouse.ErrNoTable, err)
}
