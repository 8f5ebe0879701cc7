package jdbc

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Dialect is what differs between databases.
type Dialect struct {
	quoteMark string
	// fold returns the name that an identifier without quotes stands for.
	fold func(string) string
	// placeholder returns the text of a parameter, counted from 1.
	placeholder   func(int) string
	maxParameters int
	hasLimit      bool
	// hasTransactionalDDL is set if a rollback undoes CREATE TABLE and DROP TABLE.
	hasTransactionalDDL bool
	// lockTable, if set, is the format of a statement that keeps other writers from a table until the transaction ends.
	lockTable string
	// typeNames has the types of a new table's columns. That of a decimal lacks its precision and scale.
	typeNames map[types.Kind]string

	// describe completes a column, from what the driver says of it.
	describe func(c *column, found *sql.ColumnType)
	// storesUTF8, if set, asks whether the bytes of the database's strings are those that Flint gets.
	storesUTF8 func(context.Context, *sql.Conn) (bool, error)
	// isMissing reports whether the error of a query may mean that its table does not exist.
	isMissing func(error) bool
	// parameter returns a row that is not NULL as the driver is to get it.
	parameter func(values *vector.Vector, row int) (any, error)
}

func (d *Dialect) quote(name string) string {
	return d.quoteMark + strings.ReplaceAll(name, d.quoteMark, d.quoteMark+d.quoteMark) + d.quoteMark
}

// column is one of a table, with how it is read and compared.
type column struct {
	types.Field
	// value is the SQL that gives what Flint reads.
	value string
	// isComparable is set if the database compares value with a parameter exactly as Flint compares what it reads.
	isComparable bool
	// isDivisible is set if the database's own order, whatever that is, puts each value on one side of a bound.
	isDivisible bool
	// cast follows a parameter that is compared with value, and collation follows value where it is ordered.
	cast, collation string
	// isRounded is set if the database may hold more digits than the type has.
	isRounded bool
	// takesBoolean is set for an integer that may have been declared BOOLEAN, as in MySQL.
	takesBoolean bool
	// zone is set if the database holds times on a wall clock, which Flint reads as instants in that zone.
	zone *time.Location
}

// storedType returns the type of the values as the database holds them.
func (c *column) storedType() types.Type {
	if c.zone != nil {
		return types.TimestampNTZ
	}
	return c.Type
}

// setDecimal gives a column Spark's type for a decimal. That has 18 digits on the right if the database sets no bound.
func (c *column) setDecimal(precision, scale int64, isKnown bool) {
	const maxDeclared = 1000 // drivers give a larger number for a column that has none
	switch {
	case !isKnown || precision < 1 || precision > maxDeclared || scale < 0 || scale > precision:
		c.Type = types.Decimal(types.MaxPrecision, 18)
		c.isRounded = true
	case precision > types.MaxPrecision:
		c.Type = types.Decimal(types.MaxPrecision, int(max(scale-(precision-types.MaxPrecision), 0)))
		c.isRounded = true
	default:
		c.Type = types.Decimal(int(precision), int(scale))
	}
}

// parameters collects those of one statement, which must be bound in the order of its text.
type parameters struct {
	dialect *Dialect
	values  []any
}

// bind returns the placeholder of a new parameter.
func (p *parameters) bind(value any) string {
	p.values = append(p.values, value)
	return p.dialect.placeholder(len(p.values))
}

const secondsPerDay = 24 * 60 * 60

// timeAt returns a date or a timestamp of either kind, in UTC.
func timeAt(values *vector.Vector, row int) time.Time {
	if values.Type == types.Date {
		return time.Unix(values.Integer(row)*secondsPerDay, 0).UTC()
	}
	return time.UnixMicro(values.Integer(row)).UTC()
}

// plainParameter returns a value of a type that all databases take alike. A decimal is text, which loses no digit.
func plainParameter(values *vector.Vector, row int) (any, error) {
	switch t := values.Type; {
	case t == types.Boolean:
		return values.Bool(row), nil
	case t.IsInteger():
		return values.Integer(row), nil
	case t.Kind() == types.KindDecimal:
		return string(values.Unscaled(row).Append(nil, t.Scale())), nil
	case t.Kind() == types.KindString:
		return string(values.Bytes(row)), nil
	case t == types.Binary:
		return append([]byte{}, values.Bytes(row)...), nil // a nil slice would be NULL
	}
	return nil, types.InternalError.Errorf("a %s cannot be a parameter", values.Type)
}
