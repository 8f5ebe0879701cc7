package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// insertion is a write to a table, or to a folder, which is a table with no name.
type insertion struct {
	to        table.Table
	static    partitionSpec
	overwrite bool
	// replaceWhere and options are those of an unresolved.Insert.
	replaceWhere unresolved.Expr
	options      unresolved.Options
}

// planInsert returns the rows of an INSERT, with the table's columns, and where they go.
func (s *Statement) planInsert(ctx context.Context, n *unresolved.Insert) (logical.Plan, *insertion, error) {
	to, err := s.findTarget(ctx, n.Table, n.Options)
	if err != nil {
		return nil, nil, err
	}
	in := &insertion{to: to, overwrite: n.Overwrite, replaceWhere: n.ReplaceWhere, options: n.Options}
	if in.static, err = s.resolvePartition(ctx, to.Definition(), n.Partition); err != nil {
		return nil, nil, err
	}
	plan, err := s.assign(ctx, n, in)
	return plan, in, err
}

func (s *Statement) insert(ctx context.Context, n *unresolved.Insert) error {
	if view := s.jdbcView(n.Table); view != nil {
		return s.insertJDBC(ctx, n, view)
	}
	plan, in, err := s.planInsert(ctx, n)
	if err != nil {
		return err
	}
	t := in.to.Definition()
	if n.IfNotExists {
		if _, isLogged := in.to.(table.Logged); !n.Overwrite || len(in.static) == 0 || len(in.static) < len(t.PartitionBy) || isLogged {
			return types.UnsupportedFeature.Errorf("IF NOT EXISTS is for overwriting a partition of a plain table, whose values are all given")
		} else if existing, err := s.partitions(ctx, t, in.static); len(existing) > 0 || err != nil {
			return err
		}
	}
	return s.store(ctx, plan, in)
}

// findTarget returns the table, of whatever kind, that a statement with some options writes to.
func (s *Statement) findTarget(ctx context.Context, parts []string, options unresolved.Options) (table.Table, error) {
	if t, err := s.findIceberg(ctx, parts); t != nil || err != nil {
		return t, cmp.Or(err, s.checkIcebergWrite(options))
	}
	t, err := s.findWritable(ctx, parts)
	if err != nil {
		return nil, err
	}
	return s.tableOf(ctx, t)
}

// findWritable takes a temporary view USING a format for a table, as Spark does.
func (s *Statement) findWritable(ctx context.Context, parts []string) (*warehouse.Table, error) {
	_, view, _ := s.locate(parts)
	if view == nil {
		return s.findTable(ctx, parts)
	}
	n, ok := view.plan.(*unresolved.Files)
	if !ok || n.Format == "" || len(n.Paths) != 1 || format.NewOptions(n.Options).Bool("detect", false) {
		return s.findTable(ctx, parts)
	}
	if err := analyzer.RefuseVersions(n.Options, "what is written to"); err != nil {
		return nil, err
	}
	if n.Format == warehouse.IcebergFormat {
		return nil, needsCatalog()
	}
	if n.Format == warehouse.DeltaFormat {
		return definitionOf(s.openPath(ctx, n.Paths[0]))
	}
	source, err := s.formats.Open(ctx, s.requestFor(n))
	if err != nil {
		return nil, err
	}
	t := &warehouse.Table{Format: n.Format, Options: n.Options, Columns: warehouse.ColumnsOf(source.Schema())}
	t.Location, err = s.fixedPath(n.Paths[0])
	return t, cmp.Or(err, arrange(t, source.PartitionColumns()))
}

// store writes a plan that has the table's columns.
func (s *Statement) store(ctx context.Context, plan logical.Plan, in *insertion) error {
	t := in.to.Definition()
	replaces, err := s.replacementOf(in)
	if err != nil {
		return err
	}
	if logged, ok := in.to.(table.Logged); ok {
		return s.storeLogged(ctx, plan, in, logged, replaces)
	}
	if err := s.checkFolderWrite(ctx, in); err != nil {
		return err
	}
	return s.commitRows(ctx, in.to, in.arranged(t, plan), &table.Change{Replaces: replaces, Within: in.static.folders()})
}

// arranged has no need to bring a partition's rows together if there is only one.
func (in *insertion) arranged(t *warehouse.Table, plan logical.Plan) logical.Plan {
	if len(in.static) == len(t.PartitionBy) {
		return inLayoutOrder(t, plan)
	}
	return forWriting(t, plan)
}

func (s *Statement) replacementOf(in *insertion) (table.Replacement, error) {
	const key = "partitionOverwriteMode"
	t := in.to.Definition()
	ofTable, ofWrite := format.NewOptions(t.Options), format.NewOptions(in.options)
	mode := ofTable.Choice(key, conf.PartitionOverwriteMode.Get(s.host.Query.Env.Settings), "static", "dynamic")
	mode = ofWrite.Choice(key, mode, "static", "dynamic")
	replaces := table.ReplaceAll
	if !in.overwrite {
		replaces = table.ReplaceNone
	} else if mode == "dynamic" && (len(in.static) < len(t.PartitionBy) || t.Format == warehouse.IcebergFormat) {
		replaces = table.ReplaceWritten
	}
	return replaces, cmp.Or(ofTable.Err(), ofWrite.Err())
}

func (s *Statement) checkFolderWrite(ctx context.Context, in *insertion) error {
	t := in.to.Definition()
	if in.replaceWhere != nil {
		return needsDelta("REPLACE WHERE")
	}
	for key := range in.options {
		if !strings.EqualFold(key, "partitionOverwriteMode") {
			return needsDelta("the option " + key + " of an insert")
		}
	}
	folder, err := s.folderOf(t)
	if err != nil {
		return err
	}
	if t.Name != (warehouse.Name{}) && isGlob(ctx, folder) {
		return errPath.Errorf("%s is over the glob %s, which cannot be written to", t.Name, folder.Path)
	}
	if in.overwrite {
		return s.checkReplaceable(folder.Path)
	}
	return nil
}
