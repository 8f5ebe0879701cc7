package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"reflect"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

type rows struct {
	*flint.Cursor
}

func query(ctx context.Context, df *flint.DataFrame) (driver.Rows, error) {
	cursor, err := df.Open(ctx)
	if err != nil {
		return nil, err
	}
	return rows{cursor}, nil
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
		into[i] = plain(value)
	}
	return err
}

// plain returns a value as one of the types that Scan converts from. Nested values stay as a flint.Row has them.
func plain(value any) driver.Value {
	switch v := value.(type) {
	case int8:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case float32:
		return float64(v)
	case types.BigDecimal:
		return v.String()
	}
	return value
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
	case t == types.String || t.Kind() == types.KindDecimal:
		return reflect.TypeFor[sql.NullString]()
	case t == types.Binary:
		return reflect.TypeFor[[]byte]()
	case t == types.Date || t == types.Timestamp || t == types.TimestampNTZ:
		return reflect.TypeFor[sql.NullTime]()
	}
	return reflect.TypeFor[any]()
}
