package storage

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/flint/flint/internal/lazy"
)

// A path is the name of a local file, or a URL. The functions here serve both. A relative path, as within a table,
// has the system's separator either way.

var urlStart = lazy.Regexp(`^([a-zA-Z][a-zA-Z0-9+.-]+)://[^/]*`)

// splitURL returns the scheme and the host or bucket of a URL, and the rest. A local path has no root.
func splitURL(path string) (root, rest string) {
	if !strings.Contains(path, "://") {
		return "", path
	}
	root = urlStart().FindString(path)
	return root, path[len(root):]
}

// schemeOf returns that of a URL in lower case, and nothing for a local path.
func schemeOf(path string) string {
	root, _ := splitURL(path)
	scheme, _, _ := strings.Cut(root, ":")
	return strings.ToLower(scheme)
}

// IsURL reports whether a clean path leads to a store.
func IsURL(path string) bool { return schemeOf(path) != "" }

// IsWeb reports whether a path is a URL of one file, which can be no glob, and may have a query.
func IsWeb(path string) bool {
	scheme := schemeOf(path)
	return scheme == "http" || scheme == "https"
}

// Clean returns the shortest spelling of a path. A file: URL becomes a local path.
func Clean(name string) string {
	if rest, ok := strings.CutPrefix(name, "file:"); ok && strings.HasPrefix(rest, "/") {
		name = rest
	}
	root, rest := splitURL(name)
	if name == "" {
		return name
	}
	if root == "" {
		return filepath.Clean(name)
	}
	if !IsWeb(name) {
		rest = strings.TrimSuffix(path.Clean("/"+rest), "/")
	}
	scheme := schemeOf(name)
	return scheme + root[len(scheme):] + rest
}

// Abs returns a clean path that does not depend on the working folder.
func Abs(path string) (string, error) {
	if IsURL(path) {
		return path, nil
	}
	return filepath.Abs(path)
}

// Join returns the path of what lies at a relative path in a folder.
func Join(folder, relative string) string {
	if !IsURL(folder) {
		return filepath.Join(folder, relative)
	}
	if relative == "" || relative == "." {
		return folder
	}
	return folder + "/" + filepath.ToSlash(relative)
}

// Dir returns the folder of a clean path. That of a bucket is the bucket.
func Dir(path string) string {
	root, rest := splitURL(path)
	if root == "" {
		return filepath.Dir(path)
	}
	return root + rest[:max(strings.LastIndexByte(rest, '/'), 0)]
}

// Within returns the relative path at which a path lies in a folder, if it does. Both are clean.
func Within(folder, path string) (relative string, ok bool) {
	if !IsURL(folder) && !IsURL(path) {
		relative, err := filepath.Rel(folder, path)
		return relative, err == nil && filepath.IsLocal(relative)
	}
	if path == folder {
		return ".", true
	}
	relative, ok = strings.CutPrefix(path, folder+"/")
	return filepath.FromSlash(relative), ok
}

// Shown returns a path without what may be secret: the user, the password and the query of a web address.
func Shown(path string) string {
	if !IsWeb(path) {
		return path
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	root, rest := splitURL(path)
	if at := strings.LastIndexByte(root, '@'); at >= 0 {
		root = schemeOf(path) + "://" + root[at+1:]
	}
	return root + rest
}

// URLOf returns a path as Hadoop writes it.
func URLOf(path string) string {
	if IsWeb(path) {
		return Shown(path)
	}
	if root, rest := splitURL(path); root != "" {
		return root + (&url.URL{Path: rest}).EscapedPath()
	}
	path, _ = filepath.Abs(path) // without a working folder, the file would not have been found
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), OmitHost: true}).String()
}
