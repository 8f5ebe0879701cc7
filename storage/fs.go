package storage

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
)

// FS is a Storage over a file system that does not change while it is read.
type FS struct{ FS fs.FS }

func inFS(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

// Stat describes a file or folder.
func (s *FS) Stat(path string) (fs.FileInfo, error) { return fs.Stat(s.FS, inFS(path)) }

// ReadDir returns the entries of a folder, by name.
func (s *FS) ReadDir(path string) ([]fs.DirEntry, error) { return fs.ReadDir(s.FS, inFS(path)) }

// Hold has nothing to wait for.
func (*FS) Hold(context.Context, string) (func(), error) { return func() {}, nil }

// Open opens a file for reading.
func (s *FS) Open(path string) (Input, error) {
	file, err := s.FS.Open(inFS(path))
	if input, ok := file.(Input); ok || err != nil {
		return input, err
	}
	return &sequentialInput{File: file, reopen: func() (fs.File, error) { return s.FS.Open(inFS(path)) }}, nil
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
