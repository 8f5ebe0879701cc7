package cast

import (
	"slices"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// InvalidVariant is raised for a variant that does not convert to a type.
const InvalidVariant types.ErrorClass = "INVALID_VARIANT_CAST"

// VariantConverts reports whether values of a type can be made into variants. A struct or a map can only
// if objects are allowed, as a cast to VARIANT would lose the order of its parts.
func VariantConverts(t types.Type, allowsObjects bool) bool {
	if !t.IsNested() {
		return variant.Holds(t)
	}
	if t.Kind() != types.KindArray && !allowsObjects || t.Kind() == types.KindMap && t.Key().Kind() != types.KindString {
		return false
	}
	return !slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return !VariantConverts(f.Type, allowsObjects) })
}

// readsFromVariant reports whether variants can be cast to a type. They hold no TIME, but may hold its text.
func readsFromVariant(t types.Type) bool {
	if !t.IsNested() {
		return variant.Holds(t) || t.Kind() == types.KindTime
	}
	if t.Kind() == types.KindMap && t.Key().Kind() != types.KindString {
		return false
	}
	return !slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return !readsFromVariant(f.Type) })
}

// ToVariant returns a kernel, for one goroutine, that makes variants of values of a type that converts.
func ToVariant() kernel.Func {
	var builder variant.Builder
	return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		builder.Row(args[0], row)
		return builder.Finish(dst)
	})
}

func (c *caster) fromVariant() kernel.Func {
	reader := NewVariantReader(c.env, c.mode == Try)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		return kernel.Each(out, func(row int) error {
			v, err := variant.Of(args[0].Bytes(row))
			if err != nil {
				return err
			}
			return reader.Set(out, row, v)
		})
	}
}

// VariantReader converts variants to other types, by the rules of ANSI mode. It serves one goroutine.
type VariantReader struct {
	caster
	isTry   bool
	scalars map[[2]types.Type]*scalarCast
	builder variant.Builder
	text    []byte
}

// scalarCast converts one value at a time, and gives NULL if it cannot. It has no kernel if the cast is not allowed.
type scalarCast struct {
	convert   kernel.Func
	args      []*vector.Vector
	out, flat *vector.Vector
}

// NewVariantReader returns a reader that, with isTry, gives NULL for each part that does not convert.
func NewVariantReader(env *kernel.Env, isTry bool) *VariantReader {
	return &VariantReader{
		caster: caster{env: env, zone: calendar.NewZone(env.Zone), mode: Try, checked: true},
		isTry:  isTry, scalars: map[[2]types.Type]*scalarCast{},
	}
}

// Set converts a value into a row of a writable flat vector, which is not NULL so far.
func (r *VariantReader) Set(out *vector.Vector, row int, v variant.Value) (err error) {
	to, kind := out.Type.Kind(), v.Kind()
	switch {
	case to == types.KindVariant:
		r.text, err = r.builder.AppendRow(r.text[:0], v)
		out.SetBytes(row, r.text)
	case kind == variant.Null:
		out.SetNull(row)
	case kind == variant.String && to == types.KindString:
		out.SetBytes(row, v.Bytes())
	case kind == variant.Integer && out.Type.IsInteger():
		number := v.Integer()
		if !kernel.FitsInteger(number, out.Type) {
			return r.refuse(out, row, v)
		}
		kernel.SetInteger(out, row, number)
	case kind == variant.Boolean && to == types.KindBoolean:
		vector.Values[bool](out)[row] = v.Bool()
	case kind == variant.Double && to == types.KindDouble:
		vector.Values[float64](out)[row] = v.Floating()
	case kind == variant.Decimal && to == types.KindDouble:
		digits, scale := v.Decimal()
		vector.Values[float64](out)[row] = digits.Float64(scale)
	case kind == variant.Array && to == types.KindArray, kind == variant.Object && to == types.KindMap:
		return r.setItems(out, row, v.Items())
	case kind == variant.Object && to == types.KindStruct:
		return r.setFields(out, row, v.Items())
	case (kind == variant.Object || kind == variant.Array) && to == types.KindString:
		r.text = AppendJSON(r.text[:0], r.zone, v)
		out.SetBytes(row, r.text)
		return kernel.CheckLength(int64(len(r.text)))
	case kind == variant.UUID && to == types.KindString:
		out.SetString(row, uuidText(v))
	case kind == variant.Object, kind == variant.Array, kind == variant.UUID, out.Type.IsNested():
		return r.refuse(out, row, v)
	default:
		return r.setScalar(out, row, v)
	}
	return err
}

func (r *VariantReader) refuse(out *vector.Vector, row int, v variant.Value) error {
	if r.isTry {
		out.SetNull(row)
		return nil
	}
	return InvalidVariant.Errorf("the variant %.100s cannot be cast to %s; try_variant_get and try_cast give NULL instead",
		AppendJSON(nil, r.zone, v), out.Type)
}

func (r *VariantReader) setItems(out *vector.Vector, row int, items variant.Items) error {
	values := out.Children[len(out.Children)-1]
	first := values.Grow(items.Len)
	vector.Values[vector.Span](out)[row] = vector.Span{Offset: int32(first), Len: int32(items.Len)}
	for i := range items.Len {
		if out.Type.Kind() == types.KindMap {
			out.Children[0].AppendBytes(items.Name(i))
		}
		if err := r.Set(values, first+i, items.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *VariantReader) setFields(out *vector.Vector, row int, items variant.Items) error {
	for i, field := range out.Type.Fields() {
		r.text = append(r.text[:0], field.Name...)
		if at := items.Find(r.text); at < 0 {
			out.Children[i].SetNull(row)
		} else if err := r.Set(out.Children[i], row, items.At(at)); err != nil {
			return err
		}
	}
	return nil
}

var scalarTypes = [...]types.Type{
	variant.Boolean: types.Boolean, variant.Integer: types.BigInt, variant.Float: types.Float,
	variant.Double: types.Double, variant.Date: types.Date, variant.Timestamp: types.Timestamp,
	variant.TimestampNTZ: types.TimestampNTZ, variant.String: types.String, variant.Binary: types.Binary,
}

// ScalarType returns the type of a value that is not an array, an object or a UUID.
func ScalarType(v variant.Value) types.Type {
	if v.Kind() != variant.Decimal {
		return scalarTypes[v.Kind()]
	}
	digits, scale := v.Decimal()
	return types.Decimal(max(digits.Digits(), scale, 1), scale)
}

// setScalar converts a value as a cast from its own type does.
func (r *VariantReader) setScalar(out *vector.Vector, row int, v variant.Value) error {
	c := r.scalarCast(ScalarType(v), out.Type)
	if c.convert == nil || out.Type == types.Timestamp && overflowsTimestamp(v) {
		return r.refuse(out, row, v)
	}
	loadScalar(c.args[0], v)
	if err := c.convert(c.args, 1, c.out); err != nil {
		return err
	}
	if c.out.IsNull(0) {
		return r.refuse(out, row, v)
	}
	out.Scatter(c.out.Flat(c.flat), []int32{int32(row)})
	return nil
}

func (r *VariantReader) scalarCast(from, to types.Type) *scalarCast {
	c := r.scalars[[2]types.Type{from, to}]
	if c == nil {
		c = &scalarCast{args: []*vector.Vector{vector.New(from)}, out: vector.New(to), flat: vector.New(to)}
		if allowed(from, to, true, true) {
			c.convert = r.between(from, to).compile()
		}
		r.scalars[[2]types.Type{from, to}] = c
	}
	return c
}

// overflowsTimestamp reports whether a value is more seconds than a timestamp holds, which a plain cast lets pass.
func overflowsTimestamp(v variant.Value) bool {
	const microsDigits = 6
	digits, scale := decimal.Int128{}, 0
	if v.Kind() == variant.Integer {
		digits = decimal.FromInt64(v.Integer())
	} else if v.Kind() == variant.Decimal {
		digits, scale = v.Decimal()
	}
	micros, ok := decimal.Rescale(digits, microsDigits-scale, 0)
	return !ok || !micros.FitsInt64()
}

// loadScalar makes a value the only row of a vector of its ScalarType.
func loadScalar(into *vector.Vector, v variant.Value) {
	into.Reset(1)
	//exhaustive:ignore the rest are stored as integers
	switch v.Kind() {
	case variant.Boolean:
		vector.Values[bool](into)[0] = v.Bool()
	case variant.Float:
		vector.Values[float32](into)[0] = float32(v.Floating())
	case variant.Double:
		vector.Values[float64](into)[0] = v.Floating()
	case variant.Decimal:
		digits, _ := v.Decimal()
		kernel.SetDecimal(into, 0, digits)
	case variant.String, variant.Binary:
		into.SetBytes(0, v.Bytes())
	default:
		kernel.SetInteger(into, 0, v.Integer())
	}
}
