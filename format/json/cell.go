package json

import (
	"math"
	"strconv"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/jsonstring"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// NewCellReader returns what from_json reads with. The vector is a struct, an array, a map or a variant.
func NewCellReader(v *vector.Vector, o *format.Options, session conf.Settings) text.CellReader {
	f := newDecoding(nil, o, session)
	p := &parser{records: records{format: f}, rewrites: true}
	root, kind := f.newNode(f.NewColumn(types.Field{Type: v.Type}, "", v), ""), v.Type.Kind()
	return func(data []byte, row int) bool {
		p.cursor, p.misfit = cursor{data: f.syntax.withoutComments(data), scratch: p.scratch, syntax: f.syntax}, nil
		first, fits := p.peek(), false
		switch {
		case p.at == len(data):
			v.SetNull(row)
			return true
		case first == '{' && kind == types.KindArray && v.Type.Element().Kind() == types.KindStruct:
			at := v.Children[0].Grow(1)
			vector.Values[vector.Span](v)[row] = vector.Span{Offset: int32(at), Len: 1}
			fits = p.value(root.children[0], at)
		case first == '{' || first == '[' || kind == types.KindVariant:
			fits = p.value(root, row)
		}
		if fits && p.fault == "" {
			return p.misfit == nil
		} else if v.WritableNulls()[row] = kind != types.KindStruct; kind == types.KindStruct {
			for _, field := range v.Children {
				field.SetNull(row)
			}
		}
		return false
	}
}

// NewCellWriter returns what to_json writes with.
func NewCellWriter(t types.Type, o *format.Options, session conf.Settings) text.Appender {
	o.Refuse("pretty", "false")
	return (&writer{output: text.NewOutput("", o, session), omitNulls: o.Bool("ignoreNullFields", conf.IgnoreNullFields.Get(session))}).newAppender(t)
}

// CellType returns the type that holds a value, or why it is not JSON.
func CellType(data []byte, o *format.Options, session conf.Settings) (types.Type, error) {
	f := newDecoding(nil, o, session)
	f.Settings.Detect = false
	r := &inferrer{
		records:   records{cursor: cursor{data: f.syntax.withoutComments(data), syntax: f.syntax}, format: f},
		timestamp: f.Settings.TimestampFinder(),
	}
	if r.peek(); r.at < len(data) {
		r.add(&r.root)
	}
	if r.fault != "" {
		return types.Null, text.ErrMalformed.Errorf("%.60q is not JSON: %s", data, r.fault)
	}
	t, keep := f.typeOf(&r.root, "", text.Habits{}, nil)
	switch {
	case !keep && r.root.isObject:
		return types.Struct(), nil
	case !keep && r.root.isArray && r.root.element.isObject:
		return types.Array(types.Struct()), nil
	}
	return t, nil
}

// appendCompact reads the value that is next, and writes it again with no spaces, and with fractions as doubles.
func (c *cursor) appendCompact(dst []byte) []byte {
	switch open := c.peek(); open {
	case '"', '\'':
		return jsonstring.Append(dst, c.string())
	case '{', '[':
		dst = append(dst, open)
		for more := c.enter(open + 2); more; more = c.more(open + 2) {
			if open == '{' {
				dst = append(jsonstring.Append(dst, c.key()), ':')
			}
			dst = append(c.appendCompact(dst), ',')
		}
		return closeWith(dst, open+2)
	}
	kind, written := c.scalar()
	if number, ok := text.ParseInteger(written); kind == integer && ok {
		return strconv.AppendInt(dst, number, 10)
	} else if kind != fraction {
		return append(dst, written...)
	}
	value, _ := cast.ParseFloat(written, 64)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(cast.AppendFloat(append(dst, '"'), value, 64), '"')
	}
	return cast.AppendFloat(dst, value, 64)
}
