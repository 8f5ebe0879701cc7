package remote

import (
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

func (t *translator) modify(n *unresolved.Modify) *wire.Plan {
	if n.With != nil {
		t.refuse("WITH before UPDATE, DELETE or MERGE", "it travels only as text; write the statement in SQL")
	}
	if n.Source != nil {
		return &wire.Plan{Command: &wire.Command{Merge: t.merge(n)}}
	}
	return &wire.Plan{Root: t.relation(&unresolved.Verbatim{Text: t.modifySQL(n)})}
}

// modifySQL writes out UPDATE or DELETE, for which Spark Connect has no message.
func (t *translator) modifySQL(n *unresolved.Modify) string {
	t.textual = "an Update or a Delete"
	target := t.nameSQL(n.Table...)
	if n.Alias != "" {
		target += " AS " + t.nameSQL(n.Alias)
	}
	text := "DELETE FROM " + target
	if clause := n.Clauses[0]; clause.Action == unresolved.UpdateRow {
		text = "UPDATE " + target + " SET " + strings.Join(mapped(clause.Set, t.assignmentSQL), ", ")
	}
	if n.On != nil {
		text += " WHERE " + t.exprSQL(n.On)
	}
	return text
}

func (t *translator) assignmentSQL(a unresolved.Assignment) string {
	return t.nameSQL(a.Column...) + " = " + t.exprSQL(a.Value)
}

func (t *translator) merge(n *unresolved.Modify) *wire.Merge {
	if n.Alias != "" {
		t.refuse("the TargetAlias of a merge",
			"Spark's message has no place for it; qualify columns by the table's name, or write the MERGE in SQL")
	}
	merge := &wire.Merge{
		Table: t.nameSQL(n.Table...), Source: t.relation(n.Source), On: t.expr(n.On), EvolvesSchema: n.EvolvesSchema,
	}
	for _, clause := range n.Clauses {
		action := &wire.Expr{MergeAction: t.mergeAction(clause)}
		switch clause.Match {
		case unresolved.Matched:
			merge.Matched = append(merge.Matched, action)
		case unresolved.NotMatched:
			merge.NotMatched = append(merge.NotMatched, action)
		case unresolved.NotMatchedBySource:
			merge.NotMatchedBySource = append(merge.NotMatchedBySource, action)
		}
	}
	return merge
}

func (t *translator) mergeAction(clause unresolved.Clause) *wire.MergeAction {
	action := &wire.MergeAction{Kind: actionKind(clause)}
	if clause.Condition != nil {
		action.Condition = t.expr(clause.Condition)
	}
	for _, a := range clause.Set {
		column := &wire.Expr{Name: &wire.Name{Text: quoted(a.Column...)}}
		action.Assignments = append(action.Assignments, &wire.MergeAction_Assignment{Column: column, Value: t.expr(a.Value)})
	}
	return action
}

func actionKind(clause unresolved.Clause) wire.MergeAction_Kind {
	switch {
	case clause.Action == unresolved.DeleteRow:
		return wire.MergeAction_DELETE
	case clause.Action == unresolved.InsertRow && clause.Star:
		return wire.MergeAction_INSERT_STAR
	case clause.Action == unresolved.InsertRow:
		return wire.MergeAction_INSERT
	case clause.Star:
		return wire.MergeAction_UPDATE_STAR
	}
	return wire.MergeAction_UPDATE
}
