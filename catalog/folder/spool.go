package folder

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/flint/flint/storage"
)

// spool is a copy of a pipe, which could otherwise be read only once, and not in parallel. It is a storage in which
// every path leads to that copy.
type spool struct {
	storage.Local
	file *os.File
	done chan struct{}
	err  error
}

type sharedFile struct{ *os.File }

func (sharedFile) Close() error { return nil }

func (s *spool) Open(string) (storage.Input, error) { return sharedFile{s.file}, nil }

func (f *Opener) isPipe(path string) bool {
	info, err := f.Storage.Stat(path)
	return f.Storage == storage.Local{} && (path == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0)
}

// spool returns the copy of a pipe, once that has ended.
func (f *Opener) spool(ctx context.Context, path string) (_ []storage.File, err error) {
	f.mu.Lock()
	s := f.spools[path]
	if s == nil {
		s = &spool{done: make(chan struct{})}
		if s.file, err = os.CreateTemp(f.TempDir, "flint-input-"); err == nil {
			_ = os.Remove(s.file.Name()) // so that a crash leaves nothing; Windows refuses, and Close tries again
			f.spools[path] = s
			go s.fill(path) // a read of a pipe cannot be cancelled, so it goes on without the statement
		}
	}
	f.mu.Unlock()
	if err != nil {
		return nil, storage.ReadError(path, err)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.done:
	}
	info, err := s.file.Stat()
	if err = cmp.Or(s.err, err); err != nil {
		return nil, storage.ReadError(path, err)
	}
	return []storage.File{{Path: path, Size: info.Size(), Modified: info.ModTime(), Storage: s}}, nil
}

func (s *spool) fill(path string) {
	defer close(s.done)
	pipe := os.Stdin
	if path != "-" {
		if pipe, s.err = os.Open(path); s.err != nil {
			return
		}
		defer func() { _ = pipe.Close() }()
	}
	_, s.err = io.Copy(s.file, pipe)
}

// Close removes the copies of pipes.
func (f *Opener) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.spools {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	clear(f.spools)
}
