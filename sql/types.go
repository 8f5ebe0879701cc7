package sql

import (
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/types"
)

var simpleTypes = map[string]types.Type{
	"BOOLEAN": types.Boolean, "TINYINT": types.TinyInt, "BYTE": types.TinyInt, "SMALLINT": types.SmallInt,
	"SHORT": types.SmallInt, "INT": types.Int, "INTEGER": types.Int, "BIGINT": types.BigInt, "LONG": types.BigInt,
	"FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Double, "DATE": types.Date, "BINARY": types.Binary,
	"TIMESTAMP": types.Timestamp, "TIMESTAMP_LTZ": types.Timestamp, "TIMESTAMP_NTZ": types.TimestampNTZ,
	"STRING": types.String, "VOID": types.Null, "VARIANT": types.Variant,
}

var intervalUnits = map[string]types.Unit{
	"YEAR": types.Year, "MONTH": types.Month, "DAY": types.Day, "HOUR": types.Hour, "MINUTE": types.Minute,
	"SECOND": types.Second,
}

// dataType reads a type, in which CHAR(n) and VARCHAR(n) are STRING.
func (p *parser) dataType() types.Type {
	t, _ := p.columnType()
	return t
}

// columnType reads a type, and the lengths of the strings in it.
func (p *parser) columnType() (types.Type, *catalog.Chars) {
	defer p.restoreDepth(p.depth)
	p.descend()
	first := p.peek(0)
	if !first.isName() {
		p.fail("a type")
		return types.Null, nil
	}
	p.advance()
	switch first.key {
	case "DECIMAL", "DEC", "NUMERIC":
		return p.decimalType(), nil
	case "TIME":
		return p.timeType(), nil
	case "CHAR", "CHARACTER":
		return types.String, p.chars(first, catalog.Char)
	case "VARCHAR":
		return types.String, p.chars(first, catalog.Varchar)
	case "INTERVAL":
		return p.intervalType(), nil
	case "ARRAY", "MAP", "STRUCT":
		return p.nestedType(first)
	}
	t, known := simpleTypes[first.key]
	switch {
	case !known || p.is("("):
		p.failAt(first, unsupportedType, "there is no type %s", p.textOf(first))
	case t == types.String && p.accept("COLLATE"):
		return p.collation(), nil
	case first.key == "TIMESTAMP" && p.accept("WITHOUT", "TIME", "ZONE"):
		return types.TimestampNTZ, nil
	case first.key == "TIMESTAMP":
		p.timestampEnds = append(p.timestampEnds, first.end)
	}
	return t, nil
}

// collation reads the name of one, and returns the strings that have it.
func (p *parser) collation() types.Type {
	first, name := p.peek(0), p.collationName()
	t, err := collation.Named(name)
	if err != nil {
		p.failAt(first, "COLLATION_INVALID_NAME", "there is no collation %q; collations() lists them",
			strings.Join(name, "."))
	}
	return t
}

func (p *parser) collationName() []string {
	name := []string{p.name()}
	for p.accept(".") {
		name = append(name, p.name())
	}
	return name
}

func (p *parser) chars(keyword token, kind catalog.CharKind) *catalog.Chars {
	if !p.is("(") {
		p.failAt(keyword, "DATATYPE_MISSING_SIZE", "%s needs a length, as in %[1]s(10)", keyword.key)
	}
	return &catalog.Chars{Kind: kind, Length: parenthesized(p, p.integer)}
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

func (p *parser) timeType() types.Type {
	precision, first := types.MaxTimePrecision, p.peek(0)
	if p.is("(") {
		precision = parenthesized(p, p.integer)
	}
	p.accept("WITHOUT", "TIME", "ZONE")
	if precision > types.MaxTimePrecision {
		p.failAt(first, "UNSUPPORTED_TIME_PRECISION", "a time has at most %d digits after the point, not %d",
			types.MaxTimePrecision, precision)
		return types.Null
	}
	return types.Time(precision)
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

func (p *parser) nestedType(keyword token) (types.Type, *catalog.Chars) {
	if keyword.key == "STRUCT" && (p.accept("<>") || p.accept("<", ">")) {
		return types.Struct(), nil
	}
	if !p.accept("<") {
		p.failAt(keyword, "INCOMPLETE_TYPE_DEFINITION", "%s needs what it holds, between < and >", keyword.key)
		return types.Null, nil
	}
	defer p.expect(">")
	switch keyword.key {
	case "ARRAY":
		element, chars := p.columnType()
		return types.Array(element), catalog.NestedChars(chars)
	case "MAP":
		key, keyChars := p.columnType()
		p.expect(",")
		value, valueChars := p.columnType()
		return types.Map(key, value), catalog.NestedChars(keyChars, valueChars)
	}
	fields, chars := p.fields()
	return types.Struct(fields...), chars
}

// fields reads the fields of a struct, or the columns of a schema.
func (p *parser) fields() (types.Schema, *catalog.Chars) {
	var parts []*catalog.Chars
	fields := list(p, func() types.Field {
		name := p.plainName()
		p.accept(":")
		t, chars := p.columnType()
		parts = append(parts, chars)
		p.accept("NOT", "NULL")
		if p.accept("COMMENT") {
			p.string()
		}
		return types.Field{Name: name, Type: t}
	})
	return fields, catalog.NestedChars(parts...)
}
