package sql

import "github.com/flint/flint/logical/unresolved"

// call reads what follows a function's name.
func (p *parser) call(name string) *unresolved.Call {
	call := &unresolved.Call{Name: name}
	p.expect("(")
	if !p.is(")") {
		call.Distinct = p.setQuantifier() == "DISTINCT"
		call.Args = list(p, p.argument)
		call.Nulls = p.nulls(call.Nulls)
	}
	p.expect(")")
	if p.accept("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.WithinGroup = list(p, p.sortKey)
		p.expect(")")
	}
	if p.accept("FILTER", "(", "WHERE") {
		call.Filter = p.expr()
		p.expect(")")
	}
	call.Nulls = p.nulls(call.Nulls)
	if p.is("OVER") && !followsName[p.peek(1).key] && p.peek(1).kind != endOfInput {
		p.advance()
		call.Over = p.window()
	}
	return call
}

// setQuantifier passes ALL or DISTINCT, unless it is a column's name, and returns it.
func (p *parser) setQuantifier() string {
	if after := p.peek(1); p.isOneOf("ALL", "DISTINCT") && !followsName[after.key] && after.kind != endOfInput {
		return p.advance().key
	}
	return ""
}

func (p *parser) argument() unresolved.Expr {
	if p.peek(1).key != "=>" {
		return p.expr()
	}
	name := p.name()
	p.advance()
	return &unresolved.NamedArg{Name: name, Value: p.expr()}
}

func (p *parser) nulls(otherwise unresolved.Nulls) unresolved.Nulls {
	switch {
	case p.accept("IGNORE", "NULLS"):
		return unresolved.IgnoreNulls
	case p.accept("RESPECT", "NULLS"):
		return unresolved.RespectNulls
	}
	return otherwise
}

var datetimeUnits = setOf("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")

// specialCall reads a call whose function has a syntax of its own. For any other, it reads nothing and returns nil.
func (p *parser) specialCall() unresolved.Expr {
	keyword := p.peek(0)
	var inside func(keyword token) unresolved.Expr
	switch keyword.key {
	case "EXISTS":
		if !p.opensQuery[p.at+1] {
			return nil
		}
		inside = func(token) unresolved.Expr { return &unresolved.Exists{Plan: p.query()} }
	case "CAST", "TRY_CAST":
		inside = p.cast
	case "STRUCT":
		inside = p.structItems
	case "EXTRACT":
		if p.peek(3).key != "FROM" {
			return nil
		}
		inside = p.extract
	case "POSITION":
		inside = p.position
	case "SUBSTRING", "SUBSTR", "OVERLAY":
		inside = p.keywordArguments
	case "TRIM":
		inside = p.trim
	case "TIMESTAMPADD", "DATEADD", "DATE_ADD", "TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF":
		inside = p.datetimeArithmetic
	default:
		return nil
	}
	p.at += 2
	defer p.expect(")")
	return inside(keyword)
}

func (p *parser) cast(keyword token) unresolved.Expr {
	input := p.expr()
	p.expect("AS")
	return &unresolved.Cast{Input: input, To: p.dataType(), Try: keyword.key == "TRY_CAST"}
}

func (p *parser) structItems(token) unresolved.Expr {
	row := &unresolved.Row{Keyword: true}
	if !p.is(")") {
		row.Items = list(p, p.namedExpr)
	}
	return row
}

func (p *parser) extract(token) unresolved.Expr {
	var field string
	if p.peek(0).kind == stringLiteral {
		field = p.string()
	} else {
		field = p.name()
	}
	p.expect("FROM")
	return unresolved.Apply("extract", unresolved.Text(field), p.value())
}

// moreArguments appends the arguments that follow, each after a comma or after the next of the keywords.
func (p *parser) moreArguments(call *unresolved.Call, keywords ...string) *unresolved.Call {
	for i := 0; p.accept(",") || i < len(keywords) && p.accept(keywords[i]); i++ {
		call.Args = append(call.Args, p.argument())
	}
	return call
}

func (p *parser) position(keyword token) unresolved.Expr {
	if p.is(")") {
		return unresolved.Apply(p.textOf(keyword))
	}
	sought := p.value()
	if p.accept("IN") {
		return unresolved.Apply("locate", sought, p.value())
	}
	return p.moreArguments(unresolved.Apply(p.textOf(keyword), sought))
}

func (p *parser) keywordArguments(keyword token) unresolved.Expr {
	if p.is(")") {
		return unresolved.Apply(p.textOf(keyword))
	}
	call := unresolved.Apply(p.textOf(keyword), p.argument())
	if keyword.key == "OVERLAY" {
		return p.moreArguments(call, "PLACING", "FROM", "FOR")
	}
	if p.is("FROM") {
		call.Name = "substring"
	}
	return p.moreArguments(call, "FROM", "FOR")
}

var trimFunctions = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}

func (p *parser) trim(token) unresolved.Expr {
	call := unresolved.Apply("trim")
	if name, ok := trimFunctions[p.peek(0).key]; ok && (p.peek(1).key == "FROM" || !followsName[p.peek(1).key]) {
		call.Name = name
		p.advance()
	}
	if !p.isOneOf("FROM", ")") {
		call.Args = append(call.Args, p.expr())
	}
	return p.moreArguments(call, "FROM")
}

// datetimeArithmetic reads a call that, if it has three arguments, takes a bare unit as the first.
func (p *parser) datetimeArithmetic(keyword token) unresolved.Expr {
	call := unresolved.Apply(p.textOf(keyword))
	unit, isComputed := p.peek(0), p.is("IDENTIFIER", "(")
	if !p.is(")") {
		call.Args = p.exprs()
	}
	if len(call.Args) != 3 {
		return call
	}
	if isComputed {
		p.failAt(unit, "UNRESOLVED_ROUTINE", "the unit of %s is a keyword, which IDENTIFIER cannot give", call.Name)
	} else if _, bare := call.Args[0].(*unresolved.Name); !bare || !datetimeUnits[unit.key] {
		p.failAt(unit, "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"the first argument of %s is a unit without quotes, such as DAY or HOUR", call.Name)
	}
	call.Name, call.Args[0] = "timestampdiff", unresolved.Text(p.textOf(unit))
	if keyword.key[len(keyword.key)-1] == 'D' {
		call.Name = "timestampadd"
	}
	return call
}
