package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) isWindowClause() bool {
	return p.is("WINDOW") && p.peek(2).key == "AS" || p.is("WINDOW", "IDENTIFIER", "(")
}

func (p *parser) windowClause() []unresolved.NamedWindow {
	p.expect("WINDOW")
	seen := map[string]bool{}
	return list(p, func() unresolved.NamedWindow {
		first, name := p.peek(0), p.plainName()
		if seen[strings.ToLower(name)] {
			p.failAt(first, invalidSyntax+".REPETITIVE_WINDOW_DEFINITION", "the window %s is defined twice", name)
		}
		seen[strings.ToLower(name)] = true
		p.expect("AS")
		return unresolved.NamedWindow{Name: name, Window: p.window()}
	})
}

func (p *parser) window() *unresolved.Window {
	if !p.accept("(") {
		return &unresolved.Window{Name: p.name()}
	}
	defer p.expect(")")
	w := &unresolved.Window{}
	if p.peek(0).isName() && p.peek(1).key == ")" {
		w.Name = p.name()
		return w
	}
	if p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") || p.accept("CLUSTER", "BY") {
		w.PartitionBy = p.exprs()
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		w.OrderBy = list(p, p.sortKey)
	}
	if p.isOneOf("ROWS", "RANGE") {
		w.Frame = p.frame()
	}
	return w
}

func (p *parser) frame() *unresolved.Frame {
	frame := &unresolved.Frame{Range: p.advance().key == "RANGE", End: unresolved.Bound{Kind: unresolved.CurrentRow}}
	between := p.accept("BETWEEN")
	if frame.Start = p.bound(); between {
		p.expect("AND")
		frame.End = p.bound()
	}
	return frame
}

func (p *parser) bound() unresolved.Bound {
	switch {
	case p.accept("UNBOUNDED", "PRECEDING"):
		return unresolved.Bound{Kind: unresolved.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return unresolved.Bound{Kind: unresolved.UnboundedFollowing}
	case p.accept("CURRENT", "ROW"):
		return unresolved.Bound{Kind: unresolved.CurrentRow}
	}
	bound := unresolved.Bound{Kind: unresolved.Preceding, Offset: p.expr()}
	if p.accept("FOLLOWING") {
		bound.Kind = unresolved.Following
	} else if !p.accept("PRECEDING") {
		p.fail("PRECEDING or FOLLOWING")
	}
	return bound
}

func (p *parser) sortKey() unresolved.SortKey {
	key := unresolved.SortKey{Expr: p.expr()}
	key.Descending = !p.accept("ASC") && p.accept("DESC")
	key.NullsFirst = p.accept("NULLS", "FIRST") || !p.accept("NULLS", "LAST") && !key.Descending
	return key
}
