package sql

import "github.com/flint/flint/types"

var simpleTypes = map[string]types.Type{
	"BOOLEAN": types.Boolean, "TINYINT": types.TinyInt, "BYTE": types.TinyInt, "SMALLINT": types.SmallInt,
	"SHORT": types.SmallInt, "INT": types.Int, "INTEGER": types.Int, "BIGINT": types.BigInt, "LONG": types.BigInt,
	"FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Double, "DATE": types.Date, "BINARY": types.Binary,
	"TIMESTAMP": types.Timestamp, "TIMESTAMP_LTZ": types.Timestamp, "TIMESTAMP_NTZ": types.TimestampNTZ,
	"STRING": types.String, "VOID": types.Null,
}

var intervalUnits = map[string]types.Unit{
	"YEAR": types.Year, "MONTH": types.Month, "DAY": types.Day, "HOUR": types.Hour, "MINUTE": types.Minute,
	"SECOND": types.Second,
}

func (p *parser) dataType() types.Type {
	defer p.restoreDepth(p.depth)
	p.descend()
	first := p.peek(0)
	if !first.isName() {
		p.fail("a type")
		return types.Null
	}
	p.advance()
	switch first.key {
	case "DECIMAL", "DEC", "NUMERIC":
		return p.decimalType()
	case "CHAR", "CHARACTER", "VARCHAR":
		if !p.is("(") {
			p.failAt(first, "DATATYPE_MISSING_SIZE", "%s needs a length, as in %[1]s(10)", first.key)
		}
		parenthesized(p, p.integer)
		return types.String
	case "INTERVAL":
		return p.intervalType()
	case "ARRAY", "MAP", "STRUCT":
		return p.nestedType(first)
	}
	t, known := simpleTypes[first.key]
	switch {
	case !known || p.is("("):
		p.failAt(first, unsupportedType, "there is no type %s", p.textOf(first))
	case p.is("COLLATE"):
		p.unsupported("collations")
	case first.key == "TIMESTAMP" && p.accept("WITHOUT", "TIME", "ZONE"):
		return types.TimestampNTZ
	}
	return t
}

func (p *parser) decimalType() types.Type {
	precision, scale := 10, 0
	first := p.peek(0)
	if p.accept("(") {
		if precision = p.integer(); p.accept(",") {
			scale = p.integer()
		}
		p.expect(")")
	}
	switch {
	case precision > types.MaxPrecision:
		p.failAt(first, precisionTooLarge, "a decimal has at most %d digits, not %d", types.MaxPrecision, precision)
	case precision < 1 || scale > precision:
		p.failAt(first, unsupportedType, "there is no type DECIMAL(%d,%d)", precision, scale)
	default:
		return types.Decimal(precision, scale)
	}
	return types.Null
}

func (p *parser) intervalType() types.Type {
	first, ok := intervalUnits[p.peek(0).key]
	if !ok {
		return types.CalendarInterval
	}
	p.advance()
	if !p.accept("TO") {
		return types.Interval(first, first)
	}
	last, ok := intervalUnits[p.peek(0).key]
	if !ok || !isUnitRange(first, last) {
		p.fail("a smaller unit of the same kind")
		return types.Null
	}
	p.advance()
	return types.Interval(first, last)
}

func isUnitRange(first, last types.Unit) bool {
	return first < last && (first <= types.Month) == (last <= types.Month)
}

func (p *parser) nestedType(keyword token) types.Type {
	if keyword.key == "STRUCT" && (p.accept("<>") || p.accept("<", ">")) {
		return types.Struct()
	}
	if !p.accept("<") {
		p.failAt(keyword, "INCOMPLETE_TYPE_DEFINITION", "%s needs what it holds, between < and >", keyword.key)
		return types.Null
	}
	defer p.expect(">")
	switch keyword.key {
	case "ARRAY":
		return types.Array(p.dataType())
	case "MAP":
		key := p.dataType()
		p.expect(",")
		return types.Map(key, p.dataType())
	}
	return types.Struct(list(p, p.field)...)
}

func (p *parser) field() types.Field {
	name := p.plainName()
	p.accept(":")
	field := types.Field{Name: name, Type: p.dataType()}
	p.accept("NOT", "NULL")
	if p.accept("COMMENT") {
		p.string()
	}
	return field
}
