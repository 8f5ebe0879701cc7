package commit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

var errBusy = errors.New("the folder is locked")

// waitForLock polls, because a call that blocks could not be cancelled.
func waitForLock(ctx context.Context, folder string, exclusive bool) (*os.File, error) {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		if lock, err := tryLock(folder, exclusive); !errors.Is(err, errBusy) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Lock keeps every other reader and writer, in any process, out of a folder until release is called. The folder is
// then between two commits.
func Lock(ctx context.Context, folder string) (release func(), err error) {
	lock, err := waitForLock(ctx, folder, true)
	if err != nil {
		return nil, err
	}
	if err := finishJournal(folder); err != nil {
		_ = lock.Close()
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Hold is Lock for a reader: it keeps out only writers.
func Hold(ctx context.Context, folder string) (release func(), err error) {
	lock, err := waitForLock(ctx, folder, false)
	switch {
	case ctx.Err() != nil && err != nil:
		return nil, err
	case err != nil: // where there are no locks, Flint writes nothing either
		release = func() {}
	default:
		release = func() { _ = lock.Close() }
	}
	if _, err := os.Stat(filepath.Join(folder, journalName)); errors.Is(err, fs.ErrNotExist) {
		return release, nil
	}
	release()
	if release, err = Lock(ctx, folder); err != nil {
		return nil, err
	}
	release()
	return Hold(ctx, folder)
}
