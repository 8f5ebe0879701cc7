package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const errPath types.ErrorClass = "INVALID_LOCATION"

// fixedPath returns the absolute path of a place to write to, or to keep a table in, if the session may reach that.
func (s *Statement) fixedPath(path string) (string, error) {
	if path == "" {
		return "", errPath.Errorf("the path is empty")
	}
	path, err := storage.Abs(storage.Clean(path))
	if err != nil {
		return "", err
	}
	if path != storage.Shown(path) {
		return "", errPath.Errorf("%s has a query or a password, so it can only be read by its path", storage.Shown(path))
	}
	_, err = s.folderAt(path)
	return path, err
}

// folderAt finds the storage of a fixed path.
func (s *Statement) folderAt(path string) (write.Folder, error) { return s.tableEnv().FolderAt(path) }

func (s *Statement) folderOf(t *warehouse.Table) (write.Folder, error) {
	return s.folderAt(s.warehouse.Location(t))
}

// folderTable takes a definition for that of a plain folder, which may be one that only this statement knows.
func (s *Statement) folderTable(t *warehouse.Table) *table.Folder {
	return &table.Folder{Env: s.tableEnv(), Warehouse: s.warehouse, Table: t}
}

// tableOf returns the table of whatever kind that has a definition.
func (s *Statement) tableOf(ctx context.Context, t *warehouse.Table) (table.Table, error) {
	if t.Format == warehouse.DeltaFormat {
		return s.openDelta(ctx, t)
	}
	return s.folderTable(t), nil
}

// inLayoutOrder returns a plan that has a table's columns, and perhaps more after them, with the partition columns last.
func inLayoutOrder(t *warehouse.Table, plan logical.Plan) logical.Plan {
	if len(t.PartitionBy) == 0 {
		return plan
	}
	columns := slices.Clone(plan.Output())
	for _, name := range t.PartitionBy {
		column := plan.Output()[indexOf(t.Columns, name)]
		columns = append(slices.DeleteFunc(columns, func(c logical.Column) bool { return c.ID == column.ID }), column)
	}
	return logical.Keep(plan, columns)
}

// forWriting is inLayoutOrder, with the rows of each partition together.
func forWriting(t *warehouse.Table, plan logical.Plan) logical.Plan {
	plan = inLayoutOrder(t, plan)
	return clustered(plan, plan.Output()[len(plan.Output())-len(t.PartitionBy):])
}

// commitRows writes a plan that is inLayoutOrder, and commits it as a part of a change.
func (s *Statement) commitRows(ctx context.Context, to table.Table, plan logical.Plan, change *table.Change) error {
	spec, err := to.Layout(ctx)
	if err != nil {
		return err
	}
	plan, err = s.withTransforms(ctx, to.Definition(), plan)
	if err != nil {
		return err
	}
	return s.write(ctx, plan, spec, func(job *write.Job) error {
		change.Job = job
		change.Read = s.read
		return to.Commit(ctx, change)
	})
}

// publish writes a plan into files of a table with a log, which a later commit is to name.
func (s *Statement) publish(ctx context.Context, plan logical.Plan, spec write.Spec) (files []write.Written, _ error) {
	err := s.write(ctx, plan, spec, func(job *write.Job) error {
		err := job.Publish(ctx)
		files = job.Files
		return err
	})
	return files, err
}

// write runs a plan into a stage, and leaves the commit to finish.
func (s *Statement) write(ctx context.Context, plan logical.Plan, spec write.Spec, finish func(*write.Job) error) error {
	spec.Zone, spec.Budget = cmp.Or(spec.Zone, s.host.Query.Env.Zone), s.budget
	spec.TempDir = s.formats.TempDir
	spec.BufferBytes = write.BufferBytes(s.budget, s.host.Cores)
	job, err := write.Begin(ctx, spec)
	if err != nil {
		return err
	}
	defer job.Close()
	err = s.host.Write(ctx, plan, job)
	if err == nil {
		err = finish(job)
	}
	if err == nil {
		s.written = new(job.Result)
	}
	return err
}

// clustered brings the rows of each partition together, so that a task writes few files at a time, in large pieces.
// It leaves rows that the query itself has arranged.
func clustered(plan logical.Plan, keys []logical.Column) logical.Plan {
	below := plan
	for project, ok := below.(*logical.Project); ok; project, ok = below.(*logical.Project) {
		below = project.Input
	}
	switch below.(type) {
	case *logical.Sort, *logical.Repartition, *logical.Values:
		return plan
	}
	if len(keys) == 0 {
		return plan
	}
	spread := &logical.Repartition{Kind: logical.Rebalance, Input: plan}
	for _, key := range logical.Refs(keys) {
		spread.Keys = append(spread.Keys, logical.SortKey{Expr: key})
	}
	return spread
}

// checkReplaceable refuses to empty a folder that holds the warehouse or the working directory, which is never meant.
func (s *Statement) checkReplaceable(folder string) error {
	if storage.IsURL(folder) && storage.Dir(folder) == folder {
		return errPath.Errorf("overwriting %s would delete all that is in the bucket; name a folder in it", folder)
	}
	if warehouse.Contains(folder, s.warehouse.Root) || warehouse.Contains(folder, ".") {
		return errPath.Errorf("overwriting %s would delete the warehouse, or all of the working directory", folder)
	}
	return nil
}

// isGlob reports whether a path stands for the files that match it, rather than for itself.
func isGlob(ctx context.Context, folder write.Folder) bool {
	if !storage.HasWildcards(folder.Path) {
		return false
	}
	exists, _ := folder.Storage.Exists(ctx, folder.Path) // a failure comes again when the path is used
	return !exists
}
