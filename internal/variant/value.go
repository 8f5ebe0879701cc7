package variant

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/flint/flint/internal/decimal"
)

// A value starts with a header: its two low bits are the basic type, and the rest a primitive type, the length of a
// short string, or the widths of the numbers in an object or array.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The primitive types.
const (
	typeNull = iota
	typeTrue
	typeFalse
	typeInt8
	typeInt16
	typeInt32
	typeInt64
	typeDouble
	typeDecimal4
	typeDecimal8
	typeDecimal16
	typeDate
	typeTimestamp
	typeTimestampNTZ
	typeFloat
	typeBinary
	typeLongString
	typeUUID = 20
)

const (
	version         = 1
	longestShort    = 63
	lengthBytes     = 4 // of a long string or a binary
	mostSmallFields = 255
)

// Kind is what a value holds.
type Kind uint8

// The kinds of value.
const (
	unknown Kind = iota
	Null
	Boolean
	Integer
	Float
	Double
	Decimal
	Date
	Timestamp
	TimestampNTZ
	String
	Binary
	UUID
	Object
	Array
)

// primitives gives the kind of each primitive type, and the bytes that it has after its header, or at least has.
var primitives = [64]struct {
	kind Kind
	size uint8
}{
	typeNull: {Null, 0}, typeTrue: {Boolean, 0}, typeFalse: {Boolean, 0},
	typeInt8: {Integer, 1}, typeInt16: {Integer, 2}, typeInt32: {Integer, 4}, typeInt64: {Integer, 8},
	typeFloat: {Float, 4}, typeDouble: {Double, 8},
	typeDecimal4: {Decimal, 5}, typeDecimal8: {Decimal, 9}, typeDecimal16: {Decimal, 17},
	typeDate: {Date, 4}, typeTimestamp: {Timestamp, 8}, typeTimestampNTZ: {TimestampNTZ, 8},
	typeBinary: {Binary, lengthBytes}, typeLongString: {String, lengthBytes}, typeUUID: {UUID, 16},
}

// unsigned reads a little-endian number of one to four bytes.
func unsigned(data []byte, at, width int) int {
	n := int(data[at])
	for i := 1; i < width; i++ {
		n |= int(data[at+i]) << (8 * i & 31)
	}
	return n
}

// dictionary is the metadata: a header, the number of names, an offset for each and one for their end, and their bytes.
type dictionary []byte

var noNames = dictionary{version, 0, 0}

func (d dictionary) width() int { return int(d[0]>>6) + 1 }
func (d dictionary) count() int { return unsigned(d, 1, d.width()) }

// size returns the length of the metadata, which other bytes may follow.
func (d dictionary) size() int {
	width := d.width()
	last := 1 + (d.count()+1)*width
	return last + width + unsigned(d, last, width)
}

func (d dictionary) name(id int) []byte {
	width := d.width()
	names := d[1+(d.count()+2)*width:]
	at := 1 + (id+1)*width
	return names[unsigned(d, at, width):unsigned(d, at+width, width)]
}

// Value is a variant, or a part of one. It points into the bytes that it was made from. Its methods take a
// pointer because a copy of it, which is too large for registers, would cost more than most of them.
type Value struct {
	names dictionary
	// data starts with the value, and may go on past its end.
	data []byte
}

// NullValue is JSON's null.
var NullValue = Value{noNames, []byte{typeNull}}

// Parts returns the two parts of a row of a vector. A row with no bytes, as lies under a NULL, has those of a null.
func Parts(row []byte) (metadata, value []byte) {
	if len(row) == 0 {
		return NullValue.names, NullValue.data
	}
	size := dictionary(row).size()
	return row[:size:size], row[size:]
}

// IsNull reports whether a row of a vector holds JSON's null.
func IsNull(row []byte) bool {
	_, value := Parts(row)
	return value[0] == typeNull
}

// Of returns the value in a row of a vector, or an error if it is damaged.
func Of(row []byte) (Value, error) {
	metadata, value := Parts(row)
	return Metadata{metadata}.Check(value)
}

// Parts returns the two parts of the encoding.
func (v *Value) Parts() (metadata, value []byte) { return v.names, v.data[:v.size()] }

// Kind returns what the value holds, and so which other methods may be called.
func (v *Value) Kind() Kind {
	switch v.data[0] & 3 {
	case basicShortString:
		return String
	case basicObject:
		return Object
	case basicArray:
		return Array
	}
	return primitives[v.data[0]>>2].kind
}

func (v *Value) isNested() bool { return v.data[0]&3 >= basicObject }

func (v *Value) size() int {
	info := v.data[0] >> 2
	switch {
	case v.isNested():
		items := v.Items()
		return items.valuesAt + items.offset(items.Len)
	case v.data[0]&3 == basicShortString:
		return 1 + int(info)
	case info == typeBinary || info == typeLongString:
		return 1 + lengthBytes + unsigned(v.data, 1, lengthBytes)
	}
	return 1 + int(primitives[info].size)
}

// Bool returns a Boolean.
func (v *Value) Bool() bool { return v.data[0]>>2 == typeTrue }

// Integer returns an Integer, the days of a Date, or the microseconds of a timestamp.
func (v *Value) Integer() int64 { return signed(v.data[1:], int(primitives[v.data[0]>>2].size)) }

func signed(data []byte, width int) int64 {
	switch width {
	case 1:
		return int64(int8(data[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(data)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(data)))
	}
	return int64(binary.LittleEndian.Uint64(data))
}

// Floating returns a Float or a Double.
func (v *Value) Floating() float64 {
	if v.data[0]>>2 == typeFloat {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(v.data[1:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(v.data[1:]))
}

func (v *Value) storedDecimal() (digits decimal.Int128, scale int) {
	scale = int(v.data[1])
	if width := int(primitives[v.data[0]>>2].size) - 1; width <= 8 {
		return decimal.FromInt64(signed(v.data[2:], width)), scale
	}
	return decimal.Int128{Lo: binary.LittleEndian.Uint64(v.data[2:]), Hi: signed(v.data[10:], 8)}, scale
}

// Decimal returns a Decimal with no zeros at the end of its fraction, as Spark reads one.
func (v *Value) Decimal() (digits decimal.Int128, scale int) {
	digits, scale = v.storedDecimal()
	for ; scale > 0 && !digits.FitsInt64(); scale-- {
		quotient, remainder, _ := decimal.QuoRem(digits, 0, decimal.FromInt64(10), 0)
		if !remainder.IsZero() {
			return digits, scale
		}
		digits = quotient
	}
	for ; scale > 0 && int64(digits.Lo)%10 == 0; scale-- {
		digits = decimal.FromInt64(int64(digits.Lo) / 10)
	}
	return digits, scale
}

// Bytes returns a String, a Binary, or the sixteen bytes of a UUID.
func (v *Value) Bytes() []byte {
	switch info := int(v.data[0] >> 2); {
	case v.data[0]&3 == basicShortString:
		return v.data[1 : 1+info]
	case info == typeUUID:
		return v.data[1:v.size()]
	}
	return v.data[1+lengthBytes : v.size()]
}

// Items are the elements of an array, or the fields of an object in the order of their names. After the header come
// their number, an object's ids of names, an offset for each and one for their end, and the values.
type Items struct {
	Len                        int
	of                         Value
	idWidth, offsetWidth       int
	idsAt, offsetsAt, valuesAt int
}

// widths reads the header of an object or an array.
func widths(header byte) (count, id, offset int) {
	info := int(header >> 2)
	if header&3 == basicObject {
		return 1 + 3*(info>>4&1), info>>2&3 + 1, info&3 + 1
	}
	return 1 + 3*(info>>2&1), 0, info&3 + 1
}

// Items returns those of an Object or an Array.
func (v *Value) Items() (items Items) {
	items.open(*v)
	return items
}

func (c *Items) open(v Value) {
	var countWidth int
	countWidth, c.idWidth, c.offsetWidth = widths(v.data[0])
	c.of = v
	c.Len = unsigned(v.data, 1, countWidth)
	c.idsAt = 1 + countWidth
	c.offsetsAt = c.idsAt + c.Len*c.idWidth
	c.valuesAt = c.offsetsAt + (c.Len+1)*c.offsetWidth
}

func (c *Items) id(i int) int { return unsigned(c.of.data, c.idsAt+i*c.idWidth, c.idWidth) }

func (c *Items) offset(i int) int {
	return unsigned(c.of.data, c.offsetsAt+i*c.offsetWidth, c.offsetWidth)
}

// At returns an element, or the value of a field.
func (c *Items) At(i int) Value { return Value{c.of.names, c.of.data[c.valuesAt+c.offset(i):]} }

// Name returns the name of a field.
func (c *Items) Name(i int) []byte { return c.of.names.name(c.id(i)) }

// Find returns the position of the field with a name, or -1.
func (c *Items) Find(name []byte) int {

	for low, high := 0, c.Len; low < high; {
		middle := (low + high) / 2
		switch order := bytes.Compare(c.Name(middle), name); {
		case order == 0:
			return middle
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	// Spark orders names as UTF-16, and other writers as UTF-8. In a small object, Spark relies on no order at all.
	const alwaysSearched = 32
	if c.Len >= alwaysSearched && !hasHighCharacter(name) {
		return -1
	}
	for i := range c.Len {
		if bytes.Equal(c.Name(i), name) {
			return i
		}
	}
	return -1
}

// firstHighByte starts the characters from U+E000 on, among which the orders of UTF-8 and UTF-16 differ.
const firstHighByte = 0xEE

func hasHighCharacter(name []byte) bool {
	for _, b := range name {
		if b >= firstHighByte {
			return true
		}
	}
	return false
}

// CompareNames orders names as Spark does: by their UTF-16 code units.
func CompareNames(a, b string) int {
	for i := range min(len(a), len(b)) {
		x, y := a[i], b[i]
		if x == y {
			continue
		}
		const firstOfPair = 0xF0
		if x >= firstHighByte && y >= firstHighByte && (x >= firstOfPair) != (y >= firstOfPair) {
			return int(y) - int(x)
		}
		return int(x) - int(y)
	}
	return len(a) - len(b)
}
