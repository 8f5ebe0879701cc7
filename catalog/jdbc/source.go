package jdbc

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// unknownRows is the estimate for any table: too many to broadcast before they have been counted.
const unknownRows = 1e7

// Source is a table whose columns are known. It is a catalog.Source.
type Source struct {
	table   *Table
	schema  types.Schema
	columns map[string]*column
	bounds  bounds
}

// Name implements catalog.Source.
func (s *Source) Name() string { return Format + " " + s.table.name }

// Identity implements catalog.Source.
func (s *Source) Identity() string { return s.table.identity() }

// Schema implements catalog.Source.
func (s *Source) Schema() types.Schema { return s.schema }

// PartitionColumns implements catalog.Source.
func (s *Source) PartitionColumns() []string { return nil }

// Statistics implements catalog.Source.
func (s *Source) Statistics() format.Statistics { return format.Statistics{Rows: unknownRows} }

// find returns the column with just this name, or else one whose name differs in case.
func (s *Source) find(name string) (*column, error) {
	if c := s.columns[name]; c != nil {
		return c, nil
	}
	if at := s.schema.Index(name); at >= 0 {
		return s.columns[s.schema[at].Name], nil
	}
	return nil, types.ErrorClass("COLUMN_NOT_DEFINED_IN_TABLE").Errorf("%s has no column `%s` among %s",
		s.table.name, name, strings.Join(format.Names(s.schema), ", "))
}

// split is one query.
type split struct {
	text       string
	parameters []any
}

func (split) Bytes() int64 { return 1 << 20 }

// Splits implements catalog.Source.
func (s *Source) Splits(_ context.Context, scan *format.Scan) ([]format.Split, error) {
	splits := make([]format.Split, len(s.bounds.values)+1)
	for part := range splits {
		query, err := s.query(scan, part)
		if err != nil {
			return nil, err
		}
		splits[part] = query
	}
	return splits, nil
}

func (s *Source) query(scan *format.Scan, part int) (split, error) {
	dialect := s.table.database.dialect
	bound := &parameters{dialect: dialect}
	conditions := s.bounds.conditions(part, bound)
	for _, p := range scan.Predicates {
		if !s.Accepts(p) || p.Values != nil && len(bound.values)+p.Values.Len() > dialect.maxParameters {
			continue
		}
		condition, err := s.columns[p.Column].condition(p, bound)
		if err != nil {
			return split{}, err
		}
		conditions = append(conditions, condition)
	}
	values := make([]string, len(scan.Columns))
	for i, field := range scan.Columns {
		values[i] = s.columns[field.Name].value
	}
	text := "SELECT " + cmp.Or(strings.Join(values, ", "), "1") + s.table.from()
	if len(conditions) > 0 {
		text += " WHERE " + strings.Join(conditions, " AND ")
	}
	if scan.Limit > 0 && dialect.hasLimit {
		text += " LIMIT " + strconv.FormatInt(scan.Limit, 10)
	}
	return split{text, bound.values}, nil
}
