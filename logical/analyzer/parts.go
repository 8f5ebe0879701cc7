package analyzer

import (
	"context"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Reordered returns a column's value with the fields of its structs, at any depth, in the order that they have in
// another type. A field that only that has is NULL.
func Reordered(ctx context.Context, value logical.Expr, like types.Type, query *Query) (logical.Expr, error) {
	a, _ := newAnalyzer(ctx, query)
	reordered := a.reordered(value, like)
	return reordered, a.err
}

// Apply calls a built-in function.
func Apply(ctx context.Context, function string, args []logical.Expr, query *Query) (logical.Expr, error) {
	a, _ := newAnalyzer(ctx, query)
	call := a.operator(function, args...)
	return call, a.err
}

func (a *analyzer) reordered(e logical.Expr, like types.Type) logical.Expr {
	t := e.Type()
	if t.Kind() != like.Kind() {
		return e
	}
	if t.Kind() != types.KindStruct {
		return a.mapParts(e, func(i int, part logical.Expr) logical.Expr { return a.reordered(part, like.Fields()[i].Type) })
	}
	fields := mapped(like.Fields(), func(f types.Field) logical.Expr {
		if t.Fields().Index(f.Name) < 0 {
			return logical.Null(f.Type)
		}
		return a.reordered(a.field(e, f.Name), f.Type)
	})
	return a.rebuiltStruct(e, like.Fields(), fields)
}

// mapParts returns an array, map or struct with what f makes of its parts, which are numbered as the Fields of its type
// are. It returns e itself if f changes nothing, and otherwise may read e several times.
func (a *analyzer) mapParts(e logical.Expr, f func(i int, part logical.Expr) logical.Expr) logical.Expr {
	t := e.Type()
	if t.Kind() == types.KindStruct {
		fields := make([]logical.Expr, len(t.Fields()))
		for i := range fields {
			fields[i] = f(i, &logical.GetField{Input: e, Index: i})
		}
		return a.rebuiltStruct(e, t.Fields(), fields)
	}
	functions := []string{"transform"}
	if t.Kind() == types.KindMap {
		functions = []string{"transform_keys", "transform_values"}
	}
	for i := range t.Fields() {
		params := a.columnsFor(e.Type().Fields())
		part := params[i].Ref()
		if body := f(i, part); body != part {
			e = a.operator(functions[i], e, &logical.Lambda{Params: params, Body: body})
		}
	}
	return e
}

// rebuiltStruct returns a struct of some fields, which is NULL where the original is.
func (a *analyzer) rebuiltStruct(original logical.Expr, names types.Schema, fields []logical.Expr) logical.Expr {
	var args []logical.Expr
	changed := false
	for i, field := range fields {
		read, isRead := field.(*logical.GetField)
		changed = changed || !isRead || read.Input != original || read.Index != i
		args = append(args, logical.Text(names[i].Name), field)
	}
	if !changed {
		return original
	}
	return nullWith(original, a.operator("named_struct", args...))
}

// nullWith returns built, or NULL where the original is.
func nullWith(original, built logical.Expr) logical.Expr {
	return &logical.Case{
		Conditions: []logical.Expr{&logical.IsNull{Input: original}}, Results: []logical.Expr{logical.Null(built.Type())}, Else: built,
	}
}
