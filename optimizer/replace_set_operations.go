package optimizer

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
	"github.com/flint/flint/types"
)

// replaceSetOperations turns INTERSECT and EXCEPT into semi and anti joins in which NULL matches NULL. With ALL, the
// copies of a row are numbered on each side, and the number is one more key.
func replaceSetOperations(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.SetOperation)
		if !ok {
			return p
		}
		join := &logical.Join{Type: logical.LeftSemi, Left: n.Left, Right: n.Right}
		if n.Except {
			join.Type = logical.LeftAnti
		}
		columns := n.Left.Output()
		if n.All {
			left := collate.OneSpelling(n.Left, q.IDs)
			columns = left.Output()
			join.Left, _ = q.numbered(left, columns, nil)
			join.Right, _ = q.numbered(n.Right, n.Right.Output(), nil)
		} else if !isDistinct(n.Left) {
			join.Left = logical.Distinct(n.Left)
		}
		join.Condition = logical.AllOf(nullSafeEqualities(join.Left.Output(), join.Right.Output())...)
		return &logical.Project{Exprs: logical.Refs(columns), Columns: n.Columns, Input: join}
	})
}

// numbered adds the number of each row among those with the same keys.
func (q *Query) numbered(p logical.Plan, keys []logical.Column, order []logical.SortKey) (logical.Plan, logical.Column) {
	number := q.IDs.Column("row_number", types.Int)
	call := logical.WindowCall{
		AggregateCall: logical.AggregateCall{Function: builtin.Lookup("row_number")},
		Frame:         logical.Frame{End: logical.Bound{Kind: logical.CurrentRow}},
	}
	return &logical.Window{
		PartitionBy: logical.Refs(keys), OrderBy: order, Calls: []logical.WindowCall{call},
		Columns: []logical.Column{number}, Input: p,
	}, number
}

// isDistinct reports whether p is known to repeat no row.
func isDistinct(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Aggregate:
		return true
	case *logical.Project:
		return slices.EqualFunc(n.Exprs, n.Input.Output(), isRefTo) && isDistinct(n.Input)
	case *logical.Join:
		return !n.Type.GivesPairs() && isDistinct(n.Left)
	}
	return false
}
