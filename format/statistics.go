package format

import (
	"github.com/flint/flint/internal/vector"
)

// Statistics are estimates, for planning only.
type Statistics struct {
	Rows float64
	// Columns follows the schema, or is nil if nothing is known of them.
	Columns []ColumnStatistics
}

// ColumnStatistics are estimates for one column. A zero field is unknown.
type ColumnStatistics struct {
	Distinct float64
	Nulls    float64
	// Width is the mean length of a string, in bytes.
	Width float64
	// Min and Max are constants of the column's type.
	Min, Max *vector.Vector
}
