package vector

import (
	"cmp"
	"encoding/binary"
	"math"
)

// Compare orders row i of a and row j of b, which have one type and any encoding, as Spark sorts ascending: NULL
// first and NaN last. Arrays and structs compare element by element; maps, as arrays of their entries.
func Compare(a *Vector, i int, b *Vector, j int) int {
	a, i = a.Locate(i)
	b, j = b.Locate(j)
	if aNull, bNull := a.Nulls != nil && a.Nulls[i], b.Nulls != nil && b.Nulls[j]; aNull || bNull {
		return OneIf(bNull) - OneIf(aNull)
	}
	switch a.layout {
	case Float32, Float64:
		return cmp.Compare(OrderedFloat(a.Floating(i)), OrderedFloat(b.Floating(j)))
	case Int128:
		return a.Unscaled(i).Compare(b.Unscaled(j))
	case Intervals:
		x, y := Values[Interval](a)[i], Values[Interval](b)[j]
		return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Micros, y.Micros))
	case Views:
		return CompareViews(&Values[View](a)[i], a.Buffers, &Values[View](b)[j], b.Buffers)
	case Spans:
		x, y := Values[Span](a)[i], Values[Span](b)[j]
		for k := range min(x.Len, y.Len) {
			if order := compareChildren(a, int(x.Offset+k), b, int(y.Offset+k)); order != 0 {
				return order
			}
		}
		return cmp.Compare(x.Len, y.Len)
	case Fields:
		return compareChildren(a, i, b, j)
	case Bool, Int8, Int16, Int32, Int64:
		// Compared as integers.
	}
	return cmp.Compare(a.Integer(i), b.Integer(j))
}

func compareChildren(a *Vector, i int, b *Vector, j int) int {
	for c, child := range a.Children {
		if order := Compare(child, i, b.Children[c], j); order != 0 {
			return order
		}
	}
	return 0
}

const signBit = 1 << 63

// NormalizeFloat returns the one zero for both zeros, and the one NaN for all NaNs.
func NormalizeFloat[T Floating](value T) T {
	switch {
	case value == 0:
		return 0
	case value != value:
		return T(math.NaN())
	}
	return value
}

// OrderedFloat returns a number that orders as value does in SQL.
func OrderedFloat(value float64) uint64 {
	pattern := math.Float64bits(NormalizeFloat(value))
	return pattern ^ (uint64(int64(pattern)>>63) | signBit)
}

// OrderedInteger returns a number that orders as value does.
func OrderedInteger(value int64) uint64 { return uint64(value) ^ signBit }

// AppendKey appends an encoding of a row under which bytes.Compare agrees with Compare. No key is a prefix of
// another of its type, so the keys of several columns can be joined.
func AppendKey(key []byte, v *Vector, row int) []byte {
	v, row = v.Locate(row)
	if v.Nulls != nil && v.Nulls[row] {
		return append(key, 0)
	}
	key = append(key, 1)
	word := binary.BigEndian.AppendUint64
	switch v.layout {
	case Float32, Float64:
		return word(key, OrderedFloat(v.Floating(row)))
	case Int128:
		value := v.Unscaled(row)
		return word(word(key, OrderedInteger(value.Hi)), value.Lo)
	case Intervals:
		value := Values[Interval](v)[row]
		key = word(word(key, OrderedInteger(int64(value.Months))), OrderedInteger(int64(value.Days)))
		return word(key, OrderedInteger(value.Micros))
	case Views:
		for _, b := range v.Bytes(row) {
			if key = append(key, b); b == 0 {
				key = append(key, 0xFF) // so that a zero in the string sorts after the string's end
			}
		}
		return append(key, 0, 0)
	case Spans:
		span := Values[Span](v)[row]
		for k := range span.Len {
			key = appendChildKeys(append(key, 1), v, int(span.Offset+k))
		}
		return append(key, 0)
	case Fields:
		return appendChildKeys(key, v, row)
	case Bool, Int8, Int16, Int32, Int64:
		// Keyed as integers.
	}
	return word(key, OrderedInteger(v.Integer(row)))
}

func appendChildKeys(key []byte, v *Vector, row int) []byte {
	for _, child := range v.Children {
		key = AppendKey(key, child, row)
	}
	return key
}
