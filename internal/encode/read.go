package encode

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// A reader copies some rows of a flat vector to Go values, which start as zero. It keeps no state.
type reader func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error

// place names a column and a field, or a part of each, for errors.
type place struct {
	column, field string
	zone          *time.Location
	// takesSimilar lets a field whose own name no column has take one that resembles it.
	takesSimilar bool
}

func (p place) within(column, field string) place {
	return place{p.column + column, p.field + field, p.zone, p.takesSimilar}
}

func (p place) describe(from types.Type, to reflect.Type) string {
	return fmt.Sprintf("the column %s, of type %s, into %s, of type %s", p.column, from, p.field, to)
}

// readerFor returns a reader that deals with NULLs: it leaves their targets alone, or else scans or refuses them.
func readerFor(from types.Type, to reflect.Type, where place) (reader, error) {
	read, err := presentReader(from, to, where)
	takesNull := TakesNull(to)
	var scanNull reader
	if !takesNull && hasOwn(to, scannerType) {
		scanNull = scanReader(from, to, where)
	}
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		if in.Nulls == nil {
			return read(in, rows, targets, offset)
		}
		present, kept := make([]int32, 0, len(rows)), make(pointers, 0, len(rows))
		for i, row := range rows {
			if !in.Nulls[row] {
				present, kept = append(present, row), append(kept, targets[i])
			} else if scanNull != nil {
				if err := scanNull(in, rows[i:i+1], targets[i:i+1], offset); err != nil {
					return err
				}
			}
		}
		if len(present) < len(rows) && !takesNull && scanNull == nil {
			return errNull.Errorf("cannot read a NULL of %s; a pointer or a sql.Null can take one", where.describe(from, to))
		}
		return read(in, present, kept, offset)
	}, err
}

// presentReader reads values that are not NULL: by the kind of their Go type if it can, and else by its Scan method.
func presentReader(from types.Type, to reflect.Type, where place) (reader, error) {
	read, err := readerByKind(from, to, where)
	// A nested value that does not suit a type whose parts can be seen is a mistake in the query, or needs a cast.
	if err != nil && hasOwn(to, scannerType) && (!from.IsNested() || !isTransparent(to, nil)) {
		return scanReader(from, to, where), nil
	}
	return read, err
}

func readerByKind(from types.Type, to reflect.Type, where place) (reader, error) {
	var read reader
	switch kind := to.Kind(); {
	case from == types.Null:
		return func(*vector.Vector, []int32, pointers, uintptr) error { return nil }, nil
	case kind == reflect.Interface && to.NumMethod() == 0:
		read = eachRow(func(in *vector.Vector, row int) any { return Value(in, row, where.zone) })
	case kind == reflect.Pointer || isNullable(to):
		return nullableReader(from, to, where)
	case from.Kind() == types.KindStruct && hasFields(to):
		return structReader(from, to, where)
	case from.Kind() == types.KindArray && (kind == reflect.Slice || kind == reflect.Array):
		return listReader(from, to, where)
	case from.Kind() == types.KindMap && kind == reflect.Map:
		return mapReader(from, to, where)
	default:
		read = plainReader(from, to, where)
	}
	if read == nil {
		return nil, errMismatch.Errorf("cannot read %s", where.describe(from, to))
	}
	return read, nil
}

// plainReader returns nil unless every value converts without surprise.
func plainReader(from types.Type, to reflect.Type, where place) reader {
	isExact := from.IsInteger() || from.Kind() == types.KindDecimal
	switch kind := to.Kind(); {
	case from == types.Variant:
		return variantReader(to)
	case to == timeType && (from == types.Date || from == types.Timestamp || from == types.TimestampNTZ):
		return eachRow(func(in *vector.Vector, row int) time.Time { return timeAt(in, row, where.zone) })
	case to == durationType && (from.Kind() == types.KindDayTimeInterval || from.Kind() == types.KindTime):
		return checkedReader(from, to, where, durationAt)
	case to == decimalType && isExact:
		return eachRow(decimalAt)
	case to == durationType:
	case kind == reflect.Bool && from == types.Boolean:
		return copyRows[bool]
	case kind == reflect.String && from.Kind() == types.KindString:
		return readStrings
	case kind == reflect.String && from.Kind() == types.KindTime:
		return eachRow(func(in *vector.Vector, row int) string { return string(calendar.AppendTime(nil, in.Integer(row))) })
	case isBytes(to) && (from == types.Binary || from.Kind() == types.KindString):
		return eachRow(func(in *vector.Vector, row int) []byte { return append([]byte{}, in.Bytes(row)...) })
	case kind == reflect.Float64 && from == types.Double:
		return copyRows[float64]
	case kind == reflect.Float32 && from == types.Float:
		return copyRows[float32]
	case kind == reflect.Float64 && from == types.Float:
		return eachRow((*vector.Vector).Floating)
	case kind == reflect.Float64 && isExact:
		return eachRow(func(in *vector.Vector, row int) float64 { return in.Unscaled(row).Float64(in.Type.Scale()) })
	case kind == reflect.Int64 && from == types.BigInt:
		return copyRows[int64]
	case kind == reflect.Int32 && (from == types.Int || from.Kind() == types.KindYearMonthInterval):
		return copyRows[int32]
	case isExact && from.Scale() == 0 && integerReaders[kind] != nil:
		return integerReaders[kind](from, to, where)
	}
	return nil
}

var integerReaders = map[reflect.Kind]func(types.Type, reflect.Type, place) reader{
	reflect.Int: integerReader[int], reflect.Int8: integerReader[int8], reflect.Int16: integerReader[int16],
	reflect.Int32: integerReader[int32], reflect.Int64: integerReader[int64], reflect.Uint: integerReader[uint],
	reflect.Uint8: integerReader[uint8], reflect.Uint16: integerReader[uint16], reflect.Uint32: integerReader[uint32],
	reflect.Uint64: integerReader[uint64],
}

func integerReader[G int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64](
	from types.Type, to reflect.Type, where place,
) reader {
	return checkedReader(from, to, where, func(in *vector.Vector, row int) (G, bool) {
		digits := in.Unscaled(row)
		value := G(digits.Lo)
		return value, uint64(value) == digits.Lo && digits.Hi == -int64(vector.OneIf(value < 0))
	})
}

func checkedReader[G any](from types.Type, to reflect.Type, where place, get func(*vector.Vector, int) (G, bool)) reader {
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		for i, row := range rows {
			value, fits := get(in, int(row))
			if !fits {
				return errOverflow.Errorf("a value is too large to read from %s", where.describe(from, to))
			}
			*at[G](targets[i], offset) = value
		}
		return nil
	}
}

func copyRows[T vector.Element](in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
	values := vector.Values[T](in)
	for i, row := range rows {
		*at[T](targets[i], offset) = values[row]
	}
	return nil
}

func eachRow[G any](get func(in *vector.Vector, row int) G) reader {
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		for i, row := range rows {
			*at[G](targets[i], offset) = get(in, int(row))
		}
		return nil
	}
}

// readStrings lets neighbouring strings share an allocation, which is small, since keeping one of them keeps it all.
func readStrings(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
	const chunkSize = 1024
	views := vector.Values[vector.View](in)
	var chunk []byte
	for i, row := range rows {
		text := views[row].Bytes(in.Buffers)
		if len(text) > len(chunk) {
			chunk = make([]byte, max(len(text), min(chunkSize, len(text)*(len(rows)-i))))
		}
		n := copy(chunk, text)
		*at[string](targets[i], offset), chunk = unsafe.String(unsafe.SliceData(chunk), n), chunk[n:]
	}
	return nil
}
