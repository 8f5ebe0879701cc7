package command

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (s *Statement) use(ctx context.Context, n *unresolved.Use) error {
	in := s.current()
	if len(n.Database) == 1 && strings.EqualFold(n.Database[0], catalogName) {
		if in.namespace != nil {
			s.choose(current{database: warehouse.DefaultDatabase})
		}
		return nil
	}
	if n.IsCatalog && s.catalogCalled(n.Database[0]) == "" {
		return noCatalog(n.Database[0])
	}
	outside := s.outsideNamespace(n.Database, in)
	if n.IsNamespace {
		outside = s.namespaceOf(n.Database)
	}
	if outside != nil {
		return s.useOutside(ctx, outside)
	}
	name, err := databaseName(n.Database)
	if err == nil {
		_, err = s.warehouse.Database(name)
	}
	if err == nil {
		s.choose(current{database: name})
	}
	return err
}

func (s *Statement) createDatabase(ctx context.Context, n *unresolved.CreateDatabase) error {
	if outside := s.namespaceOf(n.Name); outside != nil {
		return s.createNamespace(ctx, outside, n)
	}
	name, err := s.ownDatabase(n.Name)
	switch {
	case err != nil:
		return err
	case name == globalDatabase:
		return warehouse.ErrDatabaseExists.Errorf("the name %s is kept for global temporary views", name)
	case n.Location != "":
		return types.UnsupportedFeature.Errorf("a database lies in the warehouse; give a LOCATION to its tables instead")
	}
	err = s.warehouse.CreateDatabase(ctx, name, warehouse.Database{Comment: n.Comment, Properties: n.Properties})
	return forgiving(n.IfNotExists, warehouse.ErrDatabaseExists, err)
}

func (s *Statement) commentOnDatabase(ctx context.Context, n *unresolved.CommentOnDatabase) error {
	name, err := s.ownDatabase(n.Name)
	if err != nil {
		return err
	}
	return s.warehouse.AlterDatabase(ctx, name, func(d *warehouse.Database) { d.Comment = n.Comment })
}

func (s *Statement) alterDatabase(ctx context.Context, n *unresolved.AlterDatabase) error {
	name, err := s.ownDatabase(n.Name)
	if err != nil {
		return err
	}
	return s.warehouse.AlterDatabase(ctx, name, func(d *warehouse.Database) {
		properties := map[string]string{}
		maps.Copy(properties, d.Properties)
		maps.Copy(properties, n.Set)
		maps.DeleteFunc(properties, func(key, _ string) bool { return slices.Contains(n.Unset, key) })
		d.Properties = properties
	})
}

func (s *Statement) dropDatabase(ctx context.Context, n *unresolved.DropDatabase) error {
	if outside := s.namespaceOf(n.Name); outside != nil {
		return s.dropNamespace(ctx, outside, n)
	}
	name, err := s.ownDatabase(n.Name)
	if err == nil {
		err = s.warehouse.DropDatabase(ctx, name, n.Cascade)
	}
	if err == nil {
		s.uncache(func(k key) bool { return k.name.Database == name })
	}
	return forgiving(n.IfExists, warehouse.ErrNoDatabase, err)
}
