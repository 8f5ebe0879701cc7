package storage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/storage/store"
)

// HasWildcards reports whether a path could be a glob.
func HasWildcards(path string) bool { return !IsWeb(path) && strings.ContainsAny(path, "*?[{") }

// splitPattern returns the folder at which a pattern starts, which is empty for the current one, and its names below that.
func splitPattern(pattern string) (root string, parts []string) {
	if root, rest := splitURL(Clean(pattern)); root != "" {
		return root, strings.Split(rest, "/")
	}
	rootLength := len(filepath.VolumeName(pattern))
	if filepath.IsAbs(pattern) {
		rootLength++
	}
	return pattern[:rootLength], strings.Split(pattern[rootLength:], string(filepath.Separator))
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

// glob returns the files that the remaining parts of a pattern match below a folder.
func (w *walker) glob(folder string, parts []string, depth int) ([]File, error) {
	if len(parts) == 0 {
		return w.visit(folder)
	}
	if !strings.ContainsAny(parts[0], "*?[") {
		return w.glob(Join(folder, parts[0]), parts[1:], depth)
	}
	folder = cmp.Or(folder, ".")
	if !w.storage.IsRemote() {
		if info, err := w.storage.Stat(w.ctx, folder); isAbsent(err) || err == nil && !info.IsFolder {
			return nil, nil
		}
	}
	fixed := parts[0][:strings.IndexAny(parts[0], `*?[\`)]
	entries, release, err := w.enter(folder, fixed, position{depth: depth})
	if err != nil {
		return nil, err
	}
	defer release()
	entries = slices.DeleteFunc(entries, func(entry store.Info) bool { return IsHidden(filepath.Base(entry.Path)) })
	if parts[0] != "**" || !w.Recursive || len(parts) == 1 {
		return w.collect(entries, func(entry store.Info) ([]File, error) { return w.globEntry(entry, parts, depth) })
	}
	here, err := w.glob(folder, parts[1:], depth)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, w.isPlainFile)
	deeper, err := w.collect(entries, func(entry store.Info) ([]File, error) { return w.glob(entry.Path, parts, depth+1) })
	return append(here, deeper...), err
}

// isPlainFile reports false for a link that leads outside the fence, so that it is refused whatever lies there.
func (w *walker) isPlainFile(entry store.Info) bool {
	return !entry.IsFolder && w.storage.Allow(entry.Path) == nil
}

// globEntry goes on from an entry of a folder, if its name matches the first of the parts.
func (w *walker) globEntry(entry store.Info, parts []string, depth int) ([]File, error) {
	matched, err := matchName(parts[0], filepath.Base(entry.Path))
	switch {
	case err != nil:
		return nil, ErrNotFound.Errorf("%s is not a valid glob", parts[0])
	case !matched || len(parts) > 1 && w.isPlainFile(entry):
		return nil, nil
	case len(parts) == 1 && entry.Size != store.UnknownSize:
		return w.visitFound(entry)
	}
	return w.glob(entry.Path, parts[1:], depth+1)
}
