package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
)

// spelt returns a name of several parts as SQL has it.
func spelt(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = quoteName(part)
	}
	return strings.Join(quoted, ".")
}

func (s *Statement) useOutside(ctx context.Context, namespace []string) error {
	c, err := s.catalogOf(namespace)
	if len(namespace) == 1 {
		namespace = startOf(s.host.Query.Env.Settings, namespace[0])
	} else if err == nil {
		_, err = c.Properties(ctx, namespace[1:])
	}
	if err == nil {
		s.choose(current{database: s.host.Query.Database, namespace: namespace})
	}
	return err
}

func (s *Statement) createNamespace(ctx context.Context, name []string, n *unresolved.CreateDatabase) error {
	c, err := s.catalogOf(name)
	if err != nil {
		return err
	}
	properties := map[string]string{"comment": n.Comment, "location": n.Location}
	maps.DeleteFunc(properties, func(_, value string) bool { return value == "" })
	maps.Copy(properties, n.Properties)
	if n.Location != "" {
		if _, err := s.fixedPath(n.Location); err != nil {
			return err
		}
	}
	return forgiving(n.IfNotExists, warehouse.ErrDatabaseExists, c.CreateNamespace(ctx, name[1:], properties))
}

func (s *Statement) dropNamespace(ctx context.Context, name []string, n *unresolved.DropDatabase) error {
	c, err := s.catalogOf(name)
	if err != nil {
		return err
	}
	var tables []string
	if n.Cascade {
		tables, err = c.Tables(ctx, name[1:])
	}
	for _, t := range tables {
		err = cmp.Or(err, forgiving(true, warehouse.ErrNoTable, c.Drop(ctx, append(slices.Clone(name[1:]), t), false)))
	}
	if err == nil {
		err = c.DropNamespace(ctx, name[1:])
	}
	return forgiving(n.IfExists, warehouse.ErrNoDatabase, err)
}

func (s *Statement) showNamespaces(ctx context.Context, parent []string, pattern *string) (Result, error) {
	c, err := s.catalogOf(parent)
	if err != nil {
		return Result{}, err
	}
	found, err := c.Namespaces(ctx, parent[1:])
	var names []string
	for _, namespace := range found {
		names = append(names, spelt(namespace))
	}
	slices.Sort(names)
	return namesLike("namespace", names, pattern), err
}

// tablesOutside returns the names of those in a namespace, in order. The top of a catalog has none.
func (s *Statement) tablesOutside(ctx context.Context, namespace []string) ([]string, error) {
	c, err := s.catalogOf(namespace)
	if err != nil || len(namespace) == 1 {
		return nil, err
	}
	names, err := c.Tables(ctx, namespace[1:])
	slices.Sort(names)
	return names, err
}

func (s *Statement) describeNamespace(ctx context.Context, name []string, extended bool) (Result, error) {
	c, err := s.catalogOf(name)
	if err != nil {
		return Result{}, err
	}
	properties, err := c.Properties(ctx, name[1:])
	d := warehouse.Database{Comment: properties["comment"], Properties: properties}
	location := properties["location"]
	delete(properties, "comment")
	delete(properties, "location")
	return databaseRows(name[0], spelt(name[1:]), location, d, extended), err
}
