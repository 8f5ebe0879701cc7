package warehouse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// DefaultDatabase always exists. Its tables lie directly in the warehouse.
const DefaultDatabase = "default"

// The errors of names.
const (
	ErrNoDatabase     types.ErrorClass = "SCHEMA_NOT_FOUND"
	ErrDatabaseExists types.ErrorClass = "SCHEMA_ALREADY_EXISTS"
	ErrNoTable        types.ErrorClass = "TABLE_OR_VIEW_NOT_FOUND"
	ErrTableExists    types.ErrorClass = "TABLE_OR_VIEW_ALREADY_EXISTS"
	errName           types.ErrorClass = "INVALID_SCHEMA_OR_RELATION_NAME"
)

// Warehouse is a folder of databases, which need not exist until something is stored. It is safe for concurrent use.
type Warehouse struct {
	Root string
	// Stores has the fence, if there is one. What lies outside that seems not to exist, and cannot be created.
	Stores *storage.Stores
}

// allow returns an error if a path in the warehouse, or the warehouse itself, leads outside the fence.
func (w Warehouse) allow(path string) error {
	if err := w.Stores.Allow(w.Root); err != nil {
		return storage.ErrFenced.Errorf("the warehouse %s is outside the paths that this session is allowed", w.Root)
	}
	return w.Stores.Allow(path)
}

// Name names a table or a view, in lower case.
type Name struct{ Database, Table string }

// String returns the name as messages give it.
func (n Name) String() string { return strings.TrimPrefix("`"+n.Database+"`.`"+n.Table+"`", "``.") }

var plainName = lazy.Regexp(`^[a-z0-9_]{1,128}$`)

// isValid is true only of a name that is one folder, inside its parent, on every system.
func isValid(name string) bool {
	return plainName().MatchString(name) && filepath.IsLocal(name) && !commit.IsReserved(name)
}

func checkName(name string) error {
	if !isValid(name) {
		return errName.Errorf("%q cannot name a table or a database; use up to 128 ASCII letters, digits and _, "+
			"and do not start with _flint_", name)
	}
	return nil
}

// DatabaseFolder returns where a database's tables are.
func (w Warehouse) DatabaseFolder(name string) string {
	if name == DefaultDatabase {
		return w.Root
	}
	return filepath.Join(w.Root, name+".db")
}

// Database returns a database, or ErrNoDatabase.
func (w Warehouse) Database(name string) (d Database, err error) {
	found := name == DefaultDatabase
	path := filepath.Join(w.DatabaseFolder(name), databaseFile)
	if !found && isValid(name) && w.allow(path) == nil {
		found, err = load(path, &d)
	}
	if !found && err == nil {
		err = ErrNoDatabase.Errorf("there is no database `%s`", name)
	}
	return d, err
}

// subfolders returns the names in a folder that could be those of tables or databases, without a suffix.
func (w Warehouse) subfolders(folder, suffix string) (names []string, err error) {
	if w.allow(folder) != nil {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && isValid(name) && !entry.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names, storage.ReadError(folder, err)
}

// Databases returns the names of all databases, in order.
func (w Warehouse) Databases() ([]string, error) {
	names, err := w.subfolders(w.Root, ".db")
	names = slices.DeleteFunc(names, func(name string) bool {
		_, err := w.Database(name)
		return errors.Is(err, ErrNoDatabase)
	})
	names = append(names, DefaultDatabase)
	slices.Sort(names)
	return slices.Compact(names), err
}

// CreateDatabase stores a new database.
func (w Warehouse) CreateDatabase(ctx context.Context, name string, d Database) error {
	isFree := func() error {
		if _, err := w.Database(name); err == nil {
			return ErrDatabaseExists.Errorf("the database `%s` already exists", name)
		} else if !errors.Is(err, ErrNoDatabase) {
			return err
		}
		return cmp.Or(checkName(name), w.allow(filepath.Join(w.DatabaseFolder(name), databaseFile)))
	}
	if err := isFree(); err != nil {
		return err
	}
	d.Version = formatVersion
	return commit.Do(ctx, w.DatabaseFolder(name), func(stage *commit.Stage, change *commit.Change) error {
		if err := isFree(); err != nil {
			return err
		}
		return store(stage, change, databaseFile, d)
	})
}

// DropDatabase removes a database: with cascade, after each of its tables and views, and otherwise only if it has none.
func (w Warehouse) DropDatabase(ctx context.Context, name string, cascade bool) error {
	if name == DefaultDatabase {
		return types.ErrorClass("UNSUPPORTED_FEATURE.DROP_DATABASE").Errorf("the default database cannot be dropped")
	}
	release, err := w.enterDatabase(ctx, name, commit.Lock)
	if err != nil {
		return err
	}
	defer release()
	tables, tablesErr := w.Tables(ctx, name)
	functions, err := w.Functions(name)
	if err := cmp.Or(tablesErr, err); err != nil {
		return err
	}
	if len(functions) > 0 && !cascade {
		return types.ErrorClass("SCHEMA_NOT_EMPTY").Errorf("the database `%s` holds the function %s; CASCADE drops all that it holds",
			name, functions[0])
	}
	if len(tables) > 0 && !cascade {
		return types.ErrorClass("SCHEMA_NOT_EMPTY").Errorf("the database `%s` holds %s; CASCADE drops all that it holds",
			name, tables[0].Name)
	}
	for _, t := range tables {
		if err := w.Drop(ctx, t.Name, func(*Table) error { return nil }); err != nil && !errors.Is(err, ErrNoTable) {
			return err
		}
	}
	for _, function := range functions {
		if err := w.DropFunction(Name{name, function}); err != nil && !errors.Is(err, ErrNoFunction) {
			return err
		}
	}
	return removeDefinition(w.DatabaseFolder(name), databaseFile)
}

// removeDefinition leaves the folder if anything else is in it, since that is not Flint's to delete.
func removeDefinition(folder, name string) error {
	err := os.Remove(filepath.Join(folder, name))
	if err == nil {
		err = commit.SyncFolder(folder)
		_ = os.Remove(folder)
	}
	return commit.WriteError(err)
}

type locker func(ctx context.Context, folder string) (release func(), err error)

// enterDatabase locks a database, which has to exist.
func (w Warehouse) enterDatabase(ctx context.Context, name string, lock locker) (release func(), err error) {
	if _, err := w.Database(name); err != nil {
		return nil, err
	}
	if name == DefaultDatabase { // it is never dropped, which is all that the lock is for
		return func() {}, nil
	}
	release, err = lock(ctx, w.DatabaseFolder(name))
	if _, gone := w.Database(name); gone != nil {
		if err == nil {
			release()
		}
		return nil, gone
	}
	return release, commit.WriteError(err)
}
