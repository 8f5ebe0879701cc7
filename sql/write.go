package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) insert(query func() unresolved.Plan) unresolved.Statement {
	p.expect("INSERT")
	insert := &unresolved.Insert{Overwrite: p.accept("OVERWRITE")}
	if !insert.Overwrite {
		p.expect("INTO")
	} else if p.accept("DIRECTORY") || p.accept("LOCAL", "DIRECTORY") {
		return p.insertDirectory(query)
	}
	p.accept("TABLE")
	insert.Table = p.qualifiedName()
	if p.is("WITH", "(") {
		p.advance()
		insert.Options = p.options()
	}
	insert.Partition = p.optionalPartition()
	insert.IfNotExists = p.ifNotExists()
	if p.is("(") && !p.opensQuery[p.at] {
		insert.Columns = p.names()
	} else {
		insert.ByName = p.accept("BY", "NAME")
	}
	if !insert.Overwrite && p.accept("REPLACE", "WHERE") {
		insert.ReplaceWhere = p.expr()
	}
	insert.Query = query()
	return insert
}

// isMultiInsert tells FROM ... INSERT from a query that starts with FROM.
func (p *parser) isMultiInsert() bool {
	if !p.is("FROM") {
		return false
	}
	for ahead := 1; p.peek(ahead).kind != endOfInput; ahead++ {
		if p.peek(ahead).key == "INSERT" && clauseOpeners["INSERT"][p.peek(ahead+1).key] {
			return true
		}
	}
	return false
}

// multiInsert reads FROM ... INSERT ... INSERT .... complete puts a query under the statement's WITH clause.
func (p *parser) multiInsert(complete func(query unresolved.Plan) unresolved.Plan) unresolved.Statement {
	p.expect("FROM")
	from := p.fromClause()
	query := func() unresolved.Plan { return complete(p.limits(p.ordering(p.selectQuery(from)))) }
	multi := &unresolved.MultiInsert{}
	for more := true; more; more = p.is("INSERT") {
		multi.Inserts = append(multi.Inserts, p.insert(query))
	}
	if len(multi.Inserts) == 1 {
		return multi.Inserts[0]
	}
	return multi
}

func (p *parser) insertDirectory(query func() unresolved.Plan) unresolved.Statement {
	insert := &unresolved.InsertDirectory{}
	first := p.peek(0)
	if p.isString(0) {
		insert.Path = p.string()
	}
	if !p.accept("STORED", "AS") {
		p.expect("USING")
	}
	insert.Format = p.format()
	for {
		if p.accept("OPTIONS") {
			insert.Options = p.options()
		} else if p.accept("PARTITIONED", "BY") {
			insert.PartitionBy = p.names()
		} else {
			break
		}
	}
	path := takeOption(insert.Options, "path")
	if (path == "") == (insert.Path == "") {
		p.failAt(first, invalidSyntax, "give the directory once: after DIRECTORY, or as the option path")
	}
	insert.Path += path
	insert.Query = query()
	return insert
}

func (p *parser) copyTo() unresolved.Statement {
	statement := &unresolved.CopyTo{}
	if p.is("(") {
		statement.Query = parenthesized(p, p.query)
	} else {
		statement.Query = &unresolved.Table{Name: p.qualifiedName()}
	}
	p.expect("TO")
	if statement.Path = p.string(); p.accept("USING") {
		statement.Format = p.format()
	}
	if p.acceptOneOf("OPTIONS", "WITH") || p.is("(") {
		statement.Options = p.options()
	}
	if format := takeOption(statement.Options, "format"); format != "" {
		statement.Format = strings.ToLower(format)
	}
	return statement
}
