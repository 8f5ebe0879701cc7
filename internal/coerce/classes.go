package coerce

import (
	"slices"

	"github.com/flint/flint/types"
)

// IsDatetime reports whether t is DATE or one of the timestamps.
func IsDatetime(t types.Type) bool { return t == types.Date || IsTimestamp(t) }

// IsTimestamp reports whether t is TIMESTAMP or TIMESTAMP_NTZ.
func IsTimestamp(t types.Type) bool { return t == types.Timestamp || t == types.TimestampNTZ }

// AnyTime is TIME with no precision written.
var AnyTime = types.Time(types.MaxTimePrecision)

// IsTime reports whether t is TIME, of any precision.
func IsTime(t types.Type) bool { return t.Kind() == types.KindTime }

// IsInterval reports whether t is a year-month or day-time interval.
func IsInterval(t types.Type) bool {
	return t.Kind() == types.KindYearMonthInterval || t.Kind() == types.KindDayTimeInterval
}

// isString reports whether t is STRING, with any collation.
func isString(t types.Type) bool { return t.Kind() == types.KindString }

// IsAtomic reports whether t is neither nested, the NULL type nor the calendar interval.
func IsAtomic(t types.Type) bool {
	return !t.IsNested() && t != types.Null && t != types.CalendarInterval
}

// Holds reports whether t is of the kind, or has a part that is, at any depth.
func Holds(t types.Type, kind types.Kind) bool {
	return t.Kind() == kind || slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return Holds(f.Type, kind) })
}

// Orderable reports whether values of t can be compared and sorted.
func Orderable(t types.Type) bool {
	return !Holds(t, types.KindMap) && !Holds(t, types.KindCalendarInterval) && !Holds(t, types.KindVariant)
}

// SameShape reports whether two types are equal but for the names of fields.
func SameShape(a, b types.Type) bool {
	if !a.IsNested() {
		return a == b
	}
	return partwise(a, b, SameShape)
}

// partwise reports whether two nested types are of one kind, and related in each part.
func partwise(a, b types.Type, related func(a, b types.Type) bool) bool {
	return a.IsNested() && a.Kind() == b.Kind() &&
		slices.EqualFunc(a.Fields(), b.Fields(), func(x, y types.Field) bool { return related(x.Type, y.Type) })
}
