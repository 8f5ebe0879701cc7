package folder

import (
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

func (o *Opener) isPipe(path string) bool {
	if o.Storage != (storage.Local{}) {
		return false
	}
	info, err := o.Storage.Stat(path)
	return path == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// spool returns the copy of a pipe, once that has ended.
func (o *Opener) spool(ctx context.Context, path string) ([]storage.File, error) {
	s, err := o.startSpool(path)
	if err != nil {
		return nil, storage.ReadError(path, err)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.done:
	}
	if s.err != nil {
		return nil, storage.ReadError(path, s.err)
	}
	info, err := s.file.Stat()
	if err != nil {
		return nil, storage.ReadError(path, err)
	}
	return []storage.File{{Path: path, Size: info.Size(), Modified: info.ModTime(), Storage: s}}, nil
}

// startSpool begins to copy a pipe, unless that has begun.
func (o *Opener) startSpool(path string) (*spool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.spools[path]; s != nil {
		return s, nil
	}
	file, err := os.CreateTemp(o.TempDir, "flint-input-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses, and Close tries again
	s := &spool{file: file, done: make(chan struct{})}
	o.spools[path] = s
	go func() { // a read of a pipe cannot be cancelled, so it goes on without the statement
		defer close(s.done)
		s.err = s.fill(path)
	}()
	return s, nil
}

func (s *spool) fill(path string) error {
	pipe := os.Stdin
	if path != "-" {
		named, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = named.Close() }()
		pipe = named
	}
	_, err := io.Copy(s.file, pipe)
	return err
}

// Close removes the copies of pipes.
func (o *Opener) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.spools {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	clear(o.spools)
}
