package flint

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd"
)

// Cache returns the same rows, which its first action keeps for later ones: in memory while half of the budget stays
// free, and beyond that on disk. They are computed again if their files change, or if a query needs their memory.
func (df *DataFrame) Cache() *DataFrame { return df.Persist(rdd.MemoryAndDisk) }

// Persist is Cache with a choice of where the rows may be. They are always columns outside the Go heap, so a level and
// its encoded form are the same.
func (df *DataFrame) Persist(level rdd.StorageLevel) *DataFrame {
	if level < rdd.MemoryOnly || level > rdd.DiskOnly {
		return df.with(invalid("%d is not a storage level", level))
	}
	return df.with(&unresolved.Cached{
		Memory: level != rdd.DiskOnly, Disk: level != rdd.MemoryOnly && level != rdd.MemoryOnlyEncoded, Input: df.plan(),
	})
}

// Unpersist frees the rows of a DataFrame that Cache or Persist returned. It still works afterwards, but keeps nothing.
func (df *DataFrame) Unpersist(ctx context.Context) error {
	node, ok := df.plan().(*unresolved.Cached)
	if !ok {
		return errArgument.Errorf("Unpersist is for the DataFrame that Cache or Persist returned")
	}
	_, err := df.command(&unresolved.Unpersist{Node: node}).run(ctx, engine.Request{})
	return err
}

// Checkpoint computes the rows now, writes them to a new folder inside dir, and returns a DataFrame that reads them
// from there, and has no further lineage. The folder is the caller's to delete.
func (df *DataFrame) Checkpoint(ctx context.Context, dir string) (*DataFrame, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	// A file's columns need names that differ.
	names, stored := make([]string, len(schema)), make([]string, len(schema))
	for i := range schema {
		names[i], stored[i] = schema[i].Name, "c"+strconv.Itoa(i)
		schema[i].Name = stored[i]
	}
	// Cleaning the path would spoil a URI of a remote engine's storage.
	folder := strings.TrimSuffix(cmp.Or(dir, "."), "/") + "/checkpoint-" + rand.Text()
	if _, err := df.ToDF(stored...).Write().Parquet(ctx, folder); err != nil {
		return nil, err
	}
	return df.with(&unresolved.Files{Format: "parquet", Paths: []string{folder}, Schema: schema}).ToDF(names...), nil
}
