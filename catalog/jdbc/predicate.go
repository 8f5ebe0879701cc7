package jdbc

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// maxListed is the most values in an IN that is sent.
const maxListed = 900

// Accepts implements catalog.Selective.
func (s *Source) Accepts(p format.Predicate) bool {
	if !s.table.pushesPredicates {
		return false
	}
	if p.Values == nil {
		return true
	}
	c := s.columns[p.Column]
	if !c.isComparable || !p.Values.Type.Equal(c.Type) || p.Values.Len() == 0 || p.Values.Len() > maxListed {
		return false
	}
	for row := range p.Values.Len() {
		if !isPortable(p.Values, row) {
			return false
		}
	}
	return true
}

// isPortable reports false for a constant that a database might refuse.
func isPortable(values *vector.Vector, row int) bool {
	switch values.Type {
	case types.String:
		return utf8.Valid(values.Bytes(row)) && bytes.IndexByte(values.Bytes(row), 0) < 0
	case types.Date, types.Timestamp, types.TimestampNTZ:
		year := timeAt(values, row).Year()
		return 1 <= year && year <= 9999
	}
	return true
}

var comparisons = [...]string{
	format.NotEqual: " <> ", format.Less: " < ", format.LessOrEqual: " <= ", format.Greater: " > ", format.GreaterOrEqual: " >= ",
}

// condition returns the SQL of a predicate that the source accepts.
func (c *column) condition(p format.Predicate, bound *parameters) (string, error) {
	switch p.Operator {
	case format.IsNull:
		return c.value + " IS NULL", nil
	case format.IsNotNull:
		return c.value + " IS NOT NULL", nil
	case format.StartsWith:
		prefix := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(string(p.Values.Bytes(0)))
		return c.value + c.collation + " LIKE " + bound.bind(prefix+"%") + c.cast, nil
	}
	constants := make([]string, p.Values.Len())
	for row := range constants {
		value, err := bound.dialect.parameter(p.Values, row)
		if err != nil {
			return "", err
		}
		constants[row] = bound.bind(value) + c.cast
	}
	if p.Operator == format.Equal || p.Operator == format.In {
		// The column keeps its collation, so that its index serves. Strings with the same bytes are equal in all of them,
		// and the scan drops any others.
		return c.value + " IN (" + strings.Join(constants, ", ") + ")", nil
	}
	return c.value + c.collation + comparisons[p.Operator] + constants[0], nil
}
