package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// star returns the columns, or the fields of a struct, that a star stands for.
func (a *analyzer) star(n *unresolved.Star, s *scope) []attribute {
	found := a.starColumns(n, s)
	if n.Matching != nil {
		found = slices.DeleteFunc(slices.Clone(found), func(t attribute) bool { return !n.Matching(t.name) })
	}
	if n.Except != nil {
		found = a.except(found, n.Except)
	}
	a.texts[n] = strings.Join(mapped(found, func(t attribute) string {
		if _, isField := t.value.(*logical.GetField); isField {
			return n.Qualifier[len(n.Qualifier)-1] + "." + t.name + " AS " + t.name
		}
		return t.name
	}), ", ")
	return found
}

func (a *analyzer) starColumns(n *unresolved.Star, s *scope) []attribute {
	if n.Origin != nil {
		if r := a.originIn(n.Origin, s.input); r != nil {
			return r.attributes
		}
		a.fail("CANNOT_RESOLVE_DATAFRAME_COLUMN", "the star belongs to a DataFrame that does not reach this one")
		return nil
	}
	if n.Qualifier == nil {
		return s.input.visible()
	}
	for owner := range s.inReach() {
		if found := owner.input.within(n.Qualifier, a.names); len(found) > 0 {
			if owner != s {
				for i := range found {
					found[i].value = found[i].expr()
				}
			}
			return found
		}
		if m := a.find(owner, n.Qualifier, false); len(m.candidates) > 0 {
			return a.fieldsOf(a.expr(&unresolved.Name{Parts: n.Qualifier}, s))
		}
	}
	a.fail("CANNOT_RESOLVE_STAR_EXPAND", "there is no table or struct %s", quoted(n.Qualifier...))
	return nil
}

// within returns the columns of one table, in its own order. That takes in its keys of a join with USING.
func (r *relation) within(qualifier []string, names nameRule) []attribute {
	var hidden logical.ColumnSet
	for _, t := range r.attributes {
		if t.hidden && !t.implied && t.isIn(qualifier, names) {
			hidden.Add(t.column.ID)
		}
	}
	var keys, others []attribute
	var seen logical.ColumnSet
	for _, t := range r.attributes {
		switch isKey := hidden.Has(t.column.ID); {
		case !t.isIn(qualifier, names) || t.implied:
		case !isKey:
			others = append(others, t)
		case !seen.Has(t.column.ID):
			seen.Add(t.column.ID)
			keys = append(keys, t)
		}
	}
	return append(keys, others...)
}

func (a *analyzer) fieldsOf(e logical.Expr) []attribute {
	if e.Type().Kind() != types.KindStruct {
		a.fail("CANNOT_RESOLVE_STAR_EXPAND", "only a table or a struct can be expanded, not %s", e.Type())
		return nil
	}
	fields := make([]attribute, len(e.Type().Fields()))
	for i, f := range e.Type().Fields() {
		fields[i] = attribute{name: f.Name, column: a.IDs.Column(f.Name, f.Type), value: &logical.GetField{Input: e, Index: i}}
	}
	return fields
}

// except leaves out the named columns, and rebuilds the structs that lose fields.
func (a *analyzer) except(all []attribute, names [][]string) []attribute {
	r, dropped := &relation{attributes: all}, map[logical.ColumnID][][]string{}
	for _, name := range names {
		found, fields := r.find(name, a.names)
		if len(found) == 0 {
			a.unknownColumn(name, all)
			return nil
		} else if len(found) > 1 {
			a.ambiguous(name, found)
			return nil
		}
		a.fields(found[0].expr(), fields)
		dropped[found[0].column.ID] = append(dropped[found[0].column.ID], fields)
	}
	var kept []attribute
	for _, t := range all {
		paths := dropped[t.column.ID]
		switch whole := slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }); {
		case whole && len(paths) > 1:
			a.fail("EXCEPT_OVERLAPPING_COLUMNS", "EXCEPT names %s more than once", quoted(t.name))
		case whole:
		case paths == nil:
			kept = append(kept, t)
		case t.expr().Type().Kind() != types.KindStruct:
			a.fail("EXCEPT_NESTED_COLUMN_INVALID_TYPE", "EXCEPT can leave fields only out of a struct, and %s is none", quoted(t.name))
		default:
			fields := a.except(a.fieldsOf(t.expr()), paths)
			t.value = a.apply(builtin.Lookup("struct"), mapped(fields, attribute.expr), mapped(fields, func(f attribute) string { return f.name }))
			kept = append(kept, t)
		}
	}
	return kept
}
