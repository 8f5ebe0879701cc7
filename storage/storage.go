package storage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// The errors of finding and reading files.
const (
	ErrNotFound types.ErrorClass = "PATH_NOT_FOUND"
	ErrRead     types.ErrorClass = "FAILED_READ_FILE.NO_HINT"
	ErrGone     types.ErrorClass = "FAILED_READ_FILE.FILE_NOT_EXIST"
)

var errChanged = errors.New("it changed while the statement ran; run it again")

// Storage is a tree of files. It is safe for concurrent use.
type Storage interface {
	Stat(path string) (fs.FileInfo, error)
	// ReadDir returns the entries of a folder, by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	Open(path string) (Input, error)
	// Hold keeps a folder between two commits until release is called.
	Hold(ctx context.Context, folder string) (release func(), err error)
}

// Input is an open file.
type Input interface {
	io.ReaderAt
	io.Closer
	Stat() (fs.FileInfo, error)
}

// Local is the operating system's files.
type Local struct{}

// Stat follows links.
func (Local) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// ReadDir returns the entries of a folder, by name.
func (Local) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Open opens a file for reading.
func (Local) Open(path string) (Input, error) { return os.Open(path) }

// Hold waits for a commit that is under way, and completes one that was cut off.
func (Local) Hold(ctx context.Context, folder string) (func(), error) {
	return commit.Hold(ctx, folder)
}

// File is a file as it was when it was listed.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	Storage  Storage
	// Partition holds the name=value folders that it lies in, outermost first.
	Partition []PartitionValue
}

// Same reports whether the two are one file, unchanged.
func (f File) Same(other File) bool {
	return f.Path == other.Path && f.Size == other.Size && f.Modified.Equal(other.Modified) && f.Storage == other.Storage
}

// Fingerprint changes when any of the files does.
func Fingerprint(all []File) string {
	hash := sha256.New()
	for _, file := range all {
		_, _ = fmt.Fprintln(hash, file.Path, file.Size, file.Modified.UnixNano())
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Open opens the file, unless it was removed or replaced since it was listed. A read fails once it has changed.
func (f File) Open() (Input, error) {
	input, err := f.Storage.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone.Errorf("%s was removed while the statement ran; run it again", f.Path)
	}
	if err != nil {
		return nil, ReadError(f.Path, err)
	}
	checked := &checkedInput{Input: input, size: f.Size, modified: f.Modified}
	if err := checked.check(); err != nil {
		_ = input.Close()
		return nil, ReadError(f.Path, err)
	}
	return checked, nil
}

// checkedInput gives only bytes of the file as it was listed.
type checkedInput struct {
	Input
	size     int64
	modified time.Time
}

func (in *checkedInput) check() error {
	info, err := in.Stat()
	if err == nil && (info.Size() != in.size || !info.ModTime().Equal(in.modified)) {
		return errChanged
	}
	return err
}

// ReadAt checks after it reads: a write sets the file's time before its bytes can be seen.
func (in *checkedInput) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := in.Input.ReadAt(buffer, offset)
	if changed := in.check(); changed != nil {
		return 0, changed
	}
	return n, err
}

// ReadError says where an error was met, and gives it a class if it has none. Nil and a cancellation stay as they are.
func ReadError(place string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if named, ok := errors.AsType[*types.Error](err); ok {
		return named.Class.Errorf("%s: %s", place, named.Message)
	}
	if inner, ok := err.(*fs.PathError); ok {
		err = inner.Err
	} else if errors.Is(err, errChanged) {
		err = errChanged // and not the damage that a format took it for
	}
	return ErrRead.Errorf("%s: %w", place, err)
}
