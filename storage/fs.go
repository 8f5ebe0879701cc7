package storage

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/flint/flint/storage/store"
)

// NewFS returns a storage over a file system that does not change while it is read.
func NewFS(files fs.FS) *Storage { return &Storage{store: &fsStore{files: files}} }

type fsStore struct {
	readOnly
	files fs.FS
}

func inFS(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

func (*fsStore) Schemes() []string { return nil }

func (s *fsStore) stat(path string) (fs.FileInfo, error) { return fs.Stat(s.files, inFS(path)) }

func (s *fsStore) readDir(path string) ([]fs.DirEntry, error) { return fs.ReadDir(s.files, inFS(path)) }

func (s *fsStore) open(path string) (openFile, error) {
	reopen := func() (fs.File, error) { return s.files.Open(inFS(path)) }
	file, err := reopen()
	if ranged, ok := file.(openFile); ok || err != nil {
		return ranged, err
	}
	return &sequentialInput{File: file, reopen: reopen}, nil
}

func (s *fsStore) Stat(ctx context.Context, path string) (store.Info, error) {
	return statIn(ctx, s, path)
}

func (s *fsStore) List(ctx context.Context, query store.Query) (store.Page, error) {
	return listIn(ctx, s, query)
}

func (s *fsStore) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	return readIn(ctx, s, file, offset, length)
}

// sequentialInput gives ranged reads of a file that has none, such as one in a zip archive. To go back, it starts again.
type sequentialInput struct {
	fs.File
	reopen func() (fs.File, error)
	mu     sync.Mutex
	at     int64
}

func (in *sequentialInput) ReadAt(buffer []byte, offset int64) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if err := in.moveTo(offset); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(in.File, buffer)
	in.at += int64(n)
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // ReadFull's own, and never wrapped
		err = io.EOF
	}
	return n, err
}

func (in *sequentialInput) moveTo(offset int64) (err error) {
	if seeker, ok := in.File.(io.Seeker); ok {
		in.at, err = seeker.Seek(offset, io.SeekStart)
		return err
	}
	if offset < in.at {
		again, err := in.reopen()
		if err != nil {
			return err
		}
		_ = in.Close() // it was only read
		in.File = again
		in.at = 0
	}
	skipped, err := io.CopyN(io.Discard, in.File, offset-in.at)
	in.at += skipped
	return err
}
