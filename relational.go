package flint

import (
	"slices"

	"github.com/flint/flint/logical/unresolved"
)

// Select computes new columns from each row. With aggregates, it gives one row.
func (df *DataFrame) Select(columns ...Column) *DataFrame {
	return df.with(&unresolved.Select{Items: exprsOf(columns), From: df.plan()})
}

// SelectExpr is Select for expressions in SQL.
func (df *DataFrame) SelectExpr(expressions ...string) *DataFrame {
	return df.Select(mapped(expressions, Expr)...)
}

// Filter keeps the rows for which a condition is true.
func (df *DataFrame) Filter(condition Column) *DataFrame {
	return df.with(&unresolved.Filter{Condition: condition.unnamed(), Input: df.plan()})
}

// WithColumn replaces the column with a name, or adds it at the end.
func (df *DataFrame) WithColumn(name string, value Column) *DataFrame {
	return df.with(&unresolved.WithColumns{Names: []string{name}, Exprs: []unresolved.Expr{value.unnamed()}, Input: df.plan()})
}

// WithColumnRenamed renames a column, if there is one with that name.
func (df *DataFrame) WithColumnRenamed(from, to string) *DataFrame {
	return df.with(&unresolved.Rename{From: []string{from}, To: []string{to}, Input: df.plan()})
}

// ToDF renames all columns, by position.
func (df *DataFrame) ToDF(names ...string) *DataFrame {
	return df.with(&unresolved.As{Columns: append([]string{}, names...), Input: df.plan()})
}

// Alias gives the rows a name, by which Col can qualify their columns.
func (df *DataFrame) Alias(name string) *DataFrame {
	return df.with(&unresolved.As{Name: name, Input: df.plan()})
}

// Drop leaves out columns, which come from Col or DataFrame.Col. One that is not there is ignored.
func (df *DataFrame) Drop(columns ...Column) *DataFrame {
	node := &unresolved.Drop{Input: df.plan()}
	for _, c := range columns {
		name, ok := c.node.(*unresolved.Name)
		if mistake, isInvalid := c.node.(*unresolved.Invalid); isInvalid {
			return df.with(mistake)
		} else if !ok {
			return df.with(invalid("Drop takes only the names of columns"))
		}
		node.Columns = append(node.Columns, name)
	}
	return df.with(node)
}

// Distinct keeps one of each set of equal rows.
func (df *DataFrame) Distinct() *DataFrame {
	return df.with(&unresolved.Select{Distinct: true, Items: []unresolved.Expr{&unresolved.Star{}}, From: df.plan()})
}

// DropDuplicates keeps one row for each value of the named columns, or with no names, of all columns.
func (df *DataFrame) DropDuplicates(names ...string) *DataFrame {
	return df.with(&unresolved.DropDuplicates{Columns: slices.Clone(names), Input: df.plan()})
}

// OrderBy sorts all rows.
func (df *DataFrame) OrderBy(key Column, more ...Column) *DataFrame { return df.sort(false, key, more) }

// SortWithinPartitions sorts the rows of each partition.
func (df *DataFrame) SortWithinPartitions(key Column, more ...Column) *DataFrame {
	return df.sort(true, key, more)
}

func (df *DataFrame) sort(local bool, key Column, more []Column) *DataFrame {
	return df.with(&unresolved.Sort{Keys: mapped(append([]Column{key}, more...), Column.sortKey), Local: local, Input: df.plan()})
}

// Limit keeps the first n rows.
func (df *DataFrame) Limit(n int) *DataFrame {
	return df.with(&unresolved.Limit{Count: operand(n), Input: df.plan()})
}

// Offset skips the first n rows.
func (df *DataFrame) Offset(n int) *DataFrame {
	return df.with(&unresolved.Limit{Offset: operand(n), Input: df.plan()})
}

// Sample keeps each row with a chance from 0 to 1. One seed gives one sample, while the partitions stay the same.
func (df *DataFrame) Sample(fraction float64, seed int64) *DataFrame {
	if !(fraction >= 0 && fraction <= 1) { //nolint:staticcheck // NaN must fail too
		return df.with(invalid("the fraction of a sample must be from 0 to 1, not %v", fraction))
	}
	return df.with(&unresolved.Sample{Fraction: fraction, Seed: &seed, Input: df.plan()})
}

// Hint applies a hint of SQL, such as "broadcast", "merge", "shuffle_hash" or "rebalance".
func (df *DataFrame) Hint(name string, args ...Column) *DataFrame {
	return df.with(&unresolved.Hint{Name: name, Args: mapped(args, Column.unnamed), Input: df.plan()})
}

// Repartition spreads the rows over n partitions, by the hash of the keys or, with none, evenly. If n is 0, the
// engine chooses.
func (df *DataFrame) Repartition(n int, keys ...Column) *DataFrame {
	if n != 0 {
		keys = append([]Column{Lit(n)}, keys...)
	}
	return df.Hint("repartition", keys...)
}

// Coalesce merges the partitions into at most n, without a shuffle.
func (df *DataFrame) Coalesce(n int) *DataFrame { return df.Hint("coalesce", Lit(n)) }

// Unpivot turns columns into rows. Each row keeps the ids, and gets a column's name in nameColumn and its value in
// valueColumn. With no values, it takes all the columns that are not ids.
func (df *DataFrame) Unpivot(ids, values []Column, nameColumn, valueColumn string) *DataFrame {
	group := func(c Column) unresolved.UnpivotGroup {
		if alias, ok := c.node.(*unresolved.Alias); ok {
			return unresolved.UnpivotGroup{Columns: []unresolved.Expr{alias.Input}, Name: alias.Names[0]}
		}
		return unresolved.UnpivotGroup{Columns: []unresolved.Expr{c.expr()}}
	}
	return df.with(&unresolved.Unpivot{
		Keep: append([]unresolved.Expr{}, exprsOf(ids)...), Groups: mapped(values, group), NameColumn: nameColumn,
		ValueColumns: []string{valueColumn}, IncludeNulls: true, Input: df.plan(),
	})
}
