package table

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
)

// Reads is all that a statement has read.
type Reads []*folder.Source

// snapshot is the files that a statement found in a part of the folder that it writes to. Paths are relative to the
// folder.
type snapshot struct {
	part  string
	files map[string]bool
}

// snapshotsOf returns what the statement read of a folder, or of its partitions, under whatever name.
func (r Reads) snapshotsOf(folder string) (found []snapshot) {
	folder, _ = storage.Canonical(folder) // it holds the stage, so it exists
	for _, source := range r {
		if format.NewOptions(source.Recipe.Options).Text("pathGlobFilter", "") != "" {
			continue // it lacks files that were there all along
		}
		paths, files := source.Seen()
		for _, path := range paths {
			path = storage.Clean(path)
			part, ok := partOf(folder, path)
			if !ok {
				continue
			}
			seen := snapshot{part: part, files: map[string]bool{}}
			for _, file := range files {
				if inside, ok := storage.Within(path, file.Path); ok && (file.Storage.IsLocal() || file.Storage.IsRemote()) {
					seen.files[filepath.Join(part, inside)] = true
				}
			}
			found = append(found, seen)
		}
	}
	return found
}

// partOf returns where a path leads inside a folder, whose own path is canonical. A glob leads to no one place.
func partOf(folder, path string) (part string, ok bool) {
	canonical, ok := storage.Canonical(path)
	if !ok || storage.HasWildcards(path) && storage.IsURL(path) {
		return "", false
	}
	if _, err := os.Stat(path); err != nil && !storage.IsURL(path) {
		return "", false
	}
	return storage.Within(folder, canonical)
}

// lacks reports whether a file that is in the folder now has rows that a write added after the snapshot.
func (seen snapshot) lacks(ctx context.Context, folder write.Folder, path string) bool {
	if seen.files[path] || !write.IsWritten(path) || storage.IsHidden(filepath.Base(path)) {
		return false
	}
	inside, err := filepath.Rel(seen.part, path)
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	info, err := folder.Storage.Stat(ctx, storage.Join(folder.Path, path))
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size > 0)
}

func conflict(folder, what string) error {
	return warehouse.ErrConflict.Errorf("rows were %s %s after the statement read it; nothing was changed, so run it again",
		what, folder)
}

// CheckOverwrite refuses an overwrite that was computed from its own folder, if others have since changed the partitions that
// it replaces.
func (r Reads) CheckOverwrite(ctx context.Context, folder write.Folder, change *commit.Change) error {
	written := foldersOf(change.Add)
	return r.checkSnapshots(ctx, folder, change.Remove, func(path string) bool { return written[filepath.Dir(path)] })
}

// checkAppend refuses an append that was computed from its own folder, if others have since changed any of what it read.
func (r Reads) checkAppend(ctx context.Context, folder write.Folder) error {
	if len(r.snapshotsOf(folder.Path)) == 0 {
		return nil
	}
	present, _, err := folder.Contents(ctx, "")
	if err != nil {
		return err
	}
	return r.checkSnapshots(ctx, folder, present, func(string) bool { return true })
}

// checkSnapshots wants each present file to have been seen, and each seen file that matters to be there still.
func (r Reads) checkSnapshots(ctx context.Context, folder write.Folder, present []string, matters func(path string) bool) error {
	isPresent := map[string]bool{}
	for _, path := range present {
		isPresent[path] = true
	}
	for _, seen := range r.snapshotsOf(folder.Path) {
		if slices.ContainsFunc(present, func(path string) bool { return seen.lacks(ctx, folder, path) }) {
			return conflict(folder.Path, "added to")
		}
		for path := range seen.files {
			if isPresent[path] || !matters(path) {
				continue
			}
			if _, err := folder.Storage.Stat(ctx, storage.Join(folder.Path, path)); err != nil {
				return conflict(folder.Path, "removed from")
			}
		}
	}
	return nil
}
