package encode

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// NewRowEncoder returns an encoder of Rows that have a value for each column of a schema. It takes what Value gives, and
// any other Go value of the same kind that fits.
func NewRowEncoder(schema types.Schema) *Encoder[Row] {
	encoder := &Encoder[Row]{Schema: schema}
	for position, f := range schema {
		writeValues := dynamicWriterFor(f.Type, f.Name)
		write := func(out *vector.Vector, rows pointers, offset uintptr) error {
			values := make([]reflect.Value, len(rows))
			for i, p := range rows {
				row := *at[Row](p, offset)
				if len(row) != len(schema) {
					return errMismatch.Errorf("a row has %d values, but there are %d columns: %s", len(row), len(schema), schema)
				}
				values[i] = content(reflect.ValueOf(row[position]))
			}
			return writeValues(out, values)
		}
		encoder.columns = append(encoder.columns, column{write: write})
	}
	return encoder
}

// A dynamicWriter is a writer of values whose Go types may each differ. They are results of content.
type dynamicWriter func(out *vector.Vector, values []reflect.Value) error

// content returns what an interface, a pointer or a sql.Null holds, and for NULL, the zero Value.
func content(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface:
		return v.Elem()
	case kind == reflect.Struct && isNullable(v.Type()):
		if v.Field(1).Bool() {
			return v.Field(0)
		}
		return reflect.Value{}
	case (kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		return reflect.Value{}
	}
	return v
}

func misfit(v reflect.Value, t types.Type, name string) error {
	return errMismatch.Errorf("a value of the Go type %s does not fit the column %s, of type %s", v.Type(), name, t)
}

// dynamicWriterFor takes the name of the column, or of the part of one, for errors.
func dynamicWriterFor(t types.Type, name string) dynamicWriter {
	switch t.Kind() {
	case types.KindBoolean:
		return converting(name, copyValues[bool], toBool)
	case types.KindTinyInt:
		return converting(name, copyValues[int8], toInteger[int8])
	case types.KindSmallInt:
		return converting(name, copyValues[int16], toInteger[int16])
	case types.KindInt:
		return converting(name, copyValues[int32], toInteger[int32])
	case types.KindBigInt:
		return converting(name, copyValues[int64], toInteger[int64])
	case types.KindFloat:
		return converting(name, copyValues[float32], toFloat[float32])
	case types.KindDouble:
		return converting(name, copyValues[float64], toFloat[float64])
	case types.KindDecimal:
		_, write, _ := decimalWriter(fmt.Sprintf("decimal(%d,%d)", t.Precision(), t.Scale())) // the type is valid
		return converting(name, write, toDecimal)
	case types.KindString, types.KindBinary:
		return converting(name, writeStrings, toString)
	case types.KindDate, types.KindTimestampNTZ:
		_, write, _ := timeWriter(t.String()) // their names are tag options
		return converting(name, write, reflect.TypeAssert[time.Time])
	case types.KindTimestamp:
		return converting(name, timeValues(time.Time.UnixMicro), reflect.TypeAssert[time.Time])
	case types.KindYearMonthInterval:
		return converting(name, copyValues[int32], toMonths(t))
	case types.KindDayTimeInterval:
		return converting(name, copyValues[int64], toMicros(t))
	case types.KindTime:
		return converting(name, truncating(parsingWriter()), toTimeText)
	case types.KindCalendarInterval:
		return converting(name, parsingWriter(), toString)
	case types.KindVariant:
		return converting(name, writeVariants, reflect.TypeAssert[Variant])
	case types.KindArray:
		return dynamicListWriter(t, name)
	case types.KindMap:
		return dynamicMapWriter(t, name)
	case types.KindStruct:
		return dynamicStructWriter(t, name)
	case types.KindNull:
	}
	return func(out *vector.Vector, values []reflect.Value) error {
		for _, v := range values {
			if v.IsValid() {
				return misfit(v, t, name)
			}
		}
		out.AppendNulls(len(values))
		return nil
	}
}

// converting gives the values to a writer of G. One that does not convert may have a Value method whose result does.
func converting[G any](name string, write writer, convert func(reflect.Value) (G, bool)) dynamicWriter {
	return func(out *vector.Vector, values []reflect.Value) error {
		converted := make([]G, len(values))
		list := pointersTo(make(pointers, 0, len(values)), converted)
		for i, v := range values {
			if !v.IsValid() {
				list[i] = nil
				continue
			}
			value, fits := convert(v)
			if !fits && hasOwn(v.Type(), valuerType) {
				own, err := valueAt(v.Type(), addressOf(v))
				if err != nil {
					return err
				}
				if own == nil {
					list[i] = nil
					continue
				}
				value, fits = convert(reflect.ValueOf(own))
			}
			if !fits {
				return misfit(v, out.Type, name)
			}
			converted[i] = value
		}
		if err := write(out, list, 0); err != nil {
			return fmt.Errorf("%w, in the column %s", err, name)
		}
		return nil
	}
}

func toBool(v reflect.Value) (value, fits bool) {
	fits = v.Kind() == reflect.Bool
	return fits && v.Bool(), fits
}

var jsonNumberType = reflect.TypeFor[json.Number]()

// isNumber tells a signed integer from a duration.
func isNumber(v reflect.Value) bool { return v.CanInt() && v.Type() != durationType }

func toInteger[G int8 | int16 | int32 | int64](v reflect.Value) (G, bool) {
	switch {
	case isNumber(v):
		return G(v.Int()), int64(G(v.Int())) == v.Int()
	case v.CanUint():
		value := G(v.Uint())
		return value, value >= 0 && uint64(value) == v.Uint()
	case v.Kind() == reflect.Float64: // as JSON is decoded; a larger one may have lost digits already
		value := G(v.Float())
		return value, float64(value) == v.Float() && math.Abs(v.Float()) < 1<<53
	case v.Type() == jsonNumberType:
		whole, err := json.Number(v.String()).Int64()
		return G(whole), err == nil && int64(G(whole)) == whole
	}
	return 0, false
}

func toFloat[G float32 | float64](v reflect.Value) (G, bool) {
	switch {
	case v.CanFloat():
		value := G(v.Float())
		return value, math.IsInf(float64(value), 0) == math.IsInf(v.Float(), 0)
	case isNumber(v):
		return G(v.Int()), true
	case v.CanUint():
		return G(v.Uint()), true
	case v.Type() == jsonNumberType:
		wide, err := json.Number(v.String()).Float64()
		return G(wide), err == nil && !math.IsInf(float64(G(wide)), 0)
	}
	return 0, false
}

func toDecimal(v reflect.Value) (types.BigDecimal, bool) {
	switch {
	case isNumber(v):
		return types.NewBigDecimal(v.Int()>>63, uint64(v.Int()), 0), true
	case v.CanUint():
		return types.NewBigDecimal(0, v.Uint(), 0), true
	case v.Kind() == reflect.String: // as database/sql and json.Number hold them
		value, err := types.ParseBigDecimal(v.String())
		return value, err == nil
	}
	return reflect.TypeAssert[types.BigDecimal](v)
}

func toString(v reflect.Value) (string, bool) {
	if isBytes(v.Type()) {
		return string(v.Bytes()), true
	}
	if v.Kind() == reflect.String {
		return v.String(), true
	}
	return "", false
}

// toMonths takes only whole numbers of the last unit of an interval type, as does toMicros.
func toMonths(t types.Type) func(reflect.Value) (int32, bool) {
	_, last := t.Units()
	return func(v reflect.Value) (int32, bool) {
		months, fits := toInteger[int32](v)
		return months, fits && (last == types.Month || months%12 == 0)
	}
}

func toMicros(t types.Type) func(reflect.Value) (int64, bool) {
	_, last := t.Units()
	unit := [...]time.Duration{types.Day: 24 * time.Hour, types.Hour: time.Hour, types.Minute: time.Minute, types.Second: 1}[last]
	return func(v reflect.Value) (int64, bool) {
		duration, fits := reflect.TypeAssert[time.Duration](v)
		return duration.Microseconds(), fits && duration%unit == 0
	}
}

func toTimeText(v reflect.Value) (string, bool) {
	sinceMidnight, isDuration := reflect.TypeAssert[time.Duration](v)
	if !isDuration {
		return toString(v)
	}
	if sinceMidnight < 0 || sinceMidnight >= secondsPerDay*time.Second {
		return "", false
	}
	return string(calendar.AppendTime(nil, sinceMidnight.Microseconds())), true
}

// truncating drops the digits of a time that are beyond the precision of its column.
func truncating(write writer) writer {
	return func(out *vector.Vector, values pointers, offset uintptr) error {
		first := out.Len()
		if err := write(out, values, offset); err != nil {
			return err
		}
		times := vector.Values[int64](out)[first:]
		for i, micros := range times {
			times[i] = calendar.TruncateTime(micros, out.Type.Precision())
		}
		return nil
	}
}

// parsingWriter casts strings, for the types that Go has nothing else for.
func parsingWriter() writer {
	env := kernel.NewEnv(conf.Settings{})
	return func(out *vector.Vector, values pointers, offset uintptr) error {
		texts := vector.New(types.String)
		if err := writeStrings(texts, values, offset); err != nil {
			return err
		}
		parse, err := cast.Compile(env, types.String, out.Type, cast.Default)
		if err != nil {
			return err
		}
		parsed := vector.New(out.Type)
		if err := parse([]*vector.Vector{texts}, len(values), parsed); err != nil {
			return err
		}
		out.Append(parsed.Flat(vector.New(out.Type)), vector.Sequence(len(values)))
		return nil
	}
}
