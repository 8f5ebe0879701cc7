package encode

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/flint/flint/types"
)

const (
	errUnsupported types.ErrorClass = "ENCODER_NOT_FOUND"
	errMismatch    types.ErrorClass = "CANNOT_UP_CAST_DATATYPE"
	errNull        types.ErrorClass = "NOT_NULL_ASSERT_VIOLATION"
	errOverflow    types.ErrorClass = "CAST_OVERFLOW"
	errNoColumn    types.ErrorClass = "UNRESOLVED_COLUMN"
	errMethod      types.ErrorClass = "EXPRESSION_ENCODING_FAILED"
	errAmbiguous   types.ErrorClass = "AMBIGUOUS_REFERENCE"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	decimalType  = reflect.TypeFor[types.BigDecimal]()
	variantType  = reflect.TypeFor[Variant]()
)

// field is an exported field of a struct, or of a struct that is embedded in it.
type field struct {
	// name is the column's, goName the field's, and hint what follows a comma in its tag.
	name, goName, hint string
	typ                reflect.Type
	offset             uintptr
	// depth counts the embedded structs that it is inside.
	depth int
	tag   reflect.StructTag
}

// fieldsOf leaves out the fields that, as in Go, are hidden by one of their name that is less deeply embedded.
func fieldsOf(t reflect.Type) []field {
	all := allFieldsOf(t)
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(other field) bool { return other.name == f.name && other.depth < f.depth })
	})
}

func allFieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		name, hint, _ := strings.Cut(f.Tag.Get("flint"), ",")
		switch {
		case name == "-":
		case f.Anonymous && name == "" && isRecord(f.Type):
			for _, inner := range allFieldsOf(f.Type) {
				inner.offset, inner.depth = inner.offset+f.Offset, inner.depth+1
				fields = append(fields, inner)
			}
		case f.IsExported() || f.Anonymous && (hasFields(f.Type) || hasFieldsBehind(f.Type)):
			fields = append(fields, field{cmp.Or(name, f.Name), f.Name, strings.TrimSpace(hint), f.Type, f.Offset, 0, f.Tag})
		}
	}
	return fields
}

// isNullable reports whether t is sql.Null, or one of its older kind: a value, and then whether it is valid.
func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// isRecord reports whether t is a struct that is written as its fields.
func isRecord(t reflect.Type) bool { return hasFields(t) && !usesValuer(t) }

// hasFields reports whether t is a struct that can be read by its fields.
func hasFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != timeType && t != decimalType && t != variantType && !isNullable(t)
}

func isRecordPointer(t reflect.Type) bool { return t.Kind() == reflect.Pointer && isRecord(t.Elem()) }

func hasFieldsBehind(t reflect.Type) bool { return t.Kind() == reflect.Pointer && hasFields(t.Elem()) }

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// TakesNull reports whether a value of a type can stand for NULL.
func TakesNull(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface || isNullable(t)
}

// pointers is where some values are, each at an offset that is passed beside it.
type pointers = []unsafe.Pointer

func at[T any](p unsafe.Pointer, offset uintptr) *T { return (*T)(unsafe.Add(p, offset)) }

// appendElements adds a pointer to each of n values that lie side by side.
func appendElements(list pointers, first unsafe.Pointer, n int, size uintptr) pointers {
	for i := range n {
		list = append(list, unsafe.Add(first, uintptr(i)*size))
	}
	return list
}

func pointersTo[T any](list pointers, values []T) pointers {
	return appendElements(list[:0], unsafe.Pointer(unsafe.SliceData(values)), len(values), unsafe.Sizeof(*new(T)))
}

// CheckWhole refuses a type with a field that encoding would leave out, for values that must come back as they went.
func CheckWhole(t reflect.Type) error { return checkWhole(t, map[reflect.Type]bool{}) }

func checkWhole(t reflect.Type, seen map[reflect.Type]bool) (err error) {
	if seen[t] || usesValuer(t) && hasOwn(t, scannerType) {
		return nil
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Map:
		return cmp.Or(checkWhole(t.Key(), seen), checkWhole(t.Elem(), seen))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return checkWhole(t.Elem(), seen)
	}
	if isNullable(t) {
		return checkWhole(t.Field(0).Type, seen)
	} else if !hasFields(t) {
		return nil
	} else if len(fieldsOf(t)) < len(allFieldsOf(t)) {
		return errUnsupported.Errorf("a field of %s would be lost, because another hides it", t)
	}
	for f := range t.Fields() {
		if !f.IsExported() && (!f.Anonymous || !hasFields(f.Type)) || f.Tag.Get("flint") == "-" {
			return errUnsupported.Errorf("the field %s of %s would be lost, because it is not exported, or its tag leaves it out", f.Name, t)
		}
		err = cmp.Or(err, checkWhole(f.Type, seen))
	}
	return err
}
