package sql

import (
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/logical/unresolved"
)

// endsItem holds the words that may follow an item of a select list, and so are not taken for its alias.
var endsItem = setOf(`FROM WHERE GROUP HAVING QUALIFY WINDOW ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT
	EXCEPT MINUS LATERAL FOR SELECT INSERT`)

func (p *parser) namedExpr() unresolved.Expr {
	e := p.expr()
	if _, isStar := e.(*unresolved.Star); isStar && p.is("EXCEPT") {
		return e
	}
	switch {
	case p.is("AS", "("), p.is("("):
		p.accept("AS")
		return &unresolved.Alias{Input: e, Names: p.names()}
	case p.accept("AS") || p.isAlias(endsItem):
		return unresolved.Named(e, p.plainName())
	}
	return e
}

func (p *parser) exprs() []unresolved.Expr { return list(p, p.expr) }

func (p *parser) expr() unresolved.Expr {
	first := p.conjunction()
	if !p.is("OR") {
		return first
	}
	or := &unresolved.Or{Terms: []unresolved.Expr{first}}
	for p.accept("OR") {
		or.Terms = append(or.Terms, p.conjunction())
	}
	return or
}

func (p *parser) conjunction() unresolved.Expr {
	first := p.negation()
	if !p.is("AND") {
		return first
	}
	and := &unresolved.And{Terms: []unresolved.Expr{first}}
	for p.accept("AND") {
		and.Terms = append(and.Terms, p.negation())
	}
	return and
}

func (p *parser) negation() unresolved.Expr {
	if !p.acceptOneOf("NOT", "!") {
		return p.predicate(p.value())
	}
	defer p.restoreDepth(p.depth)
	p.descend()
	return &unresolved.Not{Input: p.negation()}
}

func negatedIf(negated bool, e unresolved.Expr) unresolved.Expr {
	if negated {
		return &unresolved.Not{Input: e}
	}
	return e
}

var negatable = setOf("BETWEEN IN LIKE ILIKE RLIKE REGEXP")

func (p *parser) predicate(input unresolved.Expr) unresolved.Expr {
	negated := negatable[p.peek(1).key] && p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		return negatedIf(negated, &unresolved.Between{Input: input, Low: low, High: p.value()})
	case p.accept("IN"):
		if p.opensQuery[p.at] {
			return negatedIf(negated, &unresolved.InSubquery{Input: input, Plan: parenthesized(p, p.query)})
		}
		return negatedIf(negated, &unresolved.In{Input: input, List: parenthesizedList(p, p.expr)})
	case p.acceptOneOf("RLIKE", "REGEXP"):
		return negatedIf(negated, &unresolved.Like{Op: "rlike", Input: input, Pattern: p.value()})
	case p.isOneOf("LIKE", "ILIKE"):
		return p.like(input, negated)
	case p.accept("IS"):
		return p.isTest(input)
	}
	return input
}

func (p *parser) like(input unresolved.Expr, negated bool) unresolved.Expr {
	op := strings.ToLower(p.advance().key)
	if all := p.is("ALL"); p.peek(1).key == "(" && p.acceptOneOf("ALL", "ANY", "SOME") {
		patterns := parenthesizedList(p, p.expr)
		return &unresolved.LikeAny{Op: op, All: all, Negated: negated, Input: input, Patterns: patterns}
	}
	like := &unresolved.Like{Op: op, Input: input, Pattern: p.value()}
	if t := p.peek(1); t.kind == stringLiteral && p.accept("ESCAPE") {
		if like.Escape = p.string(); utf8.RuneCountInString(like.Escape) != 1 {
			p.failAt(t, "INVALID_ESC", "ESCAPE takes one character")
		}
	}
	return negatedIf(negated, like)
}

func (p *parser) isTest(input unresolved.Expr) unresolved.Expr {
	negated := p.accept("NOT")
	switch {
	case p.acceptOneOf("NULL", "UNKNOWN"):
		return &unresolved.IsNull{Input: input, Negated: negated}
	case p.isOneOf("TRUE", "FALSE"):
		truth := unresolved.Bool(p.advance().key == "TRUE")
		return negatedIf(negated, &unresolved.Binary{Op: "<=>", Left: input, Right: truth})
	case p.accept("DISTINCT", "FROM"):
		return negatedIf(!negated, &unresolved.Binary{Op: "<=>", Left: input, Right: p.value()})
	}
	p.fail("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM")
	return nil
}

// operator is a binary operator under its usual spelling. The higher its precedence, the tighter it binds.
type operator struct {
	name       string
	precedence int
}

var operators = map[string]operator{
	"=": {"=", 1}, "==": {"=", 1}, "<>": {"<>", 1}, "!=": {"<>", 1}, "<": {"<", 1}, "<=": {"<=", 1}, "!>": {"<=", 1},
	">": {">", 1}, ">=": {">=", 1}, "!<": {">=", 1}, "<=>": {"<=>", 1},
	"|": {"|", 2}, "^": {"^", 3}, "&": {"&", 4}, "<<": {"<<", 5}, ">>": {">>", 5}, ">>>": {">>>", 5},
	"+": {"+", 6}, "-": {"-", 6}, "||": {"||", 6}, "*": {"*", 7}, "/": {"/", 7}, "%": {"%", 7}, "DIV": {"div", 7},
}

// nextOperator returns the operator that comes next, whose precedence is 0 if there is none, and its tokens.
func (p *parser) nextOperator() (operator, int) {
	first, count := p.peek(0), 1
	if first.key != ">" {
		return operators[first.key], count
	}
	for count < 3 && p.peek(count).key == ">" && p.peek(count).start == first.start+count {
		count++
	}
	return operators[">>>"[:count]], count
}

// value reads an expression without AND, OR, NOT or a predicate such as IN at its top.
func (p *parser) value() unresolved.Expr { return p.binary(1) }

func (p *parser) binary(minPrecedence int) unresolved.Expr {
	defer p.restoreDepth(p.depth)
	left := p.unary()
	for {
		op, tokens := p.nextOperator()
		if op.precedence < minPrecedence {
			return left
		}
		p.at += tokens
		p.descend()
		left = &unresolved.Binary{Op: op.name, Left: left, Right: p.binary(op.precedence + 1)}
	}
}

func (p *parser) unary() unresolved.Expr {
	defer p.restoreDepth(p.depth)
	p.descend()
	switch {
	case p.peek(1).kind == number && p.accept("-"):
		return p.postfix(p.number("-"))
	case p.isOneOf("-", "+", "~"):
		return &unresolved.Unary{Op: p.advance().key, Input: p.unary()}
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(e unresolved.Expr) unresolved.Expr {
	for {
		switch {
		case p.accept("["):
			e = &unresolved.Index{Input: e, Key: p.value()}
			p.expect("]")
		case p.accept("."):
			e = &unresolved.Field{Input: e, Name: p.name()}
		case p.accept("::"):
			e = &unresolved.Cast{Input: e, To: p.dataType()}
		case p.isVariantPath():
			e = p.variantPath(e)
		case p.is("COLLATE") && p.peek(1).isName():
			p.advance()
			name := unresolved.Text(strings.Join(p.collationName(), "."))
			e = &unresolved.Call{Name: "collate", Args: []unresolved.Expr{e, name}}
		default:
			return e
		}
		p.descend()
	}
}

// notOperands holds the keywords that are taken for a column's name only if what follows shows that they are one.
var notOperands = setOf("SELECT FROM WHERE HAVING AND OR AS ON WHEN THEN ELSE UNION JOIN")

// takesText holds the types whose literals may have a parameter for their text.
var takesText = setOf("DATE TIME TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ")

func (p *parser) primary() unresolved.Expr {
	t, after := p.peek(0), p.peek(1)
	switch {
	case t.kind == number:
		return p.number("")
	case t.kind == stringLiteral:
		return unresolved.Text(p.string())
	case t.key == "(":
		return p.inParentheses()
	case p.accept("*"):
		return p.star(nil)
	case t.key == "?" && p.isString(1), t.key == ":" && after.isName() && p.isString(2):
		return unresolved.Text(p.string())
	case t.key == "?", t.key == ":" && after.isName():
		return p.parameter()
	case !t.isName(), notOperands[t.key] && !followsName[after.key]:
		p.fail("an expression")
		return nil
	case p.accept("NULL"):
		return unresolved.Null()
	case p.isOneOf("TRUE", "FALSE"):
		return unresolved.Bool(p.advance().key == "TRUE")
	case t.key == "CASE" && !followsName[after.key] && after.kind != endOfInput:
		return p.caseExpr()
	case t.key == "INTERVAL" && (after.kind == stringLiteral || p.isIntervalTerm(1)):
		return p.interval()
	case after.kind == stringLiteral, p.isMarker(1) && takesText[t.key]:
		return p.typedLiteral()
	case after.key == "->":
		return p.lambda([]string{p.name()})
	}
	return p.nameOrCall()
}

func (p *parser) nameOrCall() unresolved.Expr {
	var parts []string
	switch {
	case p.isIdentifierClause():
		parts = p.identifierClause()
	case p.peek(1).key == "(":
		if special := p.specialCall(); special != nil {
			return special
		}
		fallthrough
	default:
		parts = []string{p.name()}
	}
	for p.accept(".") {
		if p.accept("*") {
			return p.star(parts)
		}
		parts = append(parts, p.nameParts(p.name)...)
	}
	if p.is("(") {
		return p.call(strings.Join(parts, "."))
	}
	return &unresolved.Name{Parts: parts}
}

func (p *parser) star(qualifier []string) unresolved.Expr {
	star := &unresolved.Star{Qualifier: qualifier}
	if p.is("EXCEPT", "(") && !p.opensQuery[p.at+1] {
		p.advance()
		star.Except = parenthesizedList(p, p.qualifiedName)
	}
	return star
}

func (p *parser) inParentheses() unresolved.Expr {
	if p.opensQuery[p.at] {
		return &unresolved.Subquery{Plan: parenthesized(p, p.query)}
	}
	if p.isLambdaParams() {
		return p.lambda(p.names())
	}
	items := parenthesizedList(p, p.namedExpr)
	if _, named := items[0].(*unresolved.Alias); len(items) == 1 && named {
		p.failAt(p.tokens[p.at-1], syntaxError, "an expression in parentheses takes no alias")
	}
	if len(items) == 1 {
		return items[0]
	}
	return &unresolved.Row{Items: items}
}

func (p *parser) isLambdaParams() bool {
	ahead := 1
	for p.peek(ahead).isName() && p.peek(ahead+1).key == "," {
		ahead += 2
	}
	return p.peek(ahead).isName() && p.peek(ahead+1).key == ")" && p.peek(ahead+2).key == "->"
}

func (p *parser) lambda(params []string) unresolved.Expr {
	p.expect("->")
	return &unresolved.Lambda{Params: params, Body: p.expr()}
}

func (p *parser) caseExpr() unresolved.Expr {
	p.expect("CASE")
	e := &unresolved.Case{}
	if !p.is("WHEN") {
		e.Input = p.expr()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		e.Conditions = append(e.Conditions, p.expr())
		p.expect("THEN")
		e.Results = append(e.Results, p.expr())
	}
	if p.accept("ELSE") {
		e.Else = p.expr()
	}
	p.expect("END")
	return e
}
