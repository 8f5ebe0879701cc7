package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

func (s *Statement) describe(ctx context.Context, n *unresolved.Describe) (Result, error) {
	switch n.Kind {
	case unresolved.DescribeDatabase:
		return s.describeDatabase(ctx, n)
	case unresolved.DescribeFunction:
		return Result{}, types.InternalError.Errorf("DESCRIBE FUNCTION is not a statement about tables")
	case unresolved.DescribeQuery:
		plan, err := s.analyze(ctx, n.Query)
		if err != nil {
			return Result{}, err
		}
		return s.describeTable(&warehouse.Table{Columns: warehouse.ColumnsOf(schemaOf(plan.Output()))}, false), nil
	}
	t, err := s.findAny(ctx, n.Name)
	if err != nil {
		return Result{}, err
	}
	if t.Statistics != nil && n.Extended {
		if source, err := s.openTable(ctx, t, false); err != nil || source.Known == nil {
			t.Statistics = nil
		}
	}
	if n.Column != nil {
		return describeColumn(t, strings.Join(n.Column, "."), n.Extended)
	} else if n.Partition != nil {
		if found, err := s.showPartitions(ctx, t, n.Partition); err != nil || found.Rows.Len == 0 {
			return Result{}, cmp.Or(err, errNoPartition.Errorf("%s has no such partition", t.Name))
		}
	}
	return s.describeTable(t, n.Extended && (t.Kind != warehouse.View || !isTemporary(t.Name))), nil
}

func fileURL(path string) string {
	if storage.IsURL(path) {
		return path
	}
	absolute, _ := filepath.Abs(path)
	return "file:" + filepath.ToSlash(absolute)
}

func joinPairs(pairs map[string]string, layout string) string {
	var joined []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		joined = append(joined, fmt.Sprintf(layout, key, redact.Value(key, pairs[key])))
	}
	return strings.Join(joined, ", ")
}

func (s *Statement) describeDatabase(ctx context.Context, n *unresolved.Describe) (Result, error) {
	if outside := s.namespaceOf(n.Name); outside != nil {
		return s.describeNamespace(ctx, outside, n.Extended)
	}
	name, err := databaseName(n.Name)
	if err != nil {
		return Result{}, err
	}
	d, err := s.warehouse.Database(name)
	d.Comment += when(name == warehouse.DefaultDatabase, "default database")
	return databaseRows(catalogName, name, fileURL(s.warehouse.DatabaseFolder(name)), d, n.Extended), err
}

func databaseRows(catalog, name, location string, d warehouse.Database, extended bool) Result {
	r := listing("info_name", "info_value")
	r.add("Catalog Name", catalog)
	r.add("Namespace Name", name)
	r.add("Comment", d.Comment)
	r.add("Location", location)
	if extended {
		r.add("Properties", when(len(d.Properties) > 0, "("+joinPairs(d.Properties, "(%s,%s)")+")"))
	}
	return r
}

func (s *Statement) describeTable(t *warehouse.Table, extended bool) Result {
	r := listing("col_name", "data_type", "comment")
	addColumns := func(columns []warehouse.Column) {
		for _, c := range columns {
			r.add(c.Name, c.DeclaredType(), cmp.Or(c.Comment, null))
		}
	}
	if addColumns(t.Columns); len(t.PartitionBy) > 0 {
		r.add("# Partition Information", "", "")
		r.add("# col_name", "data_type", "comment")
		for _, name := range t.PartitionBy {
			at := indexOf(t.Columns, name)
			addColumns(t.Columns[at : at+1])
		}
	}
	for i, by := range t.Transforms {
		if i == 0 {
			r.add("", "", "")
			r.add("# Partitioning", "", "")
		}
		r.add(fmt.Sprint("Part ", i), by.SQL(spelt(by.Column)), "")
	}
	if extended {
		r.add("", "", "")
		r.add("# Detailed Table Information", "", "")
		for _, detail := range s.details(t) {
			if detail[1] != "" {
				r.add(detail[0], detail[1], "")
			}
		}
	}
	for i, c := range slices.DeleteFunc(slices.Clone(t.Columns), func(c warehouse.Column) bool { return c.Default == "" }) {
		if i == 0 {
			r.add("", "", "")
			r.add("# Column Default Values", "", "")
		}
		r.add(c.Name, c.DeclaredType(), c.Default)
	}
	return r
}

func (s *Statement) details(t *warehouse.Table) [][2]string {
	bracketed := func(pairs map[string]string) string { return when(len(pairs) > 0, "["+joinPairs(pairs, "%s=%s")+"]") }
	catalog, database := catalogName, t.Name.Database
	if t.Outside != nil {
		catalog = t.Outside[0]
		database = spelt(t.Outside[1 : len(t.Outside)-1])
	}
	details := [][2]string{
		{"Catalog", catalog}, {"Database", database}, {"Table", t.Name.Table}, {"Type", strings.ToUpper(string(t.Kind))},
		{"Provider", t.Format}, {"Comment", t.Comment}, {"Table Properties", bracketed(t.Properties)},
	}
	if t.Kind == warehouse.View {
		return append(details, [2]string{"View Text", redact.URLs(t.Query.Text)},
			[2]string{"View Schema Mode", strings.ToUpper(string(schemaModeOf(t)))},
			[2]string{"View Catalog and Namespace", catalogName + "." + t.Query.Database})
	} else if t.Statistics != nil {
		details = append(details, [2]string{"Statistics", fmt.Sprintf("%d bytes, %d rows", t.Statistics.Bytes, t.Statistics.Rows)})
	}
	return append(details, [2]string{"Location", fileURL(s.warehouse.Location(t))}, [2]string{"Storage Properties", bracketed(t.Options)})
}

func describeColumn(t *warehouse.Table, name string, extended bool) (Result, error) {
	if err := checkColumns(t, []string{name}, errNoColumn); err != nil {
		return Result{}, err
	}
	const unknown = "NULL"
	c, r := t.Columns[indexOf(t.Columns, name)], listing("info_name", "info_value")
	r.add("col_name", c.Name)
	r.add("data_type", c.DeclaredType())
	if r.add("comment", cmp.Or(c.Comment, unknown)); !extended {
		return r, nil
	}
	var found warehouse.ColumnStatistics
	var known bool
	if t.Statistics != nil {
		found, known = t.Statistics.Columns[c.Name]
	}
	count := func(n int64) string { return cmp.Or(when(known, strconv.FormatInt(n, 10)), unknown) }
	r.add("min", cmp.Or(found.Min, unknown))
	r.add("max", cmp.Or(found.Max, unknown))
	r.add("num_nulls", count(found.Nulls))
	r.add("distinct_count", count(found.Distinct))
	r.add("avg_col_len", count(found.MeanLength))
	r.add("max_col_len", count(found.MaxLength))
	r.add("histogram", unknown)
	return r, nil
}
