package unresolved

import (
	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/types"
)

// Statement is a pointer to one of the statement nodes of this package. A name in one is a list of parts, such as
// [database, table], spelled as they were written.
type Statement interface{ isStatement() }

// Query is a statement that gives rows.
type Query struct{ Plan Plan }

// ExplainMode is what EXPLAIN shows.
type ExplainMode uint8

// The modes of EXPLAIN. CODEGEN is read as ExplainSimple.
const (
	ExplainSimple ExplainMode = iota
	ExplainExtended
	ExplainAnalyze
	ExplainFormatted
	ExplainCost
	ExplainRules
)

// Explain shows the plan of a statement.
type Explain struct {
	Mode ExplainMode
	// JSON asks for the form that tools read.
	JSON      bool
	Statement Statement
}

// Set changes a setting. With no Value it shows the setting, and with no Key either, those that were set; with
// Verbose (SET -v), all of them. SET TIME ZONE is a Set of spark.sql.session.timeZone.
type Set struct {
	Key     string
	Value   *string
	Verbose bool
}

// Reset gives a setting, or with no Key every setting, its default.
type Reset struct{ Key string }

// Use makes a database the current one.
type Use struct {
	Database []string
	// IsCatalog is set for SET CATALOG, and IsNamespace for USE DATABASE and its kin. Otherwise one word may be either.
	IsCatalog, IsNamespace bool
}

// CreateDatabase is CREATE DATABASE, SCHEMA or NAMESPACE.
type CreateDatabase struct {
	Name              []string
	IfNotExists       bool
	Comment, Location string
	Properties        Options
}

// DropDatabase is DROP DATABASE.
type DropDatabase struct {
	Name              []string
	IfExists, Cascade bool
}

// ColumnDefinition declares a column of a table or a view, or a parameter of a function.
type ColumnDefinition struct {
	Name string
	// Type is not set for a view's column.
	Type    types.Type
	Chars   *catalog.Chars
	NotNull bool
	Comment string
	// Default is nil if there is none. DefaultText is the same as SQL.
	Default     Expr
	DefaultText string
	// Generated is the SQL of GENERATED ALWAYS AS, or empty.
	Generated string
}

// Constraint is CONSTRAINT Name CHECK (Check), where Check is SQL.
type Constraint struct{ Name, Check string }

// CreateTable is CREATE TABLE, with Columns, a Query, a table that it is Like, or only files to take its columns from.
type CreateTable struct {
	Name                           []string
	Replace, IfNotExists, External bool
	// Columns includes any that PARTITIONED BY declares with a type.
	Columns []ColumnDefinition
	// Format is from USING or STORED AS, in lower case, or empty.
	Format              string
	Options, Properties Options
	Location, Comment   string
	PartitionBy         []string
	// Transforms takes the place of PartitionBy if that has more than plain columns.
	Transforms  []transform.Field
	Constraints []Constraint
	Query       Plan
	Like        []string
}

// CreateView is CREATE VIEW ... AS. For CREATE TEMPORARY VIEW ... USING, Plan is a *Files, and Text is empty.
type CreateView struct {
	Name                 []string
	Replace, IfNotExists bool
	// Global views are temporary too.
	Temporary, Global bool
	Columns           []ColumnDefinition
	Comment           string
	Properties        Options
	SchemaMode        SchemaMode
	Plan              Plan
	// Text is the query as it was written.
	Text string
}

// SchemaMode says what a stored view does when the columns of its query have changed. It is as WITH SCHEMA names it, in
// lower case, or empty for Compensation.
type SchemaMode string

const (
	// Binding takes only types that can be cast without loss.
	Binding SchemaMode = "binding"
	// Compensation casts each column to the type that it had.
	Compensation SchemaMode = "compensation"
	// TypeEvolution keeps the names, and takes the new types.
	TypeEvolution SchemaMode = "type evolution"
	// Evolution takes the new columns.
	Evolution SchemaMode = "evolution"
)

// CreateFunction defines a function in SQL: a scalar one by Body, or one that returns a table by Query.
type CreateFunction struct {
	Name                            []string
	Replace, IfNotExists, Temporary bool
	Params                          []ColumnDefinition
	// Returns is nil if the type is that of Body.
	Returns *types.Type
	// Columns is nil if the columns are those of Query.
	Columns []ColumnDefinition
	Comment string
	Body    Expr
	Query   Plan
	// Text is the whole statement as it was written.
	Text string
}

// DropFunction is DROP FUNCTION.
type DropFunction struct {
	Name                []string
	IfExists, Temporary bool
}

// DropTable is DROP TABLE, or with View, DROP VIEW.
type DropTable struct {
	Name           []string
	View, IfExists bool
	// Purge has an Iceberg catalog delete the files too.
	Purge bool
}

// PartitionValue is one entry of a PARTITION clause. Value is a constant, or nil if only the column is named.
type PartitionValue struct {
	Column string
	Value  Expr
}

// Insert is INSERT INTO, or INSERT OVERWRITE.
type Insert struct {
	Table     []string
	Overwrite bool
	Partition []PartitionValue
	// IfNotExists leaves a partition that is already there alone.
	IfNotExists bool
	Columns     []string
	ByName      bool
	// ReplaceWhere, if set, is true of the rows that are replaced, and of those that take their place.
	ReplaceWhere Expr
	// Options are those of WITH, or of a DataFrame's writer, such as txnAppId.
	Options Options
	Query   Plan
}

// MultiInsert is FROM ... INSERT ... INSERT .... Each is an *Insert or an *InsertDirectory, whose query has the FROM clause.
type MultiInsert struct{ Inserts []Statement }

// CommentOnDatabase is COMMENT ON DATABASE.
type CommentOnDatabase struct {
	Name    []string
	Comment string
}

// AlterDatabase is ALTER DATABASE, which sets some properties and removes others.
type AlterDatabase struct {
	Name  []string
	Set   Options
	Unset []string
}

// InsertDirectory is INSERT OVERWRITE DIRECTORY. A path among the options has been moved to Path.
type InsertDirectory struct {
	Path, Format string
	Options      Options
	PartitionBy  []string
	Query        Plan
}

// CopyTo is COPY (query) TO 'path' [USING format] [OPTIONS] (key value, ...). Format may also come as the option
// FORMAT, which is moved here; it is empty if the extension is to tell. An option with no value is "true".
type CopyTo struct {
	Query        Plan
	Path, Format string
	Options      Options
}

// Truncate removes the rows of a table, or of some of its partitions.
type Truncate struct {
	Table     []string
	Partition []PartitionValue
}

// Analyze is ANALYZE TABLE ... COMPUTE STATISTICS. With no Table, it is ANALYZE TABLES [IN Database].
type Analyze struct {
	Table, Database    []string
	Partition          []PartitionValue
	NoScan, AllColumns bool
	Columns            []string
}

// Cache is CACHE TABLE. With a Query, it also makes a temporary view of that name, whose SQL is Text.
type Cache struct {
	Table   []string
	Lazy    bool
	Options Options
	Query   Plan
	Text    string
}

// Uncache is UNCACHE TABLE, or with no Table, CLEAR CACHE.
type Uncache struct {
	Table    []string
	IfExists bool
}

// Refresh is REFRESH TABLE and MSCK REPAIR TABLE. With no Table, it is REFRESH 'path'.
type Refresh struct{ Table []string }

// ShowKind is what a Show lists.
type ShowKind uint8

// The kinds of Show.
const (
	ShowDatabases ShowKind = iota
	ShowTables
	ShowViews
	ShowColumns
	ShowPartitions
	ShowFunctions
	ShowCreateTable
	ShowProperties
	ShowCurrentDatabase
	ShowCatalogs
)

// Show is a SHOW statement.
type Show struct {
	Kind ShowKind
	// Name is the database for ShowTables, ShowViews and ShowFunctions, where it may be nil; otherwise the table.
	Name []string
	// Pattern is that of LIKE, or the key for ShowProperties; nil if there is none.
	Pattern   *string
	Partition []PartitionValue
	// Scope is "user", "system", "all" or empty, for ShowFunctions.
	Scope string
}

// DescribeKind is what a Describe is about.
type DescribeKind uint8

// The kinds of Describe.
const (
	DescribeTable DescribeKind = iota
	DescribeDatabase
	DescribeFunction
	DescribeQuery
)

// Describe is a DESCRIBE statement. DescribeQuery has a Query, and the others a Name.
type Describe struct {
	Kind      DescribeKind
	Name      []string
	Extended  bool
	Partition []PartitionValue
	// Column is set if only one column of a table is wanted.
	Column []string
	Query  Plan
}

func (*Query) isStatement()             {}
func (*Explain) isStatement()           {}
func (*Set) isStatement()               {}
func (*Reset) isStatement()             {}
func (*Use) isStatement()               {}
func (*CreateDatabase) isStatement()    {}
func (*DropDatabase) isStatement()      {}
func (*CreateTable) isStatement()       {}
func (*CreateView) isStatement()        {}
func (*CreateFunction) isStatement()    {}
func (*DropFunction) isStatement()      {}
func (*DropTable) isStatement()         {}
func (*Insert) isStatement()            {}
func (*InsertDirectory) isStatement()   {}
func (*MultiInsert) isStatement()       {}
func (*CommentOnDatabase) isStatement() {}
func (*CopyTo) isStatement()            {}
func (*Truncate) isStatement()          {}
func (*Alter) isStatement()             {}
func (*Analyze) isStatement()           {}
func (*Cache) isStatement()             {}
func (*Uncache) isStatement()           {}
func (*Refresh) isStatement()           {}
func (*Show) isStatement()              {}
func (*Describe) isStatement()          {}
func (*AlterDatabase) isStatement()     {}
