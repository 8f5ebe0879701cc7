package rdd

import (
	"context"
	"math"
	"os"
	"path/filepath"

	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

const errCheckpoint types.ErrorClass = "CHECKPOINT_LOST"

// Checkpoint marks r, and returns it. After the next action over r, a second job writes its partitions to a new folder
// inside dir, computing them again unless they are cached. The files then replace its lineage, until the context is
// closed, which deletes them.
func (r *RDD[T]) Checkpoint(dir string) *RDD[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.checkpoint == nil {
		r.checkpointDir = filepath.Clean(dir)
	}
	return r
}

// writeCheckpoints stops at the first marked RDD on each path.
func (n *node) writeCheckpoints(ctx context.Context) (err error) {
	n.visit(true, func(n *node) bool {
		if err != nil {
			return false
		}
		n.mu.Lock()
		dir := n.checkpointDir
		n.checkpointDir = ""
		n.mu.Unlock()
		if dir != "" {
			err = n.typed.writeCheckpoint(ctx, dir)
		}
		return dir == ""
	})
	return err
}

func (r *RDD[T]) writeCheckpoint(ctx context.Context, dir string) (err error) {
	folder, quota := &blocks.Folder{}, &blocks.Quota{Limit: math.MaxInt64}
	defer func() {
		if err != nil {
			_ = folder.Close()
			r.Checkpoint(dir)
		}
	}()
	folder.Parent, err = filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return commit.WriteError(err)
	}
	names, err := runJob(ctx, r, "Checkpoint", r.all(), func(t *Task, input feed[T]) (string, error) {
		file, err := folder.Create(false, quota)
		if err != nil {
			return "", err
		}
		finished := false
		w := newFrameWriter(r.codec(), t.attempt.settings, 1)
		defer func() {
			if !finished {
				file.Remove()
			}
		}()
		w.to = file
		if err = input(w.addOnly); err == nil {
			err = w.flushAll()
		}
		if err == nil {
			err = file.Finish()
		}
		finished = err == nil
		return file.Name(), err
	})
	if err == nil {
		r.context.onClose(folder.Close)
		r.useCheckpoint(names)
	}
	return err
}

func (r *RDD[T]) useCheckpoint(names []string) {
	compute := func(t *attempt, partition int, out sink[T]) error {
		unreadable, err := (&frameReader[T]{codec: r.codec()}).readBucket(t, blocks.Finished(names[partition]).Open, 0, out)
		if unreadable != nil {
			return errCheckpoint.Errorf("the checkpoint of %s cannot be read, and its lineage is gone: %w", r.name, unreadable)
		}
		return err
	}
	r.compute.Store(&compute)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checkpoint = names
	r.parents, r.shuffles = nil, nil
	r.count, r.preferred = nil, nil
}
