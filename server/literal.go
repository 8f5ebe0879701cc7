package server

import (
	"cmp"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (t *translator) literal(l *wire.Literal) expr {
	value, err := t.valueOf(l)
	if err != nil {
		return failed(err)
	}
	return &unresolved.Literal{Value: value}
}

var errLiteral = malformed("literal").Err

// valueOf returns a constant.
func (t *translator) valueOf(l *wire.Literal) (*vector.Vector, error) {
	switch {
	case l == nil:
		return nil, errLiteral
	case l.Null != nil:
		of, err := t.typeOf(l.Null)
		return vector.ConstantNull(of), err
	case l.Decimal != nil:
		return decimalOf(l.Decimal)
	case l.Array != nil:
		return t.nested(cmp.Or(l.Type, &wire.Type{Array: &wire.Type_Array{Element: l.Array.Type}}), types.KindArray, l.Array.Items)
	case l.Map != nil && len(l.Map.Keys) == len(l.Map.Values):
		return t.nested(cmp.Or(l.Type, &wire.Type{Map: &wire.Type_Map{Key: l.Map.KeyType, Value: l.Map.ValueType}}), types.KindMap, l.Map.Keys, l.Map.Values)
	case l.Struct != nil:
		fields := mapped(l.Struct.Items, func(item *wire.Literal) []*wire.Literal { return []*wire.Literal{item} })
		return t.nested(cmp.Or(l.Type, l.Struct.Type), types.KindStruct, fields...)
	}
	if value := plainValue(l); value != nil {
		return value, nil
	}
	return nil, errLiteral
}

// plainValue returns nil unless the literal is of a type with a field of its own.
func plainValue(l *wire.Literal) *vector.Vector {
	switch {
	case l.Text != nil:
		return vector.ConstantText(types.String, *l.Text)
	case l.Binary != nil:
		return vector.ConstantText(types.Binary, string(l.Binary))
	case l.Boolean != nil:
		return vector.ConstantOf(types.Boolean, *l.Boolean)
	case l.TinyInt != nil:
		return vector.ConstantOf(types.TinyInt, int8(*l.TinyInt))
	case l.SmallInt != nil:
		return vector.ConstantOf(types.SmallInt, int16(*l.SmallInt))
	case l.Int != nil:
		return vector.ConstantOf(types.Int, *l.Int)
	case l.BigInt != nil:
		return vector.ConstantOf(types.BigInt, *l.BigInt)
	case l.Float != nil:
		return vector.ConstantOf(types.Float, *l.Float)
	case l.Double != nil:
		return vector.ConstantOf(types.Double, *l.Double)
	case l.Date != nil:
		return vector.ConstantOf(types.Date, *l.Date)
	case l.Timestamp != nil:
		return vector.ConstantOf(types.Timestamp, *l.Timestamp)
	case l.TimestampNtz != nil:
		return vector.ConstantOf(types.TimestampNTZ, *l.TimestampNtz)
	case l.Months != nil:
		return vector.ConstantOf(types.Interval(types.Year, types.Month), *l.Months)
	case l.Micros != nil:
		return vector.ConstantOf(types.Interval(types.Day, types.Second), *l.Micros)
	case l.Interval != nil:
		return vector.ConstantOf(types.CalendarInterval, vector.Interval{Months: l.Interval.Months, Days: l.Interval.Days, Micros: l.Interval.Micros})
	case l.Time != nil:
		micros := l.Time.Nanos / calendar.NanosPerMicro
		if of, ok := wire.ImportType(&wire.Type{Time: &wire.Type_Time{Precision: l.Time.Precision}}); ok && micros >= 0 && micros < calendar.Day {
			return vector.ConstantInteger(of, micros)
		}
	}
	return nil
}

// decimalOf takes as many digits as the number has, or as the message says if those are more.
func decimalOf(d *wire.Literal_Decimal) (*vector.Vector, error) {
	digits, scale, err := decimal.ParseExact([]byte(d.Digits))
	precision := max(digits.Digits()-min(scale, 0), scale, int(d.GetPrecision()), 1)
	if scale = max(scale, 0); err != nil || precision > types.MaxPrecision {
		return nil, errArgument.Errorf("%.50q is not a decimal of up to %d digits", d.Digits, types.MaxPrecision)
	}
	return cast.Constant(kernel.NewEnv(conf.Settings{}), vector.ConstantText(types.String, d.Digits), types.Decimal(precision, scale), cast.Default)
}

// nested returns an array, map or struct. Parts has the values for each of the fields of its type.
func (t *translator) nested(w *wire.Type, kind types.Kind, parts ...[]*wire.Literal) (*vector.Vector, error) {
	of, err := t.typeOf(w)
	if err != nil || of.Kind() != kind || len(of.Fields()) != len(parts) {
		return nil, cmp.Or(err, errLiteral)
	}
	whole := vector.New(of)
	whole.Reset(1)
	if kind != types.KindStruct {
		vector.Values[vector.Span](whole)[0] = vector.Span{Len: int32(len(parts[0]))}
	}
	env := kernel.NewEnv(t.session.engine.Settings())
	for i, literals := range parts {
		child := whole.Children[i]
		child.Reset(0)
		for _, literal := range literals {
			value, err := t.valueOf(literal)
			if err == nil && !value.Type.Equal(child.Type) {
				value, err = cast.Constant(env, value, child.Type, cast.Default)
			}
			if err != nil || kind == types.KindMap && i == 0 && value.IsNull(0) {
				return nil, cmp.Or(err, errLiteral)
			}
			child.AppendRow(value, 0)
		}
	}
	return vector.ConstantAt(whole, 0), nil
}
