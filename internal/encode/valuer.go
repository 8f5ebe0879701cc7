package encode

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

var (
	valuerType  = reflect.TypeFor[driver.Valuer]()
	scannerType = reflect.TypeFor[sql.Scanner]()
)

// hasOwn reports whether a type that Flint has no rule for implements an interface, for all of itself. A struct that
// embeds an implementation beside other fields does not: the method would see only that part.
func hasOwn(t, methods reflect.Type) bool {
	if t == decimalType || isNullable(t) || !reflect.PointerTo(t).Implements(methods) {
		return false
	}
	if t.Kind() == reflect.Struct && t.NumField() > 1 {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)) {
				return false
			}
		}
	}
	return true
}

// usesValuer reports whether a type is written as what its Value method returns: it has one, and could not be written
// whole by its kind.
func usesValuer(t reflect.Type) bool { return hasOwn(t, valuerType) && !isTransparent(t, nil) }

// isTransparent reports whether all of a type can be seen, and has SQL types. Inside lists the types that it is part of.
func isTransparent(t reflect.Type, inside []reflect.Type) bool {
	if slices.Contains(inside, t) {
		return false
	} else if t == timeType || t == decimalType {
		return true
	}
	inside = append(slices.Clip(inside), t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return isTransparent(t.Elem(), inside)
	case reflect.Map:
		return !TakesNull(t.Key()) && isTransparent(t.Key(), inside) && isTransparent(t.Elem(), inside)
	case reflect.Struct:
		for f := range t.Fields() {
			isSeen := f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct
			if f.Tag.Get("flint") != "-" && (!isSeen || !isTransparent(f.Type, inside)) {
				return false
			}
		}
		return true
	}
	_, ok := plainWriters[t.Kind()]
	return ok
}

// valueAt calls the Value method of the t that p points to.
func valueAt(t reflect.Type, p unsafe.Pointer) (driver.Value, error) {
	value, err := reflect.NewAt(t, p).Interface().(driver.Valuer).Value()
	if err != nil {
		return nil, errMethod.Errorf("the Value method of %s failed: %w", t, err)
	}
	return value, nil
}

// valueTypesByHint are the tag options that say what a Value method returns.
var valueTypesByHint = map[string]reflect.Type{
	"boolean": reflect.TypeFor[bool](), "bigint": reflect.TypeFor[int64](), "double": reflect.TypeFor[float64](),
	"string": reflect.TypeFor[string](), "binary": reflect.TypeFor[[]byte](), "timestamp": timeType,
}

// zeroValueType returns the type of the Value of a zero t, or string if that tells nothing.
func zeroValueType(t reflect.Type) (returned reflect.Type) {
	returned = reflect.TypeFor[string]()
	defer func() { _ = recover() }() // the method was not written for a zero, which the user may never pass
	if value, err := valueAt(t, reflect.New(t).UnsafePointer()); err == nil && value != nil {
		returned = reflect.TypeOf(value)
	}
	return returned
}

// valuerWriter needs a column's type before it has any value, so it takes it from the tag, or else from a zero t.
func valuerWriter(t reflect.Type, hint string, inside []reflect.Type) (types.Type, writer, error) {
	returned := valueTypesByHint[hint]
	switch {
	case returned != nil:
		hint = ""
	case hint == "date" || hint == "timestamp_ntz":
		returned = timeType
	default:
		returned = zeroValueType(t)
	}
	typ, write, err := writerFor(returned, hint, inside)
	return typ, func(out *vector.Vector, values pointers, offset uintptr) error {
		results := make(pointers, len(values))
		for i, p := range values {
			if p == nil {
				continue
			}
			value, err := valueAt(t, unsafe.Add(p, offset))
			if err != nil {
				return err
			} else if value == nil {
				continue
			}
			result := reflect.ValueOf(value)
			if result.Type() != returned && (!isText(result.Type()) || !isText(returned)) {
				return errMismatch.Errorf("the Value method of %s gave a %T for a column of type %s; "+
					"name the type in the field's tag, as in `flint:\",bigint\"`", t, value, typ)
			}
			results[i] = addressOf(result.Convert(returned))
		}
		return write(out, results, 0)
	}, err
}

func isText(t reflect.Type) bool { return t.Kind() == reflect.String || isBytes(t) }

// scanReader passes values to the Scan method of a type, NULLs too.
func scanReader(from types.Type, to reflect.Type, where place) reader {
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		for i, row := range rows {
			scanner := reflect.NewAt(to, unsafe.Add(targets[i], offset)).Interface().(sql.Scanner)
			if err := scanner.Scan(DriverValue(Value(in, int(row), where.zone))); err != nil {
				return errMethod.Errorf("cannot scan %s: %w", where.describe(from, to), err)
			}
		}
		return nil
	}
}

// DriverValue returns a result of Value as one of the types that database/sql scans from. Nested values stay as they are.
func DriverValue(value any) driver.Value {
	switch v := value.(type) {
	case int8:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case float32:
		// The float64 with the same digits: to widen 0.1 would give 0.10000000149011612.
		var digits [32]byte
		wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(v), 'g', -1, 32)), 64)
		return wide
	case types.BigDecimal:
		return v.String()
	case Variant:
		return v.String()
	}
	return value
}
