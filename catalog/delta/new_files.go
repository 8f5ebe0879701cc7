package delta

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// newFile is a file that is to be added.
type newFile struct {
	// path is relative to the table. The file is now at the whole path at.
	path, at  string
	size      int64
	partition []storage.PartitionValue
}

// filesOf returns the files that a job has written in a folder of the table.
func (t *Table) filesOf(written []write.Written, inside string) []newFile {
	files := make([]newFile, len(written))
	for i, w := range written {
		files[i] = newFile{path: filepath.Join(inside, w.Path), size: w.Bytes, partition: storage.ParsePartition(filepath.Dir(w.Path))}
	}
	return files
}

// addsOf returns the actions for some files, whose partition values are spelt as in an environment.
func (t *Table) addsOf(ctx context.Context, env *kernel.Env, files []newFile, withStats bool) ([]*add, error) {
	partitions := make([][]storage.PartitionValue, len(files))
	readable := make([]storage.File, len(files))
	for i, file := range files {
		partitions[i] = file.partition
		readable[i] = t.base.Storage.File(store.Info{Path: file.at, Size: file.size})
	}
	stored := t.storedPartitions()
	values, err := folder.PartitionBatch(env, partitions, stored)
	if err != nil {
		return nil, err
	}
	adds := make([]*add, len(files))
	decoding := parquet.NewPlainFormat(t.readOptions())
	now := time.Now().UnixMilli()
	return adds, parallel.Each(ctx, len(files), storage.ReadersFor(readable), func(ctx context.Context, i int) error {
		a := &add{Path: uriOf(files[i].path), Size: files[i].size, ModificationTime: now, DataChange: true, PartitionValues: nullableTexts{}}
		adds[i] = a
		for p, column := range stored {
			text := partitionValue(values.Columns[p], i)
			if !utf8.ValidString(valueOf(text)) {
				return types.UnsupportedFeature.Errorf("a value of the partition column %s is not UTF-8, as Delta's log needs",
					t.partitions[p].Name)
			}
			a.PartitionValues[column.Name] = text
		}
		if !withStats {
			return nil
		}
		stats, err := t.statsOf(ctx, decoding, readable[i])
		a.Stats = &stats
		return err
	})
}

// partitionValue returns a value as the log has it.
func partitionValue(values *vector.Vector, row int) *string {
	if values.IsNull(row) {
		return nil
	}
	text := string(cast.AppendText(nil, time.UTC, values, row))
	if values.Type == types.Timestamp {
		text = strings.Replace(text, " ", "T", 1) + "Z"
	}
	return &text
}

// partitionKeys returns, for each file, text that is equal just for the files of one partition, however they spell it.
func (t *Table) partitionKeys(files []liveFile) ([]string, error) {
	m, err := t.newManifest(files)
	if err != nil {
		return nil, err
	}
	return t.partitionKeysOf(m.files)
}

func (t *Table) partitionKeysOf(files []storage.File) ([]string, error) {
	partitions := make([][]storage.PartitionValue, len(files))
	for i, file := range files {
		partitions[i] = file.Partition
	}
	values, err := folder.PartitionBatch(t.env.Env.Env, partitions, t.partitions)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(files))
	stored := t.storedPartitions()
	for i := range keys {
		keys[i] = write.PartitionPath(stored, values.Columns, i, time.UTC)
	}
	return keys, nil
}

// Partition is the live files that have one value of the partition columns.
type Partition struct {
	// Folder is where its new files go, relative to the table.
	Folder string
	Files  []File
}

// File describes a live file.
type File struct {
	// Number is what the table's source calls it.
	Number         int32
	Size           int64
	HasDeletedRows bool
}

// Partitions returns those that have files, in order. A table that is not partitioned has one, or none.
func (t *Table) Partitions() (partitions []Partition, _ error) {
	keys, err := t.partitionKeys(t.base.files)
	files := map[string][]File{}
	for i, key := range keys {
		file := t.base.files[i]
		files[key] = append(files[key], File{Number: int32(i), Size: file.Size, HasDeletedRows: file.DeletionVector != nil})
	}
	for _, key := range slices.Sorted(maps.Keys(files)) {
		partitions = append(partitions, Partition{Folder: write.WithoutSpaces(key), Files: files[key]})
	}
	return partitions, err
}
