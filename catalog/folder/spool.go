package folder

import (
	"context"
	"io"
	"io/fs"
	"os"
	"runtime"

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
	file, err := storage.Copied(path, s.file)
	return []storage.File{file}, err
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

// startSpool begins to copy a pipe, unless that has begun.
func (o *Opener) startSpool(path string) (*spool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.spools[path]; s != nil {
		return s, nil
	}
	file, err := o.newTempFile()
	if err != nil {
		return nil, err
	}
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
