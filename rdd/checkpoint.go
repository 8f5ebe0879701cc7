package rdd

import (
	"cmp"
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
	store := r.context.store.NewChild(math.MaxInt64)
	defer func() {
		if err != nil {
			_ = store.Close()
			r.Checkpoint(dir)
		}
	}()
	store.Folder.Parent, err = filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return commit.WriteError(err)
	}
	files, err := runJob(ctx, r, "Checkpoint", r.all(), func(t *Task, input feed[T]) (blocks.Stored, error) {
		w := newFrameWriter(t.attempt, r.codec(), 1, store.Keep(blocks.Keeping{}))
		err := cmp.Or(protect(func() error { return input(w.addOnly) }), w.finish())
		if err != nil {
			w.Kept.Release()
		}
		return w.Kept.Stored(), err
	})
	if err == nil {
		r.context.onClose(store.Close)
		r.useCheckpoint(files)
	}
	return err
}

func (r *RDD[T]) useCheckpoint(files []blocks.Stored) {
	lost := func(cause error) error {
		return errCheckpoint.Errorf("the checkpoint of %s cannot be read, and its lineage is gone: %w", r.name, cause)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.compute = func(t *attempt, partition int, out sink[T]) error {
		return readFrames(t, r.codec(), blocks.Explain(files[partition].Open(blocks.Buckets(0, 1)), lost), out)
	}
	r.checkpoint = files
	r.parents, r.shuffles = nil, nil
	r.count, r.preferred = nil, nil
}
