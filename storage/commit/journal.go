package commit

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/flint/flint/types"
)

const (
	journalName    = "_flint_commit"
	journalVersion = 1
)

// SuccessFile tells other programs that a folder is complete. A commit that adds it removes the old one first, and moves
// the new one in last.
const SuccessFile = "_SUCCESS"

// ErrVersion is raised for something that a later release of Flint stored.
const ErrVersion types.ErrorClass = "UNSUPPORTED_FORMAT_VERSION"

// Move takes a file, or an empty folder, from the stage into the folder. Both paths are relative to the folder.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Change is what a commit does. Its paths are relative to the folder.
type Change struct {
	// Make lists folders that are to exist, even if empty.
	Make []string `json:"make,omitempty"`
	// Add may replace files.
	Add []Move `json:"add,omitempty"`
	// Remove lists files, and after them folders, which are removed only if that leaves them empty.
	Remove []string `json:"remove,omitempty"`
}

type journal struct {
	Version int `json:"version"`
	Change
}

func (c Change) mapPaths(convert func(string) string) Change {
	var converted Change
	for _, path := range c.Make {
		converted.Make = append(converted.Make, convert(path))
	}
	for _, move := range c.Add {
		converted.Add = append(converted.Add, Move{convert(move.From), convert(move.To)})
	}
	for _, path := range c.Remove {
		converted.Remove = append(converted.Remove, convert(path))
	}
	return converted
}

// readJournal returns nil if a folder has no journal.
func readJournal(folder string) (*Change, error) {
	path := filepath.Join(folder, journalName)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a link could lead out of a fence
		return nil, ErrWrite.Errorf("the journal %s is damaged: it is not a plain file", path)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var j journal
	if err := json.Unmarshal(data, &j); err != nil {
		return nil, ErrWrite.Errorf("the journal %s is damaged: %w", path, err)
	}
	if j.Version != journalVersion {
		return nil, ErrVersion.Errorf("%s has version %d, and this release reads version %d", path, j.Version, journalVersion)
	}
	return new(j.mapPaths(filepath.FromSlash)), nil
}

// Locate returns where a file of a seized folder is: in a stage, if a commit that was cut off has yet to move it in.
func Locate(folder, name string) (string, error) {
	change, err := readJournal(folder)
	if change == nil {
		return filepath.Join(folder, name), err
	}
	for _, move := range change.Add {
		if move.To == name && filepath.IsLocal(move.From) {
			staged := filepath.Join(folder, move.From)
			if _, err := os.Lstat(staged); err == nil {
				return staged, nil
			}
		}
	}
	return filepath.Join(folder, name), nil
}

// finishJournal completes the commit of a locked folder, if there is one.
func finishJournal(hook Hook, folder string) error {
	change, err := readJournal(folder)
	if change == nil {
		return err
	}
	// A journal may come with a folder from anywhere, so the root keeps its paths inside.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := apply(hook, root, *change); err != nil {
		return err
	}
	if err := hook.step("end", func() error { return os.Remove(filepath.Join(folder, journalName)) }); err != nil {
		return err
	}
	removeAbandonedStages(folder)
	return hook.step("sync end", func() error { return SyncFolder(folder) })
}

// apply can be repeated from the start after it was cut off anywhere.
func apply(hook Hook, root *os.Root, change Change) error {
	changed := map[string]bool{} // the folders to sync
	added := map[string]bool{}
	noteParents := func(path string) {
		for parent := filepath.Dir(path); !changed[parent]; parent = filepath.Dir(parent) {
			changed[parent] = true
		}
	}
	moves, success := splitOffSuccess(change.Add)
	for _, move := range success {
		if _, err := root.Lstat(move.From); err == nil {
			_ = root.Remove(SuccessFile) // if it stays, it is replaced
		}
	}
	for _, move := range change.Add {
		added[move.To] = true
		noteParents(move.To)
	}
	for _, path := range change.Make {
		noteParents(path)
		if err := ensureFolder(hook, root, path); err != nil {
			return err
		}
	}
	if err := moveIn(hook, root, moves); err != nil {
		return err
	}
	for _, path := range slices.DeleteFunc(change.Remove, func(path string) bool { return added[path] }) {
		changed[filepath.Dir(path)] = true
		err := hook.step("remove", func() error { return root.Remove(path) })
		if info, statErr := root.Lstat(path); err != nil && statErr == nil && !info.IsDir() {
			return err
		}
	}
	if err := moveIn(hook, root, success); err != nil {
		return err
	}
	for _, move := range success {
		_ = root.Remove(filepath.Dir(move.From)) // the stage is empty only now
	}
	return hook.step("sync", func() error {
		for path := range changed {
			if err := SyncFolder(filepath.Join(root.Name(), path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
}

// splitOffSuccess returns the moves without a last one of SuccessFile, and that one, if it is there.
func splitOffSuccess(all []Move) (moves, success []Move) {
	last := len(all) - 1
	if last < 0 || all[last].To != SuccessFile {
		return all, nil
	}
	return all[:last], all[last:]
}

// moveIn passes over what has been moved already.
func moveIn(hook Hook, root *os.Root, moves []Move) error {
	for _, move := range moves {
		staged, err := root.Lstat(move.From)
		if errors.Is(err, fs.ErrNotExist) || err == nil && staged.IsDir() && isFolder(root, move.To) {
			continue
		}
		if err := ensureFolder(hook, root, filepath.Dir(move.To)); err != nil {
			return err
		}
		if err := hook.step("move", func() error { return root.Rename(move.From, move.To) }); err != nil {
			return err
		}
	}
	return nil
}

// ensureFolder serves a journal whose folders were not made in its stage, which the format allows.
func ensureFolder(hook Hook, root *os.Root, path string) error {
	if isFolder(root, path) {
		return nil
	}
	return hook.step("mkdir", func() error { return root.MkdirAll(path, 0o777) })
}

func isFolder(root *os.Root, path string) bool {
	info, err := root.Stat(path)
	return err == nil && info.IsDir()
}
