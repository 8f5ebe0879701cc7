package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
)

// informationDatabase has views of the catalog, unless the warehouse has a table of the same name.
const informationDatabase = "information_schema"

// informationView returns nil if there is no such view.
func (s *scope) informationView(ctx context.Context, name warehouse.Name) (*analyzer.Relation, error) {
	if name.Database != informationDatabase || name.Table != "tables" && name.Table != "columns" {
		return nil, nil
	}
	tables, err := s.allTables(ctx)
	if err != nil {
		return nil, err
	}
	var r Result
	if name.Table == "tables" {
		r = listTables(tables)
	} else {
		r = s.listColumns(ctx, tables)
	}
	for _, column := range r.Rows.Columns {
		s.trace.note(vector.Encode(nil, column))
	}
	source := catalog.NewBatches(name.String(), r.Schema, slices.DeleteFunc([]*vector.Batch{r.Rows},
		func(rows *vector.Batch) bool { return rows.Len == 0 }))
	return &analyzer.Relation{Name: partsOf(name), Source: source}, ctx.Err()
}

// allTables returns the tables and views of every database, and then the temporary views, without their columns.
func (s *Statement) allTables(ctx context.Context) (all []*warehouse.Table, _ error) {
	databases, err := s.warehouse.Databases()
	if err != nil {
		return nil, err
	}
	for _, database := range databases {
		stored, err := s.warehouse.Tables(ctx, database)
		if err != nil {
			return nil, err
		}
		all = append(all, stored...)
	}
	for _, database := range []string{globalDatabase, ""} {
		for _, view := range s.viewsIn(database) {
			all = append(all, &warehouse.Table{Name: warehouse.Name{Database: database, Table: view}, Kind: warehouse.View})
		}
	}
	return all, nil
}

func listTables(tables []*warehouse.Table) Result {
	r := listing("table_catalog", "table_schema", "table_name", "table_type")
	for _, t := range tables {
		kind := "BASE TABLE"
		if isTemporary(t.Name) {
			kind = "LOCAL TEMPORARY"
		} else if t.Kind == warehouse.View {
			kind = "VIEW"
		}
		r.add(catalogName, t.Name.Database, t.Name.Table, kind)
	}
	return r
}

// listColumns passes over, with a warning, a table whose columns cannot be found.
func (s *Statement) listColumns(ctx context.Context, tables []*warehouse.Table) Result {
	r := listing("table_catalog", "table_schema", "table_name", "column_name", "ordinal_position", "data_type",
		"is_nullable", "column_default", "comment")
	if s.isListingColumns { // for a view over this one, of which only the columns are wanted
		return r
	}
	s.isListingColumns = true
	defer func() { s.isListingColumns = false }()
	for _, listed := range tables {
		t, err := s.find(ctx, partsOf(listed.Name))
		if err != nil {
			s.host.Query.Warn(fmt.Sprintf("the columns of %s are left out: %v", listed.Name, err))
			continue
		}
		for i, c := range t.Columns {
			nullable := "YES"
			if c.NotNull {
				nullable = "NO"
			}
			r.add(catalogName, listed.Name.Database, listed.Name.Table, c.Name, strconv.Itoa(i+1), c.DeclaredType(),
				nullable, cmp.Or(c.Default, null), cmp.Or(c.Comment, null))
		}
	}
	return r
}
