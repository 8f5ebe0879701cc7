package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// save writes a table, a folder or, given a path with no format, a single file.
func (s *Statement) save(ctx context.Context, n *unresolved.Save) error {
	if n.Format == jdbc.Format {
		return s.saveJDBC(ctx, n)
	}
	if name := s.savedIceberg(n); name != nil {
		return s.saveIceberg(ctx, name, n)
	}
	if n.Format == warehouse.IcebergFormat {
		return needsCatalog()
	}
	if n.Table != nil {
		return s.saveAsTable(ctx, n)
	}
	if n.Format == warehouse.DeltaFormat {
		return s.saveDelta(ctx, n)
	}
	if n.Format == "" {
		return s.writeFile(ctx, &unresolved.CopyTo{Query: n.Query, Path: n.Path, Options: n.Options}, n.Mode == unresolved.Overwrite)
	}
	err := s.saveFolder(ctx, n)
	return forgiving(n.Mode == unresolved.Ignore, storage.ErrExists, err)
}

func (s *Statement) saveFolder(ctx context.Context, n *unresolved.Save) error {
	path, err := s.fixedPath(n.Path)
	if err != nil {
		return err
	}
	folder, err := s.folderAt(path)
	if err != nil {
		return err
	}
	mustBeEmpty := n.Mode == unresolved.ErrorIfExists || n.Mode == unresolved.Ignore
	if mustBeEmpty {
		exists, err := folder.Storage.Exists(ctx, path)
		if err != nil {
			return err
		}
		if exists {
			return table.FolderExists(path)
		}
	}
	to := &unresolved.InsertDirectory{Path: path, Format: n.Format, Options: n.Options, PartitionBy: n.PartitionBy, Query: n.Query}
	return s.writeFolder(ctx, to, n.Mode == unresolved.Overwrite, mustBeEmpty)
}

func (s *Statement) saveAsTable(ctx context.Context, n *unresolved.Save) error {
	if s.savesDelta(ctx, n) {
		return s.saveDelta(ctx, n)
	}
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
