package storage

import (
	"path/filepath"
	"slices"
	"strings"
)

// splitPattern returns the folder at which a pattern starts, which is empty for the current one, and its names below that.
func splitPattern(pattern string) (root string, parts []string) {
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

// glob visits what the remaining parts of a pattern match below a folder.
func (w *walker) glob(folder string, parts []string, depth int) error {
	if len(parts) == 0 {
		return w.visit(folder)
	}
	if !strings.ContainsAny(parts[0], "*?[") {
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
