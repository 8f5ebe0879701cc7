package coerce

import (
	"slices"
	"strings"

	"github.com/flint/flint/types"
)

// Rules are the coercions of one mode.
type Rules struct{ ANSI bool }

// Tightest returns the type that holds both a and b without making a string or a new decimal type.
func (r Rules) Tightest(a, b types.Type) (types.Type, bool) {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch {
	case a.Kind() == types.KindNull || a.Equal(b):
		return b, true
	case a.IsInteger() && b.Kind() == types.KindDecimal:
		return b, b.Precision()-b.Scale() >= AsDecimal(a).Precision()
	case r.ANSI && a.IsInteger() && b == types.Float:
		return types.Double, true
	case a.IsNumeric() && (b.IsInteger() || b.IsFloating()):
		return b, true
	case IsDatetime(a) && IsDatetime(b):
		if a == types.Timestamp {
			return a, true
		}
		return b, true
	case IsInterval(a) && a.Kind() == b.Kind():
		aFirst, aLast := a.Units()
		bFirst, bLast := b.Units()
		return types.Interval(min(aFirst, bFirst), max(aLast, bLast)), true
	}
	return nested(a, b, r.Tightest)
}

// Wider returns the type that a and b have in a UNION or as results of a CASE.
func (r Rules) Wider(a, b types.Type) (types.Type, bool) {
	if a.IsNested() && b.IsNested() {
		return nested(a, b, r.Wider)
	}
	if t, ok := r.WiderWithoutStrings(a, b); ok {
		return t, true
	}
	other, ok := besideString(a, b)
	if r.ANSI {
		return promoteString(other), ok && !IsInterval(other)
	}
	if isString(b) {
		a = b
	}
	return a, ok && other != types.Boolean && other != types.Binary
}

// WiderWithoutStrings is Wider, except that a string goes only with another string.
func (r Rules) WiderWithoutStrings(a, b types.Type) (types.Type, bool) {
	if a.IsNested() && b.IsNested() {
		return nested(a, b, r.WiderWithoutStrings)
	}
	if t, ok := r.Tightest(a, b); ok {
		return t, true
	}
	if !a.IsNumeric() || !b.IsNumeric() {
		return types.Null, false
	}
	if a.IsFloating() || b.IsFloating() {
		return types.Double, true
	}
	return widerDecimal(AsDecimal(a), AsDecimal(b)), true
}

// Common is Wider for any number of types: the results of CASE, the arguments of coalesce, the members of an IN list.
func (r Rules) Common(all ...types.Type) (types.Type, bool) {
	if i := slices.IndexFunc(all, holdsString); !r.ANSI && i > 0 {
		all = append([]types.Type{all[i]}, all...) // a string can unite types that have nothing else in common
	}
	return Fold(r.Wider, all)
}

// Fold unites any number of types by a rule for two.
func Fold(unite func(a, b types.Type) (types.Type, bool), all []types.Type) (types.Type, bool) {
	common, ok := types.Null, true
	for i := 0; ok && i < len(all); i++ {
		common, ok = unite(common, all[i])
	}
	return common, ok
}

// Comparison returns the type in which a and b are compared; equality is true for =, <> and <=>. It does not check
// that the type is Orderable. An integer literal that meets a decimal should come as its LiteralDecimal.
func (r Rules) Comparison(a, b types.Type, equality bool) (types.Type, bool) {
	if other, ok := besideString(a, b); ok && !IsInterval(other) {
		if r.ANSI || other.Kind() == types.KindDecimal && other.Scale() > 0 {
			return promoteString(other), true
		}
		return other, true
	}
	switch {
	case a.IsNumeric() && b.IsNumeric():
		return r.WiderWithoutStrings(a, b)
	case equality && !r.ANSI && a == types.Boolean && b.IsNumeric():
		return b, true
	case equality && !r.ANSI && b == types.Boolean && a.IsNumeric():
		return a, true
	case SameShape(a, b):
		return a, true
	}
	return r.Tightest(a, b)
}

// besideString returns the other type if one is STRING and the other atomic.
func besideString(a, b types.Type) (types.Type, bool) {
	if isString(b) {
		a, b = b, a
	}
	return b, isString(a) && IsAtomic(b) && (a == b || !isString(b))
}

// promoteString returns the type that a string takes beside another in ANSI mode.
func promoteString(other types.Type) types.Type {
	switch {
	case other.IsInteger():
		return types.BigInt
	case other.IsNumeric():
		return types.Double
	}
	return other
}

func holdsString(t types.Type) bool {
	return isString(t) || t.Kind() == types.KindArray && holdsString(t.Element())
}

// nested unites two arrays, maps or structs, part by part. Fields keep the names that they have in a.
func nested(a, b types.Type, unite func(a, b types.Type) (types.Type, bool)) (types.Type, bool) {
	if !a.IsNested() || a.Kind() != b.Kind() || len(a.Fields()) != len(b.Fields()) {
		return types.Null, false
	}
	fields := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		t, ok := unite(fields[i].Type, other.Type)
		if !ok || !strings.EqualFold(fields[i].Name, other.Name) {
			return types.Null, false
		}
		fields[i].Type = t
	}
	//exhaustive:ignore both types are nested
	switch a.Kind() {
	case types.KindArray:
		return types.Array(fields[0].Type), true
	case types.KindMap:
		key := fields[0].Type
		return types.Map(key, fields[1].Type), keepsKeys(a.Key(), key) && keepsKeys(b.Key(), key)
	}
	return types.Struct(fields...), true
}

// keepsKeys reports whether casting a map's keys to a wider type cannot make one NULL.
func keepsKeys(from, to types.Type) bool {
	if from.Kind() == types.KindDecimal && to.Kind() == types.KindDecimal {
		return to.Scale() >= from.Scale()
	}
	return !isString(from) || isString(to) || to == types.Binary
}
