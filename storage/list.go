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

type walker struct {
	Listing
	ctx     context.Context
	found   []File
	matches int
	// committed has, for each folder that a Spark stream writes to, the names of the files that its log lists.
	committed map[string]map[string]bool
}

func (w *walker) expand(path string) error {
	if scheme, _, ok := strings.Cut(path, "://"); ok {
		return ErrNotFound.Errorf("%s: only local files can be read, not %s ones", path, scheme)
	}
	w.matches = 0
	err := w.visit(path)
	if err == nil && w.matches == 0 && strings.ContainsAny(path, "*?[{") {
		for _, pattern := range expandBraces(path, nil) {
			folder, rest := filepath.VolumeName(pattern), pattern[len(filepath.VolumeName(pattern)):]
			if filepath.IsAbs(pattern) {
				folder, rest = folder+rest[:1], rest[1:]
			}
			if err = w.glob(folder, strings.Split(rest, string(filepath.Separator)), 0); err != nil {
				break
			}
		}
	}
	if err == nil && w.matches == 0 {
		return ErrNotFound.Errorf("there is no file or folder %s", path)
	}
	return err
}

// expandBraces appends the patterns that one with {a,b} in it stands for, up to a thousand or so.
func expandBraces(pattern string, patterns []string) []string {
	end := strings.IndexByte(pattern, '}')
	start := strings.LastIndexByte(pattern[:max(end, 0)], '{')
	if start < 0 || len(patterns) > 1<<10 {
		if slices.Contains(patterns, pattern) {
			return patterns
		}
		return append(patterns, pattern)
	}
	for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
		patterns = expandBraces(pattern[:start]+choice+pattern[end+1:], patterns)
	}
	return patterns
}

// matchName is filepath.Match, with [!a] for [^a] as well.
func matchName(pattern, name string) (bool, error) {
	spelt := []byte(pattern)
	inClass := false
	for i := 0; i < len(spelt); i++ {
		switch c := spelt[i]; {
		case c == '\\' && filepath.Separator != '\\':
			i++
		case c == '[' && !inClass:
			inClass = true
			if i+1 < len(spelt) && spelt[i+1] == '!' {
				spelt[i+1] = '^'
			}
		case c == ']':
			inClass = false
		}
	}
	return filepath.Match(string(spelt), name)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (w *walker) glob(folder string, parts []string, depth int) error {
	if len(parts) == 0 {
		return w.visit(folder)
	} else if !strings.ContainsAny(parts[0], "*?[") {
		return w.glob(filepath.Join(folder, parts[0]), parts[1:], depth)
	}
	folder = filepath.Clean(folder)
	if info, err := w.Storage.Stat(folder); isAbsent(err) || err == nil && !info.IsDir() {
		return nil
	}
	anyDepth := parts[0] == "**" && w.Recursive && len(parts) > 1
	if anyDepth {
		if err := w.glob(folder, parts[1:], depth); err != nil {
			return err
		}
	}
	return w.each(folder, depth, func(name string) error {
		matched, err := matchName(parts[0], name)
		switch {
		case err != nil:
			return ErrNotFound.Errorf("%s is not a valid glob", parts[0])
		case anyDepth:
			return w.glob(filepath.Join(folder, name), parts, depth+1)
		case matched:
			return w.glob(filepath.Join(folder, name), parts[1:], depth+1)
		}
		return nil
	})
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
		err = w.heedLogsOf(table)
	} else {
		err = w.heedLogs(folder, entries)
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
	} else if err != nil {
		return ReadError(path, err)
	}
	w.matches++
	var partition []PartitionValue
	if w.Base != "" {
		base, _ := filepath.Abs(LocalPath(w.Base))
		whole, _ := filepath.Abs(path)
		if !info.IsDir() {
			whole = filepath.Dir(whole)
		}
		below, err := filepath.Rel(base, whole)
		if err != nil || !filepath.IsLocal(below) {
			return errBasePath.Errorf("%s is not inside the basePath %s", path, w.Base)
		}
		partition = ParsePartition(below)
	}
	return w.add(path, info, partition, 0)
}

func (w *walker) add(path string, info fs.FileInfo, partition []PartitionValue, depth int) error {
	if !info.IsDir() {
		if w.wants(info.Name()) && w.isCommitted(path) && (depth == 0 || info.Mode().IsRegular()) {
			w.found = append(w.found, File{path, info.Size(), info.ModTime(), w.Storage, partition})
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
		} else if value := ParsePartition(name); value != nil || len(partition) > 0 || w.Recursive {
			return w.add(child, info, slices.Concat(partition, value), depth+1)
		} else if w.Skipped != nil {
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
