package collate

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// Lower returns a plan with the same rows and column IDs, and no collations. INTERSECT and EXCEPT must be joins
// already.
func Lower(p logical.Plan, ids *logical.IDs) logical.Plan {
	if !hasCollations(p) {
		return p
	}
	l := lowering{ids}
	p = logical.TransformAll(p, l.node)
	p = logical.MapColumns(p, plainColumn)
	return logical.TransformAll(p, plainNode)
}

func hasCollations(p logical.Plan) (found bool) {
	var visit func(e logical.Expr) logical.Expr
	visit = func(e logical.Expr) logical.Expr {
		found = found || IsCollated(e)
		return logical.MapOperands(e, visit)
	}
	logical.TransformAll(p, func(p logical.Plan) logical.Plan { return logical.MapExprs(p, visit) })
	logical.MapColumns(p, func(c logical.Column) logical.Column {
		found = found || c.Type.HasCollation()
		return c
	})
	return found
}

func plainNode(p logical.Plan) logical.Plan {
	n, ok := p.(*logical.Values)
	if !ok {
		return logical.MapExprs(p, plainExpr)
	}
	rows := &vector.Batch{Len: n.Rows.Len}
	for _, v := range n.Rows.Columns {
		rows.Columns = append(rows.Columns, plainVector(v))
	}
	return &logical.Values{Rows: rows, Columns: n.Columns}
}

type lowering struct{ ids *logical.IDs }

// node has one node compare keys. Its columns keep their collations, for the nodes above.
func (l lowering) node(p logical.Plan) logical.Plan {
	p = logical.MapExprs(p, func(e logical.Expr) logical.Expr { return logical.TransformExpr(e, l.expr) })
	switch n := p.(type) {
	case *logical.Sort:
		sort := *n
		sort.Keys = sortKeys(n.Keys)
		return &sort
	case *logical.Repartition:
		repartition := *n
		repartition.Keys = sortKeys(n.Keys)
		return &repartition
	case *logical.Window:
		window := *n
		window.PartitionBy = keys(n.PartitionBy)
		window.OrderBy = sortKeys(n.OrderBy)
		window.Calls = slices.Clone(n.Calls)
		for i, call := range n.Calls {
			window.Calls[i].AggregateCall = aggregatingKeys(call.AggregateCall)
		}
		return &window
	case *logical.Aggregate:
		return l.aggregate(n)
	}
	return p
}

func (l lowering) expr(e logical.Expr) logical.Expr {
	n, ok := e.(*logical.Subquery)
	if !ok || !slices.ContainsFunc(n.Values, IsCollated) {
		return comparingKeys(e)
	}
	keyed := &logical.Project{Exprs: keys(logical.Refs(n.Plan.Output())), Input: n.Plan}
	for _, key := range keyed.Exprs {
		keyed.Columns = append(keyed.Columns, l.ids.Column("key", key.Type()))
	}
	return &logical.Subquery{Kind: n.Kind, Values: keys(n.Values), Plan: keyed}
}

func sortKeys(list []logical.SortKey) []logical.SortKey {
	keyed := slices.Clone(list)
	for i, key := range list {
		keyed[i].Expr = Key(key.Expr)
	}
	return keyed
}
