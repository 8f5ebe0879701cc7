package storage

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/flint/flint/types"
)

// maxFolderDepth ends a walk through a link that leads back up.
const maxFolderDepth = 32

const errBasePath types.ErrorClass = "INVALID_OPTIONS"

// Listing says which files some paths stand for.
type Listing struct {
	Storage Storage
	// Recursive takes files from all folders below a path, rather than only from within those named name=value, and lets
	// ** in a glob stand for any number of folders.
	Recursive bool
	// Base, if set, is the folder below which name=value folders count. By default, it is each path itself.
	Base string
	// Pattern, if set, is a glob that a file's name has to match.
	Pattern string
	// Skipped, if set, is told of each folder that is passed over for lack of Recursive.
	Skipped func(folder string)
}

// List returns the files that the paths name, in order. Each path is a file, a folder or a glob.
func (l Listing) List(ctx context.Context, paths []string) ([]File, error) {
	w := walker{Listing: l, ctx: ctx, committed: map[string]map[string]bool{}}
	for _, path := range paths {
		if err := w.expand(LocalPath(path)); err != nil {
			return nil, err
		}
	}
	return w.found, nil
}

// LocalPath returns a path, or a file: URL, as a clean path.
func LocalPath(path string) string {
	if rest, ok := strings.CutPrefix(path, "file:"); ok && strings.HasPrefix(rest, "/") {
		path = rest
	}
	if path == "" || strings.Contains(path, "://") {
		return path
	}
	return filepath.Clean(path)
}

const beingCopied = "._COPYING_"

// IsHidden reports whether a name in a folder is not data, by the convention of Hadoop.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, beingCopied)
}

// walker is the state of one listing.
type walker struct {
	Listing
	ctx   context.Context
	found []File
	// matches counts the files and folders that the current path stands for.
	matches int
	// committed has, for each folder that a Spark stream writes to, the names of the files that its log lists.
	committed map[string]map[string]bool
}

// expand adds the files of a path. It is a glob only if nothing has that very name.
func (w *walker) expand(path string) error {
	if scheme, _, ok := strings.Cut(path, "://"); ok {
		return ErrNotFound.Errorf("%s: only local files can be read, not %s ones", path, scheme)
	}
	w.matches = 0
	if err := w.visit(path); err != nil {
		return err
	}
	if w.matches == 0 && strings.ContainsAny(path, "*?[{") {
		for _, pattern := range expandBraces(path, nil) {
			root, parts := splitPattern(pattern)
			if err := w.glob(root, parts, 0); err != nil {
				return err
			}
		}
	}
	if w.matches == 0 {
		return ErrNotFound.Errorf("there is no file or folder %s", path)
	}
	return nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// each calls f with the names in a folder that are not hidden, while no commit can change them.
func (w *walker) each(folder string, depth int, f func(name string) error) error {
	if depth > maxFolderDepth {
		return ErrRead.Errorf("%s lies over %d folders deep", folder, maxFolderDepth)
	}
	table := folder
	for strings.Contains(filepath.Base(table), "=") {
		table = filepath.Dir(table)
	}
	if depth == 0 || table == folder {
		release, err := w.Storage.Hold(w.ctx, table)
		if err != nil {
			return ReadError(table, err)
		}
		defer release()
	}
	entries, err := w.Storage.ReadDir(folder)
	if err != nil {
		return ReadError(folder, err)
	}
	if depth == 0 && table != folder {
		err = w.checkLogsOf(table)
	} else {
		err = w.checkLogs(folder, entries)
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		if !IsHidden(entry.Name()) {
			if err := f(entry.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit adds a path that was asked for, if it exists.
func (w *walker) visit(path string) error {
	info, err := w.Storage.Stat(path)
	if isAbsent(err) {
		return nil
	}
	if err != nil {
		return ReadError(path, err)
	}
	w.matches++
	partition, err := w.partitionBelowBase(path, info)
	if err != nil {
		return err
	}
	return w.add(path, info, partition, 0)
}

// partitionBelowBase returns what the folders between Base and a path say, or nil if there is no Base.
func (w *walker) partitionBelowBase(path string, info fs.FileInfo) ([]PartitionValue, error) {
	if w.Base == "" {
		return nil, nil
	}
	base, _ := filepath.Abs(LocalPath(w.Base))
	folder, _ := filepath.Abs(path)
	if !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	below, err := filepath.Rel(base, folder)
	if err != nil || !filepath.IsLocal(below) {
		return nil, errBasePath.Errorf("%s is not inside the basePath %s", path, w.Base)
	}
	return ParsePartition(below), nil
}

// add adds a file, or the files of a folder.
func (w *walker) add(path string, info fs.FileInfo, partition []PartitionValue, depth int) error {
	if !info.IsDir() {
		if w.wants(info.Name()) && w.isCommitted(path) && (depth == 0 || info.Mode().IsRegular()) {
			file := File{Path: path, Size: info.Size(), Modified: info.ModTime(), Storage: w.Storage, Partition: partition}
			w.found = append(w.found, file)
		}
		return nil
	}
	return w.each(path, depth, func(name string) error {
		child := filepath.Join(path, name)
		info, err := w.Storage.Stat(child)
		if err != nil {
			return ReadError(child, err)
		}
		if !info.IsDir() {
			return w.add(child, info, partition, depth+1)
		}
		if value := ParsePartition(name); value != nil || len(partition) > 0 || w.Recursive {
			return w.add(child, info, slices.Concat(partition, value), depth+1)
		}
		if w.Skipped != nil {
			w.Skipped(child)
		}
		return nil
	})
}

func (w *walker) wants(name string) bool {
	return w.Pattern == "" || slices.ContainsFunc(expandBraces(w.Pattern, nil), func(pattern string) bool {
		matched, _ := matchName(pattern, name) // a pattern that is not valid matches nothing
		return matched
	})
}
