package blocks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/flint/flint/internal/memory"
)

const (
	prefix = "flint-blocks-"
	// heldMark is a file that appears once the folder's owner holds it, so that a new folder is not taken for a stale one.
	heldMark = "held"
)

// Folder is a private folder, which is made at the first write. It is safe for concurrent use.
type Folder struct {
	// Parent is where it goes, as do scratch files; "" is the system's temporary folder.
	Parent string
	Faults *memory.Faults

	mu   sync.Mutex
	path string
	hold *flock.Flock
}

// ensure returns the path of the folder, which is then there.
func (f *Folder) ensure() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path == "" {
		Sweep(f.Parent)
		path, err := os.MkdirTemp(f.Parent, prefix)
		if err != nil {
			return "", err
		}
		f.path, f.hold = path, lockOf(path)
		if held, _ := f.hold.TryLock(); held {
			_ = os.WriteFile(filepath.Join(path, heldMark), nil, 0o600) // without it the folder is only never swept
		}
	}
	return f.path, os.MkdirAll(f.path, 0o700) // cleaners of temporary folders may have been at it
}

// lockOf returns a lock that ends with its process. Where a folder cannot be locked, none can be told to be stale.
func lockOf(folder string) *flock.Flock { return flock.New(folder, flock.SetFlag(os.O_RDONLY)) }

// Close deletes the folder.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path == "" {
		return nil
	}
	return errors.Join(os.RemoveAll(f.path), f.hold.Close())
}

// Sweep deletes, as far as it can, the folders that killed processes have left in parent.
func Sweep(parent string) {
	if parent == "" {
		parent = os.TempDir()
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		} else if _, err := os.Stat(filepath.Join(path, heldMark)); err != nil {
			continue
		}
		lock := lockOf(path)
		if stale, _ := lock.TryLock(); stale {
			_ = os.RemoveAll(path)
			_ = lock.Close()
		}
	}
}
