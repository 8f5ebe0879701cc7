package unresolved

import (
	"io/fs"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/callsite"
	"github.com/flint/flint/types"
)

// Plan is a pointer to one of the relational nodes of this package.
type Plan interface {
	isPlan()
	// Site is where a Go program built the node, if one did. It is set before the node is shared.
	Site() *callsite.Site
}

type sited struct{ site callsite.Site }

func (s *sited) Site() *callsite.Site { return &s.site }

// Table reads the CTE, view or table with a name. Two parts such as parquet.`path` may also name files.
type Table struct {
	sited
	Name []string
	// AsOf is nil for the latest version.
	AsOf *AsOf
	// Options are those of a DataFrame's reader, such as versionAsOf.
	Options Options
}

// Source reads a source that is already open.
type Source struct {
	sited
	Source catalog.Source
}

// Files reads files, folders or globs.
type Files struct {
	sited
	// Format is in lower case. It is empty for FROM 'path', where the files themselves tell.
	Format  string
	Paths   []string
	Options Options
	// Schema is nil if it is to be found from the files.
	Schema types.Schema
	// FS is where the paths lead, if not to the local files.
	FS fs.FS
}

// Options are the settings of a file format or a table. The keys of OPTIONS are in lower case.
type Options map[string]string

// Values is an inline table, whose columns are col1, col2, ... unless the items of the first row have aliases.
type Values struct {
	sited
	Rows [][]Expr
}

// TableFunction is a call in a FROM clause: range, a generator or a SQL function.
type TableFunction struct {
	sited
	Call *Call
}

// As gives a relation a name, which hides those inside it, and perhaps names its columns. With no Name, the names
// inside it stay in reach.
type As struct {
	sited
	Name    string
	Columns []string
	Input   Plan
}

// Select is one SELECT, without its ORDER BY and LIMIT. It aggregates if it has a GroupBy or a Having, or if an item
// calls an aggregate function.
type Select struct {
	sited
	Distinct bool
	Items    []Expr
	// From is nil if there is no FROM clause.
	From    Plan
	Where   Expr
	GroupBy *GroupBy
	Having  Expr
	// HavingFilters, as in MySQL, keeps a Having alone from making the query aggregate.
	HavingFilters bool
	Windows       []NamedWindow
	Qualify       Expr
	// Pipe is the operator of the pipe syntax that this stands for, if any.
	Pipe Pipe
}

// Pipe is an operator of the pipe syntax that computes columns.
type Pipe uint8

const (
	// NoPipe is an ordinary SELECT.
	NoPipe Pipe = iota
	// PipeSelect is |> SELECT, which takes no aggregates.
	PipeSelect
	// PipeExtend is |> EXTEND and |> DROP, which start with a Star. It takes no aggregates, and t.a stays in reach.
	PipeExtend
	// PipeAggregate is |> AGGREGATE. Its keys, which may have aliases, come out before its items, and an Ordinal among
	// them counts the columns of the input.
	PipeAggregate
)

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// GroupBy is a GROUP BY clause: the product of its elements. GROUP BY ALL is one key, the name "all".
type GroupBy struct{ Elements []Grouping }

// GroupingKind is the way that a Grouping combines its parts.
type GroupingKind uint8

// The kinds of grouping. All but Plain have Parts.
const (
	Plain GroupingKind = iota
	Rollup
	Cube
	Sets
)

// Grouping is some keys, which may have aliases, or a ROLLUP, CUBE or GROUPING SETS of further groupings.
// Sets may also have Keys, which declare all of its keys and their order.
type Grouping struct {
	Kind  GroupingKind
	Keys  []Expr
	Parts []Grouping
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	sited
	Condition Expr
	Input     Plan
}

// JoinType says which rows a join gives.
type JoinType uint8

// The types of join. A cross join is Inner with no condition.
const (
	Inner JoinType = iota
	LeftOuter
	RightOuter
	FullOuter
	LeftSemi
	LeftAnti
)

// Join matches two relations by at most one of On, Using and Natural.
type Join struct {
	sited
	Type    JoinType
	On      Expr
	Using   []string
	Natural bool
	// Lateral lets Right refer to the columns of Left.
	Lateral     bool
	Left, Right Plan
}

// LateralView joins each row with the rows that a generator gives for it. Name and Columns may be empty.
type LateralView struct {
	sited
	Call    *Call
	Outer   bool
	Name    string
	Columns []string
	Input   Plan
}

// SetOperator is the way that a SetOperation combines rows.
type SetOperator uint8

// The set operators.
const (
	Union SetOperator = iota
	Intersect
	Except
)

// SetOperation is UNION, INTERSECT or EXCEPT.
type SetOperation struct {
	sited
	Op  SetOperator
	All bool
	// ByName matches columns by name, not by position. With AllowMissing, one that a side lacks is NULL there.
	ByName, AllowMissing bool
	Left, Right          Plan
}

// Sort orders all rows, or with Local, those of each partition. Over a Select, its keys also see what the select list
// sees. ORDER BY ALL is one key, the name "all".
type Sort struct {
	sited
	Keys  []SortKey
	Local bool
	Input Plan
}

// Limit skips Offset rows and keeps Count. Either may be nil.
type Limit struct {
	sited
	Count, Offset Expr
	Input         Plan
}

// Distribute is DISTRIBUTE BY.
type Distribute struct {
	sited
	Keys  []Expr
	Input Plan
}

// Hint applies a hint such as BROADCAST(t), REPARTITION(8, a) or COALESCE(1) to its input. A join hint with no
// arguments is for the whole input. A DataFrame's Repartition and Coalesce are hints too.
type Hint struct {
	sited
	Name string
	Args []Expr
	// Order has further keys of REPARTITION_BY_RANGE, with their directions.
	Order []SortKey
	Input Plan
}

// Sample keeps each row with the chance Fraction.
type Sample struct {
	sited
	Fraction float64
	// Seed is nil for a different sample each time.
	Seed  *int64
	Input Plan
}

// With names queries for its Body, and each for those after it; with Recursive, also for itself.
type With struct {
	sited
	Recursive bool
	CTEs      []CTE
	Body      Plan
}

// CTE is one query of a With.
type CTE struct {
	Name    string
	Columns []string
	// MaxLevels is MAX RECURSION LEVEL, or 0.
	MaxLevels int
	Plan      Plan
}

// Pivot gives a column for each of Values and each of Aggregates, which may both have aliases. A value is a Row if
// there are several Columns.
type Pivot struct {
	sited
	Aggregates, Columns, Values []Expr
	// GroupBy is nil to group by all the columns that the pivot does not mention.
	GroupBy *GroupBy
	Input   Plan
}

// Unpivot gives a row for each of Groups, with its name in NameColumn and its columns in ValueColumns.
type Unpivot struct {
	sited
	// Keep is nil to keep all the columns that are in no group.
	Keep []Expr
	// Groups is nil for one group per column that is not kept.
	Groups       []UnpivotGroup
	NameColumn   string
	ValueColumns []string
	IncludeNulls bool
	Input        Plan
}

// UnpivotGroup is the columns that become one row. With no Name, it is named after them.
type UnpivotGroup struct {
	Columns []Expr
	Name    string
}

// WithColumns replaces the columns with the given names by Exprs, and appends those that the input lacks.
type WithColumns struct {
	sited
	Names []string
	Exprs []Expr
	// Metadata has that of an Alias, for some of Names.
	Metadata map[string]string
	// MustExist, as for |> SET, makes a name that the input lacks an error.
	MustExist bool
	Input     Plan
}

// Rename calls the columns named From[i] To[i]. A name that the input lacks is ignored.
type Rename struct {
	sited
	From, To []string
	Input    Plan
}

// Drop leaves columns out. A name that the input lacks is ignored.
type Drop struct {
	sited
	Columns []*Name
	// Strict makes a name that fits several columns an error. Otherwise they are all left out.
	Strict bool
	Input  Plan
}

// DropDuplicates keeps one row for each value of Columns, or if there are none, of all columns.
type DropDuplicates struct {
	sited
	Columns []string
	Input   Plan
}

// Bind gives values to the parameters inside Input, so that a query with parameters can be part of a larger plan.
type Bind struct {
	sited
	Parameters Parameters
	Input      Plan
}

// Parameters holds the values of ? by position, and of :name by name.
type Parameters struct {
	Positional []Expr
	Named      map[string]Expr
}

func (*Table) isPlan()          {}
func (*Source) isPlan()         {}
func (*Files) isPlan()          {}
func (*Values) isPlan()         {}
func (*TableFunction) isPlan()  {}
func (*As) isPlan()             {}
func (*Select) isPlan()         {}
func (*Filter) isPlan()         {}
func (*Join) isPlan()           {}
func (*LateralView) isPlan()    {}
func (*SetOperation) isPlan()   {}
func (*Sort) isPlan()           {}
func (*Limit) isPlan()          {}
func (*Distribute) isPlan()     {}
func (*Hint) isPlan()           {}
func (*Sample) isPlan()         {}
func (*With) isPlan()           {}
func (*Pivot) isPlan()          {}
func (*Unpivot) isPlan()        {}
func (*WithColumns) isPlan()    {}
func (*Rename) isPlan()         {}
func (*Drop) isPlan()           {}
func (*DropDuplicates) isPlan() {}
func (*Bind) isPlan()           {}
