package command

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// null stands for NULL among the cells of a listing.
const null = "\x00"

// listing returns a result with no rows yet, whose columns are strings but for isTemporary and ordinal_position.
func listing(names ...string) Result {
	r := Result{Rows: &vector.Batch{}}
	for _, name := range names {
		t := types.String
		switch name {
		case "isTemporary":
			t = types.Boolean
		case "ordinal_position":
			t = types.Int
		}
		r.Schema, r.Rows.Columns = append(r.Schema, types.Field{Name: name, Type: t}), append(r.Rows.Columns, vector.New(t))
	}
	return r
}

func (r Result) add(cells ...string) {
	for i, cell := range cells {
		if column := r.Rows.Columns[i]; column.Type == types.Boolean {
			vector.AppendValue(column, cell == "true")
		} else if column.Type == types.Int {
			number, _ := strconv.ParseInt(cell, 10, 32) // the caller has written it
			vector.AppendValue(column, int32(number))
		} else if cell == null {
			column.AppendNulls(1)
		} else {
			column.AppendString(cell)
		}
	}
	r.Rows.Len++
}

// Matcher returns the test of a SHOW statement's pattern, in which * is any text and | parts the choices. With no
// pattern, every name passes.
func Matcher(pattern *string) func(name string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	var choices []*regexp.Regexp
	for choice := range strings.SplitSeq(strings.TrimSpace(*pattern), "|") {
		if compiled, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(choice, "*", ".*") + ")$"); err == nil {
			choices = append(choices, compiled)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(choices, func(choice *regexp.Regexp) bool { return choice.MatchString(name) })
	}
}

func namesLike(column string, names []string, pattern *string) Result {
	r, matches := listing(column), Matcher(pattern)
	for _, name := range names {
		if matches(name) {
			r.add(name)
		}
	}
	return r
}

func (s *Statement) databaseOr(parts []string) (string, error) {
	if parts == nil {
		return s.host.Query.Database, nil
	}
	return databaseName(parts)
}

func (s *Statement) show(ctx context.Context, n *unresolved.Show) (Result, error) {
	switch n.Kind {
	case unresolved.ShowCatalogs:
		return namesLike("catalog", slices.Sorted(slices.Values(append(conf.Catalogs(s.host.Query.Env.Settings), catalogName))), n.Pattern), nil
	case unresolved.ShowDatabases:
		return s.showDatabases(ctx, n)
	case unresolved.ShowCurrentDatabase:
		r := listing("catalog", "namespace")
		if outside := s.host.Query.Namespace; outside != nil {
			r.add(outside[0], spelt(outside[1:]))
		} else {
			r.add(catalogName, s.host.Query.Database)
		}
		return r, nil
	case unresolved.ShowTables, unresolved.ShowViews:
		return s.showTables(ctx, n)
	case unresolved.ShowFunctions:
		return Result{}, types.InternalError.Errorf("SHOW FUNCTIONS is not a statement about tables")
	}
	t, err := s.findAny(ctx, n.Name)
	if err != nil {
		return Result{}, err
	}
	switch n.Kind {
	case unresolved.ShowPartitions:
		return s.showPartitions(ctx, t, n.Partition)
	case unresolved.ShowProperties:
		return showProperties(t, n.Pattern), nil
	case unresolved.ShowCreateTable:
		return showCreate(t)
	}
	r := listing("col_name")
	for _, column := range t.Columns {
		r.add(column.Name)
	}
	return r, nil
}

func (s *Statement) showDatabases(ctx context.Context, n *unresolved.Show) (Result, error) {
	if parent := s.outsideNamespace(n.Name, s.current()); parent != nil {
		if n.Name == nil {
			parent = parent[:1]
		}
		return s.showNamespaces(ctx, parent, n.Pattern)
	}
	if n.Name == nil || len(n.Name) == 1 && strings.EqualFold(n.Name[0], catalogName) {
		names, err := s.warehouse.Databases()
		return namesLike("namespace", names, n.Pattern), err
	}
	name, err := databaseName(n.Name)
	if err == nil {
		_, err = s.warehouse.Database(name)
	}
	return listing("namespace"), err // a database holds no others
}

// storedNames returns the namespace of SHOW TABLES or SHOW VIEWS, and what that lists but for temporary views.
func (s *Statement) storedNames(ctx context.Context, n *unresolved.Show) (namespace string, names []string, err error) {
	if outside := s.outsideNamespace(n.Name, s.current()); outside != nil {
		if n.Kind == unresolved.ShowTables {
			names, err = s.tablesOutside(ctx, outside)
		}
		return spelt(outside[1:]), names, err
	}
	database, err := s.databaseOr(n.Name)
	if err != nil || database == globalDatabase {
		return database, nil, err
	}
	stored, err := s.warehouse.Tables(ctx, database)
	for _, t := range stored {
		if n.Kind == unresolved.ShowTables || t.Kind == warehouse.View {
			names = append(names, t.Name.Table)
		}
	}
	return database, names, err
}

func (s *Statement) showTables(ctx context.Context, n *unresolved.Show) (Result, error) {
	r, matches := listing("namespace", "tableName", "isTemporary"), Matcher(n.Pattern)
	if n.Kind == unresolved.ShowViews {
		r.Schema[1].Name = "viewName"
	}
	database, names, err := s.storedNames(ctx, n)
	for _, name := range names {
		if matches(name) {
			r.add(database, name, "false")
		}
	}
	for _, database := range slices.Compact([]string{database, ""}) {
		for _, name := range s.viewsIn(database) {
			if matches(name) {
				r.add(database, name, "true")
			}
		}
	}
	return r, err
}

func (s *Statement) showPartitions(ctx context.Context, t *warehouse.Table, given []unresolved.PartitionValue) (Result, error) {
	if t.Format == warehouse.IcebergFormat {
		return Result{}, errTableOperation.Errorf("the partitions of an Iceberg table are in the column partition of its listing files")
	}
	spec, err := s.resolvePartition(ctx, t, given)
	if err = cmp.Or(mustBeTable(t), mustBePartitioned(t), err); err != nil {
		return Result{}, err
	}
	list := s.folderPartitions
	if t.Format == warehouse.DeltaFormat {
		list = s.deltaPartitions
	}
	names, err := list(ctx, t, spec.folders())
	slices.Sort(names)
	return namesLike("partition", slices.Compact(names), nil), err
}

func (s *Statement) folderPartitions(ctx context.Context, t *warehouse.Table, within []string) (names []string, err error) {
	err = s.warehouse.Read(ctx, t.Name, func(t *warehouse.Table) error {
		found, err := s.folderTable(t).Partitions(ctx, within)
		for _, p := range found {
			names = append(names, filepath.ToSlash(p.Name))
		}
		return err
	})
	return names, err
}

func showProperties(t *warehouse.Table, only *string) Result {
	r := listing("key", "value")
	if only == nil {
		for _, key := range slices.Sorted(maps.Keys(t.Properties)) {
			r.add(key, redact.Value(key, t.Properties[key]))
		}
	} else if value, ok := t.Properties[*only]; ok {
		r.add(*only, redact.Value(*only, value))
	} else {
		r.add(*only, "Table "+strings.Join(nameOf(t), ".")+" does not have property: "+*only)
	}
	return r
}
