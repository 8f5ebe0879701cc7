package sqldriver

import (
	"database/sql"
	"database/sql/driver"
	"reflect"

	"github.com/flint/flint/types"
)

var valuerType = reflect.TypeFor[driver.Valuer]()

// CheckNamedValue lets slices, structs and decimals through, which database/sql would refuse.
func (*conn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = parameter(arg.Value)
	return err
}

// parameter replaces a driver.Valuer by its value, whether it is alone or in a slice.
func parameter(value any) (any, error) {
	if _, ok := value.(sql.Null[types.BigDecimal]); ok { // its Value method refuses a struct
		return value, nil
	}
	v := reflect.ValueOf(value)
	if _, ok := value.(driver.Valuer); ok {
		if isValidNumber(reflect.Indirect(v)) {
			return value, nil
		}
		return driver.DefaultParameterConverter.ConvertValue(value)
	}
	if v.Kind() != reflect.Slice || v.Len() == 0 || !mayHoldValuers(v.Type().Elem()) {
		return value, nil
	}
	elements := make([]any, v.Len())
	for i := range elements {
		element, err := parameter(v.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		elements[i] = element
	}
	return elements, nil
}

// mayHoldValuers leaves out database/sql's own types, which Flint knows, and which give their NULLs a type.
func mayHoldValuers(element reflect.Type) bool {
	return element.Kind() == reflect.Interface || element.Implements(valuerType) && element.PkgPath() != "database/sql"
}

// isValidNumber reports whether a value is an sql.NullInt32 or the like that is not NULL. Its Value method would
// widen it to 64 bits.
func isValidNumber(v reflect.Value) bool {
	if v.Kind() != reflect.Struct || v.Type().PkgPath() != "database/sql" || !v.FieldByName("Valid").Bool() {
		return false
	}
	number := v.Field(0)
	return (number.CanInt() || number.CanUint() || number.CanFloat()) && number.Type().PkgPath() == "" && number.Type().Bits() < 64
}

func arguments(values []driver.NamedValue) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v.Value
		if v.Name != "" {
			args[i] = sql.Named(v.Name, v.Value)
		}
	}
	return args
}
