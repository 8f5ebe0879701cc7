package frames

import (
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Collector runs a query that gives few rows, and returns them in one flat batch.
type Collector func(query plan) (types.Schema, *vector.Batch, error)

// As in Spark, these bound the columns that values become.
const (
	mostPivotValues   = 10000
	mostTransposeRows = 500
)

// PivotValues returns the distinct values of an expression, in order.
func PivotValues(input plan, column expr, collect Collector) ([]expr, error) {
	distinct := &unresolved.Select{Distinct: true, Items: []expr{unresolved.Named(column, "value")}, From: input}
	sorted := &unresolved.Sort{Keys: []unresolved.SortKey{{Expr: unresolved.Column("value"), NullsFirst: true}}, Input: distinct}
	_, rows, err := collect(&unresolved.Limit{Count: integer(mostPivotValues + 1), Input: sorted})
	if err != nil {
		return nil, err
	}
	if rows.Len > mostPivotValues {
		return nil, errArgument.Errorf("the column of a pivot has over %d values; name those that are wanted", mostPivotValues)
	}
	values := make([]expr, rows.Len)
	for row := range values {
		values[row] = &unresolved.Literal{Value: vector.ConstantAt(rows.Columns[0], row)}
	}
	return values, nil
}

// Crosstab counts the rows for each pair of values: those of the first column down, and of the second across.
func Crosstab(input plan, first, second string, collect Collector) plan {
	text := func(name string) expr {
		return unresolved.Apply("coalesce", cast(unresolved.Column(name), types.String), unresolved.Text("null"))
	}
	across := unresolved.Apply("replace", text(second), unresolved.Text("`"))
	values, err := PivotValues(input, across, collect)
	if err != nil {
		return &unresolved.Invalid{Err: err}
	}
	down := unresolved.Named(text(first), first+"_"+second)
	if len(values) == 0 {
		return selecting(input, down)
	}
	counts := &unresolved.Pivot{
		Aggregates: []expr{unresolved.Apply("count", integer(1))}, Columns: []expr{across}, Values: values, GroupBy: unresolved.Keys(down), Input: input,
	}
	return Fill(counts, unresolved.Integer(types.BigInt, 0), nil)
}

// Transpose turns the columns into rows. The values of the index, which by default is the first column, become the
// names of the new columns, in their order; a row with none is left out.
func Transpose(input plan, index expr, collect Collector) plan {
	schema, rows, err := collect(&unresolved.Deferred{Input: input, Build: func(input plan, all types.Schema) plan {
		return transposable(input, index, all)
	}})
	if err != nil {
		return &unresolved.Invalid{Err: err}
	}
	if rows.Len > mostTransposeRows {
		return invalid("TRANSPOSE_EXCEED_ROW_LIMIT", "only %d rows can become columns", mostTransposeRows)
	}
	keys := vector.New(types.String)
	for _, f := range schema[1:] {
		keys.AppendString(f.Name)
	}
	columns := types.Schema{{Name: "key", Type: types.String}}
	turned := &vector.Batch{Len: keys.Len(), Columns: []*vector.Vector{keys}}
	for row := range rows.Len {
		values := vector.New(schema[min(1, len(schema)-1)].Type)
		for _, column := range rows.Columns[1:] {
			values.AppendRow(column, row)
		}
		columns = append(columns, types.Field{Name: string(rows.Columns[0].Bytes(row)), Type: values.Type})
		turned.Columns = append(turned.Columns, values)
	}
	return Local(columns, turned)
}

// transposable returns the index as text, and then the other columns in their common type.
func transposable(input plan, index expr, all types.Schema) plan {
	if index == nil && len(all) > 0 {
		index = unresolved.Column(all[0].Name)
	}
	name, isColumn := index.(*unresolved.Name)
	if !isColumn {
		return invalid("TRANSPOSE_INVALID_INDEX_COLUMN", "the index must be one of the columns")
	}
	at := format.Position(all, name.Parts[len(name.Parts)-1])
	if at >= 0 && all[at].Type.IsNested() {
		return invalid("TRANSPOSE_INVALID_INDEX_COLUMN", "the index cannot have the type %s", all[at].Type)
	}
	others, common := slices.Clone(all), types.Null
	if at >= 0 {
		others = slices.Delete(others, at, at+1)
	}
	for _, f := range others {
		united, ok := coerce.Rules{}.Tightest(common, f.Type)
		if !ok {
			return invalid("TRANSPOSE_NO_LEAST_COMMON_TYPE", "columns of the types %s and %s cannot become one", common, f.Type)
		}
		common = united
	}
	items := []expr{cast(index, types.String)}
	for _, f := range others {
		items = append(items, unresolved.Named(cast(unresolved.Column(f.Name), common), f.Name))
	}
	indexed := &unresolved.Filter{Condition: &unresolved.IsNull{Input: index, Negated: true}, Input: input}
	sorted := &unresolved.Sort{Keys: []unresolved.SortKey{{Expr: index}}, Input: indexed}
	return selecting(&unresolved.Limit{Count: integer(mostTransposeRows + 1), Input: sorted}, items...)
}

// Local returns the plan of some flat batches on the Go heap, whose columns' names may repeat.
func Local(schema types.Schema, batches ...*vector.Batch) *unresolved.As {
	source := catalog.NewBatches("local rows", catalog.UniqueNames(schema), batches)
	return &unresolved.As{Columns: format.Names(schema), Input: &unresolved.Source{Source: source}}
}
