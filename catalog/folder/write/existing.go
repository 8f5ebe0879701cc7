package write

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// Folder is a place to write to.
type Folder struct {
	Storage *storage.Storage
	Path    string
}

// Local returns a folder on a disk, which no fence keeps anyone from.
func Local(path string) Folder { return Folder{storage.Local, path} }

// Contents is that of the storage.
func (f Folder) Contents(ctx context.Context, part string) (plain, folders []string, err error) {
	return f.Storage.Contents(ctx, f.Path, part)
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
func Partitions(ctx context.Context, env *kernel.Env, dir Folder, columns types.Schema) ([]Partition, error) {
	_, folders, err := dir.Contents(ctx, "")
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
func Clear(ctx context.Context, change *commit.Change, dir Folder, part string, keep bool) error {
	plain, folders, err := dir.Contents(ctx, part)
	change.Remove = append(change.Remove, plain...)
	if !dir.Storage.IsLocal() { // where a folder goes with its last file
		return err
	}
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
