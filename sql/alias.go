package sql

// clauseOpeners holds the keywords that start a clause only before certain tokens.
var clauseOpeners = map[string]map[string]bool{
	"GROUP": setOf("BY"), "ORDER": setOf("BY"), "SORT": setOf("BY"), "CLUSTER": setOf("BY"), "DISTRIBUTE": setOf("BY"),
	"PIVOT": setOf("("), "UNPIVOT": setOf("( INCLUDE EXCLUDE"), "TABLESAMPLE": setOf("("), "INSERT": setOf("INTO OVERWRITE"),
}

// followsAlias holds the tokens that may come after an alias, and do not start an expression.
var followsAlias = setOf(", ) ; |> FROM WHERE HAVING UNION INTERSECT EXCEPT MINUS JOIN INNER CROSS NATURAL LATERAL ON USING")

// isAlias reports whether the next token is an alias written without AS. One of the keywords is, if the clause that it
// would start does not follow.
func (p *parser) isAlias(keywords map[string]bool) bool {
	t, after := p.peek(0), p.peek(1)
	if !keywords[t.key] {
		return t.isName()
	} else if openers := clauseOpeners[t.key]; openers != nil {
		// A word that has a place of its own may follow; any other suggests a slip, such as ORDER x.
		return !openers[after.key] && (after.key == "(" || p.endsAfterKeyword())
	}
	switch t.key {
	case "WINDOW", "QUALIFY", "LIMIT", "OFFSET":
		return p.endsAfterKeyword()
	case "WHERE", "HAVING", "FOR": // not at the end, where a statement that was cut short would give all rows
		return after.key == "," || after.key == "FROM"
	}
	return false
}

// endsAfterKeyword reports whether what comes after the next token is the end, or the start of something else.
func (p *parser) endsAfterKeyword() bool {
	after, next := p.peek(1), p.peek(2)
	switch after.key {
	case "LEFT", "RIGHT", "FULL", "SEMI", "ANTI":
		return next.key == "JOIN" || next.key == "OUTER" || next.key == "SEMI" || next.key == "ANTI"
	case "LIMIT", "OFFSET":
		return next.kind != symbol && next.kind != endOfInput && next.key != "IS" || next.key == "(" || next.key == "?" || next.key == ":"
	}
	return after.kind == endOfInput || followsAlias[after.key] || clauseOpeners[after.key][next.key]
}
