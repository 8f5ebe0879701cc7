package mysql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

const (
	syntaxError types.ErrorClass = "PARSE_SYNTAX_ERROR"
	tooComplex  types.ErrorClass = "FAILED_TO_PARSE_TOO_COMPLEX"

	// maxBytes also bounds the height of TiDB's tree, which its parser walks without a limit of its own.
	maxBytes = 1 << 20
	maxDepth = 20_000
)

var (
	// temporaryView finds the word that MySQL's CREATE VIEW lacks.
	temporaryView = lazy.Regexp(`(?is)^(?:\s|--[^\n]*\n|/\*.*?\*/)*CREATE\s+(?:OR\s+REPLACE\s+)?(TEMP|TEMPORARY)\s+VIEW\b`)
	// position is how TiDB's errors start.
	position = lazy.Regexp(`(?s)^line (\d+) column \d+ near "(.*)"`)
)

// parse reads one statement.
func parse(text string) (unresolved.Statement, error) {
	if len(text) > maxBytes {
		return nil, tooComplex.Errorf("a statement in the MySQL dialect has at most %d bytes", maxBytes)
	}
	t, plain := &translator{parameters: map[int]*unresolved.Parameter{}}, text
	if at := temporaryView().FindStringSubmatchIndex(text); at != nil {
		t.temporary, plain = true, text[:at[2]]+strings.Repeat(" ", at[3]-at[2])+text[at[3]:]
	}
	tree, mysqlErr := parseTree(plain)
	if mysqlErr != nil {
		tree, mysqlErr = parseTree(withoutDerivedColumns(plain))
	}
	if statement := t.statement(tree); statement != nil {
		return t.finish(statement)
	}
	statement, err := sql.Parse(text)
	switch {
	case mysqlErr != nil && (err != nil || isQuery(statement)) && !sql.IsBlank(text):
		return nil, mysqlErr
	case err != nil:
		return nil, err
	}
	return statement, nil
}

// isQuery reports whether a statement is of a kind that is always read as MySQL's.
func isQuery(statement unresolved.Statement) bool {
	switch n := statement.(type) {
	case *unresolved.Explain:
		return isQuery(n.Statement)
	case *unresolved.Query:
		return true
	case *unresolved.CreateView:
		return n.Text != ""
	case *unresolved.Modify:
		return n.Source == nil
	}
	return false
}

func parseTree(text string) (tree ast.StmtNode, err error) {
	defer func() {
		// TiDB's literals panic on a number of very many digits.
		if cause := recover(); cause != nil {
			tree, err = nil, syntaxError.Errorf("MySQL's grammar cannot read this statement: %v", cause)
		}
	}()
	if tree, err = parser.New().ParseOneStmt(text, "", ""); err == nil {
		return tree, nil
	}
	if found := position().FindStringSubmatch(err.Error()); found != nil {
		// It is the rest of the text, which may start in the middle of a secret.
		near := ""
		if at := strings.LastIndex(text, found[2]); at >= 0 {
			near = redact.Mask(text)[at : at+len(found[2])]
		}
		return nil, syntaxError.Errorf("this is not MySQL's syntax, on line %s near: %.40s", found[1], near)
	}
	return nil, syntaxError.Errorf("%w", err)
}

// translator turns TiDB's tree into Flint's. It keeps its first error, and carries on with placeholders.
type translator struct {
	err       error
	depth     int
	temporary bool
	// parameters holds each ?, by its offset in the text. They get their positions at the end.
	parameters map[int]*unresolved.Parameter
	// windows holds the WINDOW clause of the SELECT in hand.
	windows []ast.WindowSpec
}

func (t *translator) refuse(format string, args ...any) unresolved.Expr {
	return t.fail(types.UnsupportedFeature.Errorf("the MySQL dialect does not support "+format, args...))
}

func (t *translator) fail(err error) unresolved.Expr {
	t.err = cmp.Or(t.err, err)
	return unresolved.Null()
}

// descend reports whether to go on into a node. The caller must ascend either way.
func (t *translator) descend() bool {
	if t.depth++; t.depth > maxDepth && t.err == nil {
		t.fail(tooComplex.Errorf("the statement nests more than %d levels deep", maxDepth))
	}
	return t.err == nil
}

func (t *translator) ascend() { t.depth-- }

func (t *translator) finish(statement unresolved.Statement) (unresolved.Statement, error) {
	if t.err != nil {
		return nil, t.err
	}
	for i, offset := range slices.Sorted(maps.Keys(t.parameters)) {
		t.parameters[offset].Position = i
	}
	return statement, nil
}

// statement returns nil for a statement that holds no query, which is left to Spark's grammar.
func (t *translator) statement(tree ast.StmtNode) unresolved.Statement {
	switch n := tree.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		return &unresolved.Query{Plan: t.query(n)}
	case *ast.ExplainStmt:
		explain := &unresolved.Explain{Statement: t.statement(n.Stmt)}
		if n.Analyze {
			explain.Mode = unresolved.ExplainAnalyze
		}
		if explain.Statement != nil {
			return explain
		}
	case *ast.CreateViewStmt:
		return &unresolved.CreateView{
			Name: tableName(n.ViewName), Replace: n.OrReplace, Temporary: t.temporary, Plan: t.query(n.Select),
			Text:    sql.MySQLMarker + n.Select.Text(),
			Columns: mapped(n.Cols, func(c ast.CIStr) unresolved.ColumnDefinition { return unresolved.ColumnDefinition{Name: c.O} }),
		}
	case *ast.CreateTableStmt:
		if n.Select != nil {
			if len(n.Cols) > 0 || len(n.Constraints) > 0 || n.TemporaryKeyword != ast.TemporaryNone || n.Partition != nil {
				t.refuse("CREATE TABLE ... SELECT with columns, keys, partitions or TEMPORARY")
			}
			return &unresolved.CreateTable{Name: tableName(n.Table), IfNotExists: n.IfNotExists, Query: t.query(n.Select)}
		}
	case *ast.InsertStmt:
		return t.insert(n)
	case *ast.UpdateStmt:
		return t.update(n)
	case *ast.DeleteStmt:
		return t.delete(n)
	}
	return nil
}

func (t *translator) insert(n *ast.InsertStmt) unresolved.Statement {
	if n.IsReplace || n.IgnoreErr || len(n.OnDuplicate) > 0 || len(n.PartitionNames) > 0 {
		t.refuse("REPLACE, IGNORE, PARTITION or ON DUPLICATE KEY")
	}
	insert := &unresolved.Insert{
		Table:   tableName(n.Table.TableRefs.Left.(*ast.TableSource).Source.(*ast.TableName)),
		Columns: mapped(n.Columns, func(c *ast.ColumnName) string { return c.Name.O }),
	}
	if n.Select != nil {
		insert.Query = t.query(n.Select)
	} else {
		insert.Query = t.rows(n.Lists)
	}
	return insert
}

// mapped returns nil for an empty list.
func mapped[A, B any](list []A, f func(A) B) (results []B) {
	for _, item := range list {
		results = append(results, f(item))
	}
	return results
}

// names returns the parts that are not empty.
func names(parts ...ast.CIStr) (written []string) {
	for _, part := range parts {
		if part.O != "" {
			written = append(written, part.O)
		}
	}
	return written
}

func columnName(n *ast.ColumnName) []string { return append(names(n.Schema, n.Table), n.Name.O) }

func tableName(n *ast.TableName) []string { return append(names(n.Schema), n.Name.O) }
