package extension

import (
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// castTarget returns the type to cast an argument to, for a parameter of the wanted type. A cast pairs the fields of
// structs by position, so where all the wanted names are there they are put in the argument's order. It returns the
// name of a field that would otherwise get the value of another.
func castTarget(given, wanted types.Type) (target types.Type, misplaced string) {
	if !given.IsNested() || given.Kind() != wanted.Kind() {
		return wanted, ""
	}
	from, to := given.Fields(), slices.Clone(wanted.Fields())
	if given.Kind() == types.KindStruct {
		isAbsent := func(f types.Field) bool { return from.Index(f.Name) < 0 }
		if !slices.ContainsFunc(to, isAbsent) && !repeatsName(from) {
			to = inOrderOf(from, to)
		}
		for i, f := range from {
			if to.Index(f.Name) >= 0 && (i >= len(to) || !strings.EqualFold(to[i].Name, f.Name)) {
				return wanted, f.Name
			}
		}
	}
	for i := range min(len(from), len(to)) {
		if to[i].Type, misplaced = castTarget(from[i].Type, to[i].Type); misplaced != "" {
			return wanted, misplaced
		}
	}
	return format.WithFields(wanted, to), ""
}

func repeatsName(fields types.Schema) bool {
	for i, f := range fields {
		if fields.Index(f.Name) != i {
			return true
		}
	}
	return false
}

// inOrderOf returns the given fields, with the wanted one of the same name in place of each that has one.
func inOrderOf(given, wanted types.Schema) types.Schema {
	fields := slices.Clone(given)
	for i, f := range given {
		if at := wanted.Index(f.Name); at >= 0 {
			fields[i] = wanted[at]
		}
	}
	return fields
}
