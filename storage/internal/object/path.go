package object

import (
	"strings"

	"github.com/flint/flint/storage/store"
)

// Path is a URL in parts. Nothing in it is percent-decoded.
type Path struct {
	Scheme string
	// Bucket is all that stands between the scheme and the key. The store checks it.
	Bucket string
	// Key is empty for the root of the bucket.
	Key string
}

// Parse splits a path. It refuses the names "." and "..", which some servers resolve, even into another bucket.
func Parse(path string) (Path, error) {
	scheme, rest, ok := strings.Cut(path, "://")
	if !ok {
		return Path{}, store.ErrFailed.Errorf("the path is not a URL")
	}
	bucket, key, _ := strings.Cut(rest, "/")
	for name := range strings.SplitSeq(key, "/") {
		if name == "." || name == ".." {
			return Path{}, store.ErrFailed.Errorf("a path in an object store cannot have %q as a name", name)
		}
	}
	return Path{Scheme: scheme, Bucket: bucket, Key: key}, nil
}

// IsFolder reports whether a path is the root of a bucket or ends in a slash, and so names no file.
func IsFolder(path string) bool {
	return strings.HasSuffix(path, "/") || strings.Count(path, "/") == len("//")
}

// ParseFile is Parse for a path that must have a key.
func ParseFile(path string) (Path, error) {
	parsed, err := Parse(path)
	if err == nil && parsed.Key == "" {
		return Path{}, store.ErrFailed.Errorf("the path names a bucket, and no file in it")
	}
	return parsed, err
}

// ParseFiles returns a path for the one bucket that some files lie in, and their keys.
func ParseFiles(paths []string) (Path, []string, error) {
	var root Path
	keys := make([]string, len(paths))
	for i, path := range paths {
		parsed, err := ParseFile(path)
		if err != nil {
			return Path{}, nil, err
		}
		if i > 0 && parsed.Bucket != root.Bucket {
			return Path{}, nil, store.ErrFailed.Errorf("the files lie in several buckets")
		}
		root = Path{Scheme: parsed.Scheme, Bucket: parsed.Bucket}
		keys[i] = parsed.Key
	}
	return root, keys, nil
}
