package blocks

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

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

	names atomic.Int64
	mu    sync.Mutex
	path  string
	hold  *os.File
}

func (f *Folder) newName() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path == "" {
		Sweep(f.Parent)
		path, err := os.MkdirTemp(f.Parent, prefix)
		if err != nil {
			return "", err
		}
		f.path, f.hold = path, hold(path)
		if f.hold != nil {
			_ = os.WriteFile(filepath.Join(path, heldMark), nil, 0o600) // without it the folder is only never swept
		}
	}
	// Cleaners of temporary folders may have been at it.
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return "", err
	}
	return filepath.Join(f.path, strconv.FormatInt(f.names.Add(1), 10)), nil
}

// Close deletes the folder.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path == "" {
		return nil
	}
	if f.hold != nil {
		defer func() { _ = f.hold.Close() }()
	}
	return os.RemoveAll(f.path)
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
		if stale := hold(path); stale != nil {
			_ = os.RemoveAll(path)
			_ = stale.Close()
		}
	}
}
