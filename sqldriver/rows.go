package sqldriver

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/types"
)

type rows struct {
	*flint.Cursor
	conn *conn
}

func (r rows) Columns() []string {
	names := make([]string, len(r.Schema()))
	for i, column := range r.Schema() {
		names[i] = column.Name
	}
	return names
}

func (r rows) Next(into []driver.Value) error {
	row, err := r.Cursor.Next()
	for i, value := range row {
		if v, ok := value.(flint.Variant); ok {
			text, err := v.MarshalJSON()
			if err != nil {
				return err
			}
			value = string(text)
		}
		into[i] = encode.DriverValue(value)
	}
	return r.conn.observe(err)
}

func (r rows) ColumnTypeDatabaseTypeName(i int) string {
	name, _, _ := strings.Cut(r.Schema()[i].Type.String(), "(")
	name, _, _ = strings.Cut(name, "<")
	return strings.ToUpper(name)
}

func (r rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	if t := r.Schema()[i].Type; t.Kind() == types.KindDecimal {
		return int64(t.Precision()), int64(t.Scale()), true
	}
	return 0, 0, false
}

func (r rows) ColumnTypeScanType(i int) reflect.Type {
	switch t := r.Schema()[i].Type; {
	case t == types.Boolean:
		return reflect.TypeFor[sql.NullBool]()
	case t.IsInteger():
		return reflect.TypeFor[sql.NullInt64]()
	case t.IsFloating():
		return reflect.TypeFor[sql.NullFloat64]()
	case t.Kind() == types.KindString || t == types.Variant || t.Kind() == types.KindDecimal ||
		t.Kind() == types.KindTime:
		return reflect.TypeFor[sql.NullString]()
	case t == types.Binary:
		return reflect.TypeFor[[]byte]()
	case t == types.Date || t == types.Timestamp || t == types.TimestampNTZ:
		return reflect.TypeFor[sql.NullTime]()
	}
	return reflect.TypeFor[any]()
}
