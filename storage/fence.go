package storage

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

// ErrFenced is raised for a path outside those that a session may reach.
const ErrFenced types.ErrorClass = "PATH_NOT_ALLOWED"

// fence is the folders and URLs that may be reached, with all that is in them, in their canonical forms. Nil allows all.
type fence []string

func newFence(allowed []string) (fence, error) {
	var f fence
	for _, path := range allowed {
		canonical, ok := Canonical(Clean(path))
		if !ok || path == "" || IsWeb(path) && strings.ContainsAny(path, "?#") {
			return nil, ErrFenced.Errorf("%q cannot be allowed: give a folder, or a URL with no query", Shown(path))
		}
		f = append(f, canonical)
	}
	return f, nil
}

func (f fence) check(path string) error {
	if f == nil {
		return nil
	}
	canonical, ok := Canonical(path)
	holds := func(allowed string) bool {
		_, inside := Within(allowed, canonical)
		return inside
	}
	if ok && slices.ContainsFunc(f, holds) {
		return nil
	}
	return ErrFenced.Errorf("%s leads outside the paths that this session is allowed", Shown(path))
}

// Canonical returns the one spelling of where a path leads. It reports false if that cannot be told.
func Canonical(path string) (string, bool) {
	if !IsURL(path) {
		return resolveLinks(path)
	}
	scheme := schemeOf(path)
	root, rest := splitURL(path)
	host := root[len(scheme+"://"):]
	if IsWeb(path) {
		address, err := url.Parse(path)
		if err != nil {
			return "", false
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[scheme]
		host = strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
		rest = address.Path
	}
	if scheme == "s3a" || scheme == "s3n" {
		scheme = "s3"
	}
	return scheme + "://" + host + strings.TrimSuffix(rest, "/"), host != "" && !climbs().MatchString(rest)
}

// climbs matches what some server would take for a step up, even after decoding the path once more.
var climbs = lazy.Regexp(`(?i)(^|[/\\]|%2f|%5c)(\.|%2e){2}($|[/\\;]|%2f|%5c)`)

// resolveLinks follows the links in as much of a path as exists.
func resolveLinks(path string) (string, bool) {
	missing := ""
	for {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return absoluteWithoutLinks(filepath.Join(resolved, missing))
		}
		if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
			return "", false // a link that leads nowhere yet
		}
		missing = filepath.Join(filepath.Base(path), missing)
		path = filepath.Dir(path)
	}
}

// absoluteWithoutLinks does not use filepath.Abs, whose working folder may be spelt with links.
func absoluteWithoutLinks(path string) (string, bool) {
	if filepath.IsAbs(path) {
		return path, true
	}
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	isPlain := filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) // Windows also has C:a and \a
	return filepath.Join(working, path), err == nil && isPlain
}
