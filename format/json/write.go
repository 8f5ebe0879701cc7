package json

import (
	"encoding/base64"
	"math"
	"strconv"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/jsonstring"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// writer is the options of one write.
type writer struct {
	output    *text.Output
	omitNulls bool
}

// NewEncoding returns the writer of JSON Lines with these columns or, with the option array, of one array.
func NewEncoding(schema types.Schema, o *format.Options, session conf.Settings) (format.Encoding, error) {
	w := &writer{output: text.NewOutput(".json", o, session)}
	w.omitNulls = o.Bool("ignoreNullFields", !w.output.Portable && conf.IgnoreNullFields.Get(session))
	before, after := "", o.Text("lineSep", "\n")
	if o.Bool("array", false) {
		before, after, w.output.Header, w.output.Separator, w.output.Footer = ",\n", "", "[", ",", "\n]\n"
		if w.output.IsCompressed() {
			o.Refuse("array", "false")
		}
	}
	w.output.NewRowWriter = func() func([]byte, *vector.Batch, int) []byte {
		object := w.objectAppender(schema)
		return func(dst []byte, rows *vector.Batch, row int) []byte {
			return append(object(append(dst, before...), rows.Columns, row), after...)
		}
	}
	return w.output, o.Err()
}

func (w *writer) objectAppender(fields types.Schema) func([]byte, []*vector.Vector, int) []byte {
	names, values := make([][]byte, len(fields)), make([]text.Appender, len(fields))
	for i, field := range fields {
		names[i], values[i] = append(jsonstring.Append(nil, []byte(field.Name)), ':'), w.newAppender(field.Type)
	}
	return func(dst []byte, columns []*vector.Vector, row int) []byte {
		dst = append(dst, '{')
		for i, v := range columns {
			if !w.omitNulls || !v.IsNull(row) {
				dst = append(appendValue(append(dst, names[i]...), values[i], v, row), ',')
			}
		}
		return closeWith(dst, '}')
	}
}

// closeWith puts a bracket in place of the comma after the last item.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; last >= 0 && dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}

func appendValue(dst []byte, value text.Appender, v *vector.Vector, row int) []byte {
	if v.Nulls != nil && v.Nulls[row] {
		return append(dst, "null"...)
	}
	return value(dst, v, row)
}

func (w *writer) newAppender(t types.Type) text.Appender {
	switch t.Kind() {
	case types.KindStruct:
		object := w.objectAppender(t.Fields())
		return func(dst []byte, v *vector.Vector, row int) []byte { return object(dst, v.Children, row) }
	case types.KindArray:
		return itemsAppender('[', nil, w.newAppender(t.Element()))
	case types.KindMap:
		return itemsAppender('{', w.keyAppender(t.Key()), w.newAppender(t.Element()))
	case types.KindVariant:
		zone := calendar.NewZone(w.output.Zone())
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return cast.AppendRowJSON(dst, zone, v.Bytes(row))
		}
	case types.KindFloat, types.KindDouble:
		bare, quoted := w.output.NewAppender(t), w.stringAppender(t)
		return func(dst []byte, v *vector.Vector, row int) []byte {
			if value := v.Floating(row); math.IsNaN(value) || math.IsInf(value, 0) {
				return quoted(dst, v, row)
			}
			return bare(dst, v, row)
		}
	case types.KindNull, types.KindBoolean, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt,
		types.KindDecimal, types.KindString, types.KindBinary, types.KindDate, types.KindTimestamp, types.KindTimestampNTZ,
		types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval, types.KindTime:
		// Bare or quoted, below.
	}
	if t == types.Int {
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return decimal.AppendNarrow(dst, int64(kernel.Int(v, row)), 0)
		}
	} else if t.IsInteger() {
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return decimal.AppendNarrow(dst, v.Integer(row), 0)
		}
	} else if t.IsNumeric() || t == types.Boolean {
		return w.output.NewAppender(t)
	}
	return w.stringAppender(t)
}

func itemsAppender(open byte, key, value text.Appender) text.Appender {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, open)
		span := vector.Values[vector.Span](v)[row]
		for at := int(span.Offset); at < int(span.Offset+span.Len); at++ {
			if key != nil {
				dst = append(key(dst, v.Children[0], at), ':')
			}
			dst = append(appendValue(dst, value, v.Children[len(v.Children)-1], at), ',')
		}
		return closeWith(dst, open+2)
	}
}

func (w *writer) stringAppender(t types.Type) text.Appender {
	switch t.WithoutCollations() {
	case types.String:
		return func(dst []byte, v *vector.Vector, row int) []byte { return jsonstring.Append(dst, v.Bytes(row)) }
	case types.Binary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(row)), '"')
		}
	}
	bare, scratch := w.output.NewAppender(t), []byte(nil)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		scratch = bare(scratch[:0], v, row)
		return jsonstring.Append(dst, scratch)
	}
}

// keyAppender writes, as Spark does, a key that is a time as the number that stores it, and a nested one as a list.
func (w *writer) keyAppender(t types.Type) text.Appender {
	if w.output.Portable || !t.IsNested() && !coerce.IsDatetime(t) && !coerce.IsInterval(t) {
		return w.stringAppender(t)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return jsonstring.Append(dst, appendStored(nil, v, row))
	}
}

func appendStored(dst []byte, v *vector.Vector, row int) []byte {
	from, to := row, row+1
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case coerce.IsDatetime(v.Type) || coerce.IsInterval(v.Type):
		return strconv.AppendInt(dst, v.Integer(row), 10)
	case !v.Type.IsNested():
		return cast.AppendText(dst, time.UTC, v, row)
	case v.Type.Kind() != types.KindStruct:
		from, to = kernel.Range(v, row)
	}
	dst = append(dst, '[')
	for at := from; at < to; at++ {
		for _, child := range v.Children {
			dst = append(appendStored(dst, child, at), ',')
		}
	}
	return closeWith(dst, ']')
}
