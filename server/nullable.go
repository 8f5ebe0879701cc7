package server

import (
	"maps"
	"slices"

	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Flint's plans do not say what cannot be NULL, so it is worked out here, for the schemas that clients show. It is
// always safe to call a value nullable, and that is what is said of whatever this file does not know.

// known has the columns of a plan of which more is known than their types. Its fields are shared, and never changed.
type known map[logical.ColumnID]*wire.Type_Field

func (t *translator) schemaOf(p logical.Plan) *wire.Type {
	columns, schema := t.knownOf(p), &wire.Type_Struct{}
	for _, column := range p.Output() {
		field := columns.of(column.Ref())
		schema.Fields = append(schema.Fields, &wire.Type_Field{Name: column.Name, Type: field.Type, Nullable: field.Nullable, Metadata: field.Metadata})
	}
	return &wire.Type{Struct: schema}
}

func valueOfType(t types.Type, isNullable bool) *wire.Type_Field {
	return &wire.Type_Field{Type: wire.ExportType(t), Nullable: isNullable}
}

func (t *translator) knownOf(p logical.Plan) known {
	columns := t.derived(p)
	if len(t.metadata) == 0 {
		return columns
	}
	for _, column := range p.Output() {
		if metadata := t.metadata[column.ID]; metadata != "" {
			field := columns.of(column.Ref())
			columns[column.ID] = &wire.Type_Field{Type: field.Type, Nullable: field.Nullable, Metadata: metadata}
		}
	}
	return columns
}

// derived returns what follows from a node and its inputs.
func (t *translator) derived(p logical.Plan) known {
	columns := known{}
	switch n := p.(type) {
	case *logical.Filter, *logical.Sort, *logical.Limit, *logical.Repartition:
		return t.knownOf(logical.Inputs(p)[0])
	case *logical.Range:
		columns[n.Column.ID] = valueOfType(types.BigInt, false)
	case *logical.Values:
		for i, column := range n.Columns {
			columns[column.ID] = valueOfType(column.Type, holdsNull(n.Rows.Columns[i], n.Rows.Len))
		}
	case *logical.Scan:
		if declared := t.declared[n.Source]; len(declared) == len(n.Columns) {
			for i, field := range declared {
				columns[n.Columns[i].ID] = field
			}
		}
	case *logical.Project:
		input := t.knownOf(n.Input)
		for i, e := range n.Exprs {
			columns[n.Columns[i].ID] = input.of(e)
		}
	case *logical.Aggregate:
		input := t.knownOf(n.Input)
		for i, key := range n.Keys {
			columns[n.Columns[i].ID] = input.of(key)
		}
		for i, call := range n.Calls {
			columns.addResult(n.Columns[len(n.Keys)+i], call.Function.Name)
		}
	case *logical.Window:
		maps.Copy(columns, t.knownOf(n.Input))
		for i, call := range n.Calls {
			columns.addResult(n.Columns[i], call.Function.Name)
		}
	case *logical.Generate:
		maps.Copy(columns, t.knownOf(n.Input))
		if call, isCall := n.Rows.(*logical.Call); isCall && call.Function == special.TimeWindows && !n.Outer {
			columns[n.Columns[0].ID] = valueOfType(n.Columns[0].Type, false)
		}
	case *logical.Join:
		if n.Type != logical.RightOuter && n.Type != logical.FullOuter {
			maps.Copy(columns, t.knownOf(n.Left))
		}
		if n.Type == logical.Inner || n.Type == logical.RightOuter {
			maps.Copy(columns, t.knownOf(n.Right))
		}
	case *logical.Union:
		inputs := mapped(n.Inputs, t.schemaOf)
		for i, column := range n.Columns {
			columns[column.ID] = valueOfType(column.Type, slices.ContainsFunc(inputs, func(s *wire.Type) bool { return s.Struct.Fields[i].Nullable }))
		}
	}
	return columns
}

func holdsNull(v *vector.Vector, rows int) bool {
	for row := range rows {
		if v.IsNull(row) {
			return true
		}
	}
	return false
}

func (k known) addResult(column logical.Column, function string) {
	switch function {
	case "count", "count_if", "approx_count_distinct", "row_number", "rank", "dense_rank", "ntile", "percent_rank", "cume_dist":
		k[column.ID] = valueOfType(column.Type, false)
	case "collect_list", "collect_set":
		k[column.ID] = valueOfType(column.Type, false)
		k[column.ID].Type.Array.Nullable = false
	}
}

func (k known) of(e logical.Expr) *wire.Type_Field {
	isNullable := func(e logical.Expr) bool { return k.of(e).Nullable }
	nullable := true
	switch n := e.(type) {
	case *logical.Ref:
		if field := k[n.Column.ID]; field != nil {
			return field
		}
	case *logical.Literal:
		nullable = n.Value.IsNull(0)
	case *logical.IsNull:
		nullable = false
	case *logical.Compare:
		nullable = n.Op != logical.NullSafeEqual && slices.ContainsFunc(logical.Operands(e), isNullable)
	case *logical.And, *logical.Or, *logical.Not, *logical.In:
		nullable = slices.ContainsFunc(logical.Operands(e), isNullable)
	case *logical.Cast:
		nullable = n.Try || !cast.IsTotal(n.Input.Type(), n.To) || !n.Input.Type().IsNumeric() || !n.To.IsNumeric() && n.To != types.String ||
			n.To.Kind() == types.KindDecimal || isNullable(n.Input)
	case *logical.Coalesce:
		nullable = !slices.Contains(mapped(n.Args, isNullable), false)
	case *logical.Case:
		nullable = n.Else == nil || isNullable(n.Else) || slices.ContainsFunc(n.Results, isNullable)
	case *logical.GetField:
		if whole := k.of(n.Input); whole.Type.Struct != nil {
			field := whole.Type.Struct.Fields[n.Index]
			return &wire.Type_Field{Type: field.Type, Nullable: whole.Nullable || field.Nullable}
		}
	case *logical.Call:
		return k.ofCall(n)
	}
	return valueOfType(e.Type(), nullable)
}

func (k known) ofCall(call *logical.Call) *wire.Type_Field {
	result := valueOfType(call.Result, false)
	// anyNullable looks at each nth argument, from a first.
	anyNullable := func(first, n int) (found bool) {
		for i := first; i < len(call.Args) && !found; i += n {
			found = k.of(call.Args[i]).Nullable
		}
		return found
	}
	switch name := call.Function.Name; name {
	case "array":
		result.Type.Array.Nullable = anyNullable(0, 1)
	case "map":
		result.Type.Map.Nullable = anyNullable(1, 2)
	case "struct", "named_struct":
		fields := result.Type.Struct.Fields
		for i, field := range fields {
			own := k.of(call.Args[(i+1)*len(call.Args)/len(fields)-1])
			field.Type, field.Nullable = own.Type, own.Nullable
		}
	case "hash", "xxhash64", "rand", "randn", "uuid", "monotonically_increasing_id", "spark_partition_id", "current_date", "current_timestamp":
	case "+", "-", "*", "negative", "abs", "concat", "upper", "lower", "length":
		isOperator := len(name) == 1
		result.Nullable = call.Result.Kind() == types.KindDecimal || !call.Result.IsNumeric() && isOperator || anyNullable(0, 1)
	default:
		result.Nullable = true
	}
	return result
}
