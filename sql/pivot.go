package sql

import "github.com/flint/flint/logical/unresolved"

func (p *parser) isPivot() bool {
	return p.is("PIVOT", "(") || p.is("UNPIVOT", "(") || p.is("UNPIVOT") && p.peek(2).key == "NULLS"
}

// onePivot reads the PIVOT or UNPIVOT of a pipe operator.
func (p *parser) onePivot(input unresolved.Plan) unresolved.Plan {
	keyword := p.peek(0).key
	plan := p.pivot(input)
	if p.isPivot() && !p.is(keyword) {
		p.failWith(notAllowedInFrom+".UNPIVOT_WITH_PIVOT", "PIVOT and UNPIVOT each need a |> of their own")
	}
	return plan
}

func (p *parser) pivot(input unresolved.Plan) unresolved.Plan {
	if p.accept("UNPIVOT") {
		return p.unpivot(input)
	}
	p.expect("PIVOT", "(")
	pivot := &unresolved.Pivot{Aggregates: list(p, p.namedExpr), Input: input}
	p.expect("FOR")
	pivot.Columns = p.columnsOrColumn()
	p.expect("IN")
	pivot.Values = parenthesizedList(p, p.namedExpr)
	p.expect(")")
	return p.tableAlias(pivot)
}

func (p *parser) columnsOrColumn() []unresolved.Expr {
	column := func() unresolved.Expr { return &unresolved.Name{Parts: p.qualifiedName()} }
	if p.is("(") {
		return parenthesizedList(p, column)
	}
	return []unresolved.Expr{column()}
}

func (p *parser) unpivot(input unresolved.Plan) unresolved.Plan {
	unpivot := &unresolved.Unpivot{Input: input}
	unpivot.IncludeNulls = !p.accept("EXCLUDE", "NULLS") && p.accept("INCLUDE", "NULLS")
	p.expect("(")
	if p.is("(") {
		unpivot.ValueColumns = p.names()
	} else {
		unpivot.ValueColumns = []string{p.name()}
	}
	p.expect("FOR")
	unpivot.NameColumn = p.name()
	p.expect("IN")
	unpivot.Groups = parenthesizedList(p, func() unresolved.UnpivotGroup {
		group := unresolved.UnpivotGroup{Columns: p.columnsOrColumn()}
		if p.accept("AS") || p.peek(0).isName() {
			group.Name = p.name()
		}
		return group
	})
	p.expect(")")
	return p.tableAlias(unpivot)
}
