package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (p *parser) create() unresolved.Statement {
	first := p.advance()
	replace := first.key == "REPLACE" || p.accept("OR", "REPLACE")
	global := p.accept("GLOBAL")
	temporary := p.acceptOneOf("TEMPORARY", "TEMP")
	switch {
	case global && !temporary:
		p.fail("TEMPORARY")
	case p.accept("VIEW"), temporary && p.accept("TABLE"):
		return p.createView(&unresolved.CreateView{Replace: replace, Global: global, Temporary: temporary})
	case p.accept("FUNCTION"):
		function := p.createFunction()
		function.Replace, function.Temporary, function.Text = replace, temporary, p.textSince(first)
		return function
	case p.isOneOf("TABLE", "EXTERNAL"):
		return p.createTable(replace)
	case !temporary && !replace && p.acceptDatabase():
		return p.createDatabase()
	}
	p.fail("DATABASE, TABLE, VIEW or FUNCTION")
	return nil
}

func (p *parser) createDatabase() unresolved.Statement {
	create := &unresolved.CreateDatabase{IfNotExists: p.ifNotExists(), Name: p.qualifiedName()}
	for {
		switch {
		case p.accept("COMMENT"):
			create.Comment = p.string()
		case p.accept("LOCATION"):
			create.Location = p.string()
		case p.accept("WITH", "DBPROPERTIES"), p.accept("WITH", "PROPERTIES"):
			create.Properties = p.properties()
		default:
			return create
		}
	}
}

func (p *parser) createView(view *unresolved.CreateView) unresolved.Statement {
	view.IfNotExists, view.Name = p.ifNotExists(), p.qualifiedName()
	typed := false
	if p.is("(") {
		view.Columns = parenthesizedList(p, func() unresolved.ColumnDefinition {
			if after := p.peek(1); after.kind == word && after.key != "COMMENT" {
				typed = true
				return p.columnDefinition()
			}
			return p.columnOptions(unresolved.ColumnDefinition{Name: p.plainName()})
		})
	}
	if view.Temporary && p.accept("USING") {
		view.Plan, view.Columns = p.filesOfView(view.Columns, typed), nil
		return view
	}
	if typed {
		p.fail("USING, since the columns have types")
	}
	for {
		switch {
		case p.accept("COMMENT"):
			view.Comment = p.string()
		case p.accept("TBLPROPERTIES"):
			view.Properties = p.properties()
		case p.accept("WITH", "SCHEMA"):
			view.SchemaMode = p.schemaMode()
		default:
			p.expect("AS")
			view.Plan, view.Text = p.queryAndText()
			return view
		}
	}
}

func (p *parser) filesOfView(columns []unresolved.ColumnDefinition, typed bool) *unresolved.Files {
	if len(columns) > 0 && !typed {
		p.fail("a type for each column")
	}
	files := &unresolved.Files{Format: p.format()}
	for _, c := range columns {
		files.Schema = append(files.Schema, types.Field{Name: c.Name, Type: c.Type})
	}
	if p.accept("OPTIONS") {
		files.Options = p.options()
	}
	if path := takeOption(files.Options, "path"); path != "" {
		files.Paths = []string{path}
	}
	return files
}

func (p *parser) createTable(replace bool) unresolved.Statement {
	table := &unresolved.CreateTable{Replace: replace, External: p.accept("EXTERNAL")}
	p.expect("TABLE")
	table.IfNotExists, table.Name = p.ifNotExists(), p.qualifiedName()
	if p.accept("LIKE") {
		table.Like = p.qualifiedName()
	} else if p.is("(") && !p.opensQuery[p.at] {
		p.tableElements(table)
	}
	for seen := map[string]bool{}; ; {
		first := p.peek(0)
		if !p.tableClause(table) {
			break
		}
		if seen[first.key] {
			p.failAt(first, "DUPLICATE_CLAUSES", "%s is given twice", first.key)
		}
		seen[first.key] = true
	}
	if p.accept("AS") || p.is("(") || p.startsQuery(p.at) {
		table.Query = p.query()
	}
	return table
}

// tableElements reads the columns and constraints of a table.
func (p *parser) tableElements(table *unresolved.CreateTable) {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		if p.is("CONSTRAINT") && p.peek(2).key == "CHECK" {
			table.Constraints = append(table.Constraints, p.constraint())
		} else {
			table.Columns = append(table.Columns, p.columnDefinition())
		}
	}
	p.expect(")")
}

func (p *parser) constraint() unresolved.Constraint {
	p.expect("CONSTRAINT")
	name := p.plainName()
	p.expect("CHECK")
	return unresolved.Constraint{Name: name, Check: parenthesized(p, p.exprText)}
}

// exprText reads an expression, and returns it as it was written.
func (p *parser) exprText() string {
	first := p.peek(0)
	p.expr()
	return p.textSince(first)
}

// tableClause reads one of the clauses that may follow a table's columns, if one does.
func (p *parser) tableClause(table *unresolved.CreateTable) bool {
	switch {
	case p.accept("DEFAULT", "COLLATION"):
		p.unsupported("DEFAULT COLLATION")
	case p.accept("USING"), p.accept("STORED", "AS"):
		table.Format = p.format()
	case p.accept("OPTIONS"):
		table.Options = p.options()
	case p.accept("TBLPROPERTIES"):
		table.Properties = p.properties()
	case p.accept("LOCATION"):
		table.Location = p.string()
	case p.accept("COMMENT"):
		table.Comment = p.string()
	case p.accept("PARTITIONED", "BY"):
		p.partitionedBy(table)
	case p.is("CLUSTERED", "BY"), p.is("CLUSTER", "BY"):
		p.unsupported("bucketed or clustered tables")
	case p.is("ROW", "FORMAT"):
		p.unsupported("Hive's row formats")
	default:
		return false
	}
	return true
}

func (p *parser) format() string { return strings.ToLower(strings.Join(p.qualifiedName(), ".")) }

func (p *parser) columnDefinition() unresolved.ColumnDefinition {
	return p.typeAndOptions(p.plainName())
}

func (p *parser) typeAndOptions(name string) unresolved.ColumnDefinition {
	column := unresolved.ColumnDefinition{Name: name}
	column.Type, column.Chars = p.columnType()
	return p.columnOptions(column)
}

func (p *parser) columnOptions(column unresolved.ColumnDefinition) unresolved.ColumnDefinition {
	for {
		switch {
		case p.accept("NOT", "NULL"):
			column.NotNull = true
		case p.accept("COMMENT"):
			column.Comment = p.string()
		case p.accept("DEFAULT"):
			first := p.peek(0)
			column.Default, column.DefaultText = p.expr(), p.textSince(first)
		case p.is("GENERATED", "ALWAYS", "AS", "("):
			p.expect("GENERATED", "ALWAYS", "AS")
			column.Generated = parenthesized(p, p.exprText)
		case p.is("GENERATED"):
			p.unsupported("identity columns")
		default:
			return column
		}
	}
}

func (p *parser) createFunction() *unresolved.CreateFunction {
	function := &unresolved.CreateFunction{IfNotExists: p.ifNotExists(), Name: p.qualifiedName()}
	if p.is("AS") {
		p.unsupported("functions that are JVM classes")
	}
	function.Params = optionalList(p, p.columnDefinition)
	returnsTable := p.accept("RETURNS", "TABLE")
	if returnsTable && p.is("(") {
		function.Columns = parenthesizedList(p, p.columnDefinition)
	} else if !returnsTable && p.accept("RETURNS") {
		function.Returns = new(p.dataType())
	}
	for p.err == nil && !p.accept("RETURN") {
		switch {
		case p.accept("COMMENT"):
			function.Comment = p.string()
		case p.accept("LANGUAGE", "SQL"), p.accept("DETERMINISTIC"), p.accept("NOT", "DETERMINISTIC"),
			p.accept("CONTAINS", "SQL"), p.accept("READS", "SQL", "DATA"):
		default:
			p.fail("'RETURN'")
		}
	}
	switch {
	case returnsTable:
		function.Query = p.query()
	case p.startsQuery(p.at):
		function.Body = &unresolved.Subquery{Plan: p.query()}
	default:
		function.Body = p.expr()
	}
	return function
}
