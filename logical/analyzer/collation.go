package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
	"github.com/flint/flint/types"
)

// strength is the claim that a string has on the collation of what it is used in.
type strength uint8

const (
	// byDefault is that of a literal, and of a string made from another type.
	byDefault strength = iota
	// implicit is that of a column, a subquery or a cast string.
	implicit
	// explicit is that of COLLATE.
	explicit
)

// stringPath leads to a string inside a value, by a rune for each position in a struct or map. Arrays take none.
type stringPath string

func (p stringPath) then(position int) stringPath { return p + stringPath(rune(position)) }

type stringPart struct {
	value logical.Expr
	path  stringPath
}

// collations is what is known of the strings in a query that uses collations. The maps are nil until then.
type collations struct {
	strengths map[stringPart]strength
	// standsFor holds the expression whose strength another has.
	standsFor map[logical.Expr]logical.Expr
	// literals holds the type that a literal took from the strings beside it, which shows in a column's name.
	literals map[*vector.Vector]types.Type
}

func (c *collations) use() {
	if c.strengths == nil {
		*c = collations{map[stringPart]strength{}, map[logical.Expr]logical.Expr{}, map[*vector.Vector]types.Type{}}
	}
}

// inPlaceOf returns e, which from now on has the strength of the original.
func (a *analyzer) inPlaceOf(original, e logical.Expr) logical.Expr {
	if a.collations.use(); e != original && e != placeholder {
		a.collations.standsFor[e] = original
	}
	return e
}

// mapStringTypes returns t with what f makes of the type of each string in it.
func mapStringTypes(t types.Type, path stringPath, f func(stringPath, types.Type) types.Type) types.Type {
	if t.Kind() == types.KindString {
		return f(path, t)
	} else if !t.IsNested() {
		return t
	}
	fields := slices.Clone(t.Fields())
	for i, field := range fields {
		inner := path
		if t.Kind() != types.KindArray {
			inner = path.then(i)
		}
		fields[i].Type = mapStringTypes(field.Type, inner, f)
	}
	return format.WithFields(t, fields)
}

func (a *analyzer) strengthOf(e logical.Expr, path stringPath) strength {
	a.collations.use()
	found, ok := a.collations.strengths[stringPart{e, path}]
	if !ok {
		found = a.findStrength(e, path)
		a.collations.strengths[stringPart{e, path}] = found
	}
	return found
}

func (a *analyzer) findStrength(e logical.Expr, path stringPath) strength {
	if original, ok := a.collations.standsFor[e]; ok {
		return a.strengthOf(original, path)
	}
	operands := logical.Operands(e)
	switch n := e.(type) {
	case *logical.Ref, *logical.Subquery:
		return implicit
	case *logical.Literal:
		if n.Type().HasCollation() { // it is the value of a variable
			return implicit
		}
	case *logical.Cast:
		if coerce.Holds(n.Input.Type(), types.KindString) {
			return implicit
		}
	case *logical.GetField:
		path = stringPath("").then(n.Index) + path
	case *logical.Call:
		operands, path = sourcesOf(n, path)
	}
	strongest := byDefault
	for _, operand := range operands {
		if coerce.Holds(operand.Type(), types.KindString) {
			strongest = max(strongest, a.strengthOf(operand, path))
		}
	}
	return strongest
}

// sourcesOf returns the arguments that a string in the result of a call comes from, and where it is in them.
func sourcesOf(call *logical.Call, path stringPath) ([]logical.Expr, stringPath) {
	steps := []rune(path)
	switch name := call.Function.Name; {
	case slices.Contains(mapReaders, name) && call.Args[0].Type().Kind() == types.KindMap:
		return call.Args[:1], stringPath("").then(1) + path
	case len(steps) == 0:
	case name == "map":
		return everyOther(call.Args, int(steps[0])), stringPath(steps[1:])
	case name == "struct" && int(steps[0]) < len(call.Args):
		return call.Args[steps[0]:][:1], stringPath(steps[1:])
	case name == "named_struct" && 2*int(steps[0]) < len(call.Args):
		return call.Args[2*steps[0]+1:][:1], stringPath(steps[1:])
	}
	return call.Args, path
}

func everyOther(list []logical.Expr, first int) (picked []logical.Expr) {
	for i := first; i < len(list); i += 2 {
		picked = append(picked, list[i])
	}
	return picked
}

// claim is the collation that has won so far.
type claim struct {
	collated types.Type
	strength strength
}

func (a *analyzer) stronger(held, other claim) claim {
	switch {
	case held.collated == types.Null || other.collated == types.IndeterminateString:
		return other
	case held.collated == types.IndeterminateString || held.strength > other.strength:
		return held
	case held.strength < other.strength || held.collated == other.collated:
		return other
	case held.strength == explicit:
		a.fail("COLLATION_MISMATCH.EXPLICIT", "COLLATE asks for both %s and %s", held.collated.Collation(),
			other.collated.Collation())
	}
	return claim{types.IndeterminateString, held.strength}
}

// collatedAlike gives the strings in the same places of some values the collation that has the strongest claim.
func (a *analyzer) collatedAlike(list []logical.Expr) []logical.Expr {
	if !slices.ContainsFunc(list, collate.IsCollated) {
		return list
	}
	winners := map[stringPath]claim{}
	for _, e := range list {
		mapStringTypes(e.Type(), "", func(path stringPath, t types.Type) types.Type {
			winners[path] = a.stronger(winners[path], claim{t, a.strengthOf(e, path)})
			return t
		})
	}
	return mapped(list, func(e logical.Expr) logical.Expr {
		return a.recollated(e, mapStringTypes(e.Type(), "", func(path stringPath, _ types.Type) types.Type {
			return winners[path].collated
		}))
	})
}

// recollated casts e to a type that differs only in its collations. The cast has no claim of its own.
func (a *analyzer) recollated(e logical.Expr, to types.Type) logical.Expr {
	cast := a.inPlaceOf(e, a.cast(e, to))
	if literal, ok := e.(*logical.Literal); ok && cast != e {
		a.collations.literals[literal.Value] = to
	}
	return cast
}

// comparableAlike is collatedAlike for values that are to be compared.
func (a *analyzer) comparableAlike(list []logical.Expr) []logical.Expr {
	list = a.collatedAlike(list)
	for _, e := range list {
		if collate.IsCollated(e) && collation.IsIndeterminate(e.Type()) {
			a.fail("INDETERMINATE_COLLATION_IN_EXPRESSION",
				"strings with different collations meet; choose one with COLLATE")
		}
	}
	return list
}

// mustBeString returns a value that has to be a string, or an untyped NULL, as a string.
func (a *analyzer) mustBeString(e logical.Expr, function string) logical.Expr {
	if e.Type() == types.Null {
		return logical.Null(types.String)
	} else if e.Type().Kind() != types.KindString {
		a.fail(errInputType, "%s takes a STRING, not %s", function, e.Type())
		return logical.Null(types.String)
	}
	return e
}

// collate is value COLLATE name.
func (a *analyzer) collate(value, name logical.Expr) logical.Expr {
	if name.Type().Kind() != types.KindString {
		return a.fail("UNEXPECTED_INPUT_TYPE", "the name of a collation is a STRING, not %s", name.Type())
	}
	written := a.mustFold(name, "NON_FOLDABLE_ARGUMENT", "the name of a collation")
	if written.IsNull(0) {
		return a.fail(errMismatch+".UNEXPECTED_NULL", "the name of a collation is NULL")
	}
	t, err := collation.Named(strings.Split(string(written.Bytes(0)), "."))
	if !a.ok(err) {
		return placeholder
	}
	cast := &logical.Cast{Input: a.mustBeString(value, "COLLATE"), To: t}
	a.collations.use()
	a.collations.strengths[stringPart{value: cast}] = explicit
	return cast
}

// collationTable is collations().
func (a *analyzer) collationTable(args int) *relation {
	if args > 0 {
		return a.failPlan(errArgumentCount, "collations takes no arguments")
	}
	names := strings.Fields(`CATALOG SCHEMA NAME LANGUAGE COUNTRY ACCENT_SENSITIVITY CASE_SENSITIVITY PAD_ATTRIBUTE
		ICU_VERSION`)
	table := logical.Empty(mapped(names, func(name string) logical.Column { return a.IDs.Column(name, types.String) }))
	for _, name := range types.Collations() {
		for i, text := range collation.Describe(name) {
			if text == "" {
				table.Rows.Columns[i].AppendNulls(1)
			} else {
				table.Rows.Columns[i].AppendString(text)
			}
		}
		table.Rows.Len++
	}
	return relationOf(table)
}
