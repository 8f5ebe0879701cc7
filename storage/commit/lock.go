package commit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/flint/flint/types"
)

// ErrLocked is raised when another program keeps a folder locked.
const ErrLocked types.ErrorClass = "FOLDER_LOCKED"

// A folder's lock is the one that any program can take, so Flint marks its own locks, where the system allows.
var (
	errBusy     = errors.New("the folder is locked by Flint")
	errUnmarked = errors.New("the folder is locked")
)

// How long an unmarked lock is waited for: before a reader tries to do without, and before anyone gives up.
const (
	readerPatience = 100 * time.Millisecond
	lockPatience   = 30 * time.Second
)

type lockMode uint8

const (
	exclusive lockMode = iota
	shared
	// reading is shared, but is not kept out by another program.
	reading
)

// waitForLock polls, because a call that blocks could not be cancelled.
func waitForLock(ctx context.Context, folder string, mode lockMode) (*os.File, error) {
	var waited time.Duration // for unmarked locks
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		lock, err := tryLock(folder, mode == exclusive)
		if errors.Is(err, errUnmarked) && mode == reading && waited >= readerPatience {
			lock, err = tryMarkAlone(folder)
		}
		if errors.Is(err, errUnmarked) {
			waited += pause
		} else if !errors.Is(err, errBusy) {
			return lock, err
		}
		if waited > lockPatience {
			return nil, ErrLocked.Errorf("another program has kept %s locked for %s", folder, lockPatience)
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
	release, err = Seize(ctx, folder)
	if err != nil {
		return nil, err
	}
	if err := finishJournal(hookOf(ctx), folder); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Seize is Lock for a folder that is to be discarded: it leaves a commit that was cut off as it is.
func Seize(ctx context.Context, folder string) (release func(), err error) {
	lock, err := waitForLock(ctx, folder, exclusive)
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Share is Lock, but keeps out only writers.
func Share(ctx context.Context, folder string) (release func(), err error) {
	return hold(ctx, folder, shared)
}

// Hold is Share for a reader, which goes on in spite of another program's lock.
func Hold(ctx context.Context, folder string) (release func(), err error) {
	return hold(ctx, folder, reading)
}

func hold(ctx context.Context, folder string, mode lockMode) (release func(), err error) {
	lock, err := waitForLock(ctx, folder, mode)
	switch {
	case ctx.Err() != nil && err != nil, errors.Is(err, ErrLocked):
		return nil, err
	case err != nil: // where there are no locks, Flint writes nothing either
		release = func() {}
	default:
		release = func() { _ = lock.Close() }
	}
	if _, err := os.Lstat(filepath.Join(folder, journalName)); errors.Is(err, fs.ErrNotExist) {
		return release, nil
	}
	release()
	release, err = Lock(ctx, folder) // which completes the commit
	if err != nil {
		return nil, err
	}
	release()
	return hold(ctx, folder, mode)
}
