package folder

import (
	"context"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
)

// spool is a copy of a pipe, which could otherwise be read only once, and not in parallel.
type spool struct {
	file *os.File
	done chan struct{}
	err  error
}

func (o *Opener) isPipe(path string) bool {
	if o.only != nil || storage.IsURL(path) {
		return false
	}
	info, err := os.Stat(path)
	// One outside the fence is refused as any other path is, so that the error does not tell what it is.
	return path == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0 && o.Stores.Allow(path) == nil
}

// spool returns the copy of a pipe, once that has ended.
func (o *Opener) spool(ctx context.Context, r Request) ([]storage.File, error) {
	path := r.Paths[0]
	if path == "-" && !o.Stores.AllowsStandardInput() {
		return nil, storage.ErrFenced.Errorf("standard input is not among the paths that this session is allowed")
	}
	s, err := o.startSpool(path, func() (io.ReadCloser, error) { return openPipe(path) })
	if err != nil {
		return nil, storage.ReadError(path, err)
	}
	if err := s.wait(ctx, path); err != nil {
		return nil, err
	}
	file, err := storage.Copied(path, s.file)
	return []storage.File{file}, err
}

// wait returns once the pipe with a path has ended.
func (s *spool) wait(ctx context.Context, path string) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.done:
	}
	if s.err != nil {
		return storage.ReadError(path, s.err)
	}
	return nil
}

func (o *Opener) newTempFile() (*os.File, error) {
	file, err := os.CreateTemp(o.TempDir, "flint-input-")
	if err == nil {
		_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses, and a later call tries again
	}
	return file, err
}

// downloadUnsized replaces each file whose server gives no ranges with a copy, which lasts until it is garbage.
func (o *Opener) downloadUnsized(ctx context.Context, all []storage.File) error {
	for i, file := range all {
		if file.Size != store.UnknownSize {
			continue
		}
		copied, err := o.newTempFile()
		if err != nil {
			return storage.ReadError(file.Path, err)
		}
		runtime.AddCleanup(copied, func(name string) { _ = os.Remove(name) }, copied.Name())
		if err := file.Download(ctx, copied); err != nil {
			_ = copied.Close()
			return err
		}
		all[i], err = storage.Copied(file.Path, copied)
		if err != nil {
			return err
		}
		all[i].Partition = file.Partition
	}
	return nil
}

// startSpool begins to copy the pipe with a key, unless that has begun.
func (o *Opener) startSpool(key string, open func() (io.ReadCloser, error)) (*spool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.spools[key]; s != nil {
		return s, nil
	}
	file, err := o.newTempFile()
	if err != nil {
		return nil, err
	}
	s := &spool{file: file, done: make(chan struct{})}
	o.spools[key] = s
	go func() { // a read of a pipe cannot be cancelled, so it goes on without the statement
		defer close(s.done)
		s.err = parallel.Protect(func() error { return s.fill(open) })
	}()
	return s, nil
}

func openPipe(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

func (s *spool) fill(open func() (io.ReadCloser, error)) error {
	pipe, err := open()
	if err != nil {
		return err
	}
	defer func() { _ = pipe.Close() }()
	_, err = io.Copy(s.file, pipe)
	return err
}

func (s *spool) remove() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func (o *Opener) dropSpool(key string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.spools[key]; s != nil {
		s.remove()
		delete(o.spools, key)
	}
}

// Close removes the copies of pipes.
func (o *Opener) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.spools {
		s.remove()
	}
	clear(o.spools)
}
