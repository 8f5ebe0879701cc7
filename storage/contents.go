package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// Contents returns all that is inside a part of a folder, other than what is Flint's own: the files, and the folders
// from the deepest up. Paths are relative to the folder. Links are not followed.
func (s *Storage) Contents(ctx context.Context, folder, part string) (plain, folders []string, err error) {
	if s.IsLocal() {
		if err := s.Allow(Join(folder, part)); err != nil {
			return nil, nil, err
		}
		return localContents(folder, part)
	}
	files, err := s.List(ctx, store.Query{Folder: Join(folder, part), Recursive: true})
	if err != nil {
		return nil, nil, ReadError(Shown(folder), err)
	}
	known := map[string]bool{filepath.Clean(part): true, ".": true}
	for _, file := range files {
		path, _ := Within(folder, file.Path)
		plain = append(plain, path)
		for parent := filepath.Dir(path); !known[parent]; parent = filepath.Dir(parent) {
			known[parent] = true
			folders = append(folders, parent)
		}
	}
	depth := func(path string) int { return strings.Count(path, string(filepath.Separator)) }
	slices.SortStableFunc(folders, func(a, b string) int { return depth(b) - depth(a) })
	return plain, folders, nil
}

func localContents(folder, part string) (plain, folders []string, err error) {
	entries, err := os.ReadDir(filepath.Join(folder, part))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		if commit.IsReserved(entry.Name()) {
			continue
		}
		path := filepath.Join(part, entry.Name())
		if !entry.IsDir() {
			plain = append(plain, path)
			continue
		}
		innerPlain, innerFolders, err := localContents(folder, path)
		if err != nil {
			return nil, nil, err
		}
		plain = append(plain, innerPlain...)
		folders = append(folders, innerFolders...)
		folders = append(folders, path)
	}
	return plain, folders, err
}
