package command

import (
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const errNoColumn types.ErrorClass = "COLUMN_NOT_FOUND"

func (s *Statement) analyzeTables(ctx context.Context, n *unresolved.Analyze) error {
	if n.Table != nil {
		t, err := s.find(ctx, n.Table)
		if err != nil {
			return err
		}
		return s.analyzeTable(ctx, t, n)
	}
	database, err := s.ownDatabase(n.Database)
	if err != nil {
		return err
	}
	all, err := s.warehouse.Tables(ctx, database)
	for _, t := range all {
		if t.Kind == warehouse.Managed || t.Kind == warehouse.External {
			err = errors.Join(err, s.analyzeTable(ctx, t, n))
		}
	}
	return err
}

// analyzeTable covers the whole table even if it is given a partition. With NOSCAN it has nothing to find, since
// every statement takes the sizes from the files, nor in a Delta table, whose log has the rest too.
func (s *Statement) analyzeTable(ctx context.Context, t *warehouse.Table, n *unresolved.Analyze) error {
	if t.Kind == warehouse.View {
		return types.ErrorClass("UNSUPPORTED_FEATURE.ANALYZE_VIEW").Errorf("%s is a view, which has no statistics", t.Name)
	} else if err := checkColumns(t, n.Columns, errNoColumn); err != nil {
		return err
	} else if _, err := s.resolvePartition(ctx, t, n.Partition); err != nil || n.NoScan || t.Format == warehouse.DeltaFormat {
		return err
	}
	columns := slices.DeleteFunc(t.Schema(), func(f types.Field) bool {
		asked := slices.ContainsFunc(n.Columns, func(name string) bool { return types.Schema{f}.Index(name) == 0 })
		return !asked && !n.AllColumns || f.Type.IsNested() || f.Type == types.Null
	})
	found, err := s.measure(ctx, t, columns)
	if err != nil {
		return err
	}
	return s.warehouse.Alter(ctx, t.Name, func(t *warehouse.Table) error {
		if t.Statistics != nil && t.Statistics.Files == found.Files {
			for name, earlier := range t.Statistics.Columns {
				if _, renewed := found.Columns[name]; !renewed {
					found.Columns[name] = earlier
				}
			}
		}
		t.Statistics = found
		return nil
	})
}

// measuresOf returns what is asked of a column: its values, distinct values, mean and greatest length, and bounds.
func measuresOf(column types.Field) []unresolved.Expr {
	call, value := unresolved.Apply, unresolved.Column(column.Name)
	as := func(t types.Type, e unresolved.Expr) unresolved.Expr { return &unresolved.Cast{Input: e, To: t} }
	measures := []unresolved.Expr{call("count", value), call("approx_count_distinct", value)}
	if layout := vector.LayoutOf(column.Type); layout != vector.Views {
		width := unresolved.Integer(types.BigInt, int64(layout.Width()))
		return append(measures, width, width, as(types.String, call("min", value)), as(types.String, call("max", value)))
	}
	length, zero := call("length", value), unresolved.Integer(types.BigInt, 0)
	return append(measures, as(types.BigInt, call("coalesce", call("ceil", call("avg", length)), zero)),
		call("coalesce", call("max", length), zero), unresolved.Text(""), unresolved.Text(""))
}

func (s *Statement) measure(ctx context.Context, t *warehouse.Table, columns types.Schema) (*warehouse.Statistics, error) {
	source, err := s.openTable(ctx, t, false)
	if err != nil {
		return nil, err
	}
	query := &unresolved.Select{From: &unresolved.Source{Source: source}}
	query.Items = append(query.Items, unresolved.Apply("count", unresolved.Integer(types.Int, 1)))
	for _, column := range columns {
		query.Items = append(query.Items, measuresOf(column)...)
	}
	plan, err := s.analyze(ctx, query)
	if err != nil {
		return nil, err
	}
	measured, err := s.collect(ctx, plan)
	if err != nil {
		return nil, err
	}
	row := measured.Columns
	found := &warehouse.Statistics{Files: storage.Fingerprint(source.Files), Rows: row[0].Integer(0),
		Columns: map[string]warehouse.ColumnStatistics{}}
	for _, file := range source.Files {
		found.Bytes += file.Size
	}
	for i, column := range columns {
		m := row[1+6*i:]
		c := warehouse.ColumnStatistics{Nulls: found.Rows - m[0].Integer(0), Distinct: min(m[1].Integer(0), m[0].Integer(0)),
			MeanLength: m[2].Integer(0), MaxLength: m[3].Integer(0)}
		if !m[4].IsNull(0) {
			c.Min, c.Max = string(m[4].Bytes(0)), string(m[5].Bytes(0))
		}
		found.Columns[column.Name] = c
	}
	return found, nil
}

func (s *Statement) estimatesOf(t *warehouse.Table) *format.Statistics {
	known := &format.Statistics{Rows: float64(t.Statistics.Rows)}
	for _, column := range t.Schema() {
		found := t.Statistics.Columns[column.Name]
		estimate := format.ColumnStatistics{Distinct: float64(found.Distinct), Nulls: float64(found.Nulls)}
		if vector.LayoutOf(column.Type) == vector.Views {
			estimate.Width = float64(found.MeanLength)
		} else if found.Min != "" {
			low, lowErr := cast.Constant(s.host.Query.Env, vector.ConstantText(types.String, found.Min), column.Type, cast.Store)
			high, highErr := cast.Constant(s.host.Query.Env, vector.ConstantText(types.String, found.Max), column.Type, cast.Store)
			if lowErr == nil && highErr == nil {
				estimate.Min, estimate.Max = low, high
			}
		}
		known.Columns = append(known.Columns, estimate)
	}
	return known
}
