package write

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// Contents returns all that is inside a part of a folder, other than what is Flint's own: the files, and the folders
// from the deepest up. Paths are relative to the folder. Links are not followed.
func Contents(dir, part string) (plain, folders []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, part))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		if commit.IsReserved(entry.Name()) {
			continue
		}
		path := filepath.Join(part, entry.Name())
		if !entry.IsDir() {
			plain = append(plain, path)
			continue
		}
		innerPlain, innerFolders, err := Contents(dir, path)
		if err != nil {
			return nil, nil, err
		}
		plain = append(plain, innerPlain...)
		folders = append(folders, innerFolders...)
		folders = append(folders, path)
	}
	return plain, folders, err
}

// Partition is the folder of one partition.
type Partition struct {
	// Path is as it is on disk, and Name as PartitionPath gives it: another writer may spell a value differently.
	Path, Name string
}

// Matches reports whether the partition has all the given name=value folders.
func (p Partition) Matches(folders []string) bool {
	own := strings.Split(p.Name, string(filepath.Separator))
	return !slices.ContainsFunc(folders, func(dir string) bool { return !slices.Contains(own, dir) })
}

// Partitions returns the partitions that a folder has, even those with no files.
func Partitions(env *kernel.Env, dir string, columns types.Schema) ([]Partition, error) {
	_, folders, err := Contents(dir, "")
	if err != nil {
		return nil, err
	}
	var found []Partition
	var values [][]storage.PartitionValue
	for _, path := range folders {
		parsed := storage.ParsePartition(path)
		if strings.Count(path, string(filepath.Separator))+1 == len(columns) && folder.HasColumns(parsed, columns) {
			found = append(found, Partition{Path: path})
			values = append(values, parsed)
		}
	}
	batch, err := folder.PartitionBatch(env, values, columns)
	if err != nil {
		return found, err
	}
	for i := range found {
		found[i].Name = PartitionPath(columns, batch.Columns, i, env.Zone)
	}
	return found, nil
}

// Clear adds to a change the removal of what is inside a part of a folder. Unless the part is to be kept, it goes
// too if it is left empty, with any parents that that leaves empty.
func Clear(change *commit.Change, dir, part string, keep bool) error {
	plain, folders, err := Contents(dir, part)
	change.Remove = append(change.Remove, plain...)
	change.Remove = append(change.Remove, folders...)
	if keep {
		return err
	}
	for ; part != "." && part != ""; part = filepath.Dir(part) {
		change.Remove = append(change.Remove, part)
	}
	return err
}

// IsWritten reports whether a path in a table's folder is of the kind that a job, or Spark, gives its files.
func IsWritten(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "part-") &&
		len(storage.ParsePartition(path)) == strings.Count(path, string(filepath.Separator))
}
