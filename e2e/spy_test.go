package e2e

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/storage/store"
)

// spy is a store in memory that records its requests, and can make them fail as a network does.
type spy struct {
	store.Memory
	mu       sync.Mutex
	requests []string
	bytes    int64
	// open counts the uploads that have begun, and are neither complete nor aborted.
	open int
	// failRate is the share of requests that fail, before or after they take effect.
	failRate float64
	random   *rand.Rand
	// before, if set, is called with each request, and may refuse it.
	before func(request string) error
}

func openWithSpy(t *testing.T, more ...flint.Option) (*flint.Session, *spy) {
	t.Helper()
	s := &spy{random: rand.New(rand.NewPCG(1, 2))}
	return sqltest.Default.Open(t, append(more, flint.Store(s))...), s
}

var errReset = store.Transient(errors.New("connection reset"))

func (s *spy) fails() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.Float64() < s.failRate/2
}

func (s *spy) do(request string, call func() error) error {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	before := s.before
	s.mu.Unlock()
	if before != nil {
		if err := before(request); err != nil {
			return err
		}
	}
	if s.fails() {
		return errReset
	}
	if err := call(); err != nil || !s.fails() {
		return err
	}
	return errReset
}

// take returns the requests since the last call, and the bytes that they asked for.
func (s *spy) take() (requests []string, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, bytes = s.requests, s.bytes
	s.requests = nil
	s.bytes = 0
	return requests, bytes
}

func (s *spy) count(counter *int, more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*counter += more
}

func (s *spy) paths(t *testing.T, folder string) (paths []string) {
	t.Helper()
	page := must(s.Memory.List(t.Context(), store.Query{Folder: folder, Recursive: true}))(t)
	for _, entry := range page.Entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

func (s *spy) keep(t *testing.T, path, text string) {
	t.Helper()
	data := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	if err := s.Memory.Put(t.Context(), path, data, store.Replace); err != nil {
		t.Error(err)
	}
}

func (s *spy) Stat(ctx context.Context, path string) (info store.Info, err error) {
	err = s.do("stat "+path, func() error {
		info, err = s.Memory.Stat(ctx, path)
		return err
	})
	return info, err
}

func (s *spy) List(ctx context.Context, query store.Query) (page store.Page, err error) {
	request := "list " + query.Folder + "/" + query.Prefix
	if query.Recursive {
		request += "**"
	}
	err = s.do(request, func() error {
		page, err = s.Memory.List(ctx, query)
		return err
	})
	return page, err
}

func (s *spy) Read(ctx context.Context, file store.Info, offset, length int64) (body io.ReadCloser, err error) {
	err = s.do("read "+file.Path, func() error {
		body, err = s.Memory.Read(ctx, file, offset, length)
		return err
	})
	s.mu.Lock()
	s.bytes += length
	s.mu.Unlock()
	if err == nil && s.fails() {
		body = io.NopCloser(io.MultiReader(io.LimitReader(body, length/2), iotest.ErrReader(io.ErrUnexpectedEOF)))
	}
	return body, err
}

func (s *spy) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	return s.do("put "+path, func() error { return s.Memory.Put(ctx, path, data, mode) })
}

func (s *spy) Delete(ctx context.Context, paths []string) error {
	return s.do("delete "+strings.Join(paths, " "), func() error { return s.Memory.Delete(ctx, paths) })
}

func (s *spy) Begin(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	if err := s.do("begin "+path, ctx.Err); err != nil {
		return nil, err
	}
	s.count(&s.open, 1)
	upload, err := s.Memory.Begin(ctx, path, mode)
	return &spiedUpload{Upload: upload, spy: s, path: path}, err
}

type spiedUpload struct {
	store.Upload
	spy    *spy
	path   string
	isOver bool
}

func (u *spiedUpload) Add(ctx context.Context, part store.Part) error {
	return u.spy.do("add "+u.path, func() error { return u.Upload.Add(ctx, part) })
}

func (u *spiedUpload) Complete(ctx context.Context, last store.Part) error {
	return u.spy.do("complete "+u.path, func() error {
		if u.isOver {
			return fs.ErrNotExist
		}
		return u.end(u.Upload.Complete(ctx, last))
	})
}

func (u *spiedUpload) Abort(ctx context.Context) error {
	return u.spy.do("abort "+u.path, func() error { return u.end(u.Upload.Abort(ctx)) })
}

func (u *spiedUpload) end(err error) error {
	if err == nil && !u.isOver {
		u.isOver = true
		u.spy.count(&u.spy.open, -1)
	}
	return err
}

func starting(requests []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool { return !strings.HasPrefix(request, prefix) })
}
