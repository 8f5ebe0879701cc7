package sql

import (
	"strconv"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) acceptVariable() bool {
	return p.peek(1).isName() && p.acceptOneOf("VAR", "VARIABLE")
}

func (p *parser) declare() *unresolved.Declare {
	n := &unresolved.Declare{Replace: p.accept("OR", "REPLACE")}
	// In DECLARE var INT, the first word is the name.
	if _, isType := simpleTypes[p.peek(1).key]; !isType || p.peek(2).kind == word && p.peek(2).key != "DEFAULT" || p.is("VARIABLE") {
		p.acceptVariable()
	}
	n.Names = list(p, p.qualifiedName)
	if !p.atEnd() && !p.isOneOf("DEFAULT", "=") {
		n.Type = new(p.dataType())
	}
	if p.acceptOneOf("DEFAULT", "=") {
		n.Default = p.expr()
	} else if n.Type == nil {
		p.failWith(invalidSyntax+".VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "a variable needs a type or a DEFAULT")
	}
	return n
}

// setVariables reads what follows SET VAR.
func (p *parser) setVariables() unresolved.Statement {
	n := &unresolved.SetVariables{}
	if p.is("(") {
		n.Names = parenthesizedList(p, p.qualifiedName)
		p.expect("=")
		n.Query = parenthesized(p, p.query)
		return n
	}
	values := &unresolved.Select{}
	for i, assignment := range list(p, p.assignment) {
		n.Names = append(n.Names, assignment.Column)
		// The alias is one that no later value can name.
		values.Items = append(values.Items, unresolved.Named(assignment.Value, "\x00"+strconv.Itoa(i)))
	}
	n.Query = values
	return n
}

func (p *parser) executeImmediate() unresolved.Statement {
	n := &unresolved.ExecuteImmediate{Text: p.expr()}
	if p.accept("INTO") {
		n.Into = list(p, p.qualifiedName)
	}
	if !p.accept("USING") {
		return n
	}
	n.Using = list(p, p.namedExpr)
	if row, ok := n.Using[0].(*unresolved.Row); ok && len(n.Using) == 1 && !row.Keyword {
		n.Using = row.Items
	}
	return n
}
