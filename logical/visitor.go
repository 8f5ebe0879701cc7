package logical

import "slices"

// Visitor carries a rewrite over the fields of one node. A Fields method copies its node, shows the visitor each
// field of the copy, and returns Rebuilt. Slices are copied before they are changed.
type Visitor struct {
	plan    func(Plan) Plan
	expr    func(Expr) Expr
	column  func(Column) Column
	changed bool
}

// Rebuilt returns old if the visitor changed nothing, and otherwise a node that holds the edited copy.
func Rebuilt[T any](v Visitor, old *T, edited T) *T {
	if !v.changed {
		return old
	}
	return new(edited)
}

// Plan visits an input.
func (v *Visitor) Plan(p *Plan) {
	if v.plan != nil {
		if mapped := v.plan(*p); mapped != *p {
			*p, v.changed = mapped, true
		}
	}
}

// Expr visits an expression, unless it is nil.
func (v *Visitor) Expr(e *Expr) {
	if v.expr != nil && *e != nil {
		if mapped := v.expr(*e); mapped != *e {
			*e, v.changed = mapped, true
		}
	}
}

// Column visits a column, unless it is the zero Column.
func (v *Visitor) Column(c *Column) {
	if v.column != nil && c.ID != 0 {
		if mapped := v.column(*c); mapped != *c {
			*c, v.changed = mapped, true
		}
	}
}

// Plans visits each input.
func (v *Visitor) Plans(list *[]Plan) {
	if v.plan != nil {
		visitEach(v, list, func(w Visitor, p Plan) (Plan, bool) { w.Plan(&p); return p, w.changed })
	}
}

// Exprs visits each expression.
func (v *Visitor) Exprs(list *[]Expr) {
	if v.expr != nil {
		visitEach(v, list, func(w Visitor, e Expr) (Expr, bool) { w.Expr(&e); return e, w.changed })
	}
}

// Columns visits each column.
func (v *Visitor) Columns(list *[]Column) {
	if v.column != nil {
		visitEach(v, list, func(w Visitor, c Column) (Column, bool) { w.Column(&c); return c, w.changed })
	}
}

// ExprRows visits each expression of each row. Inlined into another package, this method and the next three would move the
// caller's copy of its node to the heap, at every visit.
//
//go:noinline
func (v *Visitor) ExprRows(rows *[][]Expr) {
	visitEach(v, rows, func(w Visitor, row []Expr) ([]Expr, bool) { w.Exprs(&row); return row, w.changed })
}

// SortKeys visits the expression of each key.
//
//go:noinline
func (v *Visitor) SortKeys(keys *[]SortKey) {
	visitEach(v, keys, func(w Visitor, key SortKey) (SortKey, bool) { w.Expr(&key.Expr); return key, w.changed })
}

// Aggregates visits the expressions of each call.
//
//go:noinline
func (v *Visitor) Aggregates(calls *[]AggregateCall) {
	visitEach(v, calls, func(w Visitor, call AggregateCall) (AggregateCall, bool) {
		w.Exprs(&call.Args)
		w.Expr(&call.Filter)
		return call, w.changed
	})
}

// WindowCalls visits the expressions of each call and of its frame.
//
//go:noinline
func (v *Visitor) WindowCalls(calls *[]WindowCall) {
	visitEach(v, calls, func(w Visitor, call WindowCall) (WindowCall, bool) {
		w.Exprs(&call.Args)
		w.Expr(&call.Filter)
		w.Expr(&call.Frame.Start.Value)
		w.Expr(&call.Frame.End.Value)
		return call, w.changed
	})
}

// VisitEach visits the fields of each item of a list. It is for nodes of other packages.
func VisitEach[T any](v *Visitor, list *[]T, visit func(*Visitor, *T)) {
	visitEach(v, list, func(w Visitor, item T) (T, bool) { visit(&w, &item); return item, w.changed })
}

func visitEach[T any](v *Visitor, list *[]T, visit func(Visitor, T) (T, bool)) {
	fresh, copied := *v, false
	fresh.changed = false
	for i, item := range *list {
		if mapped, changed := visit(fresh, item); changed {
			if !copied {
				*list, copied, v.changed = slices.Clone(*list), true, true
			}
			(*list)[i] = mapped
		}
	}
}
