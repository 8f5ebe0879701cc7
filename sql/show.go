package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) optionalFrom() []string {
	if p.acceptOneOf("FROM", "IN") {
		return p.qualifiedName()
	}
	return nil
}

func (p *parser) optionalPattern() *string {
	if p.accept("LIKE") || p.isString(0) {
		return new(p.string())
	}
	return nil
}

func (p *parser) show() unresolved.Statement {
	listing := func(kind unresolved.ShowKind) *unresolved.Show {
		return &unresolved.Show{Kind: kind, Name: p.optionalFrom(), Pattern: p.optionalPattern()}
	}
	switch {
	case p.acceptOneOf("DATABASES", "SCHEMAS", "NAMESPACES"):
		return listing(unresolved.ShowDatabases)
	case p.accept("TABLES"):
		return listing(unresolved.ShowTables)
	case p.accept("VIEWS"):
		return listing(unresolved.ShowViews)
	case p.accept("CATALOGS"):
		return listing(unresolved.ShowCatalogs)
	case p.accept("COLUMNS"):
		table := p.optionalFrom()
		if table == nil {
			p.fail("FROM or IN")
		}
		if database := p.optionalFrom(); len(table) == 1 {
			table = append(database, table[0])
		}
		return &unresolved.Show{Kind: unresolved.ShowColumns, Name: table}
	case p.accept("PARTITIONS"):
		return &unresolved.Show{Kind: unresolved.ShowPartitions, Name: p.qualifiedName(), Partition: p.optionalPartition()}
	case p.accept("CREATE", "TABLE"):
		return &unresolved.Show{Kind: unresolved.ShowCreateTable, Name: p.qualifiedName()}
	case p.accept("TBLPROPERTIES"):
		show := &unresolved.Show{Kind: unresolved.ShowProperties, Name: p.qualifiedName()}
		if p.is("(") {
			show.Pattern = new(parenthesized(p, p.optionKey))
		}
		return show
	case p.accept("CURRENT") && p.acceptDatabase():
		return &unresolved.Show{Kind: unresolved.ShowCurrentDatabase}
	}
	return p.showFunctions()
}

func (p *parser) showFunctions() unresolved.Statement {
	show := &unresolved.Show{Kind: unresolved.ShowFunctions}
	if p.isOneOf("USER", "SYSTEM", "ALL") {
		show.Scope = strings.ToLower(p.advance().key)
	}
	if !p.accept("FUNCTIONS") {
		p.fail("what to show, such as TABLES, COLUMNS or FUNCTIONS")
	}
	show.Name = p.optionalFrom()
	if p.accept("LIKE"); p.peek(0).isName() {
		show.Pattern = new(p.name())
	} else {
		show.Pattern = p.optionalPattern()
	}
	return show
}

func (p *parser) describe() unresolved.Statement {
	// A keyword with nothing after it is the name of a table.
	named := p.peek(1).kind != endOfInput && p.peek(1).key != ";" && p.peek(1).key != "."
	switch {
	case named && p.accept("FUNCTION"):
		describe := &unresolved.Describe{Kind: unresolved.DescribeFunction, Extended: p.accept("EXTENDED")}
		switch t := p.peek(0); {
		case t.kind == stringLiteral:
			describe.Name = []string{p.string()}
		case t.kind == symbol && !p.atEnd():
			describe.Name = []string{p.restOfStatement()}
		default:
			describe.Name = p.qualifiedName()
		}
		return describe
	case named && p.accept("HISTORY"):
		return p.history()
	case named && p.accept("DETAIL"):
		return &unresolved.Detail{Table: p.tableOrPath("delta")}
	case named && p.acceptDatabase():
		return &unresolved.Describe{Kind: unresolved.DescribeDatabase, Extended: p.accept("EXTENDED"), Name: p.qualifiedName()}
	case named && (p.accept("QUERY") || p.is("(") || !p.is("TABLE") && p.startsQuery(p.at)):
		return &unresolved.Describe{Kind: unresolved.DescribeQuery, Query: p.query()}
	case named:
		p.accept("TABLE")
	}
	describe := &unresolved.Describe{Extended: p.peek(1).isName() && p.acceptOneOf("EXTENDED", "FORMATTED")}
	describe.Name, describe.Partition = p.qualifiedName(), p.optionalPartition()
	if p.is("AS", "JSON") {
		p.unsupported("DESCRIBE ... AS JSON")
	}
	if p.peek(0).isName() {
		describe.Column = p.qualifiedName()
	}
	return describe
}
