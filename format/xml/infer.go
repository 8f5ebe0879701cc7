package xml

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/types"
)

// shape is all that has been seen under one name. It is a struct if it has fields.
type shape struct {
	scalar  types.Type
	fields  map[string]*shape
	repeats bool
}

type inferrer struct {
	options
	prefersDecimal, prefersDate bool
	date                        func([]byte) (int32, bool)
	timestamp                   func([]byte) (int64, bool)
}

// CellType returns the struct that holds a document, or why it is not XML.
func CellType(data []byte, o *format.Options, session conf.Settings) (types.Type, error) {
	settings := text.NewSettings("xml", o, session)
	zone := calendar.NewZone(settings.Zone)
	r := &inferrer{
		options: readOptions(o), prefersDecimal: o.Bool("prefersDecimal", false), prefersDate: o.Bool("preferDate", true),
		date: text.ISODate, timestamp: settings.TimestampParser(types.Timestamp, zone),
	}
	if settings.DatePattern != nil {
		r.date = settings.DateParser(zone)
	}
	document, err := parse(data, true)
	if err != nil {
		return types.Null, errDocument.Errorf("%.60q is not XML: %w", data, err)
	}
	root := &shape{fields: map[string]*shape{}}
	r.addMembers(root, document.element())
	return r.typeOf(root), nil
}

func (r *inferrer) addMembers(s *shape, e *node) {
	seen := map[string]bool{}
	r.members(e, func(name string, member *node) bool {
		if s.fields[name] == nil {
			s.fields[name] = &shape{}
		}
		field := s.fields[name]
		field.repeats = field.repeats || seen[name]
		seen[name] = true
		r.add(field, member)
		return true
	})
}

func (r *inferrer) add(s *shape, member *node) {
	hasAttributes := len(member.attributes) > 0 && !r.skipsAttributes
	if member.kind == xpath.ElementNode && (hasAttributes || member.element() != nil) {
		if s.fields == nil {
			s.fields = map[string]*shape{}
		}
		r.addMembers(s, member)
	} else if content, isNull := r.contentOf(member); !isNull && content != "" {
		s.scalar = text.WiderType(s.scalar, r.scalarType([]byte(content)))
	}
}

func (r *inferrer) scalarType(value []byte) types.Type {
	if _, ok := text.ParseInteger(value); ok {
		return types.BigInt
	}
	if digits, scale, err := decimal.ParseExact(value); r.prefersDecimal && err == nil && scale >= 0 {
		if precision := max(digits.Digits(), scale, 1); precision <= types.MaxPrecision {
			return types.Decimal(precision, scale)
		}
	}
	if _, ok := text.ParseDouble(value); ok && !bytes.ContainsAny(value[len(value)-1:], "dDfF") {
		return types.Double
	}
	if _, ok := text.ParseBool(value); ok {
		return types.Boolean
	}
	if _, ok := r.date(value); ok && r.prefersDate {
		return types.Date
	}
	if _, ok := r.timestamp(value); ok {
		return types.Timestamp
	}
	return types.String
}

// typeOf makes a name that is both a struct and a scalar a string, unless the struct has text to take the scalar.
func (r *inferrer) typeOf(s *shape) types.Type {
	t, own := s.scalar, s.fields[r.valueTag]
	switch {
	case s.fields != nil && (t == types.Null || own != nil):
		if own != nil {
			own.scalar = text.WiderType(own.scalar, t)
		}
		var fields types.Schema
		for _, name := range slices.SortedFunc(maps.Keys(s.fields), strings.Compare) {
			fields = append(fields, types.Field{Name: name, Type: r.typeOf(s.fields[name])})
		}
		t = types.Struct(fields...)
	case s.fields != nil || t == types.Null:
		t = types.String
	}
	if s.repeats {
		return types.Array(t)
	}
	return t
}
