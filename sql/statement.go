package sql

import (
	"fmt"
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

var unsupportedStatements = setOf(`EXECUTE BEGIN START COMMIT ROLLBACK GRANT REVOKE LOAD CALL
	ADD LIST`)

func (p *parser) statement() unresolved.Statement {
	defer p.restoreDepth(p.depth)
	p.descend()
	switch keyword := p.peek(0).key; {
	case keyword == "WITH":
		return p.withStatement()
	case p.isMultiInsert():
		return p.multiInsert(func(query unresolved.Plan) unresolved.Plan { return query })
	case keyword == "(" || p.startsQuery(p.at):
		return &unresolved.Query{Plan: p.query()}
	case p.accept("EXPLAIN"):
		return p.explain()
	case p.accept("SET"):
		return p.set()
	case p.accept("DECLARE"):
		return p.declare()
	case p.accept("EXECUTE", "IMMEDIATE"):
		return p.executeImmediate()
	case p.accept("RESET"):
		return &unresolved.Reset{Key: strings.Trim(p.restOfStatement(), "`")}
	case p.accept("USE"):
		isNamespace := p.peek(1).isName() && p.acceptDatabase()
		return &unresolved.Use{Database: p.qualifiedName(), IsNamespace: isNamespace}
	case p.isOneOf("CREATE", "REPLACE"):
		return p.create()
	case p.accept("DROP"):
		return p.drop()
	case p.accept("ALTER"):
		return p.alter()
	case p.is("INSERT"):
		return p.insert(p.query)
	case p.isModify():
		return p.modify()
	case p.accept("COMMENT", "ON"):
		return p.commentOn()
	case p.accept("COPY"):
		return p.copyTo()
	case p.accept("SUMMARIZE"):
		return p.summarize()
	case p.accept("SHOW"):
		return p.show()
	case p.acceptOneOf("DESCRIBE", "DESC"):
		return p.describe()
	case unsupportedStatements[keyword]:
		p.unsupported(keyword + " statements")
		return nil
	}
	return p.maintenance()
}

// withStatement reads a query, or a statement that writes, after a WITH clause.
func (p *parser) withStatement() unresolved.Statement {
	with := p.ctes()
	if p.isModify() {
		modify := p.modify()
		modify.With = with
		return modify
	}
	if p.isMultiInsert() {
		return p.multiInsert(func(query unresolved.Plan) unresolved.Plan {
			own := *with
			own.Body = query
			return &own
		})
	} else if !p.is("INSERT") {
		with.Body = p.queryBody()
		return &unresolved.Query{Plan: with}
	}
	return p.insert(func() unresolved.Plan {
		with.Body = p.query()
		return with
	})
}

var explainModes = map[string]unresolved.ExplainMode{
	"CODEGEN": unresolved.ExplainSimple, "EXTENDED": unresolved.ExplainExtended, "ANALYZE": unresolved.ExplainAnalyze,
	"FORMATTED": unresolved.ExplainFormatted, "COST": unresolved.ExplainCost, "RULES": unresolved.ExplainRules,
}

func (p *parser) explain() unresolved.Statement {
	mode, ok := explainModes[p.peek(0).key]
	if ok {
		p.advance()
	}
	isJSON := p.accept("JSON")
	explain := &unresolved.Explain{Mode: mode, JSON: isJSON, Statement: p.statement()}
	if _, ok := explain.Statement.(*unresolved.MultiInsert); ok {
		p.unsupported("EXPLAIN of several inserts at once")
	}
	return explain
}

// restOfStatement returns the text up to the end of the statement, without the comments around it.
func (p *parser) restOfStatement() string {
	first := p.peek(0)
	for !p.atEnd() {
		p.advance()
	}
	return p.textSince(first)
}

func (p *parser) set() unresolved.Statement {
	if p.accept("TIME", "ZONE") {
		return p.setTimeZone()
	}
	if p.peek(1).kind == stringLiteral && p.accept("CATALOG") {
		return &unresolved.Use{Database: []string{p.string()}, IsCatalog: true}
	}
	if p.peek(1).isName() && p.accept("CATALOG") {
		return &unresolved.Use{Database: []string{p.plainName()}, IsCatalog: true}
	}
	if p.acceptVariable() || p.peek(1).key == "(" && p.acceptOneOf("VAR", "VARIABLE") {
		return p.setVariables()
	}
	first := p.peek(0)
	text := p.restOfStatement()
	if text == "-v" {
		return &unresolved.Set{Verbose: true}
	}
	key, value, assigns := strings.Cut(text, "=")
	key = strings.TrimSpace(key)
	if key == "" && assigns || !strings.HasPrefix(key, "`") && strings.ContainsAny(key, " \t\r\n") {
		p.failAt(first, "INVALID_SET_SYNTAX", "expected SET, SET key, or SET key=value")
	}
	set := &unresolved.Set{Key: strings.Trim(key, "`")}
	if assigns {
		set.Value = new(strings.Trim(strings.TrimSpace(value), "`"))
	}
	return set
}

func (p *parser) setTimeZone() unresolved.Statement {
	const key, microsPerSecond = "spark.sql.session.timeZone", 1_000_000
	if p.accept("LOCAL") {
		return &unresolved.Reset{Key: key}
	}
	if !p.is("INTERVAL") {
		return &unresolved.Set{Key: key, Value: new(p.string())}
	}
	first := p.peek(0)
	switch offset := p.interval().(type) {
	case *unresolved.TypedLiteral:
		if offset.Type == types.Interval(types.Hour, types.Minute) {
			return &unresolved.Set{Key: key, Value: new(strings.Replace("+"+strings.TrimPrefix(offset.Text, "+"), "+-", "-", 1))}
		}
	case *unresolved.Literal:
		if offset.Value.Type.Kind() == types.KindDayTimeInterval {
			sign, seconds := "+", offset.Value.Integer(0)/microsPerSecond
			if seconds < 0 {
				sign, seconds = "-", -seconds
			}
			zone := strings.TrimSuffix(fmt.Sprintf("%s%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60), ":00")
			return &unresolved.Set{Key: key, Value: &zone}
		}
	}
	p.failAt(first, invalidInterval+".TIMEZONE_INTERVAL_OUT_OF_RANGE", "a time zone is an offset in hours and minutes")
	return nil
}

func (p *parser) acceptDatabase() bool { return p.acceptOneOf("DATABASE", "SCHEMA", "NAMESPACE") }

func (p *parser) ifExists() bool { return p.accept("IF", "EXISTS") }

func (p *parser) ifNotExists() bool { return p.accept("IF", "NOT", "EXISTS") }

func (p *parser) drop() unresolved.Statement {
	switch {
	case p.acceptDatabase():
		drop := &unresolved.DropDatabase{IfExists: p.ifExists(), Name: p.qualifiedName()}
		drop.Cascade = !p.accept("RESTRICT") && p.accept("CASCADE")
		return drop
	case p.isOneOf("TABLE", "VIEW"):
		return &unresolved.DropTable{View: p.advance().key == "VIEW", IfExists: p.ifExists(), Name: p.qualifiedName(), Purge: p.accept("PURGE")}
	}
	temporary := p.acceptOneOf("TEMPORARY", "TEMP")
	if temporary && p.acceptVariable() {
		return &unresolved.DropVariable{IfExists: p.ifExists(), Name: p.qualifiedName()}
	}
	if !p.accept("FUNCTION") {
		p.fail("DATABASE, TABLE, VIEW or FUNCTION")
	}
	return &unresolved.DropFunction{Temporary: temporary, IfExists: p.ifExists(), Name: p.qualifiedName()}
}

// maintenance reads the statements that look after tables.
func (p *parser) maintenance() unresolved.Statement {
	switch {
	case p.accept("TRUNCATE"):
		p.expect("TABLE")
		return &unresolved.Truncate{Table: p.qualifiedName(), Partition: p.optionalPartition()}
	case p.accept("OPTIMIZE"):
		return p.optimize()
	case p.accept("VACUUM"):
		return p.vacuum()
	case p.accept("RESTORE"):
		return p.restore()
	case p.accept("CONVERT"):
		return p.convert()
	case p.accept("ANALYZE"):
		return p.analyze()
	case p.accept("CACHE"):
		return p.cache()
	case p.accept("UNCACHE"):
		p.expect("TABLE")
		return &unresolved.Uncache{IfExists: p.ifExists(), Table: p.qualifiedName()}
	case p.accept("CLEAR", "CACHE"):
		return &unresolved.Uncache{}
	case p.accept("REFRESH", "TABLE"), p.accept("MSCK", "REPAIR", "TABLE"), p.accept("REPAIR", "TABLE"):
		return &unresolved.Refresh{Table: p.qualifiedName()}
	case p.accept("REFRESH"):
		p.string()
		return &unresolved.Refresh{}
	}
	p.fail("a statement")
	return nil
}

func (p *parser) analyze() unresolved.Statement {
	analyze := &unresolved.Analyze{}
	if p.accept("TABLES") {
		analyze.Database = p.optionalFrom()
	} else {
		p.expect("TABLE")
		analyze.Table, analyze.Partition = p.qualifiedName(), p.optionalPartition()
	}
	p.expect("COMPUTE", "STATISTICS")
	switch {
	case p.accept("NOSCAN"):
		analyze.NoScan = true
	case p.accept("FOR", "ALL", "COLUMNS"):
		analyze.AllColumns = true
	case p.accept("FOR", "COLUMNS"):
		analyze.Columns = list(p, p.name)
	}
	return analyze
}

func (p *parser) cache() unresolved.Statement {
	cache := &unresolved.Cache{Lazy: p.accept("LAZY")}
	p.expect("TABLE")
	if cache.Table = p.qualifiedName(); p.accept("OPTIONS") {
		cache.Options = p.options()
	}
	if p.accept("AS") || !p.atEnd() {
		cache.Query, cache.Text = p.queryAndText()
	}
	return cache
}

func (p *parser) queryAndText() (unresolved.Plan, string) {
	first := p.peek(0)
	return p.query(), p.textSince(first)
}
