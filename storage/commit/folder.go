package commit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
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
func MoveFolder(ctx context.Context, from, to string) error {
	hook := hookOf(ctx)
	if lock, err := tryLock(to, true); err == nil {
		if _, err := os.Lstat(filepath.Join(to, journalName)); os.IsNotExist(err) {
			removeAbandonedStages(to)
			_ = os.Remove(to) // if it is not empty, the rename says so
		}
		_ = lock.Close()
	}
	if err := hook.step("rename", func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	return hook.step("sync", func() error { return cmp.Or(SyncFolder(filepath.Dir(to)), SyncFolder(filepath.Dir(from))) })
}

// Discard removes a locked folder at one stroke, and then deletes its files, and any that an earlier call left.
func Discard(ctx context.Context, folder string) error {
	parent := filepath.Dir(folder)
	if err := MoveFolder(ctx, folder, filepath.Join(parent, discardedPrefix+newID())); err != nil {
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

// MakeFolder durably makes a folder and its parents, and returns those that did not exist, outermost first.
func MakeFolder(ctx context.Context, folder string) (made []string, err error) {
	info, err := os.Stat(folder)
	if err == nil && !info.IsDir() {
		return nil, ErrWrite.Errorf("%s is a file, where a folder is needed", folder)
	}
	parent := filepath.Dir(folder)
	if !errors.Is(err, fs.ErrNotExist) || folder == parent {
		return nil, err
	}
	made, err = MakeFolder(ctx, parent)
	if err != nil {
		return made, err
	}
	err = hookOf(ctx).step("mkdir", func() error { return os.Mkdir(folder, 0o777) })
	if err == nil {
		made = append(made, folder)
	} else if !errors.Is(err, fs.ErrExist) {
		return made, err
	}
	return made, SyncFolder(parent)
}
