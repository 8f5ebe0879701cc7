package commit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// checkTargets refuses what could never be completed, such as a name that is too long, while that is still harmless.
// A file that is to replace another gets its permissions.
func (s *Stage) checkTargets(change Change) error {
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, folder := range change.Make {
		if _, err := checkTarget(root, folder, true); err != nil {
			return err
		}
	}
	for _, move := range change.Add {
		old, err := checkTarget(root, move.To, false)
		if err == nil && old != nil && old.Mode().IsRegular() {
			err = copyPermissions(s.Path(move.From), old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkTarget returns what is at a path now, which may be nil.
func checkTarget(root *os.Root, target string, wantsFolder bool) (fs.FileInfo, error) {
	if !utf8.ValidString(target) {
		return nil, ErrWrite.Errorf("%q cannot be the name of a file", target)
	}
	for name := range strings.SplitSeq(target, string(filepath.Separator)) {
		if len(name) > 255 {
			return nil, ErrWrite.Errorf("%.40s... is too long to be the name of a folder", name)
		}
	}
	old, err := root.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && old.IsDir() != wantsFolder {
		return nil, ErrWrite.Errorf("%s is in the way: a file cannot take the place of a folder, or the reverse",
			filepath.Join(root.Name(), target))
	}
	return old, err
}

func copyPermissions(path string, model fs.FileInfo) error {
	now, err := os.Stat(path)
	if err != nil {
		return err
	}
	mode := model.Mode().Perm()
	if !copyOwner(path, model) {
		mode &= 0o707 | mode<<3&0o070 // another group gets no more than everybody had
	}
	if mode == now.Mode().Perm() { // a file system that has no modes may refuse to set one
		return nil
	}
	return os.Chmod(path, mode)
}

// stageFolders returns a change that needs no new inode, since it cannot be taken back once it is in the journal. Each
// folder that it lacks is made in the stage, and moved in ahead of the files.
func (s *Stage) stageFolders(change Change) (Change, error) {
	needed := slices.Clone(change.Make)
	for _, move := range change.Add {
		needed = append(needed, filepath.Dir(move.To))
	}
	var moves []Move
	known := map[string]bool{}
	for _, path := range needed {
		folder := ""
		for name := range strings.SplitSeq(path, string(filepath.Separator)) {
			folder = filepath.Join(folder, name)
			if known[folder] {
				continue
			}
			known[folder] = true
			if _, err := os.Lstat(s.Path(folder)); err == nil {
				continue
			}
			move := Move{From: s.NewName(), To: folder}
			if err := s.hook.step("mkdir", func() error { return os.Mkdir(s.Path(move.From), 0o777) }); err != nil {
				return change, err
			}
			moves = append(moves, move)
		}
	}
	return Change{Add: append(moves, change.Add...), Remove: change.Remove}, nil
}
