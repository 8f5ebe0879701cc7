package document

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "schema_of_variant(v VARIANT) STRING", Traits: declare.Strict, Doc: "Returns the type of what a variant holds.",
		Examples: `schema_of_variant(parse_json('{"a": [1, "x"], "b": 1.5}')) => OBJECT<a: ARRAY<VARIANT>, b: DECIMAL(2,1)>`,
		Result:   onlyVariants(types.String),
		Kernel: kernel.Text1(func(dst, row []byte) ([]byte, error) {
			v, err := variant.Of(row)
			if err != nil {
				return nil, err
			}
			var s shape
			s.add(v)
			return s.appendSQL(dst), nil
		}),
	}, declare.Function{
		Sig: "schema_of_variant_agg(v VARIANT) STRING",
		Doc: "Returns the type that holds what all the variants do.",
		Examples: declare.Over("schema_of_variant_agg(parse_json(x))", `'{"a": 1}', '{"b": []}'`,
			"OBJECT<a: BIGINT, b: ARRAY<VOID>>"),
		Result: onlyVariants(types.String),
		NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			return &shapes{arena: arena}, nil
		},
	})
}

// shape is the type of all that has been seen at one place in some variants. A partial result is its JSON.
type shape struct {
	// Kind is Object, Array or UUID. For any other shape it is 0, and Scalar has the type: VOID at first, and VARIANT
	// where values have no type in common.
	Kind    variant.Kind      `json:",omitempty"`
	Scalar  format.JSONType   `json:",omitzero"`
	Element *shape            `json:",omitempty"`
	Fields  map[string]*shape `json:",omitempty"`
}

// shapeBytes is about what a shape takes, with its place in a map.
const shapeBytes = 128

// admit unites the shape with a kind that is not a scalar's, and reports whether it now is of that kind.
func (s *shape) admit(kind variant.Kind) bool {
	if s.Kind == 0 && s.Scalar.Type == types.Null {
		s.Kind = kind
	} else if s.Kind != kind {
		*s = shape{Scalar: format.JSONType{Type: types.Variant}}
	}
	return s.Kind == kind
}

func (s *shape) admitScalar(t types.Type) {
	if t == types.Null || t == s.Scalar.Type {
		return
	}
	if s.Kind != 0 {
		*s = shape{}
		t = types.Variant
	}
	s.Scalar.Type = widerScalar(s.Scalar.Type, t)
}

func widerScalar(a, b types.Type) types.Type {
	if t, ok := (coerce.Rules{}).Tightest(a, b); ok {
		return t
	}
	if !a.IsNumeric() || !b.IsNumeric() {
		return types.Variant
	}
	if a.IsFloating() || b.IsFloating() {
		return types.Double
	}
	a, b = coerce.AsDecimal(a), coerce.AsDecimal(b)
	scale := max(a.Scale(), b.Scale())
	precision := scale + max(a.Precision()-a.Scale(), b.Precision()-b.Scale())
	if precision > types.MaxPrecision {
		return types.Double
	}
	return types.Decimal(precision, scale)
}

// part returns the shape of an array's elements, or of an object's field, and the bytes that making it took.
func (s *shape) part(name []byte) (_ *shape, grown int64) {
	if s.Kind == variant.Array {
		if s.Element == nil {
			s.Element, grown = &shape{}, shapeBytes
		}
		return s.Element, grown
	}
	field := s.Fields[string(name)]
	if field == nil {
		if s.Fields == nil {
			s.Fields = map[string]*shape{}
		}
		field, grown = &shape{}, shapeBytes+int64(len(name))
		s.Fields[string(name)] = field
	}
	return field, grown
}

// add widens the shape to hold a value, and returns the bytes by which it has grown.
func (s *shape) add(v variant.Value) (grown int64) {
	kind := v.Kind()
	if kind != variant.Object && kind != variant.Array && kind != variant.UUID {
		s.admitScalar(cast.ScalarType(v))
		return 0
	}
	if !s.admit(kind) || kind == variant.UUID {
		return 0
	}
	items := v.Items()
	for i := range items.Len {
		var name []byte
		if kind == variant.Object {
			name = items.Name(i)
		}
		part, size := s.part(name)
		grown += size + part.add(items.At(i))
	}
	return grown
}

// merge is add for another shape.
func (s *shape) merge(other *shape) (grown int64) {
	if other.Kind == 0 {
		s.admitScalar(other.Scalar.Type)
		return 0
	}
	if !s.admit(other.Kind) {
		return 0
	}
	if other.Element != nil {
		part, size := s.part(nil)
		grown += size + part.merge(other.Element)
	}
	for name, field := range other.Fields {
		part, size := s.part([]byte(name))
		grown += size + part.merge(field)
	}
	return grown
}

func (s *shape) appendSQL(dst []byte) []byte {
	//exhaustive:ignore the rest are scalars
	switch s.Kind {
	case variant.UUID:
		return append(dst, "UUID"...)
	case variant.Array:
		element, _ := s.part(nil)
		return append(element.appendSQL(append(dst, "ARRAY<"...)), '>')
	case variant.Object:
		dst = append(dst, "OBJECT<"...)
		for i, name := range slices.SortedFunc(maps.Keys(s.Fields), variant.CompareNames) {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = s.Fields[name].appendSQL(append(dst, SpellName(name)+": "...))
		}
		return append(dst, '>')
	}
	return append(dst, strings.ToUpper(s.Scalar.String())...)
}

// shapes is the accumulator of schema_of_variant_agg.
type shapes struct {
	arena   *memory.Arena
	groups  []shape
	charged int64
}

func (a *shapes) StateType() types.Type { return types.String }

func (a *shapes) charge(bytes int64) {
	a.arena.Charge(bytes)
	a.charged += bytes
}

func (a *shapes) Resize(groups int) {
	if groups == 0 {
		a.charge(-a.charged)
		a.groups = nil
	}
	added := max(groups-len(a.groups), 0)
	a.charge(int64(added) * shapeBytes)
	a.groups = append(a.groups, make([]shape, added)...)[:groups]
}

func (a *shapes) Update(groups []int32, args []*vector.Vector) error {
	for row, group := range groups {
		if args[0].IsNull(row) {
			continue
		}
		v, err := variant.Of(args[0].Bytes(row))
		if err != nil {
			return err
		}
		a.charge(a.groups[group].add(v))
	}
	return nil
}

func (a *shapes) Merge(groups []int32, states *vector.Vector) error {
	for row, group := range groups {
		var other shape
		if err := json.Unmarshal(states.Bytes(row), &other); err != nil {
			return err
		}
		a.charge(a.groups[group].merge(&other))
	}
	return nil
}

func (a *shapes) State(from, to int, out *vector.Vector) error {
	out.Reset(0)
	for _, s := range a.groups[from:to] {
		state, err := json.Marshal(s)
		if err != nil {
			return err
		}
		out.AppendBytes(state)
	}
	return nil
}

func (a *shapes) Final(from, to int, out *vector.Vector) error {
	out.Reset(0)
	for _, s := range a.groups[from:to] {
		out.AppendBytes(s.appendSQL(nil))
	}
	return nil
}
