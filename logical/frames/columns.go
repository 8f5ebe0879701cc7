package frames

import (
	"fmt"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	casts "github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

type (
	plan = unresolved.Plan
	expr = unresolved.Expr
)

// byColumns returns what build makes of the named columns, or with no names, of all. Their types are known only later.
func byColumns(input plan, names []string, build func(input plan, chosen types.Schema) plan) plan {
	names = slices.Clone(names)
	return &unresolved.Deferred{Input: input, Build: func(input plan, all types.Schema) plan {
		var chosen types.Schema
		for _, name := range names {
			at := format.Position(all, name)
			if at < 0 { // the analyzer has the words for that
				return selecting(input, unresolved.Column(name))
			}
			chosen = append(chosen, all[at])
		}
		if chosen != nil {
			return build(input, chosen)
		}
		unique := catalog.UniqueNames(all)
		if unique.Equal(all) {
			return build(input, all)
		}
		// Names repeat, as after a join, so they are told apart for a while.
		renamed := &unresolved.Rename{Input: build(&unresolved.As{Columns: format.Names(unique), Input: input}, unique)}
		for i, f := range unique {
			if f.Name != all[i].Name {
				renamed.From = append(renamed.From, f.Name)
				renamed.To = append(renamed.To, all[i].Name)
			}
		}
		return renamed
	}}
}

func selecting(input plan, items ...expr) plan { return &unresolved.Select{Items: items, From: input} }

func cast(e expr, to types.Type) expr { return &unresolved.Cast{Input: e, To: to} }

func integer(value int) expr { return unresolved.Integer(types.Int, int64(value)) }

func double(value float64) expr {
	return &unresolved.Literal{Value: vector.ConstantOf(types.Double, value)}
}

func binary(left expr, op string, right expr) expr {
	return &unresolved.Binary{Op: op, Left: left, Right: right}
}

func invalid(class types.ErrorClass, format string, args ...any) plan {
	return &unresolved.Invalid{Err: class.Errorf(format, args...)}
}

const errArgument types.ErrorClass = "INVALID_ARGUMENT"

// Matching returns the columns of the input in the order and the types of a schema, found by name. One that the input
// lacks is NULL.
func Matching(input plan, schema types.Schema) plan {
	return &unresolved.Deferred{Input: input, Build: func(input plan, all types.Schema) plan {
		items := make([]expr, len(schema))
		for i, f := range schema {
			value := cast(unresolved.Null(), f.Type)
			if at := format.Position(all, f.Name); at >= 0 {
				value = conformed(unresolved.Column(f.Name), all[at].Type, f, 0)
			}
			items[i] = unresolved.Named(value, f.Name)
		}
		return selecting(input, items...)
	}}
}

// conformed matches the fields of structs by name too. Depth keeps the parameters of nested lambdas apart.
func conformed(e expr, from types.Type, to types.Field, depth int) expr {
	switch kind := to.Type.Kind(); {
	case from.Equal(to.Type):
		return e
	case kind == types.KindStruct && from.Kind() == kind:
		row := &unresolved.Row{Keyword: true}
		for _, f := range to.Type.Fields() {
			value := cast(unresolved.Null(), f.Type)
			if at := format.Position(from.Fields(), f.Name); at >= 0 {
				value = conformed(&unresolved.Field{Input: e, Name: f.Name}, from.Fields()[at].Type, f, depth)
			}
			row.Items = append(row.Items, unresolved.Named(value, f.Name))
		}
		return &unresolved.Case{Conditions: []expr{&unresolved.IsNull{Input: e, Negated: true}}, Results: []expr{row}}
	case kind == types.KindArray && from.Kind() == kind:
		return eachPart("transform", e, from, to.Type, 0, depth)
	case kind == types.KindMap && from.Kind() == kind:
		return eachPart("transform_values", eachPart("transform_keys", e, from, to.Type, 0, depth), from, to.Type, 1, depth)
	}
	if err := casts.Check(true, from, to.Type, casts.Store); err != nil {
		return &unresolved.Invalid{Err: types.ErrorClass("INVALID_COLUMN_OR_FIELD_DATA_TYPE").Errorf(
			"%s has the type %s, which cannot become %s", to.Name, from, to.Type)}
	}
	return cast(e, to.Type)
}

func eachPart(function string, e expr, from, to types.Type, part, depth int) expr {
	params := make([]string, len(to.Fields()))
	for i := range params {
		params[i] = fmt.Sprintf("part_%d_%d", depth, i)
	}
	body := conformed(unresolved.Column(params[part]), from.Fields()[part].Type, to.Fields()[part], depth+1)
	return unresolved.Apply(function, e, &unresolved.Lambda{Params: params, Body: body})
}
