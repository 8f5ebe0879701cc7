package commit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so their waits take no time.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// flock locks a folder as another program does, or a release of Flint that knows no marks.
func flock(t *testing.T, folder string, how int) (*os.File, error) {
	lock, err := os.Open(folder)
	check(t, err)
	t.Cleanup(func() { _ = lock.Close() })
	return lock, syscall.Flock(int(lock.Fd()), how|syscall.LOCK_NB)
}

// wantWaiting wants a lock to be waited for beyond the patience for other programs.
func wantWaiting(t *testing.T, folder string, lock func(context.Context, string) (func(), error)) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*lockPatience)
	defer cancel()
	if _, err := lock(ctx, folder); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAnotherProgramsLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		foreign, err := flock(t, folder, syscall.LOCK_EX)
		check(t, err)
		if _, err := Begin(t.Context(), folder); !errors.Is(err, ErrLocked) {
			t.Errorf("a writer gets %v", err)
		}

		stage, err := BeginFile(t.Context(), folder)
		check(t, err)
		check(t, stage.Commit(t.Context(), func(change *Change) error {
			name, err := stage.WriteFile(nil)
			change.Add = []Move{{name, "file"}}
			return err
		}))
		stage.Close()

		// A reader that went on without the lock keeps writers out even after the other program has left.
		release, err := Hold(t.Context(), folder)
		check(t, err)
		check(t, foreign.Close())
		wantWaiting(t, folder, Lock)
		release()
		release, err = Lock(t.Context(), folder)
		check(t, err)
		wantWaiting(t, folder, Hold)
		release()
	})
}

func TestReleaseWithoutMarksIsExcluded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		for how, lock := range map[int]func(context.Context, string) (func(), error){syscall.LOCK_SH: Lock, syscall.LOCK_EX: Hold} {
			release, err := lock(t.Context(), folder)
			check(t, err)
			if _, err := flock(t, folder, how); !errors.Is(err, syscall.EWOULDBLOCK) {
				t.Errorf("flock %d gives %v", how, err)
			}
			release()
		}

		// Its commit holds the folder and a stage.
		stage := filepath.Join(folder, stagePrefix+"1")
		check(t, os.Mkdir(stage, 0o777))
		writer, err := flock(t, stage, syscall.LOCK_EX)
		check(t, err)
		_, err = flock(t, folder, syscall.LOCK_EX)
		check(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if _, err := Hold(ctx, folder); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a reader gets %v", err)
		}
		check(t, writer.Close())
		release, err := Hold(t.Context(), folder)
		check(t, err)
		release()
	})
}
