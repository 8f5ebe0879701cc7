package folder

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/flint/flint/storage"
)

// StreamPath is the name of the one file of a Stream.
const StreamPath = "stream"

// Stream is a file system whose one file is the spool of a reader. The first Opener that is asked for it makes that,
// and keeps it until the stream is garbage, or the Opener is closed.
type Stream struct {
	input io.Reader

	mu    sync.Mutex
	spool *spool
}

// NewStream returns a stream that has not read anything yet.
func NewStream(input io.Reader) *Stream { return &Stream{input: input} }

// Open implements fs.FS.
func (s *Stream) Open(name string) (fs.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name != StreamPath || s.spool == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return streamFile{s.spool.file, s}, nil
}

// streamFile is the spool's file, which its readers share. It keeps its stream from being garbage.
type streamFile struct {
	*os.File
	stream *Stream
}

func (streamFile) Close() error { return nil }

// fill returns once the whole input is in the spool.
func (s *Stream) fill(ctx context.Context, o *Opener) error {
	copied, err := s.start(o)
	if err != nil {
		return storage.ReadError(StreamPath, err)
	}
	return copied.wait(ctx, StreamPath)
}

func (s *Stream) start(o *Opener) (*spool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spool != nil {
		return s.spool, nil
	}
	input := s.input
	key := rand.Text()
	copied, err := o.startSpool(key, func() (io.ReadCloser, error) { return io.NopCloser(input), nil })
	if err != nil {
		return nil, err
	}
	s.spool = copied
	s.input = nil
	runtime.AddCleanup(s, o.dropSpool, key)
	return copied, nil
}
