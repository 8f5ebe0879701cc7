package shell

import (
	"path/filepath"

	"github.com/flint/flint/storage"
)

// allowData adds the DATA arguments to a fence, since the same person names both. A glob allows no more than its own
// text, so its folder has to be allowed.
func (f *flags) allowData(data []string) {
	if f.allowedPaths == nil {
		return
	}
	for _, path := range data {
		f.allowedPaths = append(f.allowedPaths, storage.Shown(path))
	}
}

// allowed returns the path to open for a local file that the input names, or an error if it is outside the fence.
func (s *shell) allowed(path string) (string, error) {
	if !s.fence.IsFenced() {
		return path, nil
	}
	path = filepath.Clean(path) // which also keeps it from being taken for a URL
	return path, s.fence.Allow(path)
}
