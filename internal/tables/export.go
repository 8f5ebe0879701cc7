package tables

import (
	"context"
	"path/filepath"

	"github.com/flint/flint/catalog/commit"
	"github.com/flint/flint/catalog/formats"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/catalog/write"
	"github.com/flint/flint/logical/unresolved"
)

func (s *Statement) insertDirectory(ctx context.Context, n *unresolved.InsertDirectory) error {
	return s.WriteFolder(ctx, n, true)
}

// WriteFolder writes the rows of a query to a folder: in place of those that are there, or else beside them.
func (s *Statement) WriteFolder(ctx context.Context, n *unresolved.InsertDirectory, overwrite bool) error {
	folder, err := localPath(n.Path)
	if err != nil {
		return err
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return err
	}
	t := &warehouse.Table{Format: n.Format, Options: n.Options, Location: folder, Columns: warehouse.ColumnsOf(schemaOf(plan.Output()))}
	if len(n.PartitionBy) > 0 {
		if err := arrange(t, n.PartitionBy); err != nil {
			return err
		}
	}
	return s.store(ctx, inOrderOf(t, plan), &insertion{table: t, overwrite: overwrite})
}

func (s *Statement) copyTo(ctx context.Context, n *unresolved.CopyTo) error {
	path, err := localPath(n.Path)
	if err != nil {
		return err
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return err
	}
	spec := write.Spec{Folder: filepath.Dir(path), File: filepath.Base(path), Data: schemaOf(plan.Output()), KeepEmpty: true}
	spec.Encoding, err = formats.NewFileEncoding(path, n.Format, spec.Data, n.Options, s.host.Query.Env.Settings)
	if err != nil {
		return err
	} else if commit.IsReserved(spec.File) {
		return errPath.Errorf("the name %s is kept for Flint's own files", spec.File)
	}
	return s.write(ctx, plan, spec, func(job *write.Job) error {
		return job.Commit(ctx, func(*commit.Change) error { return nil })
	})
}
