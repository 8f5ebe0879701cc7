package sql

import (
	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/logical/unresolved"
)

// partitionedBy reads the list after PARTITIONED BY.
func (p *parser) partitionedBy(table *unresolved.CreateTable) {
	fields := parenthesizedList(p, func() transform.Field {
		identity := transform.Field{Transform: transform.Transform{Kind: transform.Identity}}
		switch {
		case p.peek(1).key == "(":
			return p.partitionTransform()
		case p.peek(1).kind != word:
			identity.Column = p.qualifiedName()
		default:
			column := p.columnDefinition()
			table.Columns = append(table.Columns, column)
			identity.Column = []string{column.Name}
		}
		return identity
	})
	table.PartitionBy, table.Transforms = unresolved.Partitioning(fields)
}

func (p *parser) partitionTransform() transform.Field {
	first := p.peek(0)
	name := p.plainName()
	field, ok := unresolved.PartitionTransform(name, parenthesizedList(p, p.expr))
	if !ok {
		p.failAt(first, "INVALID_SQL_SYNTAX.INVALID_PARTITION_TRANSFORM",
			"expected years, months, days or hours of a column, or bucket or truncate of a number above 0 and a column")
	}
	return field
}
