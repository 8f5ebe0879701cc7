package cast

import (
	"slices"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/types"
)

// Check returns an error if values of one type cannot be cast to another.
func Check(ansi bool, from, to types.Type, mode Mode) error {
	checked := ansi || mode != Default
	from, to = from.WithoutCollations(), to.WithoutCollations()
	switch {
	case allowed(from, to, checked, mode == Try || !checked):
		return nil
	case from == types.Date && to.IsNumeric() || from.IsNumeric() && to == types.Date:
		return types.ErrorClass("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION").Errorf(
			"cannot cast %s to %s; use unix_date or date_from_unix_date", from, to)
	case mode == Default && allowed(from, to, false, false):
		return types.ErrorClass("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION").Errorf(
			"cannot cast %s to %s while spark.sql.ansi.enabled is true", from, to)
	}
	return types.ErrorClass("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION").Errorf("cannot cast %s to %s", from, to)
}

func allowed(from, to types.Type, checked, givesNull bool) bool {
	exact := func(t types.Type) bool { return t.IsNumeric() && !t.IsFloating() }
	scalar := func(t types.Type) bool { return t.IsNumeric() || t == types.Boolean || t == types.Timestamp }
	switch {
	case from == types.Null || to == types.String:
		return true
	case from == types.Variant:
		return readsFromVariant(to)
	case to == types.Variant:
		return VariantConverts(from, false)
	case from.IsNested():
		if from.Kind() != to.Kind() || from.Kind() == types.KindMap && givesNull && !IsTotal(from.Key(), to.Key()) {
			return false
		}
		return slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool {
			return allowed(a.Type, b.Type, checked, givesNull)
		})
	case from == types.String:
		return !to.IsNested() && to != types.Null
	case from.Kind() == to.Kind() || coerce.IsDatetime(from) && coerce.IsDatetime(to):
		return true
	case coerce.IsTime(from):
		return exact(to)
	case from.IsNumeric() && scalar(to) || scalar(from) && to.IsNumeric():
		return true
	case coerce.IsInterval(from) && exact(to) || exact(from) && coerce.IsInterval(to):
		return true
	}
	return !checked && (from.IsInteger() && to == types.Binary || scalar(from) && scalar(to) ||
		from == types.Date && scalar(to))
}

// IsTotal reports whether a cast that is allowed gives a value for every value, in every mode.
func IsTotal(from, to types.Type) bool {
	switch {
	case from == types.Null || from.Equal(to):
		return true
	case from == types.Variant:
		return false
	case to == types.String:
		return true
	case from.IsNested():
		return slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return IsTotal(a.Type, b.Type) })
	case to.Kind() == types.KindDecimal:
		source := coerce.AsDecimal(from)
		spare := (to.Precision() - to.Scale()) - (source.Precision() - source.Scale())
		// Rounding can carry into one more digit.
		return from.IsNumeric() && !from.IsFloating() && (spare > 0 || spare == 0 && to.Scale() >= source.Scale())
	case to.IsInteger():
		return from == types.Boolean || from.IsInteger() && from.Kind() < to.Kind()
	case to.IsFloating() || to == types.Boolean:
		return from.IsNumeric() || from == types.Boolean
	case coerce.IsInterval(to) || coerce.IsTime(to):
		return from.Kind() == to.Kind()
	}
	return to == types.Binary || coerce.IsTimestamp(from) && coerce.IsDatetime(to)
}
