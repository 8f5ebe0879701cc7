package optimizer_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// table is a source that can only be planned. Each of its integer columns counts from 1 up to some value.
type table struct {
	catalog.Source
	name, columns string
	rows          float64
	highest       map[string]int64
}

var tables = []table{
	{name: "t", columns: "a INT, b INT, s STRING, x DOUBLE", rows: 1000},
	{name: "u", columns: "a INT, c INT", rows: 100},
	{name: "nested", columns: "id INT, p STRUCT<x: INT, y: INT>, items ARRAY<STRUCT<n: INT, m: INT>>", rows: 100},
	{name: "sales", columns: "shop INT, item INT, amount INT, big BIGINT", rows: 1e7, highest: map[string]int64{"shop": 100, "item": 1e4}},
	{name: "shops", columns: "id INT, city STRING", rows: 100, highest: map[string]int64{"id": 100}},
	{name: "items", columns: "id INT, kind INT", rows: 1e4, highest: map[string]int64{"id": 1e4, "kind": 1000}},
}

func (t *table) Name() string               { return t.name }
func (t *table) PartitionColumns() []string { return nil }

func (t *table) Schema() types.Schema {
	schema, err := sql.ParseSchema(t.columns)
	if err != nil {
		panic(err)
	}
	return schema
}

func (t *table) Statistics() format.Statistics {
	statistics := format.Statistics{Rows: t.rows}
	for _, field := range t.Schema() {
		var column format.ColumnStatistics
		if highest := t.highest[field.Name]; highest > 0 {
			column.Min, column.Max = vector.ConstantInteger(field.Type, 1), vector.ConstantInteger(field.Type, highest)
		}
		statistics.Columns = append(statistics.Columns, column)
	}
	return statistics
}

type testCatalog struct{ analyzer.Catalog }

func (testCatalog) Relation(_ context.Context, name []string, _ unresolved.Options) (*analyzer.Relation, error) {
	at := slices.IndexFunc(tables, func(t table) bool { return t.name == name[0] })
	if at < 0 {
		return nil, fmt.Errorf("there is no test table %s", name[0])
	}
	return &analyzer.Relation{Source: &tables[at]}, nil
}

func (testCatalog) Function(context.Context, string) (*analyzer.Function, error) { return nil, nil }

func (testCatalog) Variable([]string) (*analyzer.Variable, []string) { return nil, nil }
