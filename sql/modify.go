package sql

import (
	"github.com/flint/flint/logical/unresolved"
)

// endsTarget holds the words that may follow the table of a statement that changes rows, and so are not its alias.
var endsTarget = setOf("SET WHERE USING")

func (p *parser) isModify() bool { return p.isOneOf("UPDATE", "DELETE", "MERGE") }

// modify reads UPDATE, DELETE or MERGE.
func (p *parser) modify() *unresolved.Modify {
	if p.accept("MERGE") {
		return p.merge()
	}
	clause := unresolved.Clause{Action: unresolved.DeleteRow}
	if p.accept("UPDATE") {
		clause.Action = unresolved.UpdateRow
	} else {
		p.expect("DELETE", "FROM")
	}
	n := p.target()
	if clause.Action == unresolved.UpdateRow {
		p.expect("SET")
		clause.Set = list(p, p.assignment)
	}
	if p.accept("WHERE") {
		p.condition(n)
	}
	n.Clauses = []unresolved.Clause{clause}
	return n
}

func (p *parser) condition(n *unresolved.Modify) {
	first := p.peek(0)
	n.On = p.expr()
	n.OnText = p.textSince(first)
}

func (p *parser) target() *unresolved.Modify {
	n := &unresolved.Modify{Table: p.qualifiedName()}
	if p.accept("AS") || p.isAlias(endsTarget) {
		n.Alias = p.plainName()
	}
	if p.is("(") {
		p.failWith("COLUMN_ALIASES_NOT_ALLOWED", "the columns of a table that is changed cannot have aliases")
	}
	return n
}

func (p *parser) assignment() unresolved.Assignment {
	column := p.qualifiedName()
	p.expect("=")
	return unresolved.Assignment{Column: column, Value: p.expr()}
}

func (p *parser) merge() *unresolved.Modify {
	evolves := p.accept("WITH", "SCHEMA", "EVOLUTION")
	p.expect("INTO")
	n := p.target()
	n.EvolvesSchema = evolves
	p.expect("USING")
	n.Source = p.tablePrimary()
	p.expect("ON")
	p.condition(n)
	for p.accept("WHEN") {
		n.Clauses = append(n.Clauses, p.mergeClause())
	}
	if n.Clauses == nil {
		p.failWith("MERGE_WITHOUT_WHEN", "a MERGE needs at least one WHEN clause")
	}
	return n
}

func (p *parser) mergeClause() unresolved.Clause {
	var clause unresolved.Clause
	if p.accept("NOT", "MATCHED", "BY", "SOURCE") {
		clause.Match = unresolved.NotMatchedBySource
	} else if p.accept("NOT", "MATCHED", "BY", "TARGET") || p.accept("NOT", "MATCHED") {
		clause.Match = unresolved.NotMatched
	} else {
		p.expect("MATCHED")
	}
	if p.accept("AND") {
		clause.Condition = p.expr()
	}
	p.expect("THEN")
	switch {
	case clause.Match == unresolved.NotMatched:
		p.expect("INSERT")
		clause.Action = unresolved.InsertRow
		clause.Star = p.accept("*")
		if !clause.Star {
			clause.Set = p.insertedValues()
		}
	case p.accept("DELETE"):
		clause.Action = unresolved.DeleteRow
	default:
		p.expect("UPDATE", "SET")
		clause.Star = clause.Match == unresolved.Matched && p.accept("*")
		if !clause.Star {
			clause.Set = list(p, p.assignment)
		}
	}
	return clause
}

// insertedValues reads (columns) VALUES (values).
func (p *parser) insertedValues() (set []unresolved.Assignment) {
	first := p.peek(0)
	columns := parenthesizedList(p, p.qualifiedName)
	p.expect("VALUES")
	values := parenthesizedList(p, p.expr)
	if len(columns) != len(values) {
		p.failAt(first, "MERGE_INSERT_VALUE_COUNT_MISMATCH", "INSERT has %d columns and %d values", len(columns), len(values))
		return nil
	}
	for i, column := range columns {
		set = append(set, unresolved.Assignment{Column: column, Value: values[i]})
	}
	return set
}
