package sql

import (
	"strconv"

	"github.com/flint/flint/logical/unresolved"
)

// tableOrPath reads a name, or a string that is the path of a table in a format.
func (p *parser) tableOrPath(format string) []string {
	if p.isString(0) {
		return []string{format, p.string()}
	}
	return p.qualifiedName()
}

// optionalAsOf reads [FOR] VERSION AS OF or [FOR] TIMESTAMP AS OF, if one follows.
func (p *parser) optionalAsOf() *unresolved.AsOf {
	before := p.at
	p.accept("FOR")
	switch {
	case p.accept("VERSION", "AS", "OF"), p.accept("SYSTEM_VERSION", "AS", "OF"):
		return &unresolved.AsOf{Version: p.value()}
	case p.accept("TIMESTAMP", "AS", "OF"), p.accept("SYSTEM_TIME", "AS", "OF"):
		return &unresolved.AsOf{Timestamp: p.value()}
	}
	p.at = before
	return nil
}

func (p *parser) optimize() unresolved.Statement {
	n := &unresolved.Optimize{Table: p.tableOrPath("delta")}
	if p.accept("WHERE") {
		n.Where = p.expr()
	}
	if p.accept("ZORDER", "BY") {
		n.ZOrderBy = perhapsParenthesizedList(p, p.plainName)
	}
	return n
}

func (p *parser) vacuum() unresolved.Statement {
	n := &unresolved.Vacuum{Table: p.tableOrPath("delta")}
	p.accept("FULL")
	if p.accept("RETAIN") {
		hours, err := strconv.ParseFloat(p.textOf(p.peek(0)), 64)
		if err != nil || p.peek(0).isName() {
			p.fail("a number of hours")
		}
		p.advance()
		p.expect("HOURS")
		n.Hours = &hours
	}
	n.DryRun = p.accept("DRY", "RUN")
	return n
}

func (p *parser) restore() unresolved.Statement {
	p.accept("TABLE")
	n := &unresolved.Restore{Table: p.tableOrPath("delta")}
	p.accept("TO")
	to := p.optionalAsOf()
	if to == nil {
		p.fail("VERSION AS OF or TIMESTAMP AS OF")
		return nil
	}
	n.To = *to
	return n
}

func (p *parser) convert() unresolved.Statement {
	p.expect("TO", "DELTA")
	n := &unresolved.Convert{Table: p.tableOrPath("parquet")}
	n.NoStatistics = p.accept("NO", "STATISTICS")
	if p.accept("PARTITIONED", "BY") {
		n.PartitionBy = parenthesizedList(p, p.columnDefinition)
	}
	return n
}

func (p *parser) history() unresolved.Statement {
	n := &unresolved.History{Table: p.tableOrPath("delta")}
	if p.accept("LIMIT") {
		first := p.peek(0)
		n.Limit = p.integer()
		if n.Limit == 0 {
			p.failAt(first, invalidSyntax, "the history has at least one version")
		}
	}
	return n
}
