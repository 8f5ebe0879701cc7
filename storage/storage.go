package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// requestsInFlight is how many small requests one step of a statement has under way at once.
const requestsInFlight = 32

// Storage is a store as the engine uses it: behind the fence, with requests that are repeated and counted. It is safe
// for concurrent use.
type Storage struct {
	store store.Store
	fence fence
	// hasAnswered is set once a request has been answered. Until then, a silent endpoint is more likely wrong than busy.
	hasAnswered atomic.Bool
}

// Local is the operating system's files, with no fence.
var Local = &Storage{store: disk{}}

// direct is a store whose files can be held open, and read at any place at no cost.
type direct interface {
	open(path string) (openFile, error)
}

type openFile interface {
	io.ReaderAt
	io.Closer
	Stat() (fs.FileInfo, error)
}

// IsLocal reports whether the paths are the operating system's.
func (s *Storage) IsLocal() bool { return s.store == store.Store(disk{}) }

// IsRemote reports whether each read is a request, which is slow to begin.
func (s *Storage) IsRemote() bool {
	_, isDirect := s.store.(direct)
	return !isDirect
}

// Allow returns an error if a path is outside the fence.
func (s *Storage) Allow(path string) error { return s.fence.check(path) }

// Stat describes a file, or on a disk also a folder. If there is none, the error is fs.ErrNotExist.
func (s *Storage) Stat(ctx context.Context, path string) (info store.Info, err error) {
	err = s.request(ctx, path, func(ctx context.Context) (err error) {
		info, err = s.store.Stat(ctx, path)
		return err
	})
	return info, err
}

// Exists reports whether there is a file or a folder at a path.
func (s *Storage) Exists(ctx context.Context, path string) (bool, error) {
	_, err := s.Stat(ctx, path)
	if !isAbsent(err) {
		return err == nil, ReadError(Shown(path), err)
	}
	if !s.IsRemote() || IsWeb(path) {
		return false, nil
	}
	page, err := s.listPage(ctx, store.Query{Folder: path})
	return len(page.Entries) > 0 || page.Next != "", ReadError(path, err)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (s *Storage) listPage(ctx context.Context, query store.Query) (page store.Page, err error) {
	err = s.request(ctx, query.Folder, func(ctx context.Context) (err error) {
		page, err = s.store.List(ctx, query)
		return err
	})
	return page, err
}

// List returns all the pages of a listing from that of the query on, in the order of their paths.
func (s *Storage) List(ctx context.Context, query store.Query) ([]store.Info, error) {
	var entries []store.Info
	for {
		page, err := s.listPage(ctx, query)
		if err != nil {
			return nil, err
		}
		entries = append(entries, page.Entries...)
		if page.Next == "" {
			slices.SortFunc(entries, comparePaths)
			return entries, nil
		}
		if page.Next == query.Token {
			return nil, store.ErrFailed.Errorf("the store gives the same page of a listing again and again")
		}
		query.Token = page.Next
	}
}

func comparePaths(a, b store.Info) int { return strings.Compare(a.Path, b.Path) }

// Delete removes files of one folder tree.
func (s *Storage) Delete(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := s.Allow(path); err != nil {
			return err
		}
	}
	batches := slices.Collect(slices.Chunk(paths, store.MostDeleted))
	return parallel.Each(ctx, len(batches), requestsInFlight, func(ctx context.Context, i int) error {
		return s.request(ctx, batches[i][0], func(ctx context.Context) error { return s.store.Delete(ctx, batches[i]) })
	})
}

// hold keeps a folder between two commits until release is called. Only a disk can do so.
func (s *Storage) hold(ctx context.Context, folder string) (release func(), err error) {
	if !s.IsLocal() || s.Allow(folder) != nil {
		return func() {}, nil
	}
	return commit.Hold(ctx, folder)
}
