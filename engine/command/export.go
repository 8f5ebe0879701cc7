package command

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
)

func (s *Statement) insertDirectory(ctx context.Context, n *unresolved.InsertDirectory) error {
	return s.WriteFolder(ctx, n, true)
}

// WriteFolder writes the rows of a query to a folder: in place of those that are there, or else beside them.
func (s *Statement) WriteFolder(ctx context.Context, n *unresolved.InsertDirectory, overwrite bool) error {
	return s.writeFolder(ctx, n, overwrite, false)
}

func (s *Statement) writeFolder(ctx context.Context, n *unresolved.InsertDirectory, overwrite, mustBeEmpty bool) error {
	if n.Format == warehouse.DeltaFormat {
		return s.saveDelta(ctx, &unresolved.Save{
			Query: n.Query, Mode: unresolved.Overwrite, Path: n.Path, Options: n.Options, PartitionBy: n.PartitionBy,
		})
	}
	folder, err := s.fixedPath(n.Path)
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
	to := s.folderTable(t)
	to.MustBeEmpty = mustBeEmpty
	return s.store(ctx, inOrderOf(t, plan), &insertion{to: to, overwrite: overwrite})
}

func (s *Statement) copyTo(ctx context.Context, n *unresolved.CopyTo) error {
	return s.writeFile(ctx, n, true)
}

// writeFile writes one file, in the format of the name that was given, to wherever that name leads.
func (s *Statement) writeFile(ctx context.Context, n *unresolved.CopyTo, replace bool) error {
	path, err := s.fixedPath(n.Path)
	if err != nil {
		return err
	}
	file, err := s.folderAt(path)
	if err != nil {
		return err
	}
	checkVacant := func(*commit.Change) error {
		if replace {
			return nil
		}
		exists, err := file.Storage.Exists(ctx, path)
		if exists {
			return storage.ErrExists.Errorf("%s already exists; choose the mode Overwrite", path)
		}
		return err
	}
	if err := checkVacant(nil); err != nil {
		return err
	}
	to, err := write.FindDestination(file.Storage, path)
	if err != nil {
		return err
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return err
	}
	spec := write.Spec{
		Folder: write.Folder{Storage: file.Storage, Path: storage.Dir(to.Path)}, File: filepath.Base(to.Path),
		ReplacesFile: replace, Data: schemaOf(plan.Output()), KeepEmpty: true,
	}
	extension := format.ParseFileName(path).Extension
	format.WarnOfOptions(cmp.Or(n.Format, strings.TrimPrefix(extension, ".")), n.Options, s.host.Query.Warn)
	spec.Encoding, err = format.NewFileEncoding(path, n.Format, spec.Data, n.Options, s.host.Query.Env.Settings)
	if err != nil {
		return err
	} else if commit.IsReserved(spec.File) {
		return errPath.Errorf("the name %s is kept for Flint's own files", spec.File)
	}
	if !to.IsStream {
		return s.write(ctx, plan, spec, func(job *write.Job) error { return job.Commit(ctx, checkVacant) })
	}
	// The file is made whole first, so that a query that fails sends nothing.
	scratch, err := os.MkdirTemp(s.formats.TempDir, "flint-copy-*")
	if err != nil {
		return commit.WriteError(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	spec.Folder = write.Local(scratch)
	return s.write(ctx, plan, spec, func(job *write.Job) error { return job.Send(ctx, to.Path) })
}
