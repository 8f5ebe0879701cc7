package frames

import (
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// present returns a column with NULL in place of NaN, which counts as missing too.
func present(f types.Field) expr {
	if f.Type.IsFloating() {
		return unresolved.Apply("nanvl", unresolved.Column(f.Name), cast(unresolved.Null(), f.Type))
	}
	return unresolved.Column(f.Name)
}

// suits reports whether a value is of a column's kind.
func suits(value *unresolved.Literal, f types.Field) bool {
	t := value.Value.Type
	return f.Type.Equal(t) || f.Type.IsNumeric() && t.IsNumeric() || f.Type.Kind() == types.KindString && t == types.String
}

// changing replaces each of some columns by what f makes of it, unless that is nil.
func changing(input plan, names []string, f func(at int, column types.Field) expr) plan {
	return byColumns(input, names, func(input plan, chosen types.Schema) plan {
		node := &unresolved.WithColumns{Input: input}
		for i, column := range chosen {
			if changed := f(i, column); changed != nil {
				node.Names = append(node.Names, column.Name)
				node.Exprs = append(node.Exprs, changed)
			}
		}
		return node
	})
}

func filled(f types.Field, value expr) expr {
	return unresolved.Apply("coalesce", present(f), cast(value, f.Type))
}

// Fill puts a value in place of NULL and NaN in those of the named columns, or of all, that are of its kind.
func Fill(input plan, value *unresolved.Literal, names []string) plan {
	return changing(input, names, func(_ int, f types.Field) expr {
		if !suits(value, f) {
			return nil
		}
		return filled(f, value)
	})
}

// FillEach is Fill with a value for each name, which is cast to the type of its column.
func FillEach(input plan, values []*unresolved.Literal, names []string) plan {
	if len(values) != len(names) || len(names) == 0 {
		return invalid(errArgument, "there are %d values to fill %d columns with", len(values), len(names))
	}
	return changing(input, names, func(at int, f types.Field) expr { return filled(f, values[at]) })
}

// DropNulls keeps the rows that have a value, other than NaN, in at least so many of the named columns, or of all. If
// least is negative, they need one in each.
func DropNulls(input plan, least int, names []string) plan {
	return byColumns(input, names, func(input plan, chosen types.Schema) plan {
		all := &unresolved.And{Terms: []expr{unresolved.Bool(true), unresolved.Bool(true)}}
		count := integer(0)
		for _, f := range chosen {
			has := &unresolved.IsNull{Input: present(f), Negated: true}
			all.Terms = append(all.Terms, has)
			count = binary(count, "+", cast(has, types.Int))
		}
		if least < 0 {
			return &unresolved.Filter{Condition: all, Input: input}
		}
		return &unresolved.Filter{Condition: binary(count, ">=", integer(least)), Input: input}
	})
}

// Replace puts to[i] in place of from[i] in those of the named columns, or of all, that are of their kind.
func Replace(input plan, from, to []*unresolved.Literal, names []string) plan {
	return changing(input, names, func(_ int, f types.Field) expr {
		if len(from) == 0 || !suits(from[0], f) {
			return nil
		}
		choice := &unresolved.Case{Input: unresolved.Column(f.Name), Else: unresolved.Column(f.Name)}
		for i := range from {
			choice.Conditions = append(choice.Conditions, from[i])
			choice.Results = append(choice.Results, cast(to[i], f.Type))
		}
		return choice
	})
}
