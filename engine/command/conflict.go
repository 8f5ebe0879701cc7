package command

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
)

// snapshot is the files that a statement found in a part of the folder that it writes to. Paths are relative to the
// folder.
type snapshot struct {
	part  string
	files map[string]bool
}

// snapshotsOf returns what the statement read of a folder, or of its partitions, under whatever name.
func (s *Statement) snapshotsOf(folder string) (found []snapshot) {
	folder, _ = filepath.EvalSymlinks(folder) // it holds the stage, so it exists
	folder, _ = filepath.Abs(folder)
	for _, source := range s.read {
		if format.NewOptions(source.Recipe.Options).Text("pathGlobFilter", "") != "" {
			continue // it lacks files that were there all along
		}
		for _, path := range source.Paths {
			path = storage.LocalPath(path)
			part, ok := partOf(folder, path)
			if !ok {
				continue
			}
			seen := snapshot{part: part, files: map[string]bool{}}
			for _, file := range source.Files {
				inside, err := filepath.Rel(path, file.Path)
				if _, isLocal := file.Storage.(storage.Local); isLocal && err == nil && filepath.IsLocal(inside) {
					seen.files[filepath.Join(part, inside)] = true
				}
			}
			found = append(found, seen)
		}
	}
	return found
}

// partOf returns where a path leads inside a folder, whose own path is absolute and has no links.
func partOf(folder, path string) (part string, ok bool) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		part, err = filepath.Rel(folder, path)
	}
	return part, err == nil && filepath.IsLocal(part)
}

// lacks reports whether a file that is in the folder now has rows that a write added after the snapshot.
func (seen snapshot) lacks(folder, path string) bool {
	if seen.files[path] || !write.IsWritten(path) || storage.IsHidden(filepath.Base(path)) {
		return false
	}
	inside, err := filepath.Rel(seen.part, path)
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	info, err := os.Stat(filepath.Join(folder, path))
	return err == nil && info.Size() > 0
}

func conflict(folder, what string) error {
	return warehouse.ErrConflict.Errorf("rows were %s %s after the statement read it; nothing was changed, so run it again",
		what, folder)
}

// checkSeen refuses an overwrite that was computed from its own folder, if others have since changed the partitions that
// it replaces.
func (s *Statement) checkSeen(folder string, change *commit.Change) error {
	written := map[string]bool{}
	for _, move := range change.Add {
		written[filepath.Dir(move.To)] = true
	}
	return s.checkSnapshots(folder, change.Remove, func(path string) bool { return written[filepath.Dir(path)] })
}

// checkAppend refuses an append that was computed from its own folder, if others have since changed any of what it read.
func (s *Statement) checkAppend(folder string) error {
	if len(s.snapshotsOf(folder)) == 0 {
		return nil
	}
	present, _, err := write.Contents(folder, "")
	if err != nil {
		return err
	}
	return s.checkSnapshots(folder, present, func(string) bool { return true })
}

// checkSnapshots wants each present file to have been seen, and each seen file that matters to be there still.
func (s *Statement) checkSnapshots(folder string, present []string, matters func(path string) bool) error {
	for _, seen := range s.snapshotsOf(folder) {
		if slices.ContainsFunc(present, func(path string) bool { return seen.lacks(folder, path) }) {
			return conflict(folder, "added to")
		}
		for path := range seen.files {
			if !matters(path) {
				continue
			}
			if _, err := os.Lstat(filepath.Join(folder, path)); err != nil {
				return conflict(folder, "removed from")
			}
		}
	}
	return nil
}
