package analyzer

import (
	"slices"

	"github.com/flint/flint/builtin/collated"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
	"github.com/flint/flint/types"
)

// byCollation replaces a scalar call that would compare collated strings as bytes.
func (a *analyzer) byCollation(call *logical.Call) logical.Expr {
	name := call.Function.Name
	var e logical.Expr = call
	switch {
	case slices.Contains(searching, name), slices.Contains(casing, name):
		e = a.collatedForm(call)
	case slices.Contains(matching, name) && collate.IsCollated(call.Args[0]):
		e = a.matchingAnyCase(name, mapped(call.Args, a.withoutCollations))
	case slices.Contains(comparing, name), name == "array_sort" && len(call.Args) == 1:
		e = a.comparingKeys(name, call.Args)
	case slices.Contains(mapReaders, name) && call.Args[0].Type().Kind() == types.KindMap &&
		collate.IsCollated(call.Args[1]):
		e = a.operator(name, a.withKeysOfKeys(call.Args[0]), collate.Key(call.Args[1]))
	}
	e = a.cast(e, call.Result)
	if slices.Contains(mapMakers, name) && call.Result.Key().HasCollation() {
		e = a.withDistinctKeys(e)
	}
	return a.inPlaceOf(call, e)
}

// omittedArguments holds the defaults of the functions whose collated forms have none.
var omittedArguments = map[string][]logical.Expr{
	"locate": {nil, nil, logical.Integer(types.Int, 1)}, "replace": {nil, nil, logical.Text("")},
	"str_to_map": {nil, logical.Text(","), logical.Text(":")},
}

func (a *analyzer) collatedForm(call *logical.Call) logical.Expr {
	name := call.Function.Name
	t := collationOf(name, call.Args)
	traits := collation.TraitsOf(t.Collation())
	isAsPlain := t == types.String
	switch name {
	case "initcap":
		isAsPlain = traits.Base == collation.Binary
	case "lower", "upper":
		isAsPlain = !traits.IsLinguistic()
	case "btrim", "ltrim", "rtrim", "trim":
		isAsPlain = isAsPlain || len(call.Args) == 1
	}
	if isAsPlain {
		return call
	}
	args := mapped(call.Args, a.withoutCollations)
	if defaults := omittedArguments[name]; len(args) < len(defaults) {
		args = append(args, defaults[len(args):]...)
	}
	if name == "locate" { // which gives 0 for a start that is NULL
		args[2] = a.coalesce(args[2], logical.Integer(types.Int, 0))
	}
	return a.operator(collated.Prefix+name, append(args, logical.Text(t.Collation()))...)
}

// matchingAnyCase is a function of a string and a pattern under UTF8_LCASE.
func (a *analyzer) matchingAnyCase(function string, args []logical.Expr) logical.Expr {
	if function == "like" || function == "ilike" {
		return a.operator("ilike", args...)
	}
	// An empty pattern stays empty, which means more to split than that it matches everywhere.
	args[1] = a.operator("regexp_replace", args[1], logical.Text(`(?s)\A(?=.)`), logical.Text("(?iu)"))
	return a.operator(function, args...)
}

// comparingKeys runs a function on the keys of its arguments, and finds the values again for the keys that it gives.
func (a *analyzer) comparingKeys(function string, args []logical.Expr) logical.Expr {
	switch function {
	case "array_contains", "array_position", "arrays_overlap":
		return a.operator(function, mapped(args, collate.Key)...)
	case "array_union":
		return a.operator("array_distinct", a.operator("concat", args...))
	case "greatest":
		return a.operator("array_max", a.operator("array", args...))
	case "least":
		return a.operator("array_min", a.operator("array", args...))
	}
	return a.once(args[0], func(values logical.Expr) logical.Expr {
		found := a.operator(function, mapped(append([]logical.Expr{values}, args[1:]...), collate.Key)...)
		if function == "array_max" || function == "array_min" {
			return a.operator("get", a.valuesOfKeys(a.operator("array", found), values), logical.Integer(types.Int, 0))
		}
		return a.valuesOfKeys(found, values)
	})
}

func (a *analyzer) valuesOfKeys(keys, values logical.Expr) logical.Expr {
	return a.operator("collation_values", keys, collate.Key(values), a.withoutCollations(values), logical.True)
}

// withKeysOfKeys returns a plain map in which the keys of the collation stand for the map's own.
func (a *analyzer) withKeysOfKeys(m logical.Expr) logical.Expr {
	return collate.Key(a.cast(m, types.Map(m.Type().Key(), m.Type().Element().WithoutCollations())))
}

// withDistinctKeys treats the keys of a map that are equal by their collation as any map's repeated keys are.
func (a *analyzer) withDistinctKeys(m logical.Expr) logical.Expr {
	distinct := a.once(m, func(m logical.Expr) logical.Expr {
		keys := a.operator("map_keys", m)
		spelledAlike := a.operator("collation_values", collate.Key(keys), collate.Key(keys),
			a.withoutCollations(keys), logical.False)
		return a.operator("map_from_arrays", spelledAlike, a.operator("map_values", a.withoutCollations(m)))
	})
	return a.cast(distinct, m.Type())
}
