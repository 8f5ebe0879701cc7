package sql

import (
	"strconv"
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// endsTable holds the words that may follow a table, and so are not taken for its alias.
var endsTable = setOf(`WHERE GROUP HAVING QUALIFY WINDOW ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT EXCEPT
	MINUS LATERAL SELECT FROM INSERT JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL ON USING PIVOT UNPIVOT TABLESAMPLE`)

// anonymous is the name that Spark gives a subquery that has none.
const anonymous = "__auto_generated_subquery_name"

// fromClause reads what follows FROM. As in Spark, a comma binds as tightly as JOIN does.
func (p *parser) fromClause() unresolved.Plan {
	defer p.restoreDepth(p.depth)
	plan := p.relation()
	for p.accept(",") {
		p.descend()
		lateral := p.accept("LATERAL")
		plan = p.extensions(&unresolved.Join{Lateral: lateral, Left: plan, Right: p.tablePrimary()})
	}
	if !p.is("LATERAL", "VIEW") {
		return plan
	}
	plan = p.lateralViews(plan)
	if p.isPivot() {
		p.failWith(notAllowedInFrom+".LATERAL_WITH_PIVOT", "LATERAL VIEW and %s cannot be in one FROM", p.peek(0).key)
	}
	return plan
}

func (p *parser) relation() unresolved.Plan {
	p.accept("LATERAL")
	return p.extensions(p.tablePrimary())
}

func (p *parser) extensions(plan unresolved.Plan) unresolved.Plan {
	for {
		switch {
		case p.isJoin():
			plan = p.join(plan)
		case p.isPivot():
			plan = p.pivot(plan)
		default:
			return plan
		}
		p.descend()
	}
}

func (p *parser) isJoin() bool {
	return p.isOneOf("JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL")
}

func (p *parser) join(left unresolved.Plan) unresolved.Plan {
	first := p.peek(0)
	join := &unresolved.Join{Left: left, Natural: p.accept("NATURAL")}
	cross := p.is("CROSS")
	join.Type = p.joinType()
	p.expect("JOIN")
	join.Lateral = p.accept("LATERAL")
	join.Right = p.tablePrimary()
	switch {
	case join.Natural && (cross || join.Lateral):
		p.failAt(first, incompatibleJoin, "a NATURAL join cannot be CROSS or LATERAL")
	case join.Lateral && join.Type != unresolved.Inner && join.Type != unresolved.LeftOuter:
		p.failAt(first, "INVALID_LATERAL_JOIN_TYPE", "a LATERAL join is INNER, CROSS or LEFT OUTER")
	case join.Natural:
	case p.accept("ON"):
		join.On = p.expr()
	case join.Lateral && p.is("USING"):
		p.failWith(types.UnsupportedFeature+".LATERAL_JOIN_USING", "a LATERAL join takes ON, not USING")
	case p.accept("USING"):
		join.Using = p.names()
	}
	return join
}

func (p *parser) joinType() unresolved.JoinType {
	kind := unresolved.Inner
	switch {
	case p.accept("SEMI") || p.accept("LEFT", "SEMI"):
		return unresolved.LeftSemi
	case p.accept("ANTI") || p.accept("LEFT", "ANTI"):
		return unresolved.LeftAnti
	case p.accept("LEFT"):
		kind = unresolved.LeftOuter
	case p.accept("RIGHT"):
		kind = unresolved.RightOuter
	case p.accept("FULL"):
		kind = unresolved.FullOuter
	default:
		p.acceptOneOf("INNER", "CROSS")
		return kind
	}
	p.accept("OUTER")
	return kind
}

func (p *parser) tablePrimary() unresolved.Plan {
	defer p.restoreDepth(p.depth)
	switch {
	case p.opensQuery[p.at]:
		plan := p.sample(parenthesized(p, p.query))
		if aliased := p.tableAlias(plan); aliased != plan {
			return aliased
		}
		return &unresolved.As{Name: anonymous, Input: plan}
	case p.is("("):
		p.descend()
		return p.tableAlias(p.sample(parenthesized(p, p.relation)))
	case p.is("VALUES") && p.startsQuery(p.at) && !endsTable[p.peek(1).key] && p.peek(1).kind != endOfInput:
		return p.tableAlias(p.values())
	case p.peek(0).kind == stringLiteral:
		path := p.string()
		if asOf := p.optionalAsOf(); asOf != nil {
			return p.sampled(&unresolved.Table{Name: []string{"delta", path}, AsOf: asOf})
		}
		return p.sampled(&unresolved.Files{Paths: []string{path}})
	case !p.peek(0).isName():
		p.fail("a table")
	}
	name := p.qualifiedName()
	if p.is("(") {
		call := unresolved.Apply(strings.Join(name, "."), optionalList(p, p.tableFunctionArgument)...)
		return p.tableAlias(&unresolved.TableFunction{Call: call})
	}
	return p.sampled(&unresolved.Table{Name: name, AsOf: p.optionalAsOf()})
}

// tableFunctionArgument reads an argument that may be a table.
func (p *parser) tableFunctionArgument() unresolved.Expr {
	switch {
	case p.is("TABLE") && p.startsQuery(p.at):
		return p.tableArgument()
	case p.peek(1).key == "=>" && p.peek(2).key == "TABLE" && p.startsQuery(p.at+2):
		name := p.name()
		p.advance()
		return &unresolved.NamedArg{Name: name, Value: p.tableArgument()}
	}
	return p.argument()
}

// tableArgument reads TABLE t, TABLE(t) or TABLE(query), and how it is partitioned and sorted.
func (p *parser) tableArgument() unresolved.Expr {
	p.expect("TABLE")
	table := &unresolved.TableArgument{}
	named := func() unresolved.Plan { return &unresolved.Table{Name: p.qualifiedName()} }
	switch {
	case !p.is("("):
		table.Plan = named()
	case p.peek(1).key == "(" || p.startsQuery(p.at+1):
		table.Plan = parenthesized(p, p.query)
	default:
		table.Plan = parenthesized(p, named)
	}
	switch {
	case p.accept("WITH", "SINGLE", "PARTITION"):
		table.SinglePartition = true
	case p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY"):
		table.PartitionBy = oneOrParenthesized(p, p.expr)
	default:
		return table
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		table.OrderBy = oneOrParenthesized(p, p.sortKey)
	}
	return table
}

// oneOrParenthesized reads a list inside another, where several items need parentheses.
func oneOrParenthesized[T any](p *parser, item func() T) []T {
	if p.is("(") {
		return parenthesizedList(p, item)
	}
	only := item()
	if p.is(",") && p.peek(2).key != "=>" { // what follows could be another key or another argument
		p.fail("parentheses around the keys")
	}
	return []T{only}
}

// sampled reads an alias and TABLESAMPLE, in either order.
func (p *parser) sampled(plan unresolved.Plan) unresolved.Plan {
	return p.sample(p.tableAlias(p.sample(plan)))
}

func (p *parser) tableAlias(plan unresolved.Plan) unresolved.Plan {
	// Before a list of columns, Spark takes AS itself for the alias.
	if !p.is("AS", "(") && !p.accept("AS") && !p.isAlias(endsTable) {
		return plan
	}
	as := &unresolved.As{Name: p.plainName(), Input: plan}
	if p.is("(") {
		as.Columns = p.names()
	}
	return as
}

func (p *parser) sample(input unresolved.Plan) unresolved.Plan {
	if !p.accept("TABLESAMPLE") {
		return input
	}
	p.expect("(")
	first := p.peek(0)
	sample := &unresolved.Sample{Input: input}
	var plan unresolved.Plan = sample
	switch {
	case p.accept("BUCKET"):
		share := p.integer()
		p.expect("OUT", "OF")
		sample.Fraction = float64(share) / float64(p.integer())
	case p.peek(1).key == "PERCENT":
		percent, err := strconv.ParseFloat(p.textOf(first), 64)
		if err != nil {
			p.fail("a number")
		}
		p.advance()
		p.advance()
		sample.Fraction = percent / 100
	default:
		plan = &unresolved.Limit{Count: p.expr(), Input: input}
		p.expect("ROWS")
	}
	if !(sample.Fraction >= 0 && sample.Fraction <= 1) {
		p.failAt(first, invalidSyntax, "a sample is between 0 and 100 percent")
	}
	p.expect(")")
	if p.accept("REPEATABLE") {
		sample.Seed = new(int64(parenthesized(p, p.integer)))
	}
	return plan
}

func (p *parser) lateralViews(plan unresolved.Plan) unresolved.Plan {
	for p.accept("LATERAL", "VIEW") {
		p.descend()
		view := &unresolved.LateralView{Outer: p.accept("OUTER"), Input: plan}
		view.Call = unresolved.Apply(strings.Join(p.qualifiedName(), "."), optionalList(p, p.argument)...)
		if !p.is("AS") {
			view.Name = p.name()
		}
		if p.accept("AS") || p.isAlias(endsTable) {
			view.Columns = list(p, p.name)
		}
		plan = view
	}
	return plan
}
