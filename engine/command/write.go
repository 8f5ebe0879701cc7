package command

import (
	"cmp"
	"context"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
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
func (s *Statement) folderAt(path string) (write.Folder, error) {
	found, err := s.formats.Find(s.host.Query.Env.Settings, path)
	return write.Folder{Storage: found, Path: path}, err
}

func (s *Statement) folderOf(t *warehouse.Table) (write.Folder, error) {
	return s.folderAt(s.warehouse.Location(t))
}

// specFor returns how rows are written to the folder of a table, which may be one that only this statement knows.
func (s *Statement) specFor(t *warehouse.Table) (write.Spec, error) {
	settings, options := s.host.Query.Env.Settings, format.NewOptions(t.Options)
	folder, err := s.folderOf(t)
	if err != nil {
		return write.Spec{}, err
	}
	spec := write.Spec{
		Folder: folder, Data: t.Data(), Partitions: t.Partitions(),
		Recipe:     write.Recipe{Format: t.Format, Options: t.Options},
		MaxRecords: options.Int("maxRecordsPerFile", conf.MaxRecordsPerFile.Get(settings)),
	}
	format.WarnOfOptions(t.Format, t.Options, s.host.Query.Warn)
	// A table's folders are named in the session's zone, as they are read.
	if zone, err := calendar.LoadLocation(options.Text("timeZone", "")); err == nil && options.Has("timeZone") && t.Name.Table == "" {
		spec.Zone, spec.Recipe.Zone = zone, options.Text("timeZone", "")
	}
	if spec.Encoding, err = format.NewEncoding(t.Format, spec.Data, t.Options, settings); err != nil {
		return spec, err
	}
	return spec, options.Err()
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
