package analyzer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// deferred resolves the input once, however long a chain of such nodes is.
func (a *analyzer) deferred(n *unresolved.Deferred, in surroundings) *relation {
	input := a.plan(n.Input, in)
	if a.err != nil {
		return input
	}
	standIn := &unresolved.As{Input: n.Input}
	a.resolved[standIn] = input
	return a.plan(n.Build(standIn, logical.SchemaOf(a.named(input).Output())), in)
}

func (a *analyzer) transform(n *unresolved.Transform, in surroundings) *relation {
	input := a.named(a.plan(n.Input, in))
	if a.err != nil {
		return noColumns()
	}
	run, schema, err := n.Bind(logical.SchemaOf(input.Output()), a.Env)
	if !a.ok(err) {
		return noColumns()
	}
	if n.Grouped {
		a.checkOrderable(input.Output()[0].Type)
	}
	return relationOf(&logical.Transform{
		Name: n.Name, Run: run, Args: logical.Refs(input.Output()), Grouped: n.Grouped, Columns: a.columnsFor(schema), Input: input,
		Origin: n.Origin, IsForeign: n.IsForeign, Bound: logical.SchemaOf(input.Output()),
	})
}

// cached reads kept rows in place of the input, under the input's own names.
func (a *analyzer) cached(n *unresolved.Cached, in surroundings) *relation {
	var input *relation
	source, err := in.catalog.Cached(a.ctx, cmp.Or(n.SameAs, n), func() (logical.Plan, error) {
		input = a.plan(n.Input, in)
		// A file's metadata is not kept.
		visible := slices.DeleteFunc(slices.Clone(input.attributes), func(t attribute) bool { return t.implied })
		input = input.with(logical.Keep(input.plan, columnsOf(visible)), visible)
		return input.plan, a.err
	})
	if a.err == nil && err != nil {
		a.isBlamed = true // computing the rows failed, which is no mistake in building
	}
	if !a.ok(err) || source == nil {
		return input
	}
	scan := &logical.Scan{Source: source, Columns: a.columnsFor(source.Schema())}
	return input.over(&logical.Project{Exprs: logical.Refs(scan.Columns), Columns: input.plan.Output(), Input: scan})
}
