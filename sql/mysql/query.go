package mysql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (t *translator) query(node ast.Node) unresolved.Plan {
	defer t.ascend()
	if !t.descend() {
		return nil
	}
	switch n := node.(type) {
	case *ast.SelectStmt:
		outer := t.windows
		t.windows = n.WindowSpecs
		plan := t.withTail(t.selectQuery(n), n.With, n.OrderBy, n.Limit)
		t.windows = outer
		return plan
	case *ast.SetOprStmt:
		return t.withTail(t.query(n.SelectList), n.With, n.OrderBy, n.Limit)
	case *ast.SetOprSelectList:
		return t.withTail(t.setOperations(n.Selects), n.With, n.OrderBy, n.Limit)
	case *ast.SubqueryExpr:
		return t.query(n.Query)
	case *ast.Join:
		return t.join(n)
	case *ast.TableSource:
		plan := t.query(n.Source)
		if n.AsName.O == "" {
			return plan
		}
		return &unresolved.As{Name: n.AsName.O, Columns: names(n.ColumnNames...), Input: plan}
	case *ast.TableName:
		if len(n.PartitionNames) > 0 || n.TableSample != nil || n.AsOf != nil {
			t.refuse("PARTITION, TABLESAMPLE or AS OF")
		}
		return &unresolved.Table{Name: tableName(n)}
	}
	t.refuse("this kind of table")
	return nil
}

func (t *translator) withTail(plan unresolved.Plan, with *ast.WithClause, order *ast.OrderByClause, limit *ast.Limit) unresolved.Plan {
	if order != nil {
		plan = &unresolved.Sort{Keys: t.sortKeys(order), Input: plan}
	}
	if limit != nil {
		plan = &unresolved.Limit{Count: t.rowCount(limit.Count), Offset: t.rowCount(limit.Offset), Input: plan}
	}
	if with == nil {
		return plan
	}
	return t.with(with, plan)
}

func (t *translator) with(n *ast.WithClause, body unresolved.Plan) *unresolved.With {
	ctes := mapped(n.CTEs, func(c *ast.CommonTableExpression) unresolved.CTE {
		return unresolved.CTE{Name: c.Name.O, Columns: names(c.ColNameList...), Plan: t.query(c.Query)}
	})
	return &unresolved.With{Recursive: n.IsRecursive, CTEs: ctes, Body: body}
}

// rowCount takes a count beyond INT for no limit, which MySQL has no other way to write.
func (t *translator) rowCount(n ast.ExprNode) unresolved.Expr {
	if n == nil {
		return nil
	}
	e := t.value(n)
	if literal, ok := e.(*unresolved.Literal); ok && literal.Value.Type != types.Int {
		return nil
	}
	return e
}

func (t *translator) sortKeys(order *ast.OrderByClause) []unresolved.SortKey {
	if order == nil {
		return nil
	}
	return mapped(order.Items, func(item *ast.ByItem) unresolved.SortKey {
		return unresolved.SortKey{Expr: t.value(item.Expr), Descending: item.Desc, NullsFirst: !item.Desc}
	})
}

func (t *translator) selectQuery(n *ast.SelectStmt) unresolved.Plan {
	if n.SelectIntoOpt != nil {
		t.refuse("SELECT ... INTO")
	}
	if n.Kind == ast.SelectStmtKindValues {
		values := t.rows(mapped(n.Lists, func(row *ast.RowExpr) []ast.ExprNode { return row.Values }))
		for i, e := range values.Rows[0] {
			values.Rows[0][i] = unresolved.Named(e, "column_"+strconv.Itoa(i))
		}
		return values
	}
	s := &unresolved.Select{Distinct: n.Distinct, Items: mapped(n.Fields.Fields, t.item)}
	if n.From != nil {
		s.From = t.query(n.From.TableRefs)
	}
	if n.Where != nil {
		s.Where = t.condition(n.Where)
	}
	if n.GroupBy != nil {
		keys := mapped(n.GroupBy.Items, func(item *ast.ByItem) unresolved.Expr { return t.value(item.Expr) })
		if s.GroupBy = unresolved.Keys(keys...); n.GroupBy.Rollup {
			s.GroupBy = unresolved.Combine(unresolved.Rollup, keys...)
		}
	}
	if n.Having != nil {
		s.Having, s.HavingFilters = t.condition(n.Having.Expr), true
	}
	return s
}

func (t *translator) rows(lists [][]ast.ExprNode) *unresolved.Values {
	return &unresolved.Values{Rows: mapped(lists, t.values)}
}

// item names a column as MySQL does: after its alias, its column or else its text.
func (t *translator) item(n *ast.SelectField) unresolved.Expr {
	if n.WildCard != nil {
		return &unresolved.Star{Qualifier: names(n.WildCard.Schema, n.WildCard.Table)}
	}
	e := t.value(n.Expr)
	if n.AsName.O != "" {
		return unresolved.Named(e, n.AsName.O)
	} else if _, isColumn := e.(*unresolved.Name); isColumn {
		return e
	} else if text, isText := constantText(e); isText {
		return unresolved.Named(e, text)
	}
	return unresolved.Named(e, strings.TrimSpace(n.Text()))
}

func (t *translator) join(n *ast.Join) unresolved.Plan {
	if n.Right == nil {
		return t.query(n.Left)
	}
	join := &unresolved.Join{
		Left: t.query(n.Left), Right: t.query(n.Right), Natural: n.NaturalJoin,
		Using: mapped(n.Using, func(c *ast.ColumnName) string { return c.Name.O }),
	}
	switch n.Tp {
	case ast.LeftJoin:
		join.Type = unresolved.LeftOuter
	case ast.RightJoin:
		join.Type = unresolved.RightOuter
	}
	if source, ok := n.Right.(*ast.TableSource); ok && source.Lateral {
		join.Lateral = join.Type != unresolved.RightOuter
	}
	if n.On != nil {
		join.On = t.condition(n.On.Expr)
	}
	return join
}

var setOperators = map[ast.SetOprType]unresolved.SetOperation{
	ast.Union: {Op: unresolved.Union}, ast.UnionAll: {Op: unresolved.Union, All: true},
	ast.Except: {Op: unresolved.Except}, ast.ExceptAll: {Op: unresolved.Except, All: true},
	ast.Intersect: {Op: unresolved.Intersect}, ast.IntersectAll: {Op: unresolved.Intersect, All: true},
}

// setOperations builds a tree from TiDB's flat list, in which INTERSECT binds first.
func (t *translator) setOperations(branches []ast.Node) unresolved.Plan {
	plan := t.query(branches[0])
	last := &plan
	for _, branch := range branches[1:] {
		var op *ast.SetOprType
		switch n := branch.(type) {
		case *ast.SelectStmt:
			op = n.AfterSetOperator
		case *ast.SetOprSelectList:
			op = n.AfterSetOperator
		}
		operation := setOperators[*op]
		if operation.Right = t.query(branch); operation.Op == unresolved.Intersect {
			operation.Left, *last = *last, &operation
		} else {
			operation.Left, plan, last = plan, &operation, &operation.Right
		}
	}
	return plan
}

// window writes a window out, with what it takes from those of the WINDOW clause.
func (t *translator) window(spec ast.WindowSpec) *unresolved.Window {
	base := spec.Ref
	if spec.OnlyAlias {
		base = spec.Name
	}
	for steps := 0; base.L != ""; steps++ {
		i := slices.IndexFunc(t.windows, func(w ast.WindowSpec) bool { return w.Name.L == base.L })
		if i < 0 || steps > len(t.windows) {
			return &unresolved.Window{Name: base.O}
		}
		named := t.windows[i]
		spec.PartitionBy, spec.OrderBy = cmp.Or(spec.PartitionBy, named.PartitionBy), cmp.Or(spec.OrderBy, named.OrderBy)
		spec.Frame, base = cmp.Or(spec.Frame, named.Frame), named.Ref
	}
	w := &unresolved.Window{OrderBy: t.sortKeys(spec.OrderBy)}
	if spec.PartitionBy != nil {
		w.PartitionBy = mapped(spec.PartitionBy.Items, func(item *ast.ByItem) unresolved.Expr { return t.value(item.Expr) })
	}
	if f := spec.Frame; f != nil {
		if f.Type == ast.Groups {
			t.refuse("GROUPS frames")
		}
		w.Frame = &unresolved.Frame{Range: f.Type == ast.Ranges, Start: t.bound(f.Extent.Start), End: t.bound(f.Extent.End)}
	}
	return w
}

func (t *translator) bound(b ast.FrameBound) unresolved.Bound {
	switch {
	case b.Type == ast.CurrentRow:
		return unresolved.Bound{Kind: unresolved.CurrentRow}
	case b.UnBounded && b.Type == ast.Preceding:
		return unresolved.Bound{Kind: unresolved.UnboundedPreceding}
	case b.UnBounded:
		return unresolved.Bound{Kind: unresolved.UnboundedFollowing}
	}
	bound := unresolved.Bound{Kind: unresolved.Following, Offset: t.value(b.Expr)}
	if b.Type == ast.Preceding {
		bound.Kind = unresolved.Preceding
	}
	if b.Unit != ast.TimeUnitInvalid {
		bound.Offset = t.interval(bound.Offset, b.Unit.String())
	}
	return bound
}
