package storage

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// mostStreams bounds the connections of one input. Each column of a large row group is a stream.
	mostStreams = 64
	// recentBytes is how far back a stream can go: a decoder reads ahead to find a header, and then reads what follows that.
	recentBytes = 16 << 10
	// leastStep is the least that a stream asks for once it has been read twice, and the most that it skips.
	leastStep = 512 << 10
)

// remoteInput reads what its scan has fetched ahead. For the rest it makes requests, which grow as long as reading goes
// on from where it stopped.
type remoteInput struct {
	ctx    context.Context
	file   File
	cursor *Cursor

	mu sync.Mutex
	// idle has the streams that no read is using, with the latest last.
	idle []*stream
}

func newRemoteInput(ctx context.Context, file File) *remoteInput {
	cursor, _ := ctx.Value(cursorKey{}).(*Cursor)
	return &remoteInput{ctx: ctx, file: file, cursor: cursor}
}

func (in *remoteInput) ReadAt(buffer []byte, offset int64) (int, error) {
	size := int(max(0, min(int64(len(buffer)), in.file.Size-offset)))
	n, err := in.ReadSomeAt(buffer[:size], offset, size)
	if err == nil && n < len(buffer) {
		err = io.EOF
	}
	return n, err
}

// Confirm has nothing to do, as each request is pinned to the file's version.
func (*remoteInput) Confirm() error { return nil }

func (in *remoteInput) ReadSomeAt(buffer []byte, offset int64, least int) (int, error) {
	n := in.cursor.copyFetched(in.file, buffer, offset)
	if n >= least {
		return n, nil
	}
	defer TrafficOf(in.ctx).Waited(time.Now())
	limit := max(in.cursor.endOfRange(in.file, offset), offset+int64(least))
	buffer = buffer[:min(int64(len(buffer)), limit-offset)]
	s := in.takeStream(offset+int64(n), limit)
	if err := s.readAt(buffer[n:], offset+int64(n)); err != nil {
		s.close()
		return 0, err
	}
	in.putBack(s)
	return len(buffer), nil
}

func (in *remoteInput) takeStream(offset, limit int64) *stream {
	in.mu.Lock()
	defer in.mu.Unlock()
	for i, s := range slices.Backward(in.idle) {
		if s.limit == limit && s.at-int64(len(s.recent)) <= offset && offset <= s.at+leastStep {
			in.idle = slices.Delete(in.idle, i, i+1)
			return s
		}
	}
	return &stream{body: newBody(in.ctx, in.file, Range{offset, offset}), start: offset, limit: limit}
}

func (in *remoteInput) putBack(s *stream) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.idle) == mostStreams {
		in.idle[0].close()
		in.idle = slices.Delete(in.idle, 0, 1)
	}
	in.idle = append(in.idle, s)
}

func (in *remoteInput) Close() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, s := range in.idle {
		s.close()
	}
	in.idle = nil
	return nil
}

// stream reads forward through a file. What it has asked for and not read waits in the connection, and takes no memory.
type stream struct {
	*body
	// It began at start, and asks for nothing past limit.
	start, limit int64
	// recent is the last bytes that were read.
	recent []byte
}

func (s *stream) readAt(buffer []byte, offset int64) error {
	end := offset + int64(len(buffer))
	rest := buffer
	if back := int(s.at - offset); back > 0 {
		rest = buffer[copy(buffer, s.recent[len(s.recent)-back:]):]
	}
	if len(rest) == 0 {
		return nil
	}
	if err := s.skipTo(offset); err != nil {
		return err
	}
	for len(rest) > 0 {
		if s.at == s.end {
			s.extend(end)
		}
		n, err := s.Read(rest)
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	s.recent = append(s.recent[:0], buffer[max(0, len(buffer)-recentBytes):]...)
	return nil
}

func (s *stream) skipTo(offset int64) error {
	if offset >= s.end {
		s.close()
		s.at = offset
		s.end = offset
	}
	_, err := io.CopyN(io.Discard, s.body, max(0, offset-s.at))
	return err
}

// extend sets the end of the next request: just what is needed at first, and then as much again as has been read.
func (s *stream) extend(needed int64) {
	s.close()
	s.end = needed
	if s.at > s.start {
		s.end = max(needed, min(s.limit, s.at+max(leastStep, s.at-s.start)))
	}
}
