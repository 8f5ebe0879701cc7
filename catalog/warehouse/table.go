package warehouse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// ErrConflict is raised when going on would undo, or spoil, what another statement did meanwhile.
const ErrConflict types.ErrorClass = "CONCURRENT_MODIFICATION"

const errOccupied types.ErrorClass = "LOCATION_ALREADY_EXISTS"

func (w Warehouse) folder(name Name) string {
	return filepath.Join(w.DatabaseFolder(name.Database), name.Table)
}

func (w Warehouse) allowTable(name Name) error {
	return cmp.Or(w.allow(w.folder(name)), w.allow(filepath.Join(w.folder(name), tableFile)))
}

// Location returns where a table's data is.
func (w Warehouse) Location(t *Table) string { return cmp.Or(t.Location, w.folder(t.Name)) }

func noTable(name Name) error { return ErrNoTable.Errorf("there is no table or view %s", name) }

// read takes no lock. It returns nil if there is no such table.
func (w Warehouse) read(name Name) (*Table, error) {
	return readFrom(filepath.Join(w.folder(name), tableFile), name)
}

func readFrom(path string, name Name) (*Table, error) {
	t := &Table{Name: name}
	if found, err := load(path, t); !found {
		return nil, err
	}
	if !t.isSound() {
		return nil, errDamaged.Errorf("%s is damaged: it describes neither a table nor a view", path)
	}
	return t, nil
}

// withTable calls f with a table's definition while its folder is locked.
func (w Warehouse) withTable(ctx context.Context, name Name, lock locker, f func(*Table) error) error {
	if !isValid(name.Database) || !isValid(name.Table) || w.allowTable(name) != nil {
		return noTable(name)
	}
	if info, err := os.Stat(w.folder(name)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return noTable(name)
	}
	release, err := lock(ctx, w.folder(name))
	if errors.Is(err, fs.ErrNotExist) {
		return noTable(name)
	}
	if err != nil {
		return commit.WriteError(err)
	}
	defer release()
	path, err := commit.Locate(w.folder(name), tableFile)
	if err != nil {
		return commit.WriteError(err)
	}
	t, err := readFrom(path, name)
	if t == nil {
		return cmp.Or(err, noTable(name))
	}
	return f(t)
}

// Read calls f with a table or view, and keeps it as it is meanwhile, so that f can list files that match the
// definition. If there is none, it returns ErrNoTable.
func (w Warehouse) Read(ctx context.Context, name Name, f func(*Table) error) error {
	return w.withTable(ctx, name, commit.Hold, f)
}

// Table returns a table or view, or ErrNoTable.
func (w Warehouse) Table(ctx context.Context, name Name) (found *Table, err error) {
	err = w.Read(ctx, name, func(t *Table) error {
		found = t
		return nil
	})
	return found, err
}

// Tables returns the tables and views of a database, by name. One that cannot be read has no more than its name.
func (w Warehouse) Tables(ctx context.Context, database string) (tables []*Table, err error) {
	if _, err := w.Database(database); err != nil {
		return nil, err
	}
	names, err := w.subfolders(w.DatabaseFolder(database), "")
	for _, name := range names {
		if t, err := w.Table(ctx, Name{database, name}); !errors.Is(err, ErrNoTable) {
			tables = append(tables, cmp.Or(t, &Table{Name: Name{database, name}}))
		}
	}
	return tables, cmp.Or(err, ctx.Err())
}

// CheckNew returns an error unless a table could be given a name, if no other had it.
func (w Warehouse) CheckNew(name Name) error {
	_, err := w.Database(name.Database)
	return cmp.Or(err, checkName(name.Table), w.allowTable(name))
}

// Create stores a definition, with no data. If the name is taken, replace says whether to go on.
func (w Warehouse) Create(ctx context.Context, t *Table, replace func(old *Table) error) error {
	if err := w.CheckNew(t.Name); err != nil {
		return err
	}
	stage, err := commit.Begin(ctx, w.folder(t.Name))
	if err != nil {
		return err
	}
	defer stage.Close()
	return w.CreateWith(ctx, t, replace, stage, stage.Commit)
}

// CreateWith is Create as a part of a commit, which run makes, of a stage in the table's folder.
func (w Warehouse) CreateWith(ctx context.Context, t *Table, replace func(old *Table) error, stage *commit.Stage,
	run func(context.Context, func(*commit.Change) error) error) error {
	release, err := w.enterDatabase(ctx, t.Name.Database, commit.Share)
	if err != nil {
		return err
	}
	defer release()
	return run(ctx, func(change *commit.Change) error {
		if err := w.makeRoom(ctx, t, replace, change); err != nil {
			return err
		}
		t.Version = formatVersion
		return store(stage, change, tableFile, *t)
	})
}

// makeRoom removes the data of a managed table that is replaced, and refuses to adopt files that are nobody's.
func (w Warehouse) makeRoom(ctx context.Context, t *Table, replace func(old *Table) error, change *commit.Change) error {
	folder := w.folder(t.Name)
	old, err := w.read(t.Name)
	if old != nil {
		err = replace(old)
	}
	switch {
	case err != nil:
		return err
	case old != nil && old.Kind == Managed && t.Kind == External && Contains(folder, t.Location):
		return errOccupied.Errorf("%s would be deleted with the table that is replaced", t.Location)
	case old != nil && old.Kind == Managed:
		return write.Clear(ctx, change, write.Local(folder), "", true)
	case t.Kind != Managed:
		return nil
	}
	strays, _, err := write.Local(folder).Contents(ctx, "")
	if len(strays) > 0 {
		return errOccupied.Errorf("%s already holds files; remove them, or give it as the table's LOCATION", folder)
	}
	return err
}

// Contains reports whether a path is a folder or lies inside it, after following links.
func Contains(folder, path string) bool {
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	path, _ = filepath.Abs(path)
	for {
		if inner, err := os.Stat(path); err == nil && os.SameFile(outer, inner) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}

// Alter changes a definition, as it is at that moment.
func (w Warehouse) Alter(ctx context.Context, name Name, edit func(*Table) error) error {
	return w.AlterWith(ctx, name, func(t *Table, _ *commit.Stage, _ *commit.Change) error { return edit(t) })
}

// AlterWith is Alter, where the edit may also change the files in the table's own folder, in the same commit.
func (w Warehouse) AlterWith(ctx context.Context, name Name, edit func(*Table, *commit.Stage, *commit.Change) error) error {
	if _, err := w.Table(ctx, name); err != nil {
		return err
	}
	return commit.Do(ctx, w.folder(name), func(stage *commit.Stage, change *commit.Change) error {
		t, err := w.read(name)
		if t == nil {
			return cmp.Or(err, noTable(name))
		}
		if err := edit(t, stage, change); err != nil {
			return err
		}
		return store(stage, change, tableFile, *t)
	})
}

// CheckUnchanged returns an error if files that were written for a table no longer suit it. It takes no lock, so it
// serves inside a commit.
func (w Warehouse) CheckUnchanged(t *Table) error {
	now, err := w.read(t.Name)
	if err == nil && (now == nil || now.Format != t.Format || now.Location != t.Location ||
		!now.Data().Equal(t.Data()) || !now.Partitions().Equal(t.Partitions())) {
		return ErrConflict.Errorf("%s was altered or dropped during the statement, which changed nothing", t.Name)
	}
	return err
}

// Drop removes a table or a view, unless check refuses. A managed table goes even if its last commit cannot be
// completed, as on a full disk.
func (w Warehouse) Drop(ctx context.Context, name Name, check func(*Table) error) error {
	var unfinished error
	lock := func(ctx context.Context, folder string) (func(), error) {
		release, err := commit.Lock(ctx, folder)
		if err == nil || errors.Is(err, commit.ErrLocked) {
			return release, err
		}
		unfinished = commit.WriteError(err)
		return commit.Seize(ctx, folder)
	}
	return w.withTable(ctx, name, lock, func(t *Table) error {
		if err := check(t); err != nil {
			return err
		}
		if t.Kind == Managed {
			return commit.Discard(ctx, w.folder(name))
		}
		if unfinished != nil {
			return unfinished
		}
		return removeDefinition(w.folder(name), tableFile)
	})
}

// Rename moves a table or a view, with the data of a managed table, unless check refuses.
func (w Warehouse) Rename(ctx context.Context, from, to Name, check func(*Table) error) error {
	if err := w.CheckNew(to); err != nil {
		return err
	}
	exists := ErrTableExists.Errorf("the table or view %s already exists", to)
	if _, err := w.Table(ctx, to); !errors.Is(err, ErrNoTable) {
		return cmp.Or(err, exists)
	}
	release, err := w.enterDatabase(ctx, to.Database, commit.Share)
	if err != nil {
		return err
	}
	defer release()
	return w.withTable(ctx, from, commit.Lock, func(t *Table) error {
		if err := check(t); err != nil {
			return err
		}
		if t.Kind != Managed && t.Location != "" && Contains(w.folder(from), t.Location) {
			return types.UnsupportedFeature.Errorf("%s cannot be renamed, since its data would move with it", from)
		}
		err := commit.MoveFolder(ctx, w.folder(from), w.folder(to))
		if errors.Is(err, fs.ErrExist) {
			return errOccupied.Errorf("%s is in the way of %s", w.folder(to), to)
		}
		return commit.WriteError(err)
	})
}
