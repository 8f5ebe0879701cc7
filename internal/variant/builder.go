package variant

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/decimal"
)

// Builder encodes one value after another, each from its parts in the order of its JSON. The zero Builder is ready.
// It keeps its first error for Finish.
type Builder struct {
	// AllowDuplicates lets the last of an object's fields of one name count. Otherwise they are an error.
	AllowDuplicates bool

	value []byte
	// items are those of the objects and arrays that have begun and not ended.
	items []item
	depth int
	err   error
	// known outlasts a value, as the next one mostly has the same names. used lists those of this one, by id.
	known   map[string]*name
	used    []*name
	scratch []byte
}

type name struct {
	text string
	// id holds only while used has the name there.
	id int
}

type item struct {
	name *name // nil in an array
	at   int
}

// Mark is where an object or an array began.
type Mark struct{ at, items int }

// Reset drops what has been built.
func (b *Builder) Reset() {
	const mostKept = 4096
	if len(b.known) > mostKept {
		b.known = nil
	}
	b.value, b.items, b.used = b.value[:0], b.items[:0], b.used[:0]
	b.depth, b.err = 0, nil
}

// Finish appends the value as a row of a vector, and resets the builder.
func (b *Builder) Finish(dst []byte) ([]byte, error) {
	defer b.Reset()
	size := 0
	for _, n := range b.used {
		size += len(n.text)
	}
	if b.err != nil {
		return dst, b.err
	}
	if max(size, len(b.value)) > MaxBytes {
		return dst, errTooLarge
	}
	width := widthOf(max(size, len(b.used)))
	dst = append(dst, byte(version|(width-1)<<6))
	dst = appendUnsigned(dst, len(b.used), width)
	offset := 0
	for _, n := range b.used {
		dst = appendUnsigned(dst, offset, width)
		offset += len(n.text)
	}
	dst = appendUnsigned(dst, offset, width)
	for _, n := range b.used {
		dst = append(dst, n.text...)
	}
	return append(dst, b.value...), nil
}

func widthOf(largest int) int { return max(1, (bits.Len(uint(largest))+7)/8) }

func appendUnsigned(dst []byte, n, width int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(n))[:len(dst)+width]
}

func (b *Builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// primitive adds a header, and as many of the low bytes of a number as the type has.
func (b *Builder) primitive(info byte, number uint64) {
	b.value = append(b.value, info<<2)
	b.value = binary.LittleEndian.AppendUint64(b.value, number)[:len(b.value)+int(primitives[info].size)]
}

// Null adds a null.
func (b *Builder) Null() { b.primitive(typeNull, 0) }

// Bool adds true or false.
func (b *Builder) Bool(value bool) {
	if value {
		b.primitive(typeTrue, 0)
	} else {
		b.primitive(typeFalse, 0)
	}
}

// Integer adds an integer, in as few bytes as hold it.
func (b *Builder) Integer(n int64) {
	switch n {
	case int64(int8(n)):
		b.primitive(typeInt8, uint64(n))
	case int64(int16(n)):
		b.primitive(typeInt16, uint64(n))
	case int64(int32(n)):
		b.primitive(typeInt32, uint64(n))
	default:
		b.primitive(typeInt64, uint64(n))
	}
}

// Double adds a double.
func (b *Builder) Double(value float64) { b.primitive(typeDouble, math.Float64bits(value)) }

// Decimal adds a decimal, whose digits and scale are at most 38.
func (b *Builder) Decimal(digits decimal.Int128, scale int) {
	info := byte(typeDecimal16)
	if scale <= 9 && digits.Fits(9) {
		info = typeDecimal4
	} else if scale <= 18 && digits.Fits(18) {
		info = typeDecimal8
	}
	end := len(b.value) + 1 + int(primitives[info].size)
	b.value = append(b.value, info<<2, byte(scale))
	b.value = binary.LittleEndian.AppendUint64(b.value, digits.Lo)
	b.value = binary.LittleEndian.AppendUint64(b.value, uint64(digits.Hi))[:end]
}

// String adds a string.
func (b *Builder) String(text []byte) {
	if len(text) <= longestShort {
		b.value = append(b.value, byte(len(text)<<2|basicShortString))
	} else {
		b.primitive(typeLongString, uint64(len(text)))
	}
	b.value = append(b.value, text...)
}

// UUID adds a UUID.
func (b *Builder) UUID(id [16]byte) { b.value = append(append(b.value, typeUUID<<2), id[:]...) }

// Value adds a copy of a value.
func (b *Builder) Value(v Value) {
	if !v.isNested() {
		b.value = append(b.value, v.data[:v.size()]...)
		return
	}
	items, mark := v.Items(), b.Begin()
	isObject := v.Kind() == Object
	for i := range items.Len {
		if isObject {
			b.Field(items.Name(i))
		} else {
			b.Element()
		}
		b.Value(items.At(i))
	}
	if isObject {
		b.EndObject(mark)
	} else {
		b.EndArray(mark)
	}
}

// Begin starts an object or an array.
func (b *Builder) Begin() Mark {
	b.depth++
	if b.depth > MaxDepth {
		b.fail(errTooDeep)
	}
	return Mark{len(b.value), len(b.items)}
}

// Element comes before each value in an array.
func (b *Builder) Element() { b.items = append(b.items, item{at: len(b.value)}) }

// Field comes before each value in an object.
func (b *Builder) Field(text []byte) {
	n := b.known[string(text)]
	if n == nil {
		if b.known == nil {
			b.known = map[string]*name{}
		}
		n = &name{text: string(text)}
		b.known[n.text] = n
	}
	if n.id >= len(b.used) || b.used[n.id] != n {
		n.id = len(b.used)
		b.used = append(b.used, n)
	}
	b.items = append(b.items, item{n, len(b.value)})
}

// EndArray ends the array that began at a mark.
func (b *Builder) EndArray(m Mark) { b.end(m, b.items[m.items:], 0) }

// EndObject ends the object that began at a mark. Its values stay in the order in which they came.
func (b *Builder) EndObject(m Mark) {
	fields := b.items[m.items:]
	slices.SortFunc(fields, func(x, y item) int {
		if x.name == y.name {
			return y.at - x.at
		}
		return CompareNames(x.name.text, y.name.text)
	})
	kept, largestID := fields[:0], 0
	for _, field := range fields {
		if len(kept) == 0 || kept[len(kept)-1].name != field.name {
			kept = append(kept, field)
			largestID = max(largestID, field.name.id)
		} else if !b.AllowDuplicates && b.err == nil {
			b.err = ErrDuplicateKey.Errorf("an object has the name %.60q twice", field.name.text)
		}
	}
	b.end(m, kept, widthOf(largestID))
}

// end puts the header before the values. An array has no ids, and so no width of them.
func (b *Builder) end(m Mark, items []item, idWidth int) {
	b.items = b.items[:m.items]
	b.depth--
	size := len(b.value) - m.at
	if size > MaxBytes {
		b.fail(errTooLarge)
	}
	if b.err != nil {
		return
	}
	offsetWidth, countWidth, isLarge := widthOf(size), 1, 0
	if len(items) > mostSmallFields {
		countWidth, isLarge = 4, 1
	}
	header := (isLarge<<2|(offsetWidth-1))<<2 | basicArray
	if idWidth > 0 {
		header = (isLarge<<4|(idWidth-1)<<2|(offsetWidth-1))<<2 | basicObject
	}
	head := appendUnsigned(append(b.scratch[:0], byte(header)), len(items), countWidth)
	for i := 0; idWidth > 0 && i < len(items); i++ {
		head = appendUnsigned(head, items[i].name.id, idWidth)
	}
	for _, it := range items {
		head = appendUnsigned(head, it.at-m.at, offsetWidth)
	}
	b.scratch = appendUnsigned(head, size, offsetWidth)
	b.value = slices.Insert(b.value, m.at, b.scratch...)
}

// AppendRow appends a value, which may be a part of another, as a row of a vector. It needs an idle builder. A part
// does not take along names that would dwarf it, so that the parts of a value are together in proportion to the whole.
func (b *Builder) AppendRow(dst []byte, v Value) ([]byte, error) {
	const fewBytes = 256
	metadata, value := v.Parts()
	if !v.isNested() {
		metadata = noNames
	} else if len(metadata) > fewBytes+4*len(value) {
		b.Value(v)
		return b.Finish(dst)
	}
	return append(append(dst, metadata...), value...), nil
}
