package delta

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Restored is the row that RESTORE gives.
type Restored struct {
	TableSize     int64 `flint:"table_size_after_restore"`
	Files         int64 `flint:"num_of_files_after_restore"`
	RemovedFiles  int64 `flint:"num_removed_files"`
	RestoredFiles int64 `flint:"num_restored_files"`
	RemovedSize   int64 `flint:"removed_files_size"`
	RestoredSize  int64 `flint:"restored_files_size"`
}

// filesNotIn returns those of some files that others lack.
func filesNotIn(files, others []liveFile) []liveFile {
	has := make(map[fileKey]bool, len(others))
	for _, other := range others {
		has[other.key] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(file liveFile) bool { return has[file.key] })
}

// Restore commits the rows and the definition that the table had at an earlier version. The protocol stays.
func (t *Table) Restore(ctx context.Context, to *Table, change *table.Change) (Restored, error) {
	earlier := to.base
	returning := filesNotIn(earlier.files, t.base.files)
	if err := t.checkPresent(ctx, returning, earlier.version); err != nil {
		return Restored{}, err
	}
	restored, err := t.definedAs(earlier)
	if err != nil {
		return Restored{}, err
	}
	x := restored.newTransaction(change)
	x.concerns = table.AnyRow
	x.removed = filesNotIn(t.base.files, earlier.files)
	for _, file := range returning {
		again := *file.add
		again.DataChange = true
		again.PartitionValues = orEmpty(again.PartitionValues)
		x.added = append(x.added, &again)
	}
	return Restored{
		TableSize: sizeOf(earlier.files), Files: int64(len(earlier.files)), RemovedFiles: int64(len(x.removed)),
		RestoredFiles: int64(len(returning)), RemovedSize: sizeOf(x.removed), RestoredSize: sizeOf(returning),
	}, x.commit(ctx)
}

// definedAs keeps the properties that count what has happened since, so that no id is given twice and times still ascend.
func (t *Table) definedAs(earlier *snapshot) (*Table, error) {
	described := *earlier.metadata
	described.Configuration = maps.Clone(described.Configuration)
	described.fillEmpty()
	for _, p := range []property{maxColumnID, commitTimes, commitTimesVersion, commitTimesStart} {
		delete(described.Configuration, p.key)
		if value, isSet := t.metadata.Configuration[p.key]; isSet {
			described.Configuration[p.key] = value
		}
	}
	d, err := newDefinition(t.base.Path, &described, t.protocol)
	return t.on(t.base, d), err
}

func (t *Table) checkPresent(ctx context.Context, files []liveFile, version int64) error {
	var paths []string
	for _, file := range files {
		vector, err := file.DeletionVector.location(t.base.Path)
		if err != nil {
			return err
		}
		paths = append(paths, file.key.location, vector)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	find := t.finder()
	const requests = 16
	return parallel.Each(ctx, len(paths), requests, func(ctx context.Context, i int) error {
		in, err := find(paths[i])
		if err != nil {
			return err
		}
		_, err = in.Stat(ctx, paths[i])
		if errors.Is(err, fs.ErrNotExist) {
			return types.ErrorClass("DELTA_MISSING_FILES_UNEXPECTED_VERSION").Errorf("version %d cannot be restored, as %s has "+
				"been deleted", version, paths[i])
		}
		return storage.ReadError(paths[i], err)
	})
}
