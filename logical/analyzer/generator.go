package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// lookupGenerator returns the generator with a name, or nil. The ending _outer keeps the rows that generate nothing.
func lookupGenerator(name string) (f *builtin.Function, outer bool) {
	name, outer = strings.CutSuffix(strings.ToLower(name), "_outer")
	if f = builtin.Lookup(name); f == nil || f.Kind != builtin.Generator {
		return nil, false
	}
	return f, outer
}

// generator returns a Generate that lacks its input, or nil if the function is not a generator. Names may be nil.
func (a *analyzer) generator(n *unresolved.Call, names []string, s *scope) *logical.Generate {
	f, outer := lookupGenerator(n.Name)
	if n.Function != nil {
		f, outer = n.Function, false
	} else if user := a.userFunction(n.Name, s.surroundings); user != nil {
		f, outer = user.Go, false
	}
	if f == nil || f.Kind != builtin.Generator || n.Over != nil {
		return nil
	}
	a.checkPlainCall(n)
	f, written := byPosition(f, n.Args)
	args, argNames := a.arguments(f, written, s)
	g := &logical.Generate{Rows: a.apply(a.prepared(f, args), args, argNames), Outer: outer}
	if a.err != nil {
		return g
	}
	g.Columns = a.columnsFor(g.Rows.Type().Element().Fields())
	if names != nil && len(names) != len(g.Columns) {
		a.fail("UDTF_ALIAS_NUMBER_MISMATCH", "there are %d names for the %d columns of %s", len(names), len(g.Columns), n.Name)
		return g
	}
	for i, name := range names {
		g.Columns[i].Name = name
	}
	return g
}

func (a *analyzer) lateralView(n *unresolved.LateralView, in surroundings) *relation {
	input := a.plan(n.Input, in)
	g := a.generator(n.Call, n.Columns, in.over(input, "LATERAL VIEW"))
	if g == nil && builtin.Lookup(n.Call.Name) == nil {
		a.unknownFunction(n.Call.Name)
	}
	if g == nil {
		return a.failPlan("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "%s is not a generator, such as explode", n.Call.Name)
	}
	g.Input, g.Outer = input.plan, g.Outer || n.Outer
	added := (&relation{attributes: attributesOf(g.Columns)}).qualified(n.Name)
	return input.with(g, slices.Concat(input.attributes, added.attributes))
}
