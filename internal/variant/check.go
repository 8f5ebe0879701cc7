package variant

import (
	"github.com/flint/flint/types"
)

// The limits of a variant, which are Spark's.
const (
	// MaxBytes bounds each of its two parts.
	MaxBytes = 128 << 20
	// MaxDepth is how deep arrays and objects may nest.
	MaxDepth = 1000
)

// The errors of the encoding.
const (
	ErrMalformed    types.ErrorClass = "MALFORMED_VARIANT"
	ErrUnknownType  types.ErrorClass = "UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT"
	ErrSizeLimit    types.ErrorClass = "VARIANT_SIZE_LIMIT"
	ErrDuplicateKey types.ErrorClass = "VARIANT_DUPLICATE_KEY"
)

var (
	errMetadata = ErrMalformed.Errorf("the metadata of a variant is damaged, or of a version other than %d", version)
	errValue    = ErrMalformed.Errorf("the value of a variant is damaged")
	errTooDeep  = ErrSizeLimit.Errorf("a variant nests over %d levels deep", MaxDepth)
	errTooLarge = ErrSizeLimit.Errorf("a variant takes over %d MiB", MaxBytes>>20)
)

// Metadata is the first part of the encoding, known to be sound.
type Metadata struct{ names dictionary }

// CheckMetadata returns an error if the bytes are damaged.
func CheckMetadata(data []byte) (Metadata, error) {
	d := dictionary(data)
	if len(d) > MaxBytes {
		return Metadata{}, errTooLarge
	}
	if len(d) == 0 || d[0]&0x0F != version || len(d) < 1+d.width() {
		return Metadata{}, errMetadata
	}
	width := d.width()
	namesAt := 1 + (d.count()+2)*width
	if namesAt > len(d) {
		return Metadata{}, errMetadata
	}
	end := 0
	for at := 1 + width; at < namesAt; at += width {
		offset := unsigned(d, at, width)
		if offset < end {
			return Metadata{}, errMetadata
		}
		end = offset
	}
	if namesAt+end > len(d) {
		return Metadata{}, errMetadata
	}
	return Metadata{d[:namesAt+end]}, nil
}

// Check returns the value that some bytes encode, or an error if any part of it is damaged.
func (m Metadata) Check(data []byte) (Value, error) {
	if len(data) > MaxBytes {
		return Value{}, errTooLarge
	}
	size, err := checkValue(data, m.names.count(), 0)
	return Value{m.names, data[:size]}, err
}

// Check is CheckMetadata, and then Metadata.Check.
func Check(metadata, value []byte) (Value, error) {
	m, err := CheckMetadata(metadata)
	if err != nil {
		return Value{}, err
	}
	return m.Check(value)
}

// plainSizes has the size of each value that its header tells all about, and 0 for any other header.
var plainSizes = func() (sizes [256]uint8) {
	for info, primitive := range primitives {
		sizes[info<<2|basicShortString] = uint8(1 + info)
		if kind := primitive.kind; kind != unknown && kind != Decimal && kind != String && kind != Binary {
			sizes[info<<2] = 1 + primitive.size
		}
	}
	return sizes
}()

// checkValue returns the size of the value that data starts with, whose metadata has so many names.
func checkValue(data []byte, names, depth int) (int, error) {
	if len(data) == 0 {
		return 0, errValue
	}
	v := Value{data: data}
	if v.isNested() {
		return checkItems(data, names, depth+1)
	}
	kind, info := v.Kind(), data[0]>>2
	if kind == unknown {
		return 0, ErrUnknownType.Errorf("a variant holds a value of the unknown type %d", info)
	}
	if data[0]&3 == basicPrimitive && len(data) <= int(primitives[info].size) {
		return 0, errValue
	}
	size := v.size()
	if size > len(data) {
		return 0, errValue
	}
	if kind == Decimal {
		if digits, scale := v.storedDecimal(); scale > types.MaxPrecision || !digits.Fits(types.MaxPrecision) {
			return 0, errValue
		}
	}
	return size, nil
}

func checkItems(data []byte, names, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, errTooDeep
	}
	if countWidth, _, _ := widths(data[0]); len(data) <= countWidth {
		return 0, errValue
	}
	var items Items
	items.open(Value{data: data})
	if items.valuesAt > len(data) {
		return 0, errValue
	}
	size := items.valuesAt + items.offset(items.Len)
	if size > len(data) {
		return 0, errValue
	}
	values := data[items.valuesAt:size]
	// Items that share bytes could make a small value stand for a vast one, so together they have to fit.
	room := len(values)
	for i := range items.Len {
		offset := items.offset(i)
		if offset >= len(values) || items.idWidth > 0 && items.id(i) >= names {
			return 0, errValue
		}
		itemSize := int(plainSizes[values[offset]])
		if itemSize == 0 {
			var err error
			if itemSize, err = checkValue(values[offset:], names, depth); err != nil {
				return 0, err
			}
		}
		room -= itemSize
		if room < 0 || offset+itemSize > len(values) {
			return 0, errValue
		}
	}
	return size, nil
}
