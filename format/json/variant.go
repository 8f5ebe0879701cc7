package json

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// VariantParser makes variants of JSON. It serves one goroutine.
type VariantParser struct {
	builder variant.Builder
	cursor  cursor
	row     []byte
}

// NewVariantParser returns a parser that takes the last of an object's fields of one name, or else refuses the object.
func NewVariantParser(allowDuplicateKeys bool) *VariantParser {
	return &VariantParser{builder: variant.Builder{AllowDuplicates: allowDuplicateKeys}}
}

// Append appends the variant of a text in strict JSON. As in Spark, only the first value of the text counts.
func (p *VariantParser) Append(dst, data []byte) ([]byte, error) {
	c := &p.cursor
	*c = cursor{data: data, scratch: c.scratch, syntax: syntax{noSingleQuotes: true, noNumberWords: true}}
	first := c.peek()
	p.add(c)
	if c.at < len(data) && !endsValue(first, data[c.at:]) {
		c.expected("the end")
	}
	if c.fault != "" {
		p.builder.Reset()
		return dst, types.ErrorClass("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION").Errorf(
			"%.60q is not JSON: %s; try_parse_json gives NULL instead", data, c.fault)
	}
	return p.builder.Finish(dst)
}

// endsValue reports whether some text may follow a whole value that starts with a byte.
func endsValue(first byte, rest []byte) bool {
	switch next, _ := utf8.DecodeRune(rest); first {
	case '{', '[', '"':
		return true
	case 't', 'f', 'n':
		return !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '_'
	default:
		return next == ' ' || next == '\t' || next == '\n' || next == '\r'
	}
}

// add gives the builder the value that is next.
func (p *VariantParser) add(c *cursor) {
	b := &p.builder
	switch c.peek() {
	case '"', '\'':
		b.String(c.string())
	case '{':
		mark := b.Begin()
		for more := c.enter('}'); more; more = c.more('}') {
			b.Field(c.key())
			p.add(c)
		}
		b.EndObject(mark)
	case '[':
		mark := b.Begin()
		for more := c.enter(']'); more; more = c.more(']') {
			b.Element()
			p.add(c)
		}
		b.EndArray(mark)
	default:
		p.addScalar(c.scalar())
	}
}

// addScalar makes a number an integer if it can, else a decimal, and a double only if it is too long or has an
// exponent.
func (p *VariantParser) addScalar(kind token, written []byte) {
	b := &p.builder
	switch kind {
	case null:
		b.Null()
		return
	case boolean:
		b.Bool(written[0] == 't')
		return
	case integer:
		if number, ok := text.ParseInteger(written); ok {
			b.Integer(number)
			return
		}
	}
	if digits, scale, ok := decimal.ParsePlain(written); ok {
		b.Decimal(decimal.FromInt64(digits), scale)
		return
	}
	if !bytes.ContainsAny(written, "eE") {
		digits, scale, err := decimal.ParseExact(written)
		if err == nil && scale >= 0 && scale <= types.MaxPrecision && digits.Fits(types.MaxPrecision) {
			b.Decimal(digits, scale)
			return
		}
	}
	value, _ := cast.ParseFloat(written, 64)
	b.Double(value)
}

// setVariant reads the next value into a row, and reports whether a variant can hold it.
func (p *parser) setVariant(v *vector.Vector, row int) bool {
	if p.variants == nil {
		p.variants = NewVariantParser(p.format.allowDuplicateKeys)
	}
	p.variants.add(&p.cursor)
	encoded, err := p.variants.builder.Finish(p.variants.row[:0])
	p.variants.row = encoded
	if err != nil || p.fault != "" {
		return false
	}
	v.SetBytes(row, encoded)
	return true
}

// useVariantColumn settles the schema under the option singleVariantColumn.
func (f *decoding) useVariantColumn() error {
	column := types.Field{Name: f.variantColumn, Type: types.Variant}
	if f.Schema == nil {
		f.Schema = types.Schema{column}
	}
	isOther := func(field types.Field) bool { return field != column && field.Name != f.Settings.CorruptColumn }
	if !slices.Contains(f.Schema, column) || slices.ContainsFunc(f.Schema, isOther) {
		return types.ErrorClass("INVALID_SINGLE_VARIANT_COLUMN").Errorf(
			"with singleVariantColumn, the schema must be `%s` VARIANT, not %s", column.Name, f.Schema)
	}
	return nil
}

// wholeRecord reads the next value into the only column.
func (p *parser) wholeRecord() {
	if columns := p.root.children; len(columns) > 0 && columns[0].Vector != nil {
		p.value(columns[0], p.rows.Len)
	} else {
		p.skip()
	}
}
