package jdbc

import (
	"bytes"
	"database/sql"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Generic is the dialect of a database of which nothing is known, but that it takes names in double quotes and ? for a
// parameter. Only its integers are trusted to compare as Flint's do.
var Generic = newGeneric(`"`, "TEXT", "BLOB", "TIMESTAMP", cautiousParameter)

// MySQL is Generic with MySQL's quotes, and its names for the types that have no small limit.
var MySQL = newGeneric("`", "LONGTEXT", "LONGBLOB", "DATETIME(6)", genericParameter)

func newGeneric(quoteMark, text, binary, timestamp string, parameter func(*vector.Vector, int) (any, error)) *Dialect {
	//exhaustive:ignore // any other type is refused
	typeNames := map[types.Kind]string{
		types.KindBoolean: "BOOLEAN", types.KindTinyInt: "SMALLINT", types.KindSmallInt: "SMALLINT", types.KindInt: "INTEGER",
		types.KindBigInt: "BIGINT", types.KindFloat: "DOUBLE PRECISION", types.KindDouble: "DOUBLE PRECISION",
		types.KindDecimal: "DECIMAL", types.KindString: text, types.KindBinary: binary, types.KindDate: "DATE",
		types.KindTimestamp: timestamp, // not one without a zone, which a driver might move to its own
	}
	return &Dialect{
		quoteMark:     quoteMark,
		fold:          func(name string) string { return name },
		placeholder:   func(int) string { return "?" },
		maxParameters: 999, // the limit of SQLite before 3.32
		typeNames:     typeNames,
		describe:      describeGeneric,
		isMissing:     func(error) bool { return true },
		parameter:     parameter,
	}
}

// describeGeneric takes the widest type that a name may stand for: SQLite's INT has 64 bits, and so has its REAL.
func describeGeneric(c *column, found *sql.ColumnType) {
	name, size, _ := strings.Cut(strings.ToUpper(found.DatabaseTypeName()), "(")
	name, isUnsigned := strings.CutPrefix(strings.TrimSpace(name), "UNSIGNED ")
	switch name {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT", "INT2", "INT4", "INT8":
		if isUnsigned && name == "BIGINT" {
			c.Type = types.Decimal(20, 0)
			return
		}
		c.Type = types.BigInt
		c.isComparable = true
		c.isDivisible = true
		c.takesBoolean = name == "TINYINT"
	case "BOOL", "BOOLEAN":
		c.Type = types.Boolean
	case "REAL", "FLOAT", "FLOAT4", "FLOAT8", "DOUBLE", "DOUBLE PRECISION":
		c.Type = types.Double
	case "DECIMAL", "NUMERIC", "NUMBER":
		c.setDecimal(decimalSize(found, size))
	case "BINARY", "VARBINARY", "BLOB", "TINYBLOB", "MEDIUMBLOB", "LONGBLOB", "BYTEA", "BIT":
		c.Type = types.Binary
	case "DATE":
		c.Type = types.Date
		c.isDivisible = true
	case "TIMESTAMP", "TIMESTAMPTZ", "DATETIME":
		c.Type = types.Timestamp
	case "TIMESTAMP_NTZ":
		c.Type = types.TimestampNTZ
	default:
		c.Type = types.String
	}
}

// decimalSize asks the driver, and then reads what follows the parenthesis in the type's name, as SQLite gives that.
func decimalSize(found *sql.ColumnType, size string) (precision, scale int64, ok bool) {
	precision, scale, ok = found.DecimalSize()
	if ok {
		return precision, scale, true
	}
	first, second, _ := strings.Cut(strings.TrimSuffix(size, ")"), ",")
	precision, precisionErr := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
	scale, scaleErr := strconv.ParseInt(strings.TrimSpace(second), 10, 64)
	return precision, scale, precisionErr == nil && scaleErr == nil
}

// cautiousParameter refuses a decimal that would lose digits in SQLite, which keeps it as a double.
func cautiousParameter(values *vector.Vector, row int) (any, error) {
	const exactDigits = 15
	if values.Type.Kind() == types.KindDecimal {
		digits := values.Unscaled(row).Abs().Append(nil, 0)
		if len(bytes.TrimRight(digits, "0")) > exactDigits {
			return nil, types.UnsupportedFeature.Errorf("a decimal of over %d digits cannot be written to this database, which might round it",
				exactDigits)
		}
	}
	return genericParameter(values, row)
}

func genericParameter(values *vector.Vector, row int) (any, error) {
	switch values.Type {
	case types.Float, types.Double:
		if math.IsNaN(values.Floating(row)) {
			return nil, types.UnsupportedFeature.Errorf("NaN cannot be written to this database, which might store NULL for it")
		}
		return values.Floating(row), nil
	case types.Date:
		return timeAt(values, row).Format(time.DateOnly), nil // a driver might move a time.Time to another day
	case types.Timestamp:
		return timeAt(values, row), nil
	}
	return plainParameter(values, row)
}
