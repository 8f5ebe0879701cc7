package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) alter() unresolved.Statement {
	if p.acceptDatabase() {
		return p.alterDatabase()
	}
	alter := &unresolved.Alter{View: p.accept("VIEW")}
	if !alter.View {
		p.expect("TABLE")
	}
	alter.Name = p.qualifiedName()
	switch {
	case p.accept("RENAME", "TO"):
		alter.Change = &unresolved.RenameTable{To: p.qualifiedName()}
	case p.accept("SET", "TBLPROPERTIES"):
		alter.Change = &unresolved.SetProperties{Properties: p.properties()}
	case p.accept("UNSET", "TBLPROPERTIES"):
		alter.Change = &unresolved.UnsetProperties{IfExists: p.ifExists(), Keys: parenthesizedList(p, p.optionKey)}
	case alter.View && p.accept("WITH", "SCHEMA"):
		alter.Change = &unresolved.SetSchemaMode{Mode: p.schemaMode()}
	case alter.View:
		p.accept("AS")
		plan, text := p.queryAndText()
		alter.Change = &unresolved.ReplaceQuery{Plan: plan, Text: text}
	default:
		alter.Change = p.tableChange()
	}
	return alter
}

func (p *parser) alterDatabase() unresolved.Statement {
	n := &unresolved.AlterDatabase{Name: p.qualifiedName()}
	switch {
	case p.accept("SET", "DBPROPERTIES"), p.accept("SET", "PROPERTIES"):
		n.Set = p.properties()
	case p.accept("UNSET", "DBPROPERTIES"), p.accept("UNSET", "PROPERTIES"):
		n.Unset = parenthesizedList(p, p.optionKey)
	case p.is("SET", "LOCATION"):
		p.unsupported("a database outside the warehouse; give a LOCATION to its tables instead")
	default:
		p.fail("SET PROPERTIES or UNSET PROPERTIES")
	}
	return n
}

func (p *parser) schemaMode() unresolved.SchemaMode {
	if p.accept("TYPE", "EVOLUTION") {
		return unresolved.TypeEvolution
	}
	if !p.isOneOf("BINDING", "COMPENSATION", "EVOLUTION") {
		p.fail("BINDING, COMPENSATION, EVOLUTION or TYPE EVOLUTION")
	}
	return unresolved.SchemaMode(strings.ToLower(p.advance().key))
}

func (p *parser) tableChange() unresolved.Change {
	switch {
	case p.accept("ADD", "COLUMNS"), p.accept("ADD", "COLUMN"):
		return &unresolved.AddColumns{Columns: perhapsParenthesizedList(p, p.newColumn)}
	case p.accept("DROP", "COLUMNS"), p.accept("DROP", "COLUMN"):
		return &unresolved.DropColumns{IfExists: p.ifExists(), Columns: perhapsParenthesizedList(p, p.qualifiedName)}
	case p.is("ADD", "CONSTRAINT"):
		p.advance()
		return &unresolved.AddConstraint{Constraint: p.constraint()}
	case p.accept("DROP", "CONSTRAINT"):
		return &unresolved.DropConstraint{IfExists: p.ifExists(), Name: p.plainName()}
	case p.accept("RENAME", "COLUMN"):
		from := p.qualifiedName()
		p.expect("TO")
		return &unresolved.RenameColumn{From: from, To: p.plainName()}
	case p.acceptOneOf("ALTER", "CHANGE"):
		return p.alterColumn()
	case p.is("PARTITION"):
		from := p.partition()
		p.expect("RENAME", "TO")
		return &unresolved.RenamePartition{From: from, To: p.partition()}
	case p.accept("SET", "LOCATION"):
		return &unresolved.SetLocation{Location: p.string()}
	case p.accept("RECOVER", "PARTITIONS"):
		return &unresolved.RecoverPartitions{}
	case p.accept("ADD"):
		add := &unresolved.AddPartitions{IfNotExists: p.ifNotExists()}
		for more := true; more; more = p.is("PARTITION") {
			add.Partitions = append(add.Partitions, p.partition())
		}
		return add
	case p.accept("DROP"):
		defer p.accept("PURGE")
		return &unresolved.DropPartitions{IfExists: p.ifExists(), Partitions: list(p, p.partition)}
	}
	p.fail("a change, such as ADD COLUMNS or RENAME TO")
	return nil
}

func (p *parser) alterColumn() unresolved.Change {
	p.accept("COLUMN")
	change := &unresolved.AlterColumn{Column: p.qualifiedName()}
	switch {
	case p.accept("COMMENT"):
		change.Comment = new(p.string())
	case p.accept("TYPE"):
		t, chars := p.columnType()
		change.Type, change.Chars = &t, chars
	case p.accept("SET", "NOT", "NULL"):
		change.NotNull = new(true)
	case p.accept("DROP", "NOT", "NULL"):
		change.NotNull = new(false)
	case p.isOneOf("FIRST", "AFTER"):
		change.Position = p.columnPosition()
	default:
		p.fail("COMMENT, TYPE, SET NOT NULL, DROP NOT NULL, FIRST or AFTER")
	}
	return change
}

func (p *parser) newColumn() unresolved.NewColumn {
	path := p.qualifiedName()
	last := len(path) - 1
	definition := p.typeAndOptions(path[last])
	return unresolved.NewColumn{Parent: path[:last], ColumnDefinition: definition, Position: p.columnPosition()}
}

func (p *parser) columnPosition() unresolved.Position {
	if p.accept("AFTER") {
		return unresolved.Position{After: p.plainName()}
	}
	return unresolved.Position{First: p.accept("FIRST")}
}

// commentOn reads what follows COMMENT ON. A comment of NULL removes the one that there is.
func (p *parser) commentOn() unresolved.Statement {
	isDatabase := p.acceptDatabase()
	if !isDatabase && !p.accept("TABLE") {
		p.fail("TABLE or DATABASE")
	}
	name := p.qualifiedName()
	p.expect("IS")
	comment := ""
	if !p.accept("NULL") {
		comment = p.string()
	}
	if isDatabase {
		return &unresolved.CommentOnDatabase{Name: name, Comment: comment}
	}
	return &unresolved.Alter{Name: name, Change: &unresolved.SetComment{Comment: comment}}
}

func perhapsParenthesizedList[T any](p *parser, item func() T) []T {
	if p.is("(") {
		return parenthesizedList(p, item)
	}
	return list(p, item)
}
