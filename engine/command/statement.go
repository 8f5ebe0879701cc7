package command

import (
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Host is what the engine gives a statement.
type Host struct {
	// Query is how to analyze. Begin sets its Catalog, Database and Namespace.
	Query *analyzer.Query
	// Variable finds one of the session or, with withLocals, of the script that the statement is in. It may be nil.
	Variable func(name []string, withLocals bool) (v *analyzer.Variable, fields []string)
	// Write optimizes a plan, and runs it into the files of a job, on so many Cores.
	Write func(ctx context.Context, plan logical.Plan, job *write.Job) error
	Cores int
	// Stream is Write for rows that are lent to a function until it returns false, and Cache for those that are kept.
	Stream func(ctx context.Context, plan logical.Plan, yield func(*vector.Batch) bool) error
	Cache  func(ctx context.Context, plan logical.Plan, how exec.Caching) (*exec.Cached, error)
	// Databases is nil if the session reaches no other database.
	Databases *jdbc.Databases
	// Iceberg is nil if it reaches no such table.
	Iceberg table.Lake
	// PlansOnly keeps a cache from being filled for a query that will not run.
	PlansOnly bool
}

// Statement is one statement's use of a catalog. It serves one goroutine.
type Statement struct {
	*Catalog
	host Host
	// read holds the files that the statement's queries read.
	read []*folder.Source
	// listed has those that it has opened by a path alone.
	listed map[listingKey]*folder.Source
	// deltas has the Delta tables that it has opened, by their paths, so that it sees one version of each.
	deltas map[string]*delta.Table
	// icebergs is the same for Iceberg tables, by their paths or whole names.
	icebergs map[string]table.Versioned
	// storedFunctions has those that it has looked for, which are nil if there is none.
	storedFunctions map[warehouse.Name]*storedFunction
	// held lets go of the cached rows that the statement reads, and filling names the caches that are being checked or filled.
	held    []func()
	filling map[warehouse.Name]bool
	// signing counts the caches whose signatures are being made.
	signing int
	// isListingColumns is set while information_schema.columns is being filled.
	isListingColumns bool
	written          *write.Result
	// answer is the rows, such as counts, that a statement which changes something gives.
	answer Result
}

// Begin starts a statement. The caller must call Close after the last use of any plan that was analyzed for it.
func (c *Catalog) Begin(host Host) *Statement {
	s := &Statement{
		Catalog: c, host: host, filling: map[warehouse.Name]bool{}, deltas: map[string]*delta.Table{}, icebergs: map[string]table.Versioned{},
		listed: map[listingKey]*folder.Source{},
	}
	in := c.currentUnder(host.Query.Env.Settings)
	host.Query.Database = in.database
	host.Query.Namespace = in.namespace
	host.Query.Catalog = s.newScope()
	return s
}

// Close ends the statement.
func (s *Statement) Close() {
	for _, release := range slices.Backward(s.held) {
		release()
	}
	s.held = nil
}

// Result is what a statement gives. Most give nothing.
type Result struct {
	Schema types.Schema
	Rows   *vector.Batch
	// Written is set if the statement wrote rows to files.
	Written *write.Result
}

// Execute runs a statement about databases, tables, views or files.
func (s *Statement) Execute(ctx context.Context, statement unresolved.Statement) (Result, error) {
	switch n := statement.(type) {
	case *unresolved.Show:
		return s.show(ctx, n)
	case *unresolved.Describe:
		return s.describe(ctx, n)
	case *unresolved.History:
		return s.history(ctx, n)
	case *unresolved.Detail:
		return s.detail(ctx, n)
	}
	if err := s.change(ctx, statement); err != nil {
		return Result{}, err
	}
	return Result{Schema: s.answer.Schema, Rows: s.answer.Rows, Written: s.written}, nil
}

func (s *Statement) change(ctx context.Context, statement unresolved.Statement) error {
	switch n := statement.(type) {
	case *unresolved.Use:
		return s.use(ctx, n)
	case *unresolved.CreateDatabase:
		return s.createDatabase(ctx, n)
	case *unresolved.DropDatabase:
		return s.dropDatabase(ctx, n)
	case *unresolved.CommentOnDatabase:
		return s.commentOnDatabase(ctx, n)
	case *unresolved.AlterDatabase:
		return s.alterDatabase(ctx, n)
	case *unresolved.CreateFunction:
		return s.createFunction(ctx, n)
	case *unresolved.DropFunction:
		return s.dropFunction(n)
	case *unresolved.CreateTable:
		return s.createTable(ctx, n)
	case *unresolved.CreateView:
		return s.createView(ctx, n)
	case *unresolved.DropTable:
		return s.drop(ctx, n)
	case *unresolved.Alter:
		return s.alter(ctx, n)
	case *unresolved.Insert:
		return s.insert(ctx, n)
	case *unresolved.Modify:
		return s.modify(ctx, n)
	case *unresolved.Optimize:
		return s.optimize(ctx, n)
	case *unresolved.Vacuum:
		return s.vacuum(ctx, n)
	case *unresolved.Restore:
		return s.restore(ctx, n)
	case *unresolved.Convert:
		return s.convert(ctx, n)
	case *unresolved.MultiInsert:
		return s.multiInsert(ctx, n)
	case *unresolved.InsertDirectory:
		return s.insertDirectory(ctx, n)
	case *unresolved.Save:
		return s.save(ctx, n)
	case *unresolved.Unpersist:
		s.unpersist(n.Node)
		return nil
	case *unresolved.CopyTo:
		return s.copyTo(ctx, n)
	case *unresolved.Truncate:
		return s.truncate(ctx, n)
	case *unresolved.Analyze:
		return s.analyzeTables(ctx, n)
	case *unresolved.Cache:
		return s.cacheTable(ctx, n)
	case *unresolved.Uncache:
		return s.uncacheTable(ctx, n)
	case *unresolved.Refresh:
		return s.refresh(ctx, n)
	}
	return types.InternalError.Errorf("%T is not a statement about tables", statement)
}

func (s *Statement) analyze(ctx context.Context, plan unresolved.Plan) (logical.Plan, error) {
	return analyzer.Analyze(ctx, plan, s.host.Query)
}

// collect runs a plan that gives few rows.
func (s *Statement) collect(ctx context.Context, plan logical.Plan) (*vector.Batch, error) {
	rows := vector.NewBatch(nil, logical.TypesOf(plan.Output()))
	return rows, s.host.Stream(ctx, plan, func(batch *vector.Batch) bool {
		rows.AppendAll(batch)
		return true
	})
}

func (s *Statement) hasRows(ctx context.Context, plan logical.Plan) (bool, error) {
	first, err := s.collect(ctx, &logical.Limit{Count: 1, Input: plan})
	return first.Len > 0, err
}

// locate returns the temporary view that some parts name or, if there is none, their name in the warehouse.
func (s *Statement) locate(parts []string) (warehouse.Name, *temporaryView, error) {
	return s.newScope().locate(parts)
}

// find returns the definition of a table or a view. That of a temporary view has its columns as they are now.
func (s *Statement) find(ctx context.Context, parts []string) (*warehouse.Table, error) {
	if s.isDeltaPath(parts) {
		return definitionOf(s.openPath(ctx, parts[1]))
	}
	if s.isIcebergPath(parts) {
		return nil, errTableOperation.Errorf("Flint does not offer this statement for an Iceberg table")
	}
	name, view, err := s.locate(parts)
	if err != nil {
		return nil, err
	}
	if view == nil {
		stored, err := s.warehouse.Table(ctx, name)
		if err == nil && stored.Kind == warehouse.View {
			return s.evolvedView(ctx, stored), nil
		}
		if err != nil || stored.Format != warehouse.DeltaFormat {
			return stored, err
		}
		return definitionOf(s.openDelta(ctx, stored))
	}
	s.filling[name] = true // its columns are known without its rows
	defer delete(s.filling, name)
	plan, err := s.analyze(ctx, &unresolved.Table{Name: parts})
	if err != nil {
		return nil, err
	}
	columns := viewColumns(warehouse.ColumnsOf(schemaOf(plan.Output())), view.columns)
	return &warehouse.Table{Name: name, Kind: warehouse.View, Columns: columns}, nil
}

// findTable is find for a statement that no view suits.
func (s *Statement) findTable(ctx context.Context, parts []string) (*warehouse.Table, error) {
	t, err := s.find(ctx, parts)
	if err != nil {
		return nil, err
	}
	return t, mustBeTable(t)
}

func mustBeTable(t *warehouse.Table) error {
	if t.Kind == warehouse.View {
		return types.ErrorClass("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE").Errorf("%s is a view, where a table is needed", t.Name)
	}
	return nil
}

func mustBeView(t *warehouse.Table) error {
	if t.Kind != warehouse.View {
		return types.ErrorClass("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE").Errorf("%s is a table, where a view is needed", t.Name)
	}
	return nil
}

// forgiving drops an error of a class, for IF EXISTS and IF NOT EXISTS.
func forgiving(forgive bool, class types.ErrorClass, err error) error {
	if forgive && errors.Is(err, class) {
		return nil
	}
	return err
}

func schemaOf(columns []logical.Column) types.Schema {
	schema := make(types.Schema, len(columns))
	for i, column := range columns {
		schema[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	return schema
}
