package unresolved

import "github.com/flint/flint/types"

// Late is SQL that can be parsed only when it runs, since a name or a literal in it is a parameter's or a variable's value.
// It is a plan if it is a query, and otherwise a statement.
type Late struct {
	sited
	Text string
	// FirstParameter is the position of the first ? in the text, which may be a part of a script.
	FirstParameter int
}

// Declare is DECLARE VARIABLE.
type Declare struct {
	Names   [][]string
	Replace bool
	// Type is nil for that of Default, which is nil for NULL.
	Type    *types.Type
	Default Expr
}

// SetVariables is SET VAR. Its variables take the columns of the one row of a query, or NULL if there is none.
type SetVariables struct {
	Names [][]string
	Query Plan
}

// DropVariable is DROP TEMPORARY VARIABLE.
type DropVariable struct {
	Name     []string
	IfExists bool
}

// ExecuteImmediate runs the statement that a string holds. Its arguments may have aliases.
type ExecuteImmediate struct {
	Text  Expr
	Into  [][]string
	Using []Expr
}

func (*Late) isPlan()                  {}
func (*Late) isStatement()             {}
func (*Declare) isStatement()          {}
func (*SetVariables) isStatement()     {}
func (*DropVariable) isStatement()     {}
func (*ExecuteImmediate) isStatement() {}
