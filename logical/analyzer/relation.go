package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/logical"
)

// attribute is a name by which a column is known. Several may share one column.
type attribute struct {
	name      string
	qualifier []string
	column    logical.Column
	// hidden attributes, such as each side's key of a join with USING, are left out of *, and need their qualifier.
	hidden bool
	// implied marks a hidden column that needs no qualifier, such as a file's _metadata.
	implied bool
	// value, if set, is read in place of the column. The fields that a star finds in a struct have one.
	value logical.Expr
}

func (t attribute) expr() logical.Expr {
	if t.value != nil {
		return t.value
	}
	return t.column.Ref()
}

func (t attribute) fullName() string { return quoted(append(slices.Clip(t.qualifier), t.name)...) }

// isIn reports whether a qualifier, which may be empty, is the end of the attribute's own.
func (t attribute) isIn(qualifier []string, names nameRule) bool {
	skipped := len(t.qualifier) - len(qualifier)
	return skipped >= 0 && slices.EqualFunc(t.qualifier[skipped:], qualifier, names.same)
}

// relation is a resolved plan with the names of its columns. The plan may have further columns, in any order.
type relation struct {
	plan       logical.Plan
	attributes []attribute
	// hint is for the next join above.
	hint logical.JoinHint

	// byName holds the positions of the first indexed attributes. It is built once many names have been looked up.
	byName           map[string][]int
	indexed, lookups int
}

func noColumns() *relation { return &relation{plan: logical.OneRow()} }

func relationOf(plan logical.Plan) *relation {
	return &relation{plan: plan, attributes: attributesOf(plan.Output())}
}

func attributesOf(columns []logical.Column) []attribute {
	return mapped(columns, func(c logical.Column) attribute { return attribute{name: c.Name, column: c} })
}

// over returns the same names for a plan that has r's columns.
func (r *relation) over(plan logical.Plan) *relation { return r.with(plan, r.attributes) }

func (r *relation) with(plan logical.Plan, attributes []attribute) *relation {
	return &relation{plan: plan, attributes: attributes, hint: r.hint}
}

// visible returns a copy of the attributes that * stands for.
func (r *relation) visible() []attribute {
	return slices.DeleteFunc(slices.Clone(r.attributes), func(t attribute) bool { return t.hidden })
}

func (r *relation) qualified(qualifier ...string) *relation {
	attributes := slices.DeleteFunc(slices.Clone(r.attributes), func(t attribute) bool { return t.hidden && !t.implied })
	for i := range attributes {
		attributes[i].qualifier = qualifier
	}
	return r.with(r.plan, attributes)
}

// columnsOf returns each column of the attributes once.
func columnsOf(attributes []attribute) []logical.Column {
	var seen logical.ColumnSet
	columns := make([]logical.Column, 0, len(attributes))
	for _, t := range attributes {
		if !seen.Has(t.column.ID) {
			seen.Add(t.column.ID)
			columns = append(columns, t.column)
		}
	}
	return columns
}

// extended returns a projection of r's columns and some new ones.
func (r *relation) extended(exprs []logical.Expr, columns []logical.Column) logical.Plan {
	kept := columnsOf(r.attributes)
	return &logical.Project{Exprs: append(logical.Refs(kept), exprs...), Columns: append(kept, columns...), Input: r.plan}
}

// called returns the attributes with a name in any case, hidden ones included.
func (r *relation) called(name string) []attribute {
	const lookupsBeforeIndex = 64
	var found []attribute
	if r.lookups++; r.lookups < lookupsBeforeIndex {
		for i := range r.attributes {
			if strings.EqualFold(r.attributes[i].name, name) {
				found = append(found, r.attributes[i])
			}
		}
		return found
	}
	if r.byName == nil {
		r.byName = map[string][]int{}
	}
	for ; r.indexed < len(r.attributes); r.indexed++ {
		key := strings.ToLower(r.attributes[r.indexed].name)
		r.byName[key] = append(r.byName[key], r.indexed)
	}
	return mapped(r.byName[strings.ToLower(name)], func(i int) attribute { return r.attributes[i] })
}

// find returns the attributes that a name may mean, one per column, and the rest of the name, which is for the fields
// inside them. The longest qualifier that fits wins.
func (r *relation) find(parts []string, names nameRule) (found []attribute, fields []string) {
	for n := len(parts) - 1; n >= 0; n-- {
		candidates := r.called(parts[n])
		found = candidates[:0]
		for _, t := range candidates {
			repeated := slices.ContainsFunc(found, func(other attribute) bool { return other.column.ID == t.column.ID })
			if names.same(t.name, parts[n]) && t.isIn(parts[:n], names) && (n > 0 || !t.hidden || t.implied) && !repeated {
				found = append(found, t)
			}
		}
		if len(found) > 0 {
			return found, parts[n+1:]
		}
	}
	return nil, nil
}

// exact returns a plan whose columns are r's visible attributes, in order.
func (a *analyzer) exact(r *relation) logical.Plan { return a.projected(r, false) }

// named is exact, and the columns have the attributes' names too.
func (a *analyzer) named(r *relation) logical.Plan { return a.projected(r, true) }

func (a *analyzer) projected(r *relation, named bool) logical.Plan {
	visible := r.visible()
	columns := make([]logical.Column, len(visible))
	var seen logical.ColumnSet
	for i, t := range visible {
		if columns[i] = t.column; seen.Has(t.column.ID) || named && t.name != t.column.Name {
			columns[i] = a.IDs.Copy(t.name, t.column)
		}
		seen.Add(t.column.ID)
	}
	if slices.Equal(columns, r.plan.Output()) {
		return r.plan
	}
	return &logical.Project{Exprs: mapped(visible, attribute.expr), Columns: columns, Input: r.plan}
}

// columnFor returns a new column for the values of an expression.
func (a *analyzer) columnFor(name string, e logical.Expr) logical.Column {
	if ref, ok := e.(*logical.Ref); ok {
		return a.IDs.Copy(name, ref.Column)
	}
	return a.IDs.Column(name, e.Type())
}

// fresh returns new columns with the names and types of r's visible attributes.
func (a *analyzer) fresh(r *relation) []logical.Column {
	return mapped(r.visible(), func(t attribute) logical.Column { return a.IDs.Copy(t.name, t.column) })
}

// renamed gives the visible attributes other names. With no names, it changes nothing.
func (a *analyzer) renamed(r *relation, names []string) *relation {
	if names == nil {
		return r
	}
	attributes := r.visible()
	if len(names) != len(attributes) {
		return a.failPlan("ASSIGNMENT_ARITY_MISMATCH", "there are %d names for %d columns", len(names), len(attributes))
	}
	for i := range attributes {
		attributes[i].name = names[i]
	}
	plan := a.named(r.with(r.plan, attributes))
	if values, ok := r.plan.(*logical.Values); ok && slices.Equal(values.Columns, mapped(attributes, func(t attribute) logical.Column { return t.column })) {
		plan = &logical.Values{Rows: values.Rows, Columns: plan.Output()}
	}
	return r.with(plan, attributesOf(plan.Output()))
}
