package encode

import (
	"fmt"
	"reflect"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Constant returns a Go value as a constant of one row. An int is an INT if it fits, as a literal in SQL is, and
// decimals have their own digits.
func Constant(value any) (_ *vector.Vector, err error) {
	if value, err = withValues(value); err != nil {
		return nil, err
	}
	switch v := value.(type) {
	case nil:
		return vector.ConstantNull(types.Null), nil
	case int:
		if int(int32(v)) == v {
			value = int32(v)
		}
	case Row:
		value, err = typedSlice(v)
	case []any:
		value, err = typedSlice(v)
	}
	if err != nil {
		return nil, err
	}
	typ, write, err := writerFor(reflect.TypeOf(value), "", nil)
	if err != nil {
		return nil, err
	}
	// Only now is the value known not to contain itself.
	if whole, scale := digitsIn(reflect.ValueOf(value)); whole >= 0 {
		if whole+scale > types.MaxPrecision {
			return nil, errOverflow.Errorf("no decimal type holds all of %v", value)
		} else if typ, write, err = writerFor(reflect.TypeOf(value), fmt.Sprintf("decimal(%d,%d)", max(whole+scale, 1), scale), nil); err != nil {
			return nil, err
		}
	}
	constant := vector.New(typ)
	err = write(constant, pointers{addressOf(reflect.ValueOf(value))}, 0)
	constant.Encoding = vector.Constant
	return constant, err
}

// withValues replaces what is written by its Value method, alone or in a slice, by the result. That tells the type
// better than a zero value can.
func withValues(value any) (any, error) {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice || v.Len() == 0 || usesValuer(v.Type()) {
		return ownValue(value)
	}
	if element := v.Type().Elem(); element.Kind() != reflect.Interface && !usesValuer(pointee(element)) {
		return value, nil
	}
	elements := make([]any, v.Len())
	for i := range elements {
		element, err := ownValue(v.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		elements[i] = element
	}
	return elements, nil
}

// ownValue is withValues for one value, or a pointer to one.
func ownValue(value any) (any, error) {
	if value == nil || !usesValuer(pointee(reflect.TypeOf(value))) {
		return value, nil
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return nil, nil
	}
	return valueAt(v.Type(), addressOf(v))
}

// pointee returns what a pointer type points to, and any other type as it is.
func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// typedSlice returns pointers to values, which must be nil or of one type.
func typedSlice(values []any) (any, error) {
	var t reflect.Type
	for _, value := range values {
		if own := reflect.TypeOf(value); t == nil {
			t = own
		} else if own != nil && own != t {
			return nil, errUnsupported.Errorf("the elements of a slice must have one type, not %s and %s", t, own)
		}
	}
	if t == nil {
		t = reflect.TypeFor[string]()
	}
	list := reflect.MakeSlice(reflect.SliceOf(reflect.PointerTo(t)), len(values), len(values))
	for i, value := range values {
		if value != nil {
			list.Index(i).Set(reflect.NewAt(t, addressOf(reflect.ValueOf(value))))
		}
	}
	return list.Interface(), nil
}

// digitsIn returns the most digits, before and after the point, of the decimals in a value that are not fields of a
// struct, where a tag would tell. With none, whole is -1.
func digitsIn(v reflect.Value) (whole, scale int) {
	switch kind := v.Kind(); {
	case !v.IsValid() || isBytes(v.Type()):
	case v.Type() == decimalType:
		high, low, scale := v.Interface().(types.BigDecimal).Parts()
		return max(decimal.Int128{Hi: high, Lo: low}.Digits()-scale, 0), scale
	case kind == reflect.Pointer:
		return digitsIn(v.Elem())
	case isNullable(v.Type()):
		return digitsIn(v.Field(0))
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		whole = -1
		for _, element := range v.Seq2() {
			w, s := digitsIn(element)
			whole, scale = max(whole, w), max(scale, s)
		}
		return whole, scale
	}
	return -1, 0
}
