package remote

import (
	"strconv"
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

var groupingKinds = [...]wire.Aggregate_Kind{
	unresolved.Plain: wire.Aggregate_GROUP_BY, unresolved.Rollup: wire.Aggregate_ROLLUP, unresolved.Cube: wire.Aggregate_CUBE,
}

func (t *translator) selection(n *unresolved.Select) *wire.Relation {
	input := t.relation(n.From)
	switch {
	case n.Distinct:
		return &wire.Relation{Deduplicate: &wire.Columns{Input: input, All: true}}
	case n.GroupBy == nil:
		return &wire.Relation{Project: &wire.Project{Input: input, Items: t.exprs(n.Items)}}
	}
	// The items start with the keys, which Spark adds by itself.
	grouping := n.GroupBy.Elements[0]
	keys := len(grouping.Keys) + len(grouping.Parts)
	return &wire.Relation{Aggregate: &wire.Aggregate{
		Input: input, Kind: groupingKinds[grouping.Kind], Keys: t.groupKeys(n.Items[:keys]), Aggregates: t.exprs(n.Items[keys:]),
	}}
}

// groupKeys names a bare INT, which Spark would take for the position of a column.
func (t *translator) groupKeys(keys []unresolved.Expr) []*wire.Expr {
	sent := t.exprs(keys)
	for i, key := range sent {
		if key.Literal != nil && key.Literal.Int != nil {
			sent[i] = &wire.Expr{Alias: &wire.Alias{Input: key, Names: []string{strconv.Itoa(int(*key.Literal.Int))}}}
		}
	}
	return sent
}

// pivot renames the columns of values with names afterwards, since Spark takes only bare constants.
func (t *translator) pivot(n *unresolved.Pivot) *wire.Relation {
	input, keys := t.relation(n.Input), t.groupKeys(n.GroupBy.Elements[0].Keys)
	pivot, names := &wire.Aggregate_Pivot{Column: t.expr(n.Columns[0])}, map[int]string{}
	for i, value := range n.Values {
		if alias, ok := value.(*unresolved.Alias); ok {
			value, names[i] = alias.Input, alias.Names[0]
		}
		literal := t.tree(value).GetLiteral()
		if pivot.Values = append(pivot.Values, literal); literal == nil {
			t.refuse("a pivot's value that is computed", "Spark Connect takes only constants there")
		}
	}
	with := func(aggregates []unresolved.Expr) *wire.Relation {
		return &wire.Relation{Aggregate: &wire.Aggregate{
			Input: input, Kind: wire.Aggregate_PIVOT, Keys: keys, Aggregates: t.exprs(aggregates), Pivot: pivot,
		}}
	}
	relation, width := with(n.Aggregates), len(n.Aggregates)
	if len(names) == 0 || width == 0 {
		return relation
	}
	// With one aggregate, a column's name is the value's text. With more, it starts with that.
	texts, columns := t.columnsOf(with(n.Aggregates[:1])), t.columnsOf(relation)
	var from, to []string
	for i := 0; i < len(n.Values)*width && t.err == nil; i++ {
		if name, ok := names[i/width]; ok {
			column := columns[len(keys)+i].Name
			from, to = append(from, column), append(to, name+strings.TrimPrefix(column, texts[len(keys)+i/width].Name))
		}
	}
	return renamed(relation, from, to)
}

func (t *translator) unpivot(n *unresolved.Unpivot) *wire.Unpivot {
	unpivot := &wire.Unpivot{Input: t.relation(n.Input), Ids: t.exprs(n.Keep), NameColumn: n.NameColumn, ValueColumn: n.ValueColumns[0]}
	if n.Groups != nil {
		unpivot.Values = &wire.Unpivot_Values{}
	}
	for _, group := range n.Groups {
		value := group.Columns[0]
		if group.Name != "" {
			value = unresolved.Named(value, group.Name)
		}
		unpivot.Values.Values = append(unpivot.Values.Values, t.expr(value))
	}
	return unpivot
}
