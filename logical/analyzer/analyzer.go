package analyzer

import (
	"context"

	"github.com/flint/flint/builtin"
	_ "github.com/flint/flint/builtin/all" // operators are functions too
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Query is what the analyzer knows of a statement, besides its text. Env and IDs must be set.
type Query struct {
	Env *kernel.Env
	IDs *logical.IDs
	// Catalog is nil if there are no tables, files or functions of the user's.
	Catalog Catalog
	// Parse reads the text of a view.
	Parse func(text string) (unresolved.Statement, error)
	// ParseLate reads a query that needs the values of some expressions.
	ParseLate func(late *unresolved.Late, evaluate func(unresolved.Expr) (*vector.Vector, error)) (unresolved.Statement, error)
	// ParseName reads the name of a table that is given as a string.
	ParseName func(text string) ([]string, error)
	// ParseSchema reads a list of columns that is given as a string.
	ParseSchema func(text string) (types.Schema, error)
	// ParseExpr reads an expression that a table function gives as a string.
	ParseExpr func(text string) (unresolved.Expr, error)
	// Annotated, if set, is told of each column that an alias gives metadata to.
	Annotated func(column logical.ColumnID, metadata string)
	// Warn, if set, is told of hints that have no effect.
	Warn func(message string)
	// Parameters gives the values of ? and :name. An array that is the only member of an IN list stands for its elements.
	Parameters unresolved.Parameters
	// Database and User are what current_database() and current_user() return.
	Database, User string
	// Namespace, if set, is the current one in place of Database. It starts with its catalog.
	Namespace []string
}

// Catalog finds what a query names.
type Catalog interface {
	// Relation returns the table or view with a name, or nil if there is none. Options, such as VersionOption, say how
	// to read it.
	Relation(ctx context.Context, name []string, options unresolved.Options) (*Relation, error)
	// RelationNames lists the tables and views that one word names. It serves only for suggestions.
	RelationNames(ctx context.Context) []string
	// Files opens the files of FROM 'path', of format.`path` or of a DataFrame's reader.
	Files(ctx context.Context, files *unresolved.Files) (*Relation, error)
	// Function returns the user's function with a name, in lower case, or nil. It hides a built-in one.
	Function(ctx context.Context, name string) (*Function, error)
	// Variable returns the one that a name starts with, and the rest of the name; or nil.
	Variable(name []string) (v *Variable, fields []string)
	// Cached returns the kept rows of a node, or nil if its input is to be computed. It calls resolve for that input.
	Cached(ctx context.Context, node *unresolved.Cached, resolve func() (logical.Plan, error)) (catalog.Source, error)
}

// Relation is a table, which has a Source, or a view, which has a Plan or else a Text.
type Relation struct {
	// Name is the full name, such as [spark_catalog, default, sales]. If it is nil, the name that was asked for serves.
	Name   []string
	Source catalog.Source
	Plan   unresolved.Plan
	Text   string
	// Chars, if set, has an entry for each column of the Source. With IsPadded, its CHARs need no padding as they are read.
	Chars    []*catalog.Chars
	IsPadded bool
	// Columns, if set, renames a view's columns.
	Columns []string
	// Catalog, if set, finds the names inside a view, which may have been written in another database.
	Catalog Catalog
	// Version tells apart the views that have had one name, of which a later may read an earlier.
	Version int
}

// Function is a user's function, written in Go or in SQL.
type Function struct {
	Go  *builtin.Function
	SQL *unresolved.CreateFunction
	// Catalog, if set, finds the names inside the SQL.
	Catalog Catalog
}

// Analyze resolves a query. The columns of the result have the names that Spark gives them.
func Analyze(ctx context.Context, plan unresolved.Plan, query *Query) (logical.Plan, error) {
	a, top := newAnalyzer(ctx, query)
	resolved := a.named(a.plan(plan, top))
	if a.missedMetadata {
		// Few queries read it, so the others are spared a column in every scan.
		a, top = newAnalyzer(ctx, query)
		a.readsMetadata = true
		resolved = a.named(a.plan(plan, top))
	}
	if a.err != nil {
		return nil, a.err
	}
	return resolved, nil
}

// Expr resolves an expression over some columns, which may be none. It takes no aggregates or window functions.
func Expr(ctx context.Context, e unresolved.Expr, input []logical.Column, query *Query) (logical.Expr, error) {
	a, top := newAnalyzer(ctx, query)
	resolved := a.expr(e, top.over(relationOf(logical.Empty(input)), "this expression"))
	if a.err != nil {
		return nil, a.err
	}
	return resolved, nil
}

type analyzer struct {
	*Query
	ctx                       context.Context
	rules                     coerce.Rules
	names                     nameRule
	err                       error
	depth, expansions, costly int
	// texts holds the part that a node plays in a column's name, where that depends on what the node resolved to.
	texts map[unresolved.Expr]string
	// origins holds what each plan node resolved to, each time that it was met.
	origins   map[unresolved.Plan][]origin
	constants map[logical.Expr]folded
	// resolved holds the nodes that stand for an input which is already resolved.
	resolved map[*unresolved.As]*relation
	// forms holds how a node is written around its operands in a name, where that depends on what they resolved to.
	forms map[unresolved.Expr]*form
	// standIns holds the columns that calls of window stand for.
	standIns map[*unresolved.Call]logical.Expr
	// readsMetadata gives scans of files their metadata column. missedMetadata is set if the query asks for it.
	readsMetadata, missedMetadata bool
	slots                         map[slot]logical.Column
	// subqueries holds the plans of subqueries, whose outer columns are part of their names.
	subqueries map[unresolved.Expr]logical.Plan
	// wideStructs holds the positions of the fields of structs that have many, by the key of the name.
	wideStructs map[types.Type]map[string][]int
	collations  collations
	// isBlamed is set once err needs no Go line, or no further one.
	isBlamed bool
}

// surroundings is what a plan node sees besides its inputs.
type surroundings struct {
	catalog Catalog
	// outer is the scope of the expression or lateral join that the node is inside of.
	outer      *scope
	ctes       *cteScope
	parameters *unresolved.Parameters
	hints      []*joinHint
	// expanding names the views and functions that the node is inside of.
	expanding *expansion
}

func newAnalyzer(ctx context.Context, query *Query) (*analyzer, surroundings) {
	a := &analyzer{
		Query: query, ctx: ctx, rules: coerce.Rules{ANSI: query.Env.ANSI}, texts: map[unresolved.Expr]string{},
		origins: map[unresolved.Plan][]origin{}, constants: map[logical.Expr]folded{},
		resolved: map[*unresolved.As]*relation{},
		slots:    map[slot]logical.Column{}, subqueries: map[unresolved.Expr]logical.Plan{},
		forms: map[unresolved.Expr]*form{}, standIns: map[*unresolved.Call]logical.Expr{},
		names:       nameRule{heedsCase: conf.CaseSensitive.Get(query.Env.Settings)},
		wideStructs: map[types.Type]map[string][]int{},
	}
	return a, surroundings{catalog: query.Catalog, parameters: &query.Parameters}
}

// placeholder stands for an expression that could not be resolved.
var placeholder = logical.Null(types.Null)

// ok keeps err if it is the first, and reports whether there has been none.
func (a *analyzer) ok(err error) bool {
	if a.err == nil {
		a.err = err
	}
	return a.err == nil
}

func (a *analyzer) fail(class types.ErrorClass, format string, args ...any) logical.Expr {
	if a.err == nil {
		a.err = class.Errorf(format, args...)
	}
	return placeholder
}

func (a *analyzer) failPlan(class types.ErrorClass, format string, args ...any) *relation {
	a.fail(class, format, args...)
	return noColumns()
}

func mapped[A, B any](list []A, f func(A) B) []B {
	results := make([]B, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

func is[T unresolved.Expr](e unresolved.Expr) bool {
	_, ok := e.(T)
	return ok
}
