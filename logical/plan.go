package logical

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/vector"
)

// Plan is a relational operator with its inputs.
type Plan interface {
	// Output returns the columns of the result. The caller must not change them.
	Output() []Column
	// Fields shows the visitor each expression, defined column and input, and returns the node with what the visitor
	// put in their places.
	Fields(v Visitor) Plan
}

// Scan reads a source. Columns[i] reads the source's column of the same name, whose structs may have more fields.
type Scan struct {
	Source  catalog.Source
	Columns []Column
}

// Values is rows that are already known, as flat vectors. With one row and no columns, it is an absent FROM clause.
type Values struct {
	Rows    *vector.Batch
	Columns []Column
}

// Range counts from Start up to End in a BIGINT column. Step is not 0. With no Partitions, the planner chooses.
type Range struct {
	Start, End, Step int64
	Partitions       int
	Column           Column
}

// Project computes Exprs[i] as Columns[i]. A column keeps its ID only where it is passed through, at most once.
type Project struct {
	Exprs   []Expr
	Columns []Column
	Input   Plan
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Condition Expr
	Input     Plan
}

// Aggregate gives a row for each distinct value of Keys, or with no keys, exactly one row. Columns names the keys and
// then the calls. A key that is a plain column may keep its ID. With no calls, it is DISTINCT.
type Aggregate struct {
	Keys    []Expr
	Calls   []AggregateCall
	Columns []Column
	Input   Plan
}

// AggregateCall applies an aggregate function to a group. count(*) has no arguments. The order of WITHIN GROUP, and
// IGNORE NULLS, reach the function as further arguments.
type AggregateCall struct {
	Function *builtin.Function
	Args     []Expr
	Distinct bool
	// Filter, if set, keeps some of the group's rows.
	Filter Expr
}

// Expand gives, for each row, one row per projection, under new IDs. Grouping sets are an Aggregate over an Expand
// that blanks the absent keys and numbers the sets.
type Expand struct {
	Projections [][]Expr
	Columns     []Column
	Input       Plan
}

// Generate joins each row with the elements of Rows, an array of structs whose fields become Columns. With Outer, a
// row that has no elements is kept, and padded with NULLs.
type Generate struct {
	Rows    Expr
	Outer   bool
	Columns []Column
	Input   Plan
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Sort orders all rows, or with Local, those of each partition.
type Sort struct {
	Keys  []SortKey
	Local bool
	Input Plan
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows, and keeps the next Count.
type Limit struct {
	Count, Offset int64
	Input         Plan
}

// Union is UNION ALL. Its inputs have the types of Columns, by position; Columns have new IDs.
type Union struct {
	Columns []Column
	Inputs  []Plan
}

// SetOperation is INTERSECT or EXCEPT. Its inputs have the types of Columns, by position; Columns have new IDs.
type SetOperation struct {
	Except, All bool
	Columns     []Column
	Left, Right Plan
}

// RepartitionKind is the way that a user asked for rows to be spread.
type RepartitionKind uint8

const (
	// ByHash is REPARTITION and DISTRIBUTE BY: by the hash of the keys, or evenly if there are none.
	ByHash RepartitionKind = iota
	// ByRange is REPARTITION_BY_RANGE.
	ByRange
	// Rebalance is ByHash, with leave to merge and split partitions afterwards.
	Rebalance
	// Shrink is COALESCE: it merges partitions without a shuffle.
	Shrink
)

// Repartition spreads rows over Partitions partitions, or if that is 0, over as many as the planner likes.
type Repartition struct {
	Kind       RepartitionKind
	Partitions int
	Keys       []SortKey
	Input      Plan
}

// CTEID identifies a With or a Recursion within one statement.
type CTEID int32

// With names the rows of Definition for the CTERefs in Body, subqueries included. They all see the same rows.
type With struct {
	ID               CTEID
	Name             string
	Definition, Body Plan
}

// CTERef reads the With or Recursion with its ID, by position, under new column IDs.
type CTERef struct {
	ID      CTEID
	Name    string
	Columns []Column
}

// Recursion gives the rows of Anchor, then those of Step for as long as it has any. A CTERef to ID inside Step reads
// the rows of the step before. Both have the types of Columns, by position; Columns have new IDs.
type Recursion struct {
	ID   CTEID
	Name string
	// MaxLevels, unless it is 0, replaces spark.sql.cteRecursionLevelLimit.
	MaxLevels    int
	Columns      []Column
	Anchor, Step Plan
}
