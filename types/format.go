package types

import "fmt"

var unitNames = [...]string{Year: "year", Month: "month", Day: "day", Hour: "hour", Minute: "minute", Second: "second"}

// String returns the unit's name in lower case.
func (u Unit) String() string { return unitNames[u] }

// String returns the type as Spark's typeof writes it: decimal(5,2), array<int>, interval day to second.
func (t Type) String() string {
	switch t.kind {
	case KindNull:
		return "void"
	case KindBoolean:
		return "boolean"
	case KindTinyInt:
		return "tinyint"
	case KindSmallInt:
		return "smallint"
	case KindInt:
		return "int"
	case KindBigInt:
		return "bigint"
	case KindFloat:
		return "float"
	case KindDouble:
		return "double"
	case KindString:
		if t.HasCollation() {
			return "string collate " + t.Collation()
		}
		return "string"
	case KindBinary:
		return "binary"
	case KindDate:
		return "date"
	case KindTimestamp:
		return "timestamp"
	case KindTimestampNTZ:
		return "timestamp_ntz"
	case KindCalendarInterval:
		return "interval"
	case KindVariant:
		return "variant"
	case KindTime:
		return fmt.Sprintf("time(%d)", t.Precision())
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision(), t.Scale())
	case KindYearMonthInterval, KindDayTimeInterval:
		first, last := t.Units()
		if first == last {
			return "interval " + first.String()
		}
		return "interval " + first.String() + " to " + last.String()
	case KindArray:
		return "array<" + t.Element().String() + ">"
	case KindMap:
		return "map<" + t.Key().String() + "," + t.Element().String() + ">"
	case KindStruct:
		return t.Fields().String()
	}
	return fmt.Sprintf("kind %d", t.kind)
}
