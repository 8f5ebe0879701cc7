package rdd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

const (
	errExists             types.ErrorClass = "PATH_ALREADY_EXISTS"
	leastSplit, mostSplit                  = 1 << 20, 64 << 20
)

// textSplit is a part of a file, as that was when it was listed.
type textSplit struct {
	path           string
	size, from, to int64
	modified       time.Time
}

// TextFile gives the lines of a file, a folder or a glob, without their ends, which may be LF, CRLF or CR. It undoes
// gzip, zstd and bzip2, and heeds a byte-order mark. Large files are cut so that there are at least about as many
// partitions as asked for: with 0, the default number.
func TextFile(c *Context, path string, partitions int) *RDD[string] {
	parallelism := int64(c.parallelism())
	return source(c.newNode("TextFile "+path), func(ctx context.Context) (splits []textSplit, err error) {
		all, err := storage.Listing{Storage: storage.Local{}}.List(ctx, []string{path})
		var total int64
		for _, file := range all {
			total += file.Size
		}
		size := min(max(total/parallelism+1, leastSplit), mostSplit)
		if partitions > 0 {
			size = min(total/int64(min(partitions, maxPartitions))+1, mostSplit)
		}
		for _, file := range all {
			whole, err := filepath.Abs(file.Path)
			if err != nil {
				return nil, err
			}
			for from := int64(0); from < file.Size; from += size {
				splits = append(splits, textSplit{whole, file.Size, from, from + size, file.Modified})
			}
		}
		return splits, err
	}, func(t *Task, s textSplit, out sink[string]) error {
		file := storage.File{Path: s.path, Size: s.size, Modified: s.modified, Storage: storage.Local{}}
		return text.ReadLines(file, s.from, s.to, func(line []byte) error {
			if err := t.attempt.stopped(); err != nil {
				return err
			}
			return out(string(line))
		})
	}, nil)
}

// SaveAsTextFile writes each record as a line, as fmt.Println does, to a new folder with a file for each partition and
// one called _SUCCESS. The files appear together or not at all.
func (r *RDD[T]) SaveAsTextFile(ctx context.Context, folder string) error {
	exists := errExists.Errorf("%s already exists", folder)
	if _, err := os.Lstat(folder); err == nil {
		return exists
	}
	return r.act(ctx, "SaveAsTextFile", func(ctx context.Context) error {
		stage, err := commit.Begin(ctx, folder)
		if err != nil {
			return err
		}
		defer stage.Close()
		names, err := runJob(ctx, r, "SaveAsTextFile", r.all(), func(_ *Task, input feed[T]) (string, error) {
			name := stage.NewName()
			return name, writeLines(stage.Path(name), input)
		})
		if err != nil {
			return err
		}
		return stage.Commit(ctx, func(change *commit.Change) error {
			if _, err := os.Lstat(filepath.Join(folder, "_SUCCESS")); err == nil {
				return exists
			}
			for i, name := range names {
				change.Add = append(change.Add, commit.Move{From: name, To: fmt.Sprintf("part-%05d", i)})
			}
			mark, err := stage.WriteFile(nil)
			change.Add = append(change.Add, commit.Move{From: mark, To: "_SUCCESS"})
			return err
		})
	})
}

func writeLines[T any](path string, input feed[T]) error {
	file, err := os.Create(path)
	if err != nil {
		return commit.WriteError(err)
	}
	defer func() { _ = file.Close() }() // Sync has reported what this could
	out := bufio.NewWriterSize(file, 64<<10)
	err = input(func(record T) error {
		_, err := fmt.Fprintln(out, record)
		return commit.WriteError(err)
	})
	if err != nil {
		return err
	}
	return commit.WriteError(errors.Join(out.Flush(), file.Sync()))
}
