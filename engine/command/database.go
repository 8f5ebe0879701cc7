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

func (s *Statement) use(n *unresolved.Use) error {
	name, err := databaseName(n.Database)
	if len(n.Database) == 1 && strings.EqualFold(name, catalogName) {
		return nil
	} else if err == nil {
		_, err = s.warehouse.Database(name)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.database = name
	}
	return err
}

func (s *Statement) createDatabase(ctx context.Context, n *unresolved.CreateDatabase) error {
	name, err := databaseName(n.Name)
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
	name, err := databaseName(n.Name)
	if err != nil {
		return err
	}
	return s.warehouse.AlterDatabase(ctx, name, func(d *warehouse.Database) { d.Comment = n.Comment })
}

func (s *Statement) alterDatabase(ctx context.Context, n *unresolved.AlterDatabase) error {
	name, err := databaseName(n.Name)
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
	name, err := databaseName(n.Name)
	if err == nil {
		err = s.warehouse.DropDatabase(ctx, name, n.Cascade)
	}
	if err == nil {
		s.uncache(func(k key) bool { return k.name.Database == name })
	}
	return forgiving(n.IfExists, warehouse.ErrNoDatabase, err)
}
