package format

import (
	"github.com/flint/flint/internal/vector"
)

// Operator is the test that a predicate makes.
type Operator uint8

// The operators. All but IsNull are false for NULL, and compare as vector.Compare does.
const (
	Equal Operator = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	In
	StartsWith
	IsNull
	IsNotNull
)

// Predicate compares a top-level column with constants of its own type.
type Predicate struct {
	Column   string
	Operator Operator
	// Values holds no NULL. It has one row, or any number for In, and is nil for IsNull and IsNotNull.
	Values *vector.Vector
}
