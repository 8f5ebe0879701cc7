package tables

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (s *Statement) save(ctx context.Context, n *unresolved.Save) error {
	if n.Table != nil {
		return s.saveAsTable(ctx, n)
	}
	folder, err := localPath(n.Path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(folder); err == nil && n.Mode == unresolved.Ignore {
		return nil
	} else if err == nil && n.Mode == unresolved.ErrorIfExists {
		return types.ErrorClass("PATH_ALREADY_EXISTS").Errorf("%s already exists; choose the mode Overwrite or Append", folder)
	}
	to := &unresolved.InsertDirectory{
		Path: folder, Format: cmp.Or(n.Format, "parquet"), Options: n.Options, PartitionBy: n.PartitionBy, Query: n.Query,
	}
	return s.WriteFolder(ctx, to, n.Mode == unresolved.Overwrite)
}

func (s *Statement) saveAsTable(ctx context.Context, n *unresolved.Save) error {
	err := s.createTable(ctx, &unresolved.CreateTable{
		Name: n.Table, Replace: n.Mode == unresolved.Overwrite, IfNotExists: n.Mode == unresolved.Ignore,
		Format: n.Format, Options: n.Options, PartitionBy: n.PartitionBy, Query: n.Query,
	})
	if n.Mode != unresolved.Append || !errors.Is(err, warehouse.ErrTableExists) {
		return err
	}
	name, err := qualify(n.Table, s.host.Query.Database)
	if err != nil {
		return err
	}
	t, err := s.findTable(ctx, partsOf(name))
	if err != nil {
		return err
	}
	if cmp.Or(n.Format, t.Format) != t.Format || n.PartitionBy != nil && !slices.EqualFunc(n.PartitionBy, t.PartitionBy, strings.EqualFold) {
		return types.ErrorClass("INCOMPATIBLE_DATA_FOR_TABLE").Errorf("%s is stored as %s and partitioned by %v, which the writer contradicts",
			name, t.Format, t.PartitionBy)
	}
	return s.insert(ctx, &unresolved.Insert{Table: partsOf(name), ByName: true, Query: n.Query})
}
