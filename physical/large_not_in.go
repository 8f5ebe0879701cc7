package physical

import (
	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// withoutBroadcast returns a NOT IN whose finished subquery is too large for memory as a plain anti join, which can
// spill; or else nil. Counts of the subquery's rows then settle what NULL would: a row stays if there are none, or if
// neither side has a NULL.
func (pl *Planner) withoutBroadcast(n *logical.Join) logical.Plan {
	stage, isFinished := n.Right.(*Stage)
	if !n.NullAware || !isFinished {
		return nil
	}
	keys := n.Keys()
	if len(keys.LeftKeys) != 1 || pl.sideOf(n, keys, false).table <= pl.forcedTableRoom() {
		return nil
	}
	again := *stage
	again.Reused = true
	rows, present := pl.IDs.Column("rows", types.BigInt), pl.IDs.Column("present", types.BigInt)
	counts := logical.Renumber(&logical.Aggregate{
		Calls:   []logical.AggregateCall{{Function: aggregate.Count}, {Function: aggregate.Count, Args: keys.RightKeys}},
		Columns: []logical.Column{rows, present}, Input: &again,
	}, pl.IDs)
	rows, present = counts.Output()[0], counts.Output()[1]
	stays := logical.AnyOf(
		&logical.Compare{Op: logical.Equal, Left: rows.Ref(), Right: logical.Integer(types.BigInt, 0)},
		logical.AllOf(
			&logical.Compare{Op: logical.Equal, Left: rows.Ref(), Right: present.Ref()},
			&logical.IsNull{Input: keys.LeftKeys[0], Negated: true},
		),
	)
	candidates := &logical.Join{Type: logical.LeftSemi, Condition: stays, Left: n.Left, Right: counts}
	return &logical.Join{Type: logical.LeftAnti, Condition: n.Condition, Left: candidates, Right: stage}
}
