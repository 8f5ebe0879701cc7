package storage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// The errors of finding and reading files.
const (
	ErrNotFound types.ErrorClass = "PATH_NOT_FOUND"
	ErrRead     types.ErrorClass = "FAILED_READ_FILE.NO_HINT"
	ErrGone     types.ErrorClass = "FAILED_READ_FILE.FILE_NOT_EXIST"
)

var errChanged = errors.New("it changed while the statement ran; run it again")

// File is a file as it was when it was listed. Its Path holds no secret. It is a folder only if its Listing defers.
type File struct {
	store.Info
	Storage *Storage
	// Partition holds the name=value folders that it lies in, outermost first.
	Partition []PartitionValue
	// Implied has what a table's log says of columns that the file need not hold.
	Implied []ImpliedValue
	// address is the whole URL, if Path is not.
	address string
}

// ImpliedValue is the one value that a column has in a file, as a string that casts to it.
type ImpliedValue struct {
	FieldID int32
	Text    string
	IsNull  bool
}

func (s *Storage) fileOf(info store.Info, partition []PartitionValue) File {
	file := File{Info: info, Storage: s, Partition: partition}
	if shown := Shown(info.Path); shown != info.Path {
		file.Path = shown
		file.address = info.Path
	}
	return file
}

// File returns a file that was not found by a Listing. Without a Version, it is taken never to change, as the files of a
// table with a log do not, and only its size is checked.
func (s *Storage) File(info store.Info) File { return s.fileOf(info, nil) }

// Address tells the file from any other of its storage. It may hold a secret.
func (f File) Address() string { return cmp.Or(f.address, f.Path) }

// Detached returns the file as plain data, for which another process finds the Storage. It reports false if that one
// could not read the file, or could be redirected past the fence.
func (f File) Detached() (File, bool) {
	path, err := Abs(f.Path)
	canTravel := f.Storage.IsLocal() || f.Storage.IsRemote() && (f.Storage.fence == nil || !IsWeb(path))
	f.Path = path
	f.Storage = nil
	return f, canTravel && err == nil
}

// Same reports whether the two are one file, unchanged.
func (f File) Same(other File) bool {
	return f.Address() == other.Address() && f.Size == other.Size && f.Modified.Equal(other.Modified) &&
		f.Version == other.Version && f.Storage == other.Storage && slices.Equal(f.Implied, other.Implied)
}

// Fingerprint changes when any of the files does. Warehouses hold those of local files.
func Fingerprint(all []File) string {
	hash := sha256.New()
	for _, file := range all {
		_, _ = fmt.Fprintln(hash, file.Address(), file.Size, file.Modified.UnixNano())
		if file.Storage.IsRemote() {
			_, _ = fmt.Fprintln(hash, file.Version)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// ReadersFor returns how many goroutines suit work that is mostly reading a little of each of some files.
func ReadersFor(all []File) int {
	if len(all) > 0 && all[0].Storage.IsRemote() {
		return max(requestsInFlight, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// MapFiles is parallel.Map for such work.
func MapFiles[Out any](ctx context.Context, all []File, f func(File) (Out, error)) ([]Out, error) {
	return parallel.MapOn(ctx, ReadersFor(all), all, f)
}

// Input is an open file. It is safe for concurrent use.
type Input interface {
	io.ReaderAt
	io.Closer
	// ReadSomeAt fills at least the start of a buffer that lies within the file, and as much more as is at hand.
	// Nothing that is made of those bytes may be passed on before Confirm.
	ReadSomeAt(buffer []byte, offset int64, least int) (int, error)
	// Confirm fails if ReadSomeAt may have given bytes of a changed file. One call serves many reads.
	Confirm() error
}

// Open opens the file, for reads that the context governs. They fail once it has been changed or removed.
func (f File) Open(ctx context.Context) (Input, error) {
	if err := f.Storage.Allow(f.Address()); err != nil {
		return nil, err
	}
	opener, ok := f.Storage.store.(direct)
	if !ok {
		return newRemoteInput(ctx, f), nil
	}
	file, err := opener.open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone.Errorf("%s was removed while the statement ran; run it again", f.Path)
	}
	if err != nil {
		return nil, ReadError(f.Path, err)
	}
	checked := &checkedInput{openFile: file, size: f.Size, modified: f.Modified, isPinned: f.Version != ""}
	if err := checked.check(); err != nil {
		_ = file.Close()
		return nil, ReadError(f.Path, err)
	}
	return checked, nil
}

// Read returns the bytes in a range of a file.
func (f File) Read(ctx context.Context, wanted Range) ([]byte, error) {
	if wanted.Start < 0 || wanted.Start > wanted.End || wanted.End > f.Size {
		return nil, ReadError(f.Path, io.ErrUnexpectedEOF)
	}
	input, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }()
	data := make([]byte, wanted.End-wanted.Start)
	if n, err := input.ReadAt(data, wanted.Start); n < len(data) {
		return nil, ReadError(f.Path, err)
	}
	return data, nil
}

// checkedInput gives only bytes of the file as it was listed.
type checkedInput struct {
	openFile
	size     int64
	modified time.Time
	isPinned bool
	// reads counts those that have ended, of which the first confirmed are known to be right.
	reads, confirmed atomic.Int64
}

func (in *checkedInput) check() error {
	info, err := in.Stat()
	if err == nil && (info.Size() != in.size || in.isPinned && !info.ModTime().Equal(in.modified)) {
		return errChanged
	}
	return err
}

func (in *checkedInput) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := in.ReadSomeAt(buffer, offset, len(buffer))
	if changed := in.Confirm(); changed != nil {
		return 0, changed
	}
	return n, err
}

func (in *checkedInput) ReadSomeAt(buffer []byte, offset int64, _ int) (int, error) {
	defer in.reads.Add(1)
	return in.openFile.ReadAt(buffer, offset)
}

// Confirm can come after the reads, as a write sets the file's time before its bytes can be seen.
func (in *checkedInput) Confirm() error {
	reads := in.reads.Load()
	if in.confirmed.Load() == reads {
		return nil
	}
	if err := in.check(); err != nil {
		return err
	}
	in.confirmed.Store(reads)
	return nil
}

// ReadError says where an error was met, and gives it a class if it has none. Nil and a cancellation stay as they are.
func ReadError(place string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, ErrFenced) {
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
