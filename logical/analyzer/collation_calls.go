package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
	"github.com/flint/flint/types"
)

// What the built-in functions do with collated arguments. One that is in none of these lists reads a string as plain
// text if it asks for a string, and refuses it if it takes any type, since it might compare it.
var (
	// uniting functions give their arguments one collation.
	uniting = strings.Fields(`|| array array_append array_insert array_join array_prepend concat concat_ws elt lag lead
		levenshtein lpad map_concat mask overlay rpad to_number try_to_number`)
	// comparing functions do that too, and compare the values in arrays.
	comparing = strings.Fields(`array_contains array_distinct array_except array_intersect array_max array_min
		array_position array_remove array_union arrays_overlap greatest least sort_array`)
	// searching functions unite their arguments, and look for one in another.
	searching = strings.Fields(`btrim contains endswith find_in_set instr locate ltrim replace rtrim split_part
		startswith
		str_to_map substring_index translate trim`)
	casing   = []string{"initcap", "lower", "upper"}
	matching = strings.Fields(`ilike like rlike regexp_count regexp_extract regexp_extract_all regexp_instr
		regexp_replace regexp_substr split`)
	mapReaders = []string{"[]", "element_at", "map_contains_key", "try_element_at"}
	mapMakers  = []string{"map", "map_concat", "map_from_arrays", "map_from_entries", "str_to_map", "transform_keys"}
	// carrying functions pass values of any type on, so their own rules give the type of the result.
	carrying = slices.Concat(comparing, mapReaders, strings.Fields(`aggregate any_value array array_append array_compact
		array_insert array_prepend array_repeat array_sort arrays_zip collect_list exists explode explode_outer filter
			first
		flatten forall get inline inline_outer lag last lead map map_concat map_entries map_filter map_from_arrays
		map_from_entries map_keys map_values map_zip_with max max_by min min_by mode named_struct nth_value posexplode
		posexplode_outer shuffle slice stack struct transform transform_keys transform_values zip_with`))
	// keeping functions give strings with the collation of their arguments.
	keeping = slices.Concat(searching, casing, matching, strings.Fields(`|| array_join concat concat_ws conv elt
		format_string hex
		json_tuple left listagg lpad make_valid_utf8 mask overlay repeat reverse right rpad sentences substring
		try_validate_utf8 validate_utf8`))
	// reading functions take any type, and give no string of it back.
	reading = strings.Fields(`approx_count_distinct array_size count extract from_csv from_json hash schema_of_csv
		schema_of_json size to_csv to_json xxhash64 from_xml schema_of_xml to_xml to_variant_object`)
)

// bindCollated is bind for a call with a collated argument.
func (a *analyzer) bindCollated(f *builtin.Function, args []logical.Expr, names []string) ([]logical.Expr, types.Type) {
	name := f.Name
	if builtin.Lookup(name) != f {
		name = "" // a user's function takes Go strings
	}
	args = a.collatedArguments(name, args)
	isOnArrays := args[0].Type().IsNested() && (name == "concat" || name == "||" || name == "reverse")
	if isOnArrays || slices.Contains(carrying, name) {
		return a.bindAsTyped(f, args, names)
	}
	isKnown := name == "" || slices.Contains(keeping, name) || slices.Contains(reading, name)
	isNested := func(e logical.Expr) bool { return collate.IsCollated(e) && e.Type().IsNested() }
	if !isKnown && (strings.Contains(f.Sig, " ANY") || strings.Contains(f.Sig, " ORDERED") ||
		slices.ContainsFunc(args, isNested)) {
		a.refuseCollation(name)
	}
	plain := mapped(args, a.withoutCollations)
	bound, result := a.bindAsTyped(f, plain, names)
	for i := range bound {
		if bound[i] == plain[i] {
			bound[i] = args[i]
		}
	}
	if slices.Contains(keeping, name) {
		kept := collationOf(name, args)
		result = mapStringTypes(result, "", func(stringPath, types.Type) types.Type { return kept })
	}
	return bound, result
}

func (a *analyzer) withoutCollations(e logical.Expr) logical.Expr {
	if !collate.IsCollated(e) {
		return e
	}
	return a.cast(e, e.Type().WithoutCollations())
}

func (a *analyzer) refuseCollation(function string) {
	class := types.UnsupportedFeature + ".COLLATION"
	if function == "collect_set" {
		class = errMismatch + ".UNSUPPORTED_INPUT_TYPE"
	}
	a.fail(class, "%s does not take these collated strings; COLLATE UTF8_BINARY makes one plain", function)
}

// collationOf returns the type of the strings that a function of strings works on.
func collationOf(function string, args []logical.Expr) types.Type {
	if !slices.Contains(uniting, function) && !slices.Contains(searching, function) {
		args = args[:1]
	}
	for _, arg := range args {
		if t := arg.Type(); t.HasCollation() && t.Kind() == types.KindArray && !t.Element().IsNested() {
			return t.Element()
		} else if t.HasCollation() && !t.IsNested() {
			return t
		}
	}
	return types.String
}

// collatedArguments gives the arguments of a function the collations that it works by, and checks that it can.
func (a *analyzer) collatedArguments(function string, args []logical.Expr) []logical.Expr {
	first := args[0].Type()
	switch {
	case slices.Contains(uniting, function), slices.Contains(comparing, function):
		return a.collatedAlike(args)
	case slices.Contains(searching, function) && (len(args) > 1 || function == "str_to_map"),
		slices.Contains(casing, function):
		args = a.comparableAlike(args)
		t := collationOf(function, args)
		traits := collation.TraitsOf(t.Collation())
		if traits.IgnoresAccents && !traits.IgnoresCase && len(args) > 1 && function != "find_in_set" {
			a.fail(errInputType, "%s does not take %s, which ignores accents but not case", function, t)
		}
	case slices.Contains(matching, function):
		if first.Kind() == types.KindString && first != types.String && first.Collation() != collation.LowerCase {
			a.fail(errInputType, "%s takes only the collations UTF8_BINARY and UTF8_LCASE, not %s", function,
				first.Collation())
		}
	case function == "map":
		united := [][]logical.Expr{a.collatedAlike(everyOther(args, 0)), a.collatedAlike(everyOther(args, 1))}
		args = slices.Clone(args)
		for i := range args {
			args[i] = united[i%2][i/2]
		}
	case slices.Contains(mapReaders, function) && len(args) == 2 && first.Kind() == types.KindMap:
		if first.Key().WithoutCollations().Equal(args[1].Type()) && a.strengthOf(args[1], "") == byDefault {
			return []logical.Expr{args[0], a.cast(args[1], first.Key())}
		}
	case function == "map_zip_with" && first.Kind() == types.KindMap && first.Key().HasCollation(),
		function == "mode" && len(args) > 1:
		a.refuseCollation(function)
	}
	return args
}
