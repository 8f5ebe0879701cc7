package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// block is one SELECT. While its clauses are resolved, each item, aggregate, window function and generator is given a
// column, by which the expressions around it read it. Its plan is then built from the bottom up, and each of those
// columns is computed just before the first node that needs it.
type block struct {
	input *relation
	// output holds the names of the select list, and items what each computes.
	output *relation
	items  []item
	// pending holds the items that have not been computed yet.
	pending map[logical.ColumnID]logical.Expr
	// overgrown is set if an item was too large to be written out.
	overgrown bool

	aggregation
	named      []unresolved.NamedWindow
	windows    []*logical.Window
	generators []*logical.Generate
	subqueries []knownSubquery
	// windowColumns holds the results of windows, and windowResults finds the call that gives each.
	windowColumns logical.ColumnSet
	windowResults map[windowFraming]*logical.ExprMap[logical.Column]

	// plan is what has been built so far, and columns what later nodes may read of it.
	plan    logical.Plan
	columns []logical.Column
}

// item is one column of the select list.
type item struct {
	expr   logical.Expr
	column logical.Column
}

func newBlock(input *relation) *block {
	return &block{
		input: input, output: &relation{hint: input.hint}, pending: map[logical.ColumnID]logical.Expr{},
		plan: input.plan, columns: columnsOf(input.attributes),
	}
}

// pass adds an item that is a column which something else defines.
func (b *block) pass(t attribute) {
	t.hidden, t.implied = false, false
	b.items, b.output.attributes = append(b.items, item{t.expr(), t.column}), append(b.output.attributes, t)
}

// define adds an item that computes a new column.
func (b *block) define(t attribute, e logical.Expr) {
	b.pending[t.column.ID] = e
	b.items, b.output.attributes = append(b.items, item{e, t.column}), append(b.output.attributes, t)
}

// maxInlinedNodes stops items that each name the one before twice, which written out double with each.
const maxInlinedNodes = 200_000

// inlined returns e with the items that it names written out.
func (b *block) inlined(e logical.Expr) logical.Expr {
	for len(b.pending) > 0 {
		expanded := logical.Substitute(e, b.pending)
		if expanded == e {
			break
		}
		nodes := 0
		if e = expanded; logical.Contains(e, func(logical.Expr) bool { nodes++; return nodes > maxInlinedNodes }) {
			b.overgrown = true
			return logical.Null(e.Type())
		}
	}
	return e
}

// allAlike reports whether some items are one column under one name.
func (b *block) allAlike(items []attribute) bool {
	first := b.inlined(items[0].expr())
	return !slices.ContainsFunc(items[1:], func(t attribute) bool { return !logical.Same(first, b.inlined(t.expr())) })
}

// reads reports whether e, or an item that it names, reads one of the columns.
func (b *block) reads(e logical.Expr, columns logical.ColumnSet) bool {
	found := false
	var seen logical.ColumnSet
	var visit func(logical.Column)
	visit = func(c logical.Column) {
		if found = found || columns.Has(c.ID); !found && !seen.Has(c.ID) {
			seen.Add(c.ID)
			logical.EachReference(b.pending[c.ID], visit)
		}
	}
	if !columns.IsEmpty() {
		logical.EachReference(e, visit)
	}
	return found
}

// need computes whatever the expressions read that is not there yet.
func (b *block) need(exprs ...logical.Expr) {
	read := logical.References(exprs...)
	if read.Overlaps(b.windowColumns) {
		b.emitWindows()
	}
	var wanted []logical.Expr
	for _, it := range b.items {
		if e := b.pending[it.column.ID]; e != nil && read.Has(it.column.ID) {
			wanted = append(wanted, e)
		}
	}
	if len(wanted) == 0 {
		return
	}
	b.need(wanted...)
	columns := slices.Clone(b.columns)
	for _, it := range b.items {
		if b.pending[it.column.ID] != nil && read.Has(it.column.ID) {
			columns = append(columns, it.column)
		}
	}
	if len(columns) > len(b.columns) {
		b.emitProject(columns)
	}
}

// emitProject leaves only the given columns, and computes those that are pending, which must need nothing more.
func (b *block) emitProject(columns []logical.Column) {
	exprs := mapped(columns, func(c logical.Column) logical.Expr {
		if e := b.pending[c.ID]; e != nil {
			delete(b.pending, c.ID)
			return e
		}
		return c.Ref()
	})
	b.plan, b.columns = &logical.Project{Exprs: exprs, Columns: columns, Input: b.plan}, columns
}

// emitItems computes the select list, and keeps beside it the other columns that the later expressions read.
func (b *block) emitItems(later []logical.Expr) {
	columns := columnsOf(b.output.attributes)
	var definitions []logical.Expr
	for _, c := range columns {
		if e := b.pending[c.ID]; e != nil {
			definitions = append(definitions, e)
		}
	}
	b.need(definitions...)
	b.emitWindows()
	if len(later) > 0 {
		read, selected := logical.References(later...), logical.SetOf(columns)
		for _, c := range b.columns {
			if read.Has(c.ID) && !selected.Has(c.ID) {
				columns = append(columns, c)
			}
		}
	}
	b.emitProject(columns)
}

func (b *block) emitFilter(condition logical.Expr) {
	if condition != nil {
		b.need(condition)
		b.plan = logical.Where(b.plan, condition)
	}
}

func (b *block) emitWindows() {
	windows := b.windows
	b.windows = nil
	b.windowColumns = logical.ColumnSet{}
	for _, w := range windows {
		b.need(logical.Exprs(w)...)
		w.Input = b.plan
		b.plan, b.columns = w, slices.Concat(b.columns, w.Columns)
	}
}

func (b *block) emitGenerators() {
	for _, g := range b.generators {
		b.need(g.Rows)
		g.Input = b.plan
		b.plan, b.columns = g, slices.Concat(b.columns, g.Columns)
	}
}
