package sql

import (
	"slices"

	"github.com/flint/flint/logical/unresolved"
)

// pipeOperator reads what follows |>.
func (p *parser) pipeOperator(left unresolved.Plan) unresolved.Plan {
	// Each operator sees only the result of the one before it, which an As with no name ensures.
	input := &unresolved.As{Input: left}
	switch {
	case p.is("SELECT"):
		s, withHints := p.selectClause()
		s.From, s.Pipe = input, unresolved.PipeSelect
		if p.isWindowClause() {
			s.Windows = p.windowClause()
		}
		return withHints
	case p.accept("EXTEND"):
		first := p.peek(0)
		items := append([]unresolved.Expr{&unresolved.Star{}}, list(p, p.namedExpr)...)
		if slices.ContainsFunc(items[1:], func(e unresolved.Expr) bool { _, ok := e.(*unresolved.Star); return ok }) {
			p.failAt(first, "INVALID_USAGE_OF_STAR_OR_REGEX", "|> EXTEND keeps all columns, and takes no *")
		}
		return &unresolved.Select{Items: items, From: input, Pipe: unresolved.PipeExtend}
	case p.accept("SET"):
		return p.pipeSet(input)
	case p.accept("DROP"):
		star := &unresolved.Star{Except: list(p, func() []string { return []string{p.plainName()} })}
		return &unresolved.Select{Items: []unresolved.Expr{star}, From: input, Pipe: unresolved.PipeExtend}
	case p.accept("AS"):
		return &unresolved.As{Name: p.plainName(), Input: left}
	case p.accept("WHERE"):
		filter := &unresolved.Filter{Condition: p.expr(), Input: input}
		if p.isWindowClause() {
			p.failWith("NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE", "|> WHERE takes no WINDOW clause")
		}
		return filter
	case p.accept("AGGREGATE"):
		return p.pipeAggregate(input)
	case p.isPivot():
		return p.onePivot(input)
	case p.is("TABLESAMPLE"):
		return p.sample(input)
	case p.isJoin():
		return p.join(input)
	case p.isOneOf("UNION", "INTERSECT", "EXCEPT", "MINUS"):
		return p.setOperation(input, p.queryPrimary)
	case p.isOneOf("LIMIT", "OFFSET"):
		return p.limits(input)
	case p.peek(1).key == "BY" && p.isOneOf("ORDER", "SORT", "DISTRIBUTE", "CLUSTER"):
		plan := p.ordering(input)
		if p.isOneOf("LIMIT", "OFFSET") {
			p.failWith("MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS", "%s needs a |> of its own", p.peek(0).key)
		}
		return plan
	}
	p.fail("a pipe operator, such as SELECT, WHERE or AGGREGATE")
	return nil
}

// pipeSet reads assignments, each of which sees those before it.
func (p *parser) pipeSet(plan unresolved.Plan) unresolved.Plan {
	for more := true; more; more = p.accept(",") {
		p.descend()
		name := p.plainName()
		p.expect("=")
		plan = &unresolved.WithColumns{Names: []string{name}, Exprs: []unresolved.Expr{p.expr()}, MustExist: true, Input: plan}
	}
	return plan
}

func (p *parser) pipeAggregate(input unresolved.Plan) unresolved.Plan {
	s := &unresolved.Select{From: input, Pipe: unresolved.PipeAggregate}
	if !p.is("GROUP", "BY") {
		s.Items = list(p, p.namedExpr)
	}
	if !p.accept("GROUP", "BY") {
		return s
	}
	if p.is("(", ")") {
		p.advance()
		p.fail("an expression")
	}
	first := p.peek(0)
	s.GroupBy = p.groupBy(p.namedExpr)
	for _, element := range s.GroupBy.Elements {
		if element.Kind != unresolved.Plain {
			p.failAt(first, "UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
				"|> AGGREGATE takes no ROLLUP, CUBE or GROUPING SETS")
		}
	}
	return s
}
