package storage

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/internal/parallel"
)

// Listing says which files some paths stand for.
type Listing struct {
	// Find returns the storage that holds a path.
	Find func(path string) (*Storage, error)
	// Recursive takes files from all folders below a path, rather than only from within those named name=value, and lets
	// ** in a glob stand for any number of folders.
	Recursive bool
	// Base, if set, is the folder below which name=value folders count. By default, it is each path itself.
	Base string
	// Pattern, if set, is a glob that a file's name has to match.
	Pattern string
	// Skipped, if set, is told of each folder that is passed over for lack of Recursive. Its calls do not overlap.
	Skipped func(folder string)
	// Defers gives the partitions of a remote folder that has many as they are, for Expand to list those that are wanted.
	Defers bool
}

// List returns the files that the paths name, in order. Each path is a file, a folder or a glob.
func (l Listing) List(ctx context.Context, paths []string) ([]File, error) {
	shared := l.newWalk()
	goroutines := 1
	if len(paths) > 0 && IsURL(Clean(paths[0])) {
		goroutines = requestsInFlight
	}
	found, err := parallel.MapOn(ctx, goroutines, paths, func(path string) ([]File, error) {
		path = Clean(path)
		storage, err := l.Find(path)
		if err != nil {
			return nil, err
		}
		w := &walker{walk: shared, ctx: ctx, storage: storage}
		return w.expand(path)
	})
	return slices.Concat(found...), err
}

// Expand returns the files of each of some folders that List has deferred.
func (l Listing) Expand(ctx context.Context, folders []File) ([][]File, error) {
	l.Defers = false
	shared := l.newWalk()
	return MapFiles(ctx, folders, func(folder File) ([]File, error) {
		w := &walker{walk: shared, ctx: ctx, storage: folder.Storage}
		return w.addFolder(folder.Path, position{partition: folder.Partition, depth: 1, breadth: 1})
	})
}

const beingCopied = "._COPYING_"

// IsHidden reports whether a name in a folder is not data, by the convention of Hadoop.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, beingCopied)
}
