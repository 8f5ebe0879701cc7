package analyzer

import (
	"strconv"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	inlineTable                     = "VALUES"
	errInlineTable types.ErrorClass = "INVALID_INLINE_TABLE"
)

func (a *analyzer) values(n *unresolved.Values, in surroundings) *relation {
	s := in.over(noColumns(), inlineTable)
	rows := make([][]logical.Expr, len(n.Rows))
	for i, row := range n.Rows {
		if rows[i] = a.exprs(row, s); len(row) != len(n.Rows[0]) {
			return a.failPlan(errInlineTable+".NUM_COLUMNS_MISMATCH",
				"row %d of VALUES has %d columns, and the first has %d", i+1, len(row), len(n.Rows[0]))
		}
	}
	columns := make([]logical.Column, len(rows[0]))
	allConstant := true
	for j := range columns {
		name := "col" + strconv.Itoa(j+1)
		if alias, ok := n.Rows[0][j].(*unresolved.Alias); ok {
			name = alias.Names[0]
		}
		found := mapped(rows, func(row []logical.Expr) types.Type { return row[j].Type() })
		t, ok := coerce.Fold(coerce.Rules{}.WiderWithoutStrings, found) // as in Spark, whatever the mode
		if !ok {
			return a.failPlan(errInlineTable+".INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
				"the column %s of VALUES mixes the types %s", quoted(name), typeList(found))
		}
		columns[j] = a.IDs.Column(name, t)
		for _, row := range rows {
			row[j] = a.cast(row[j], t)
			allConstant = allConstant && a.fold(row[j]).foldable
			if !allConstant && !logical.IsDeterministic(row[j]) {
				return a.failPlan(errInlineTable+".CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES takes no random values")
			}
		}
	}
	if !allConstant {
		return relationOf(&logical.Union{Columns: columns, Inputs: mapped(rows, func(row []logical.Expr) logical.Plan {
			return &logical.Project{Exprs: row, Columns: a.IDs.Copies(columns), Input: logical.OneRow()}
		})})
	}
	batch := vector.NewBatch(nil, logical.TypesOf(columns))
	batch.Len = len(rows)
	for _, row := range rows {
		for j, e := range row {
			batch.Columns[j].AppendRow(a.mustFold(e, errInlineTable, "VALUES"), 0)
		}
	}
	return relationOf(&logical.Values{Rows: batch, Columns: columns})
}
