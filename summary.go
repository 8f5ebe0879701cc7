package flint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// byColumns returns what build makes of the named columns, or with no names, of all. Their types are known only later.
func (df *DataFrame) byColumns(names []string, build func(input *DataFrame, chosen types.Schema) *DataFrame) *DataFrame {
	names = slices.Clone(names)
	return df.with(&unresolved.Deferred{Input: df.plan(), Build: func(input unresolved.Plan, all types.Schema) unresolved.Plan {
		var chosen types.Schema
		for _, name := range names {
			if all.Index(name) < 0 { // the analyzer has the words for that
				return df.with(input).Select(exactly(name)).plan()
			}
			chosen = append(chosen, all[all.Index(name)])
		}
		if chosen != nil {
			return build(df.with(input), chosen).plan()
		}
		unique := catalog.UniqueNames(all)
		if unique.Equal(all) {
			return build(df.with(input), all).plan()
		}
		// Names repeat, as after a join, so they are told apart for a while.
		built := build(df.with(input).ToDF(namesOf(unique)...), unique)
		for i, f := range unique {
			if f.Name != all[i].Name {
				built = built.WithColumnRenamed(f.Name, all[i].Name)
			}
		}
		return built.plan()
	}})
}

func namesOf(schema types.Schema) []string {
	return mapped(schema, func(f types.Field) string { return f.Name })
}

// exactly is Col for a name that may hold dots.
func exactly(name string) Column { return column(unresolved.Column(name)) }

// present returns a column with NULL in place of NaN, which counts as missing too.
func present(f types.Field) Column {
	if f.Type.IsFloating() {
		return Call("nanvl", exactly(f.Name), Lit(nil).Cast(f.Type))
	}
	return exactly(f.Name)
}

// FillNulls puts a value in place of NULL and NaN in the named columns, or with no names, in all. It touches only those
// of the value's kind: a number fills numeric columns, a string fills strings, and so on.
func (df *DataFrame) FillNulls(value any, names ...string) *DataFrame {
	filler, ok := operand(value).(*unresolved.Literal)
	if !ok {
		return df.with(invalid("FillNulls takes a Go value, not %T", value))
	}
	return df.byColumns(names, func(input *DataFrame, chosen types.Schema) *DataFrame {
		node := &unresolved.WithColumns{Input: input.plan()}
		for _, f := range chosen {
			if t := filler.Value.Type; f.Type.Equal(t) || f.Type.IsNumeric() && t.IsNumeric() {
				filled := Call("coalesce", present(f), column(filler).Cast(f.Type))
				node.Names, node.Exprs = append(node.Names, f.Name), append(node.Exprs, filled.expr())
			}
		}
		return df.with(node)
	})
}

// DropNulls leaves out the rows that have NULL or NaN in any of the named columns, or with no names, in any column.
func (df *DataFrame) DropNulls(names ...string) *DataFrame {
	return df.byColumns(names, func(input *DataFrame, chosen types.Schema) *DataFrame {
		condition := Lit(true)
		for _, f := range chosen {
			condition = condition.And(present(f).IsNotNull())
		}
		return input.Filter(condition)
	})
}

// Describe gives the count, mean, stddev, min and max, as text, of those of the named columns that are numbers or
// strings; with no names, of all such columns.
func (df *DataFrame) Describe(names ...string) *DataFrame {
	names = slices.Clone(names)
	return df.byColumns(names, func(input *DataFrame, chosen types.Schema) *DataFrame {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(f types.Field) bool { return !f.Type.IsNumeric() && f.Type != types.String })
		measures := []string{"count", "mean", "stddev", "min", "max"}
		aggregates, cells := []Column{Call("count", Lit(1))}, []Column{Lit(len(measures))}
		for _, measure := range measures {
			cells = append(cells, Lit(measure))
			for _, f := range chosen {
				value, name := exactly(f.Name), "m"+strconv.Itoa(len(aggregates))
				if f.Type == types.String && (measure == "mean" || measure == "stddev") {
					value = value.TryCast(types.Double)
				}
				aggregates, cells = append(aggregates, Call(measure, value).Cast(types.String).As(name)), append(cells, exactly(name))
			}
		}
		headings := mapped(chosen, func(f types.Field) string {
			if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) }); at >= 0 {
				return names[at]
			}
			return f.Name
		})
		return input.Select(aggregates...).Select(Call("stack", cells...).As("summary", headings...))
	})
}
