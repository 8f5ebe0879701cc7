package table

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// Folder is a Table whose rows are those of the files in a folder. One with no name is known only to its statement.
type Folder struct {
	Env
	Warehouse warehouse.Warehouse
	Table     *warehouse.Table
	// Defers is that of a folder.Request.
	Defers bool
	// MustBeEmpty refuses a commit if another write has filled the folder meanwhile.
	MustBeEmpty bool
}

// Definition implements Table.
func (f *Folder) Definition() *warehouse.Table { return f.Table }

func (f *Folder) isNamed() bool { return f.Table.Name != warehouse.Name{} }

func (f *Folder) folder() (write.Folder, error) { return f.FolderAt(f.Warehouse.Location(f.Table)) }

// Scan lists the files.
func (f *Folder) Scan(ctx context.Context) (*folder.Source, error) {
	t := f.Table
	source, err := f.Files.Open(ctx, folder.Request{
		Format: t.Format, Paths: []string{f.Warehouse.Location(t)}, Options: t.Options, Schema: t.Schema(),
		Partitions: append([]string{}, t.PartitionBy...), Settings: f.Settings, Warn: f.Warn, Defers: f.Defers,
	})
	if err != nil {
		return nil, err
	}
	source.Spec.Name = t.Format + " " + t.Name.Database + "." + t.Name.Table
	return source, nil
}

// Layout implements Table. Its Folder is set even if the options are at fault.
func (f *Folder) Layout(context.Context) (write.Spec, error) {
	t := f.Table
	place, err := f.folder()
	if err != nil {
		return write.Spec{}, err
	}
	options := format.NewOptions(t.Options)
	spec := write.Spec{
		Folder: place, Data: t.Data(), Partitions: t.Partitions(),
		Recipe:     write.Recipe{Format: t.Format, Options: t.Options},
		MaxRecords: options.Int("maxRecordsPerFile", conf.MaxRecordsPerFile.Get(f.Settings)),
		KeepEmpty:  !f.isNamed(), MarksSuccess: !f.isNamed(),
	}
	format.WarnOfOptions(t.Format, t.Options, f.Warn)
	// A table's folders are named in the session's zone, as they are read.
	if zone, err := calendar.LoadLocation(options.Text("timeZone", "")); err == nil && options.Has("timeZone") && !f.isNamed() {
		spec.Zone = zone
		spec.Recipe.Zone = options.Text("timeZone", "")
	}
	spec.Encoding, err = format.NewEncoding(t.Format, spec.Data, t.Options, f.Settings)
	return spec, cmp.Or(err, options.Err())
}

// Commit implements Table, for a change that has a Job.
func (f *Folder) Commit(ctx context.Context, c *Change) error {
	place := c.Job.Folder
	return c.Job.Commit(ctx, func(files *commit.Change) error {
		if err := f.checkUnchanged(ctx, place); err != nil {
			return err
		}
		if f.MustBeEmpty {
			return checkEmpty(ctx, place)
		}
		if c.Replaces == ReplaceNone {
			return Reads(c.Read).checkAppend(ctx, place)
		}
		if place.Storage.HasIcebergTable(ctx, place.Path) {
			return storage.ErrIcebergTable.Errorf("%s is an Iceberg table, which plain files cannot replace; write to it through its catalog", place.Path)
		}
		if err := f.removeReplaced(ctx, c, files); err != nil {
			return err
		}
		return Reads(c.Read).CheckOverwrite(ctx, place, files)
	})
}

func (f *Folder) checkUnchanged(ctx context.Context, place write.Folder) error {
	if f.isNamed() {
		if err := f.Warehouse.CheckUnchanged(f.Table); err != nil {
			return err
		}
	}
	log, err := place.Storage.List(ctx, store.Query{Folder: place.Path, Prefix: storage.DeltaLog})
	if len(log) > 0 {
		return storage.ErrDeltaTable.Errorf("%s is a Delta table, which takes no plain files; write to delta.`%[1]s`", place.Path)
	}
	if errors.Is(err, store.ErrDenied) { // a writer need not be allowed to list
		return nil
	}
	return err
}

// FolderExists returns the error of a write to a folder that was to be new.
func FolderExists(path string) error {
	return storage.ErrExists.Errorf("%s already exists; choose the mode Overwrite or Append", path)
}

func checkEmpty(ctx context.Context, place write.Folder) error {
	taken, _, err := place.Contents(ctx, "")
	if len(taken) > 0 {
		return FolderExists(place.Path)
	}
	return err
}

// Partitions returns those that have some name=value folders.
func (f *Folder) Partitions(ctx context.Context, within []string) ([]write.Partition, error) {
	place, err := f.folder()
	if err != nil {
		return nil, err
	}
	all, err := write.Partitions(ctx, f.Env.Env, place, f.Table.Partitions())
	return slices.DeleteFunc(all, func(p write.Partition) bool { return !p.Matches(within) }), err
}

func (f *Folder) removeReplaced(ctx context.Context, c *Change, files *commit.Change) error {
	if c.Replaces == ReplaceAll && len(c.Within) == 0 {
		return write.Clear(ctx, files, c.Job.Folder, "", true)
	}
	existing, err := f.Partitions(ctx, c.Within)
	if c.Replaces == ReplaceWritten {
		written := foldersOf(files.Add)
		existing = slices.DeleteFunc(existing, func(p write.Partition) bool { return !written[p.Name] })
	}
	for _, p := range existing {
		err = cmp.Or(err, write.Clear(ctx, files, c.Job.Folder, p.Path, false))
	}
	return err
}

func foldersOf(moves []commit.Move) map[string]bool {
	folders := map[string]bool{}
	for _, move := range moves {
		folders[filepath.Dir(move.To)] = true
	}
	return folders
}
