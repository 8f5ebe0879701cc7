package server

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/flint/flint/internal/wire"
)

// stepMatch compares two relations, leaving aside how the client numbered their steps and where it built them.
type stepMatch struct {
	// ids has, for the id of each step of the first relation, that of the second's; reverse is the other way round.
	ids, reverse map[int64]int64
	// references has the pairs of ids that columns and subqueries name.
	references [][2]int64
	// locals has the ids of the first relation's local data.
	locals []int64
}

// matchSteps reports whether two relations are built by the same steps.
func matchSteps(first, second *wire.Relation) (m stepMatch, isSame bool) {
	if !m.messages(first.ProtoReflect(), second.ProtoReflect()) {
		return m, false
	}
	for _, pair := range m.references {
		other, isInside := m.ids[pair[0]]
		_, isOtherInside := m.reverse[pair[1]]
		if isInside != isOtherInside || isInside && other != pair[1] || !isInside && pair[0] != pair[1] {
			return m, false
		}
	}
	return m, true
}

func (m *stepMatch) messages(a, b protoreflect.Message) bool {
	// Inputs are mostly the first fields. They come last here, so that two long chains soon show a difference.
	fields := a.Descriptor().Fields()
	for i := fields.Len() - 1; i >= 0; i-- {
		if !m.field(a, b, fields.Get(i)) {
			return false
		}
	}
	if step, isStep := a.Interface().(*wire.Relation); isStep {
		return m.pair(step, b.Interface().(*wire.Relation))
	}
	return true
}

// pair reports whether two steps have no other partners.
func (m *stepMatch) pair(a, b *wire.Relation) bool {
	if a.GetCommon() == nil || b.GetCommon() == nil {
		return a.GetCommon() == b.GetCommon()
	}
	first, second := a.Common.GetId(), b.Common.GetId()
	if other, isPaired := m.ids[first]; isPaired {
		return other == second
	}
	if _, isPaired := m.reverse[second]; isPaired {
		return false
	}
	if m.ids == nil {
		m.ids = map[int64]int64{}
		m.reverse = map[int64]int64{}
	}
	m.ids[first] = second
	m.reverse[second] = first
	if a.Local != nil || a.Uploaded != nil {
		m.locals = append(m.locals, first)
	}
	return true
}

func (m *stepMatch) field(a, b protoreflect.Message, field protoreflect.FieldDescriptor) bool {
	switch name := field.FullName(); {
	case name == "flint.connect.Relation.common" || name == "flint.connect.Expr.origin":
		return true
	case name == "flint.connect.Subquery.relation" || name == "flint.connect.Name.relation" && a.Has(field) && b.Has(field):
		m.references = append(m.references, [2]int64{a.Get(field).Int(), b.Get(field).Int()})
		return true
	case !a.Has(field) || !b.Has(field):
		return a.Has(field) == b.Has(field)
	}
	first, second := a.Get(field), b.Get(field)
	switch {
	case field.Message() == nil || field.IsMap():
		return first.Equal(second)
	case field.IsList():
		return m.lists(first.List(), second.List())
	}
	return m.messages(first.Message(), second.Message())
}

func (m *stepMatch) lists(a, b protoreflect.List) bool {
	isSame := a.Len() == b.Len()
	for i := 0; isSame && i < a.Len(); i++ {
		isSame = m.messages(a.Get(i).Message(), b.Get(i).Message())
	}
	return isSame
}
