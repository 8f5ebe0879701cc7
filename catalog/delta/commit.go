package delta

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const errUnknownOutcome types.ErrorClass = "DELTA_COMMIT_OUTCOME_UNKNOWN"

// settleTime is how long a commit that was cancelled goes on, to learn whether it was made, or to clean up.
const settleTime = 15 * time.Second

// Commit implements table.Table.
func (t *Table) Commit(ctx context.Context, change *table.Change) error {
	if change.Job != nil {
		if err := change.Job.Publish(ctx); err != nil {
			return err
		}
	}
	x := t.newTransaction(change)
	err := x.describe(ctx, func(file write.Written) string { return file.Path })
	if err == nil {
		err = x.commit(ctx)
	}
	if err != nil && !errors.Is(err, errUnknownOutcome) {
		x.deleteFiles(ctx)
	}
	return err
}

// CommitWith makes the first version of a table on a disk as a part of another commit in its folder. That has to move in
// the files of the change's Job, if it has one.
func (t *Table) CommitWith(ctx context.Context, change *table.Change, stage *commit.Stage, into *commit.Change) error {
	x := t.newTransaction(change)
	if err := x.describe(ctx, func(file write.Written) string { return file.Staged }); err != nil {
		return err
	}
	return x.commitWith(ctx, stage, into)
}

func (x *transaction) commitWith(ctx context.Context, stage *commit.Stage, into *commit.Change) error {
	data, err := x.format(ctx, x.base)
	if err != nil {
		return err
	}
	staged, err := stage.WriteFile(data)
	into.Add = append(into.Add, commit.Move{From: staged, To: filepath.Join(storage.DeltaLog, commitName(0))})
	return err
}

// commit has made no commit if it fails, unless the error is errUnknownOutcome.
func (x *transaction) commit(ctx context.Context) error {
	if err := x.CheckWritable(x.changesRows()); err != nil || x.isEmpty() {
		return err
	}
	previous := x.base
	attempts := conf.MaxCommitAttempts.Get(x.env.Settings)
	for attempt := range attempts {
		next, err := x.catchUp(ctx, previous)
		if err != nil {
			return err
		}
		previous = next
		err = x.putAfter(ctx, previous)
		if err == nil {
			x.checkpointIfDue(ctx, previous.version+1)
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		pause(ctx, attempt)
	}
	return types.ErrorClass("DELTA_MAX_COMMIT_RETRIES_EXCEEDED").Errorf("other writers took %d versions of %s in a row; "+
		"nothing was changed, so run the statement again", attempts, x.shownName())
}

// pause keeps writers that have collided from doing so again and again.
func pause(ctx context.Context, attempt int) {
	select {
	case <-time.After(rand.N(time.Millisecond << min(attempt, 8))):
	case <-ctx.Done():
	}
}

// putAfter makes the version after a snapshot. The error is fs.ErrExist if another writer has.
func (x *transaction) putAfter(ctx context.Context, previous *snapshot) error {
	data, err := x.format(ctx, previous)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	name := commitName(previous.version + 1)
	putErr := x.base.put(ctx, name, data, store.IfAbsent)
	if putErr == nil {
		return nil
	}
	// The request may have been carried out all the same. A commit is known by its bytes, which include its id.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
	defer cancel()
	found, err := x.base.readPath(ctx, x.base.pathOf(name))
	switch {
	case err == nil && bytes.Equal(found, data):
		return nil
	case err == nil:
		return fs.ErrExist
	case errors.Is(err, fs.ErrNotExist) && (x.base.Storage.IsLocal() || errors.Is(putErr, store.ErrDenied)):
		return commit.WriteError(putErr)
	}
	return errUnknownOutcome.Errorf("version %d of %s may or may not have been made; its history will tell, and a write "+
		"with txnAppId and txnVersion can be run again: %v", previous.version+1, x.shownName(), putErr)
}

// checkpointIfDue only warns if it fails, since the commit stands.
func (x *transaction) checkpointIfDue(ctx context.Context, version int64) {
	if version == 0 || version%x.number(checkpointInterval) != 0 {
		return
	}
	latest, err := x.env.Logs.latest(ctx, x.base.log)
	if err == nil {
		err = latest.writeCheckpoint(ctx)
	}
	if err != nil {
		x.env.Warn(fmt.Sprintf("version %d of %s is committed, but has no checkpoint: %v", version, x.shownName(), err))
	}
}

// deleteFiles removes those of a commit that was not made. What it cannot is left for VACUUM.
func (x *transaction) deleteFiles(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
	defer cancel()
	var paths []string
	for _, file := range slices.Concat(x.filesOf(x.written(), ""), x.filesOf(x.change.Feed, changeFolder)) {
		paths = append(paths, storage.Join(x.base.Path, file.path))
	}
	_ = x.base.Storage.Delete(ctx, paths)
}
