package unresolved

// Modify is UPDATE, DELETE or MERGE. The first two have no Source, and one clause, for the rows that are Matched.
type Modify struct {
	Table []string
	// Alias, if it is not empty, hides the name of the table.
	Alias string
	// With, if set, names queries for the whole statement. It has no Body.
	With   *With
	Source Plan
	// On is the condition after ON or WHERE. It is nil for every row. OnText is the same as it was written, if it was.
	On     Expr
	OnText string
	// Clauses are tried in order, and a row takes the first that applies.
	Clauses []Clause
	// EvolvesSchema gives the table the columns that the clauses set and it lacks.
	EvolvesSchema bool
}

// Match says which rows a Clause is for.
type Match uint8

const (
	// Matched is the rows of the table for which the condition holds.
	Matched Match = iota
	// NotMatched is the rows of the source that match none of the table.
	NotMatched
	// NotMatchedBySource is the rows of the table that match none of the source.
	NotMatchedBySource
)

// Action is what a Clause does.
type Action uint8

// The actions. InsertRow goes with NotMatched, and the others do not.
const (
	UpdateRow Action = iota
	DeleteRow
	InsertRow
)

// Clause is WHEN ... THEN ... in a MERGE.
type Clause struct {
	Match Match
	// Condition may be nil.
	Condition Expr
	Action    Action
	// Star, in place of Set, gives each column the source's column of the same name.
	Star bool
	Set  []Assignment
}

// Assignment gives a value to a column, or to a field inside one. Column may start with the table's name or alias.
type Assignment struct {
	Column []string
	Value  Expr
}

func (*Modify) isStatement() {}
