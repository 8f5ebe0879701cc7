package delta

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// Conversion is the first commit of a new table over Parquet files that are there already.
type Conversion struct{ x *transaction }

// Adopt prepares to make some files in the folder of a new table its rows. Their partitions are those of its definition.
func (t *Table) Adopt(ctx context.Context, files []storage.File, withStats bool, change *table.Change) (*Conversion, error) {
	var adopted []newFile
	for _, file := range files {
		path, isInside := storage.Within(t.base.Path, file.Path)
		if !isInside || path == "." {
			return nil, types.UnsupportedFeature.Errorf("%s is not a folder, as a Delta table has to be", t.base.Path)
		}
		if file.Size > 0 {
			adopted = append(adopted, newFile{path: path, at: file.Path, size: file.Size, partition: file.Partition})
		}
	}
	x := t.newTransaction(change)
	added, err := t.addsOf(ctx, t.env.Env.Env, adopted, withStats)
	x.added = added
	return &Conversion{x}, err
}

// Commit makes the table.
func (c *Conversion) Commit(ctx context.Context) error { return c.x.commit(ctx) }

// CommitWith makes the table as a part of another commit in its folder, which is on a disk.
func (c *Conversion) CommitWith(ctx context.Context, stage *commit.Stage, into *commit.Change) error {
	return c.x.commitWith(ctx, stage, into)
}

// CheckVacant refuses to create a table in a folder that has files, which VACUUM would delete. Those that an earlier try
// has left do not count.
func (t *Table) CheckVacant(ctx context.Context) error {
	present, _, err := t.base.Contents(ctx, "")
	for _, path := range present {
		name := filepath.Base(path)
		isLeftOver := strings.HasPrefix(name, "part-") && strings.Contains(name, fileMark+".")
		if !isLeftOver && !storage.IsHidden(name) && !strings.HasPrefix(path, storage.DeltaLog) {
			return ErrOccupied.Errorf("%s already holds files; CONVERT TO DELTA makes a table of those that are Parquet", t.base.Path)
		}
	}
	return err
}

// ErrOccupied is raised for a new table whose folder is in use.
const ErrOccupied types.ErrorClass = "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION"
