package optimizer

import (
	"maps"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// pruneNestedFields makes a scan read only the fields of a struct that expressions pick out. A column that is used
// whole anywhere, as by a comparison, a union or the result, keeps them all.
func pruneNestedFields(_ *Query, p logical.Plan) logical.Plan {
	uses, original := map[logical.ColumnID]*fieldUse{}, map[logical.ColumnID]types.Type{}
	logical.Walk(p, func(p logical.Plan) bool {
		if scan, ok := p.(*logical.Scan); ok {
			for _, c := range scan.Columns {
				if c.Type.IsNested() {
					uses[c.ID], original[c.ID] = &fieldUse{}, c.Type
				}
			}
		}
		return true
	})
	if len(uses) == 0 {
		return p
	}
	recordUses(p, uses)
	maps.DeleteFunc(uses, func(id logical.ColumnID, use *fieldUse) bool { return use.narrowed(original[id]).Equal(original[id]) })
	if len(uses) == 0 {
		return p
	}
	var renumber func(logical.Expr) logical.Expr
	renumber = func(e logical.Expr) logical.Expr {
		if n, ok := e.(*logical.GetField); ok {
			if use := useOf(n.Input, uses); use != nil && !use.whole {
				return &logical.GetField{Input: renumber(n.Input), Index: slices.Index(use.picked(), n.Index)}
			}
		}
		return logical.MapOperands(e, renumber)
	}
	p = logical.TransformUp(p, func(p logical.Plan) logical.Plan { return logical.MapExprs(p, renumber) })
	return logical.MapColumns(p, func(c logical.Column) logical.Column {
		if use := uses[c.ID]; use != nil {
			c.Type = use.narrowed(c.Type)
		}
		return c
	})
}

// fieldUse is what is read of a struct, or of an array of structs.
type fieldUse struct {
	whole  bool
	fields map[int]*fieldUse
}

func (u *fieldUse) picked() []int { return slices.Sorted(maps.Keys(u.fields)) }

func (u *fieldUse) narrowed(t types.Type) types.Type {
	if u.whole || len(u.fields) == 0 {
		return t
	}
	if t.Kind() == types.KindArray {
		return types.Array(u.narrowed(t.Element()))
	}
	var fields []types.Field
	for _, index := range u.picked() {
		field := t.Fields()[index]
		fields = append(fields, types.Field{Name: field.Name, Type: u.fields[index].narrowed(field.Type)})
	}
	return types.Struct(fields...)
}

// useOf returns the record for a path into a scanned column, or nil for any other expression.
func useOf(e logical.Expr, uses map[logical.ColumnID]*fieldUse) *fieldUse {
	switch n := e.(type) {
	case *logical.Ref:
		return uses[n.Column.ID]
	case *logical.GetField:
		use := useOf(n.Input, uses)
		if use == nil || use.whole {
			return use
		}
		if use.fields == nil {
			use.fields = map[int]*fieldUse{}
		}
		if use.fields[n.Index] == nil {
			use.fields[n.Index] = &fieldUse{}
		}
		return use.fields[n.Index]
	}
	return nil
}

func recordUses(root logical.Plan, uses map[logical.ColumnID]*fieldUse) {
	record := func(exprs ...logical.Expr) {
		for _, e := range exprs {
			logical.WalkExpr(e, func(e logical.Expr) bool {
				use := useOf(e, uses)
				if use != nil {
					use.whole = true
				}
				return use == nil
			})
		}
	}
	record(logical.Refs(root.Output())...)
	logical.Walk(root, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *logical.Project:
			record(slices.Collect(maps.Values(definitions(n.Columns, n.Exprs)))...)
		case *logical.Union, *logical.With, *logical.Recursion:
			for _, input := range logical.Inputs(p) {
				record(logical.Refs(input.Output())...)
			}
		default:
			record(logical.Exprs(p)...)
		}
		return true
	})
}
