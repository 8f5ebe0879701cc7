package jdbc

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// PostgreSQL is the dialect of PostgreSQL, through lib/pq or pgx.
var PostgreSQL = &Dialect{
	quoteMark:           `"`,
	fold:                lowerASCII,
	placeholder:         func(n int) string { return "$" + strconv.Itoa(n) },
	maxParameters:       math.MaxUint16,
	hasLimit:            true,
	hasTransactionalDDL: true,
	lockTable:           "LOCK TABLE %s IN EXCLUSIVE MODE",
	typeNames:           postgreSQLTypeNames,
	describe:            describePostgreSQL,
	storesUTF8:          postgreSQLStoresUTF8,
	isMissing:           isUndefinedTable,
	parameter:           postgreSQLParameter,
}

//exhaustive:ignore // any other type is refused
var postgreSQLTypeNames = map[types.Kind]string{
	types.KindBoolean: "boolean", types.KindTinyInt: "smallint", types.KindSmallInt: "smallint", types.KindInt: "integer",
	types.KindBigInt: "bigint", types.KindFloat: "real", types.KindDouble: "double precision", types.KindDecimal: "numeric",
	types.KindString: "text", types.KindBinary: "bytea", types.KindDate: "date", types.KindTimestamp: "timestamptz",
	types.KindTimestampNTZ: "timestamp",
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// postgreSQLTypes has the types that PostgreSQL compares as Flint does, each with the one that its parameters get. Both
// put NaN last and equal to itself, and take -0 for 0.
var postgreSQLTypes = map[string]struct {
	flint     types.Type
	parameter string
}{
	"BOOL": {types.Boolean, "boolean"}, "INT2": {types.SmallInt, "bigint"}, "INT4": {types.Int, "bigint"},
	"INT8": {types.BigInt, "bigint"}, "FLOAT4": {types.Float, "float8"}, "FLOAT8": {types.Double, "float8"},
	"BYTEA": {types.Binary, "bytea"}, "DATE": {types.Date, "date"}, "TIMESTAMPTZ": {types.Timestamp, "timestamptz"},
	"TIMESTAMP": {types.TimestampNTZ, "timestamp"},
}

func describePostgreSQL(c *column, found *sql.ColumnType) {
	name := found.DatabaseTypeName()
	if known, ok := postgreSQLTypes[name]; ok {
		c.Type = known.flint
		c.cast = "::" + known.parameter
		c.isComparable = true
		c.isDivisible = c.Type != types.Boolean && c.Type != types.Binary
		if c.Type == types.Float {
			c.value += "::float8" // drivers read its digits as a double, and so would round twice
		}
		return
	}
	if name == "NUMERIC" {
		c.setDecimal(found.DecimalSize())
		c.cast = "::numeric"
		c.isComparable = !c.isRounded
		c.isDivisible = true
		return
	}
	c.Type = types.String
	c.cast = "::text"
	c.collation = ` COLLATE "C"`
	// CHAR is read with its padding, which PostgreSQL's comparisons pass over.
	c.isComparable = name != "BPCHAR"
	if name != "TEXT" && name != "VARCHAR" && name != "BPCHAR" {
		c.value += "::text"
	}
}

func postgreSQLStoresUTF8(ctx context.Context, conn *sql.Conn) (bool, error) {
	var encoding string
	err := conn.QueryRowContext(ctx, "SHOW server_encoding").Scan(&encoding)
	return encoding == "UTF8", err
}

func isUndefinedTable(err error) bool { return sqlState(err) == "42P01" }

// postgreSQLParameter gives floats and times as text, since drivers differ in what they make of infinities and zones.
func postgreSQLParameter(values *vector.Vector, row int) (any, error) {
	switch values.Type {
	case types.Float, types.Double:
		value := values.Floating(row)
		if math.IsInf(value, 1) {
			return "Infinity", nil
		}
		if math.IsInf(value, -1) {
			return "-Infinity", nil
		}
		return strconv.FormatFloat(value, 'g', -1, 64), nil
	case types.Date:
		return postgreSQLTime(timeAt(values, row), "-01-02"), nil
	case types.TimestampNTZ:
		return postgreSQLTime(timeAt(values, row), "-01-02 15:04:05.999999"), nil
	case types.Timestamp:
		return postgreSQLTime(timeAt(values, row), "-01-02 15:04:05.999999-07"), nil
	}
	return plainParameter(values, row)
}

// postgreSQLTime writes the year, and then a layout. PostgreSQL has no year 0.
func postgreSQLTime(t time.Time, afterYear string) string {
	if t.Year() < 1 {
		return fmt.Sprintf("%04d%s BC", 1-t.Year(), t.Format(afterYear))
	}
	return fmt.Sprintf("%04d%s", t.Year(), t.Format(afterYear))
}
