package commit

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

const discardedPrefix = "_flint_dropped_"

// Do makes a commit that needs no more than small files, which decide may write to the stage.
func Do(ctx context.Context, folder string, decide func(*Stage, *Change) error) error {
	stage, err := Begin(ctx, folder)
	if err != nil {
		return err
	}
	defer stage.Close()
	return stage.Commit(ctx, func(change *Change) error { return decide(stage, change) })
}

// MoveFolder durably renames a locked folder. Nothing may be at the new path but what a dead writer left.
func MoveFolder(from, to string) error {
	if lock, err := tryLock(to, true); err == nil {
		if _, err := os.Stat(filepath.Join(to, journalName)); os.IsNotExist(err) {
			removeAbandonedStages(to)
			_ = os.Remove(to) // if it is not empty, the rename says so
		}
		_ = lock.Close()
	}
	if err := step("rename", func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	return step("sync", func() error { return cmp.Or(SyncFolder(filepath.Dir(to)), SyncFolder(filepath.Dir(from))) })
}

// Discard removes a locked folder at one stroke, and then deletes its files, and any that an earlier call left.
func Discard(folder string) error {
	parent := filepath.Dir(folder)
	if err := MoveFolder(folder, filepath.Join(parent, discardedPrefix+newID())); err != nil {
		return WriteError(err)
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), discardedPrefix) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // what is left is hidden, and the next call's
		}
	}
	return nil
}
