package physical

import (
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// PartitionConditions returns the conditions that read only partition columns, and so can choose among folders.
func (n *Scan) PartitionConditions() []logical.Expr {
	return slices.DeleteFunc(slices.Clone(n.Conditions), func(e logical.Expr) bool { return !n.isOnPartitions(e) })
}

func (n *Scan) isOnPartitions(e logical.Expr) bool {
	names := n.Source.PartitionColumns()
	if len(names) == 0 {
		return false
	}
	var columns logical.ColumnSet
	for _, c := range n.Columns {
		if slices.Contains(names, c.Name) {
			columns.Add(c.ID)
		}
	}
	return logical.References(e).SubsetOf(columns) && !logical.HasSubquery(e)
}

// Predicates returns what the source can be told of the other conditions.
func (n *Scan) Predicates() []format.Predicate {
	var predicates []format.Predicate
	for _, condition := range n.Conditions {
		if predicate, ok := n.predicateFor(condition); ok && !n.isOnPartitions(condition) && n.accepts(predicate) {
			predicates = append(predicates, predicate)
		}
	}
	return predicates
}

// predicateFor is predicateOf, with the source's name for the column.
func (n *Scan) predicateFor(condition logical.Expr) (format.Predicate, bool) {
	ref, predicate := predicateOf(condition)
	if ref == nil {
		return predicate, false
	}
	predicate.Column = n.Columns[logical.IndexOf(n.Columns, ref.Column.ID)].Name
	return predicate, true
}

func (n *Scan) accepts(predicate format.Predicate) bool {
	source, isSelective := n.Source.(catalog.Selective)
	return !isSelective || source.Accepts(predicate)
}

// NotPushed says, for each condition that the source is not told of, why that is.
func (n *Scan) NotPushed() (notes []string) {
	for _, condition := range n.Conditions {
		if n.isOnPartitions(condition) {
			continue
		}
		predicate, ok := n.predicateFor(condition)
		if !ok {
			notes = append(notes, plantext.Expr(condition)+" is not pushed down, as "+obstacleIn(condition))
		} else if !n.accepts(predicate) {
			notes = append(notes, plantext.Expr(condition)+" is not pushed down, as the source is not trusted to decide it as Flint does")
		}
	}
	return notes
}

func obstacleIn(condition logical.Expr) string {
	if logical.References(condition).Len() > 1 {
		return "it reads several columns"
	}
	var tested logical.Expr
	switch n := condition.(type) {
	case *logical.Or:
		return "it is an OR"
	case *logical.Compare, *logical.In, *logical.IsNull:
		tested = logical.Operands(n)[0]
	}
	switch tested.(type) {
	case *logical.Cast:
		return "it casts the column"
	case *logical.Call:
		return "it tests a function of the column"
	case *logical.GetField:
		return "it tests a nested field"
	}
	return "it is no plain comparison of a column with constants"
}

var operators = [...]format.Operator{
	logical.Equal: format.Equal, logical.NotEqual: format.NotEqual, logical.Less: format.Less,
	logical.LessOrEqual: format.LessOrEqual, logical.Greater: format.Greater,
	logical.GreaterOrEqual: format.GreaterOrEqual, logical.NullSafeEqual: format.Equal,
}

// predicateOf returns a nil column unless the condition compares one with constants.
func predicateOf(condition logical.Expr) (*logical.Ref, format.Predicate) {
	var column logical.Expr
	var predicate format.Predicate
	switch n := condition.(type) {
	case *logical.Compare:
		if values := constants(n.Right); values != nil {
			column = n.Left
			predicate = format.Predicate{Operator: operators[n.Op], Values: values}
		}
	case *logical.In:
		if values := constants(n.List...); values != nil {
			column = n.Value
			predicate = format.Predicate{Operator: format.In, Values: values}
		}
	case *logical.IsNull:
		column = n.Input
		predicate.Operator = format.IsNull
		if n.Negated {
			predicate.Operator = format.IsNotNull
		}
	case *logical.Call:
		if prefix := optimizer.RequiredPrefix(n); prefix != "" {
			column = n.Args[0]
			predicate = format.Predicate{Operator: format.StartsWith, Values: vector.New(types.String)}
			predicate.Values.AppendString(prefix)
		}
	}
	ref, _ := column.(*logical.Ref)
	if ref != nil && ref.Type().IsNested() {
		return nil, predicate
	}
	return ref, predicate
}

// constants returns the values of the expressions, or nil unless all are literals that are not NULL.
func constants(exprs ...logical.Expr) *vector.Vector {
	values := vector.New(exprs[0].Type())
	for _, e := range exprs {
		literal, ok := e.(*logical.Literal)
		if !ok || literal.Value.IsNull(0) {
			return nil
		}
		values.AppendRow(literal.Value, 0)
	}
	return values
}
