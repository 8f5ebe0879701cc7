package rdd

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const leastSplit, mostSplit = 1 << 20, 64 << 20

// textSplit is a part of a file, as that was when it was listed.
type textSplit struct {
	file     storage.File
	from, to int64
}

func (p *process) find(settings conf.Settings, path string) (*storage.Storage, error) {
	return p.host.Scheduler.Local.Stores.Find(settings, path)
}

// TextFile gives the lines of a file, a folder or a glob, without their ends, which may be LF, CRLF or CR. It undoes
// gzip, zstd and bzip2, and heeds a byte-order mark. Large files are cut so that there are at least about as many
// partitions as asked for: with 0, the default number.
func TextFile(c *Context, path string, partitions int) *RDD[string] {
	parallelism := int64(c.parallelism())
	return source(c.newNode("TextFile "+storage.Shown(path)), func(ctx context.Context) (splits []textSplit, err error) {
		find := func(path string) (*storage.Storage, error) { return c.find(c.host.Settings(), path) }
		all, err := storage.Listing{Find: find}.List(ctx, []string{path})
		var total int64
		for _, file := range all {
			total += file.Size
		}
		size := min(max(total/parallelism+1, leastSplit), mostSplit)
		if partitions > 0 {
			size = min(total/int64(min(partitions, maxPartitions))+1, mostSplit)
		}
		for _, file := range all {
			detached, canTravel := file.Detached()
			if !canTravel && c.host.Scheduler.Cluster != nil {
				return nil, types.UnsupportedFeature.Errorf("executors cannot read %s, which could redirect them "+
					"outside the paths that this session is allowed", file.Path)
			}
			if file.Size == store.UnknownSize {
				return nil, types.UnsupportedFeature.Errorf("the server of %s gives no ranges, which TextFile needs", file.Path)
			}
			for from := int64(0); from < file.Size; from += size {
				splits = append(splits, textSplit{detached, from, from + size})
			}
		}
		return splits, err
	}, func(t *Task, s textSplit, out sink[string]) (err error) {
		s.file.Storage, err = t.attempt.find(t.attempt.settings, s.file.Address())
		if err != nil {
			return err
		}
		return text.ReadLines(t.Context(), s.file, s.from, s.to, func(line []byte) error {
			if err := t.attempt.stopped(); err != nil {
				return err
			}
			return out(string(line))
		})
	}, nil)
}

// SaveAsTextFile writes each record as a line, as fmt.Println does, to a new folder with a file for each partition and
// one called _SUCCESS. On a disk, the files appear together or not at all.
func (r *RDD[T]) SaveAsTextFile(ctx context.Context, folder string) error {
	folder = storage.Clean(folder)
	to, err := r.context.find(r.context.host.Settings(), folder)
	if err != nil {
		return err
	}
	checkVacant := func(ctx context.Context, path string) error {
		exists, err := to.Exists(ctx, path)
		if exists {
			return storage.ErrExists.Errorf("%s already exists", storage.Shown(folder))
		}
		return err
	}
	if err := checkVacant(ctx, folder); err != nil {
		return err
	}
	return r.act(ctx, "SaveAsTextFile", func(ctx context.Context) error {
		stage, err := to.Begin(ctx, folder, storage.CreateFiles, r.context.store.Folder.Parent)
		if err != nil {
			return err
		}
		defer stage.Close()
		files, err := runJob(ctx, r, "SaveAsTextFile", r.all(), func(t *Task, input feed[T]) (commit.Move, error) {
			target := fmt.Sprintf("part-%05d", t.Partition())
			name := stage.NewFile(target)
			var failure error // of the records, which keeps its own class
			_, err := stage.Finish(name, func(file io.Writer) error {
				failure = writeLines(file, input)
				return failure
			})
			return commit.Move{From: name, To: target}, cmp.Or(failure, err)
		})
		if err != nil {
			return err
		}
		return stage.Commit(ctx, func(change *commit.Change) error {
			mark, err := stage.WriteFile(nil)
			change.Add = append(files, commit.Move{From: mark, To: commit.SuccessFile})
			return cmp.Or(checkVacant(ctx, storage.Join(folder, commit.SuccessFile)), err)
		})
	})
}

func writeLines[T any](file io.Writer, input feed[T]) error {
	out := bufio.NewWriterSize(file, 64<<10)
	err := input(func(record T) error {
		_, err := fmt.Fprintln(out, record)
		return commit.WriteError(err)
	})
	return cmp.Or(err, commit.WriteError(out.Flush()))
}
