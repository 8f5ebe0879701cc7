package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// functionsFolder lies in the folder of a database, where no table can have its name.
const functionsFolder = "_flint_functions"

// The errors of the names of functions.
const (
	ErrNoFunction     types.ErrorClass = "UNRESOLVED_ROUTINE"
	ErrFunctionExists types.ErrorClass = "ROUTINE_ALREADY_EXISTS"
)

// Function is the definition of a SQL function.
type Function struct {
	Version int `json:"version"`
	// Text is its CREATE FUNCTION statement. Database, Namespace and Folder are as in a Query.
	Text      string   `json:"text"`
	Database  string   `json:"database"`
	Namespace []string `json:"namespace,omitempty"`
	Folder    string   `json:"folder,omitempty"`
}

func (w Warehouse) functionPath(name Name) string {
	return filepath.Join(w.DatabaseFolder(name.Database), functionsFolder, name.Table+".json")
}

// CanHoldFunction reports whether a function could be stored under a name, if its database exists.
func (w Warehouse) CanHoldFunction(name Name) bool {
	return isValid(name.Database) && isValid(name.Table) && w.allow(w.functionPath(name)) == nil
}

// Function returns nil if there is none of that name.
func (w Warehouse) Function(name Name) (*Function, error) {
	if !w.CanHoldFunction(name) {
		return nil, nil
	}
	var f Function
	if found, err := load(w.functionPath(name), &f); !found {
		return nil, err
	}
	return &f, nil
}

// Functions returns the names of those in a database.
func (w Warehouse) Functions(database string) (names []string, _ error) {
	folder := filepath.Join(w.DatabaseFolder(database), functionsFolder)
	if !isValid(database) || w.allow(folder) != nil {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && isValid(name) {
			names = append(names, name)
		}
	}
	return names, storage.ReadError(folder, err)
}

// CreateFunction stores one that the warehouse can hold. If the name is taken, replace says whether to go on.
func (w Warehouse) CreateFunction(ctx context.Context, name Name, f Function, replace func(old *Function) error) error {
	release, err := w.enterDatabase(ctx, name.Database, commit.Share)
	if err != nil {
		return err
	}
	defer release()
	folder, file := filepath.Split(w.functionPath(name))
	f.Version = formatVersion
	return commit.Do(ctx, filepath.Clean(folder), func(stage *commit.Stage, change *commit.Change) error {
		old, err := w.Function(name)
		if old != nil {
			err = replace(old)
		}
		if err != nil {
			return err
		}
		return store(stage, change, file, f)
	})
}

// DropFunction removes one, or returns ErrNoFunction.
func (w Warehouse) DropFunction(name Name) error {
	if _, err := os.Stat(w.functionPath(name)); !w.CanHoldFunction(name) || errors.Is(err, fs.ErrNotExist) {
		return ErrNoFunction.Errorf("there is no function %s to drop", name)
	}
	folder, file := filepath.Split(w.functionPath(name))
	return removeDefinition(filepath.Clean(folder), file)
}
