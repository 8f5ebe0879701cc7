package command

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// refuseStoredJDBC is the error of whatever could put the options of another database in the warehouse.
func refuseStoredJDBC(what string) error {
	return types.UnsupportedFeature.Errorf("%s cannot use jdbc, since the warehouse might then store a password; "+
		"use CREATE TEMPORARY VIEW ... USING jdbc", what)
}

// jdbcTable returns the table of another database. A path, which Go's Load and Save take, stands for the option dbtable.
func (s *Statement) jdbcTable(n *unresolved.Files) (*jdbc.Table, error) {
	if s.formats.Stores.IsFenced() {
		return nil, storage.ErrFenced.Errorf("jdbc cannot be used where only some paths are allowed, as a database lies outside them")
	}
	if _, isReadFiles := n.Options["detect"]; isReadFiles { // whose call may be in the text of a stored view
		return nil, refuseStoredJDBC("read_files")
	}
	if n.Schema != nil || n.FS != nil {
		return nil, types.UnsupportedFeature.Errorf("a table of another database has its own columns, so jdbc takes no schema or files")
	}
	options := unresolved.Options{}
	maps.Copy(options, n.Options)
	for _, path := range n.Paths {
		if path != "" && options["dbtable"] != "" {
			return nil, format.ErrOption.Errorf("name one table, and that once: as the path, or as the option dbtable")
		}
		if path != "" {
			options["dbtable"] = path
		}
	}
	return s.host.Databases.Table(options, s.host.Query.Env.Zone)
}

func (s *scope) jdbcRelation(ctx context.Context, n *unresolved.Files) (*analyzer.Relation, error) {
	t, err := s.jdbcTable(n)
	if err != nil {
		return nil, err
	}
	source, err := t.Open(ctx)
	if err != nil {
		return nil, err
	}
	s.trace.note(source.Identity(), s.host.Databases.Writes())
	return &analyzer.Relation{Source: source}, nil
}

// jdbcView returns what a temporary view reads if it is USING jdbc, and otherwise nil.
func (s *Statement) jdbcView(parts []string) *unresolved.Files {
	_, view, _ := s.locate(parts) // a name that is not valid is no view
	if view == nil {
		return nil
	}
	if n, ok := view.plan.(*unresolved.Files); ok && n.Format == jdbc.Format {
		return n
	}
	return nil
}

func (s *Statement) writableJDBC(n *unresolved.Files) (*jdbc.Table, error) {
	t, err := s.jdbcTable(n)
	if err != nil {
		return nil, err
	}
	return t, t.CheckWritable()
}

func (s *Statement) insertJDBC(ctx context.Context, n *unresolved.Insert, view *unresolved.Files) error {
	plan, t, err := s.planInsertJDBC(ctx, n, view)
	if err != nil {
		return err
	}
	if n.Overwrite {
		return s.storeJDBC(ctx, t, jdbc.ReplaceRows, plan)
	}
	return s.storeJDBC(ctx, t, jdbc.Append, plan)
}

func (s *Statement) planInsertJDBC(ctx context.Context, n *unresolved.Insert, view *unresolved.Files) (logical.Plan, *jdbc.Table, error) {
	if n.Partition != nil || n.IfNotExists || n.ReplaceWhere != nil || len(n.Options) > 0 {
		return nil, nil, errTableOperation.Errorf("an insert into another database takes no PARTITION, REPLACE WHERE or options")
	}
	t, err := s.writableJDBC(view)
	if err != nil {
		return nil, nil, err
	}
	source, err := t.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return nil, nil, err
	}
	names := n.Columns
	if n.ByName {
		names = format.Names(schemaOf(plan.Output()))
	} else if names == nil {
		names = format.Names(source.Schema())
	}
	plan, err = s.assignJDBC(plan, source, names)
	return plan, t, err
}

// assignJDBC gives the columns of a plan, in order, the names and types of some columns of a table.
func (s *Statement) assignJDBC(plan logical.Plan, to *jdbc.Source, names []string) (logical.Plan, error) {
	if len(names) != len(plan.Output()) {
		return nil, arityError("INSERT_COLUMN_ARITY_MISMATCH", to.Name(), len(names), len(plan.Output()))
	}
	project := &logical.Project{Input: plan}
	for i, given := range plan.Output() {
		target, err := to.Target(names[i], given.Type)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(project.Columns, func(c logical.Column) bool { return c.Name == target.Name }) {
			return nil, types.ErrorClass("COLUMN_ALREADY_EXISTS").Errorf("the column `%s` is given twice", target.Name)
		}
		value, err := storeCast(given.Ref(), warehouse.Column{Name: target.Name, Type: format.JSONType{Type: target.Type}})
		if err != nil {
			return nil, err
		}
		project.Exprs = append(project.Exprs, value)
		project.Columns = append(project.Columns, s.host.Query.IDs.Column(target.Name, target.Type))
	}
	return project, nil
}

func (s *Statement) saveJDBC(ctx context.Context, n *unresolved.Save) error {
	if n.Table != nil {
		return refuseStoredJDBC("a table of the warehouse")
	}
	if len(n.PartitionBy) > 0 {
		return errTableOperation.Errorf("a table of another database cannot be partitioned by its writer")
	}
	t, err := s.writableJDBC(&unresolved.Files{Paths: []string{n.Path}, Options: n.Options})
	if err != nil {
		return err
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return err
	}
	existing, err := t.Open(ctx)
	mode := jdbc.Append
	switch {
	case errors.Is(err, jdbc.ErrNoTable):
		mode = jdbc.Create
	case err != nil:
		return err
	case n.Mode == unresolved.Ignore:
		return nil
	case n.Mode == unresolved.ErrorIfExists:
		return warehouse.ErrTableExists.Errorf("%s already exists; choose the mode append or overwrite", existing.Name())
	case n.Mode == unresolved.Overwrite:
		mode = t.OverwriteMode()
	}
	names := format.Names(schemaOf(plan.Output()))
	if mode == jdbc.Create || mode == jdbc.ReplaceTable {
		err = format.CheckNames(names)
	} else {
		plan, err = s.assignJDBC(plan, existing, names)
	}
	if err != nil {
		return err
	}
	return s.storeJDBC(ctx, t, mode, plan)
}

// storeJDBC computes all rows before the transaction begins. So the query may read the table that it replaces, and
// waits for no lock or connection that the write holds.
func (s *Statement) storeJDBC(ctx context.Context, t *jdbc.Table, mode jdbc.Mode, plan logical.Plan) error {
	schema := schemaOf(plan.Output())
	if err := t.CheckTypes(schema); err != nil {
		return err
	}
	rows, err := s.host.Cache(ctx, plan, exec.Caching{Name: "new rows", Schema: catalog.UniqueNames(schema), Memory: true, Disk: true})
	if err != nil {
		return err
	}
	defer rows.Close()
	written, err := t.Write(ctx, mode, schema, func(yield func(*vector.Batch) bool) error {
		return s.host.Stream(ctx, s.scanOf(rows), yield)
	})
	if err != nil {
		return err
	}
	s.written = &write.Result{Rows: written}
	return nil
}
