package python

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/flint/flint/types"
)

// These start the names of the artifacts that an Environment takes, and are its folders.
const (
	modulesPrefix = "pyfiles/"
	filesPrefix   = "files/"
)

// Environment is where the functions of one session run. It borrows shared workers until the session adds a file. From
// then on it has its own, since a process cannot forget a module. It is safe for concurrent use.
type Environment struct {
	shared  *Pool
	tempDir string

	mu  sync.Mutex
	own *Pool
}

// NewEnvironment makes no folder and no process.
func NewEnvironment(shared *Pool, tempDir string) *Environment {
	return &Environment{shared: shared, tempDir: tempDir}
}

// IsFile reports whether the name of an artifact is one for AddFile.
func IsFile(artifact string) bool {
	return strings.HasPrefix(artifact, modulesPrefix) || strings.HasPrefix(artifact, filesPrefix)
}

// AddFile keeps a module, an archive of modules, or a file for SparkFiles. A name cannot be given other contents later.
func (e *Environment) AddFile(artifact string, data []byte) error {
	kind, name, _ := strings.Cut(artifact, "/")
	if !IsFile(artifact) || !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
		return types.ErrorClass("INVALID_ARTIFACT_PATH").Errorf("%.80q is not the name of a file", artifact)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.own == nil {
		folder, err := os.MkdirTemp(e.tempDir, "flint-artifacts-")
		if err != nil {
			return err
		}
		e.own = &Pool{program: e.shared.program, mostIdle: e.shared.mostIdle, folder: folder}
	}
	path := filepath.Join(e.own.folder, kind, name)
	old, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(old, data) {
		return types.ErrorClass("ARTIFACT_ALREADY_EXISTS").Errorf("the session has %.80q already, with other contents", artifact)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func (e *Environment) use(ctx context.Context, work func(*worker) (isSound bool, err error)) error {
	e.mu.Lock()
	pool := e.own
	e.mu.Unlock()
	if pool == nil {
		pool = e.shared
	}
	return pool.use(ctx, work)
}

// Close ends the session's own workers, and removes its files. The environment may be nil.
func (e *Environment) Close() {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.own != nil {
		e.own.Close()
		_ = os.RemoveAll(e.own.folder) // it holds nothing that is still wanted
	}
}
