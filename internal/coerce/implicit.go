package coerce

import "github.com/flint/flint/types"

// Implicit reports whether an argument of type from may be passed to a parameter of type to.
func (r Rules) Implicit(from, to types.Type) bool {
	switch {
	case isString(from) && r.ANSI:
		return IsAtomic(to)
	case isString(from):
		return IsAtomic(to) && to != types.Boolean && !IsInterval(to)
	case from.IsNested() && !r.ANSI:
		return partwise(from, to, r.Implicit)
	}
	return Assignable(from, to)
}

// Assignable reports whether a value of type from may be stored in a column of type to. Fields match by position.
func Assignable(from, to types.Type) bool {
	switch {
	case from.IsNested():
		return partwise(from, to, Assignable)
	case from == types.Null || isString(to) || from.Kind() == to.Kind():
		return true
	}
	return from.IsNumeric() && to.IsNumeric() || IsDatetime(from) && IsDatetime(to)
}
