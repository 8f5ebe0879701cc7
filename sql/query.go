package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (p *parser) query() unresolved.Plan {
	defer p.restoreDepth(p.depth)
	p.descend()
	if !p.is("WITH") {
		return p.queryBody()
	}
	with := p.ctes()
	with.Body = p.queryBody()
	return with
}

func (p *parser) ctes() *unresolved.With {
	p.expect("WITH")
	with := &unresolved.With{Recursive: p.peek(1).key != "AS" && p.peek(1).key != "(" && p.accept("RECURSIVE")}
	seen := map[string]bool{}
	with.CTEs = list(p, func() unresolved.CTE {
		p.descend()
		first := p.peek(0)
		cte := unresolved.CTE{Name: p.plainName()}
		if seen[strings.ToLower(cte.Name)] {
			p.failAt(first, "DUPLICATED_CTE_NAMES", "this WITH clause defines %s twice", cte.Name)
		}
		seen[strings.ToLower(cte.Name)] = true
		if p.is("(") && !p.opensQuery[p.at] {
			cte.Columns = p.names()
		}
		if p.accept("MAX", "RECURSION", "LEVEL") {
			cte.MaxLevels = p.integer()
		}
		p.accept("AS")
		cte.Plan = parenthesized(p, p.query)
		return cte
	})
	return with
}

func (p *parser) queryBody() unresolved.Plan {
	plan := p.setOperations()
	for p.accept("|>") {
		p.descend()
		plan = p.pipeOperator(plan)
	}
	if plan = p.ordering(plan); p.isOneOf("SORT", "DISTRIBUTE", "CLUSTER") && p.peek(1).key == "BY" {
		p.failWith(types.UnsupportedFeature+".COMBINATION_QUERY_RESULT_CLAUSES",
			"of ORDER BY, SORT BY, DISTRIBUTE BY and CLUSTER BY, only DISTRIBUTE BY and then SORT BY go together")
	}
	return p.limits(plan)
}

var setOperators = map[string]unresolved.SetOperator{
	"UNION": unresolved.Union, "INTERSECT": unresolved.Intersect, "EXCEPT": unresolved.Except, "MINUS": unresolved.Except,
}

func (p *parser) setOperations() unresolved.Plan {
	plan := p.intersections()
	for p.isOneOf("UNION", "EXCEPT", "MINUS") {
		plan = p.setOperation(plan, p.intersections)
	}
	return plan
}

func (p *parser) intersections() unresolved.Plan {
	plan := p.queryPrimary()
	for p.is("INTERSECT") {
		plan = p.setOperation(plan, p.queryPrimary)
	}
	return plan
}

func (p *parser) setOperation(left unresolved.Plan, right func() unresolved.Plan) unresolved.Plan {
	operation := &unresolved.SetOperation{Op: setOperators[p.advance().key], Left: left}
	operation.All = !p.accept("DISTINCT") && p.accept("ALL")
	p.descend()
	operation.Right = right()
	return operation
}

func (p *parser) queryPrimary() unresolved.Plan {
	switch {
	case p.is("SELECT"):
		return p.selectQuery(nil)
	case p.accept("FROM"):
		from := p.fromClause()
		if p.is("SELECT") {
			return p.selectQuery(from)
		}
		return from
	case p.accept("TABLE"):
		return &unresolved.Table{Name: p.qualifiedName()}
	case p.is("VALUES"):
		return p.tableAlias(p.values())
	case p.is("("):
		return parenthesized(p, p.query)
	}
	p.fail("a query")
	return nil
}

func (p *parser) values() unresolved.Plan {
	p.expect("VALUES")
	return &unresolved.Values{Rows: list(p, func() []unresolved.Expr {
		e := p.expr()
		if row, ok := e.(*unresolved.Row); ok {
			// As in Spark, an alias here names no column.
			for i, item := range row.Items {
				if alias, ok := item.(*unresolved.Alias); ok {
					row.Items[i] = alias.Input
				}
			}
			return row.Items
		}
		return []unresolved.Expr{e}
	})}
}

// selectQuery reads a SELECT. Its FROM clause may have come before it.
func (p *parser) selectQuery(from unresolved.Plan) unresolved.Plan {
	s, withHints := p.selectClause()
	if s.From = from; from == nil && p.accept("FROM") {
		s.From = p.fromClause()
	}
	s.From = p.lateralViews(s.From)
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.accept("GROUP", "BY") {
		s.GroupBy = p.groupBy(p.expr)
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	for {
		switch {
		case s.Windows == nil && p.isWindowClause():
			s.Windows = p.windowClause()
		case s.Qualify == nil && p.accept("QUALIFY"):
			s.Qualify = p.expr()
		default:
			return withHints
		}
	}
}

// selectClause reads SELECT and its list. It returns the node, and the same under its hints.
func (p *parser) selectClause() (*unresolved.Select, unresolved.Plan) {
	p.expect("SELECT")
	var hints []*unresolved.Hint
	for p.accept("/*+") {
		for p.err == nil && !p.accept("*/") {
			p.descend()
			hint := &unresolved.Hint{Name: p.name()}
			if p.is("(") {
				hint.Args = optionalList(p, p.expr)
			}
			hints = append(hints, hint)
			p.accept(",")
		}
	}
	s := &unresolved.Select{Distinct: p.setQuantifier() == "DISTINCT"}
	s.Items = list(p, p.namedExpr)
	var plan unresolved.Plan = s
	for i := len(hints) - 1; i >= 0; i-- {
		hints[i].Input, plan = plan, hints[i]
	}
	return s, plan
}

// asOrdinal turns an integer among the keys of GROUP BY or ORDER BY into a position.
func asOrdinal(e unresolved.Expr) unresolved.Expr {
	if literal, ok := e.(*unresolved.Literal); ok && literal.Value.Type == types.Int {
		return &unresolved.Ordinal{Position: int(literal.Value.Integer(0))}
	}
	return e
}

func (p *parser) groupBy(expr func() unresolved.Expr) *unresolved.GroupBy {
	key := func() unresolved.Expr { return asOrdinal(expr()) }
	groupBy := &unresolved.GroupBy{Elements: list(p, func() unresolved.Grouping {
		if p.isCombination() {
			return p.combination(key)
		}
		if p.accept("(", ")") {
			return unresolved.Grouping{}
		}
		return unresolved.Grouping{Keys: []unresolved.Expr{key()}}
	})}
	switch {
	case p.accept("WITH", "ROLLUP"):
		groupBy.Elements = []unresolved.Grouping{{Kind: unresolved.Rollup, Parts: groupBy.Elements}}
	case p.accept("WITH", "CUBE"):
		groupBy.Elements = []unresolved.Grouping{{Kind: unresolved.Cube, Parts: groupBy.Elements}}
	case p.is("GROUPING", "SETS"):
		// In GROUP BY a, b GROUPING SETS (...), the list only declares the keys and their order.
		sets := p.combination(key)
		for _, declared := range groupBy.Elements {
			sets.Keys = append(sets.Keys, declared.Keys...)
		}
		groupBy.Elements = []unresolved.Grouping{sets}
	}
	return groupBy
}

func (p *parser) isCombination() bool {
	return p.is("ROLLUP", "(") || p.is("CUBE", "(") || p.is("GROUPING", "SETS")
}

func (p *parser) combination(key func() unresolved.Expr) unresolved.Grouping {
	defer p.restoreDepth(p.depth)
	p.descend()
	grouping := unresolved.Grouping{Kind: unresolved.Sets}
	switch p.advance().key {
	case "ROLLUP":
		grouping.Kind = unresolved.Rollup
	case "CUBE":
		grouping.Kind = unresolved.Cube
	default:
		p.expect("SETS")
	}
	grouping.Parts = parenthesizedList(p, func() unresolved.Grouping {
		switch {
		case grouping.Kind == unresolved.Sets && p.isCombination():
			return p.combination(key)
		case grouping.Kind == unresolved.Sets && p.accept("(", ")"):
			return unresolved.Grouping{}
		}
		keys := []unresolved.Expr{key()}
		if row, ok := keys[0].(*unresolved.Row); ok && !row.Keyword {
			keys = row.Items
			for i := range keys {
				keys[i] = asOrdinal(keys[i])
			}
		}
		return unresolved.Grouping{Keys: keys}
	})
	return grouping
}

func (p *parser) orderKeys() []unresolved.SortKey {
	return list(p, func() unresolved.SortKey {
		key := p.sortKey()
		key.Expr = asOrdinal(key.Expr)
		return key
	})
}

// ordering reads ORDER BY and its kin, and a WINDOW clause after them.
func (p *parser) ordering(body unresolved.Plan) unresolved.Plan {
	plan := body
	switch {
	case p.accept("ORDER", "BY"):
		plan = &unresolved.Sort{Keys: p.orderKeys(), Input: plan}
	case p.accept("CLUSTER", "BY"):
		distribute := &unresolved.Distribute{Keys: p.exprs(), Input: plan}
		sort := &unresolved.Sort{Local: true, Input: distribute}
		for _, key := range distribute.Keys {
			sort.Keys = append(sort.Keys, unresolved.SortKey{Expr: key, NullsFirst: true})
		}
		plan = sort
	default:
		if p.accept("DISTRIBUTE", "BY") {
			plan = &unresolved.Distribute{Keys: p.exprs(), Input: plan}
		}
		if p.accept("SORT", "BY") {
			plan = &unresolved.Sort{Keys: p.orderKeys(), Local: true, Input: plan}
		}
	}
	if s, ok := body.(*unresolved.Select); ok && p.isWindowClause() {
		s.Windows = append(s.Windows, p.windowClause()...)
	}
	return plan
}

func (p *parser) limits(plan unresolved.Plan) unresolved.Plan {
	limit := &unresolved.Limit{Input: plan}
	if p.accept("LIMIT") && !p.accept("ALL") {
		limit.Count = p.expr()
	}
	if p.accept("OFFSET") {
		limit.Offset = p.expr()
	}
	if limit.Count == nil && limit.Offset == nil {
		return plan
	}
	return limit
}
