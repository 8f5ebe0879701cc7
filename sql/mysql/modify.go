package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/flint/flint/logical/unresolved"
)

func (t *translator) update(n *ast.UpdateStmt) unresolved.Statement {
	t.refuseOptions("UPDATE", n.IgnoreErr, n.Order, n.Limit)
	modify := t.modify("UPDATE", n.With, n.TableRefs)
	clause := unresolved.Clause{Action: unresolved.UpdateRow}
	for _, a := range n.List {
		clause.Set = append(clause.Set, unresolved.Assignment{Column: columnName(a.Column), Value: t.value(a.Expr)})
	}
	modify.Clauses = []unresolved.Clause{clause}
	if n.Where != nil {
		modify.On = t.condition(n.Where)
	}
	if t.err == nil {
		t.refuseReadsOfAssigned(modify, n.List)
	}
	return modify
}

func (t *translator) delete(n *ast.DeleteStmt) unresolved.Statement {
	t.refuseOptions("DELETE", n.IgnoreErr, n.Order, n.Limit)
	if n.IsMultiTable {
		t.refuse("DELETE of several tables; use a subquery, or MERGE")
	}
	modify := t.modify("DELETE", n.With, n.TableRefs)
	modify.Clauses = []unresolved.Clause{{Action: unresolved.DeleteRow}}
	if n.Where != nil {
		modify.On = t.condition(n.Where)
	}
	return modify
}

func (t *translator) refuseOptions(verb string, ignore bool, order *ast.OrderByClause, limit *ast.Limit) {
	switch {
	case ignore:
		t.refuse("%s IGNORE", verb)
	case order != nil:
		t.refuse("%s with ORDER BY", verb)
	case limit != nil:
		t.refuse("%s with LIMIT", verb)
	}
}

// modify returns a statement that has only its table and its WITH clause.
func (t *translator) modify(verb string, with *ast.WithClause, tables *ast.TableRefsClause) *unresolved.Modify {
	modify := &unresolved.Modify{}
	if with != nil {
		modify.With = t.with(with, nil)
	}
	target := t.query(tables.TableRefs)
	if aliased, ok := target.(*unresolved.As); ok {
		modify.Alias = aliased.Name
		target = aliased.Input
	}
	if table, ok := target.(*unresolved.Table); ok {
		modify.Table = table.Name
	} else {
		t.refuse("%s of several tables, or of a query; use a subquery, or MERGE", verb)
	}
	return modify
}

// refuseReadsOfAssigned refuses a SET whose order may matter: in MySQL a value sees the assignments before it, and in
// Flint it sees the row as it was. Only names are known here, so it errs on the side of refusing.
func (t *translator) refuseReadsOfAssigned(modify *unresolved.Modify, list []*ast.Assignment) {
	table := modify.Alias
	if table == "" {
		table = modify.Table[len(modify.Table)-1]
	}
	assigned := map[string]bool{}
	for _, a := range list {
		var read columnFinder
		a.Expr.Accept(&read)
		for _, name := range read.found {
			if assigned[columnOf(name, table)] {
				t.refuse("a SET that reads %s after it assigns it; put that assignment last, or repeat its value",
					strings.Join(columnName(name), "."))
			}
		}
		assigned[columnOf(a.Column, table)] = true
	}
}

// columnOf returns the first part of a name after the table's, in lower case: the column, of which the rest are fields.
func columnOf(name *ast.ColumnName, table string) string {
	parts := columnName(name)
	qualifiers := parts[:len(parts)-1]
	tableAt := slices.IndexFunc(qualifiers, func(part string) bool { return strings.EqualFold(part, table) })
	return strings.ToLower(parts[tableAt+1])
}

// columnFinder is an ast.Visitor that lists the names of columns, those in subqueries too.
type columnFinder struct{ found []*ast.ColumnName }

func (f *columnFinder) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	if column, ok := node.(*ast.ColumnNameExpr); ok {
		f.found = append(f.found, column.Name)
	}
	return node, false
}

func (*columnFinder) Leave(node ast.Node) (_ ast.Node, ok bool) { return node, true }
