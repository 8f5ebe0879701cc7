package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

var joinTypes = [...]logical.JoinType{
	unresolved.Inner: logical.Inner, unresolved.LeftOuter: logical.LeftOuter, unresolved.RightOuter: logical.RightOuter,
	unresolved.FullOuter: logical.FullOuter, unresolved.LeftSemi: logical.LeftSemi, unresolved.LeftAnti: logical.LeftAnti,
}

const lateralJoin = "LATERAL"

func (a *analyzer) join(n *unresolved.Join, in surroundings) *relation {
	a.countCostly()
	left, rightIn := a.plan(n.Left, in), in
	if n.Lateral {
		rightIn.outer = in.over(left, lateralJoin)
	}
	right := a.plan(n.Right, rightIn)
	join := &logical.Join{
		Type: joinTypes[n.Type], Left: left.plan, Right: right.plan, LeftHint: left.hint, RightHint: right.hint,
	}
	if n.Lateral {
		join.Lateral = logical.SetOf(logical.FreeColumns(right.plan)).Overlaps(logical.SetOf(columnsOf(left.attributes)))
	}
	both := &relation{plan: join, attributes: slices.Concat(left.attributes, right.attributes)}
	switch {
	case n.Natural:
		both = a.using(join, a.commonNames(left, right), left, right)
	case n.Using != nil:
		both = a.using(join, n.Using, left, right)
	case n.On != nil:
		join.Condition = a.condition(n.On, in.over(both, "ON"), "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
		if !logical.IsDeterministic(join.Condition) {
			a.fail("INVALID_NON_DETERMINISTIC_EXPRESSIONS", "a join's condition must give the same answer each time")
		}
	}
	if !join.Type.GivesPairs() && n.Using == nil && !n.Natural {
		return &relation{plan: join, attributes: left.attributes}
	}
	return both
}

func (a *analyzer) commonNames(left, right *relation) []string {
	var names []string
	for _, t := range left.visible() {
		if found, _ := right.find([]string{t.name}, a.names); len(found) > 0 {
			names = append(names, t.name)
		}
	}
	return names
}

// using sets the condition of a join on equal names. Each pair of keys comes out as one column, before the others.
func (a *analyzer) using(join *logical.Join, names []string, left, right *relation) *relation {
	var keys []attribute
	var terms, merged []logical.Expr
	var mergedColumns []logical.Column
	var isKey logical.ColumnSet
	for _, name := range names {
		l, r := a.usingColumn(name, left, "left"), a.usingColumn(name, right, "right")
		terms = append(terms, a.compare(logical.Equal, l.expr(), r.expr()))
		isKey.Add(l.column.ID)
		isKey.Add(r.column.ID)
		key := l
		switch join.Type {
		case logical.RightOuter:
			key = r
		case logical.FullOuter:
			either := a.coalesce(l.expr(), r.expr())
			key = attribute{name: l.name, column: a.IDs.Column(l.name, either.Type())}
			merged, mergedColumns = append(merged, either), append(mergedColumns, key.column)
		}
		keys = append(keys, key)
	}
	join.Condition = logical.AllOf(terms...)
	sides := &relation{plan: join, attributes: slices.Clone(left.attributes)}
	if join.Type.GivesPairs() {
		sides.attributes = append(sides.attributes, right.attributes...)
	}
	for i, t := range sides.attributes {
		sides.attributes[i].hidden = t.hidden || isKey.Has(t.column.ID)
	}
	if merged != nil {
		sides.plan = sides.extended(merged, mergedColumns)
	}
	return sides.with(sides.plan, append(keys, sides.attributes...))
}

func (a *analyzer) usingColumn(name string, side *relation, which string) attribute {
	if found, _ := side.find([]string{name}, a.names); len(found) == 0 {
		a.fail(types.ErrorClass("UNRESOLVED_USING_COLUMN_FOR_JOIN"), "the %s side of the join has no column %s%s",
			which, quoted(name), suggestWord(name, mapped(side.visible(), func(t attribute) string { return t.name })))
	}
	return a.column(side, name)
}
