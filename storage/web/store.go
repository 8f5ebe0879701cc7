package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// Store reads files from web servers. Make one with New.
type Store struct {
	client *transport.Client
	// allow is nil if redirects may lead anywhere.
	allow func(url string) error
}

var _ store.Configurable = (*Store)(nil)

// Option changes how a Store connects. There is none yet.
type Option func(*Store)

// New returns a store. It makes no request until it is used.
func New(options ...Option) *Store {
	s := &Store{client: transport.NewClient(nil)}
	for _, option := range options {
		option(s)
	}
	return s
}

// Schemes returns "http" and "https".
func (*Store) Schemes() []string { return []string{"http", "https"} }

// Configure returns a store that follows only the redirects that the session allows.
func (s *Store) Configure(config store.Config) (store.Store, error) {
	return &Store{client: s.client, allow: config.Allow}, nil
}

// Close drops idle connections. The store still works afterwards.
func (s *Store) Close() error {
	s.client.CloseIdle()
	return nil
}

// Stat implements store.Store. It asks for the first byte, since a URL that is signed for GET refuses HEAD.
func (s *Store) Stat(ctx context.Context, path string) (store.Info, error) {
	reply, err := s.get(ctx, path, http.Header{"Range": {transport.Range(0, 1)}})
	if err != nil {
		return store.Info{}, err
	}
	defer transport.Discard(reply)
	info := store.Info{Path: path, Size: store.UnknownSize}
	switch reply.StatusCode {
	case http.StatusOK:
		if reply.ContentLength == 0 {
			info.Size = 0
		}
	case http.StatusPartialContent:
		info.Size = sizeOf(reply)
	case http.StatusRequestedRangeNotSatisfiable:
		// The file is empty. This reply does not describe it, so there is no version to pin.
		return store.Info{Path: path, Version: bySize + "0"}, nil
	default:
		return store.Info{}, refusal(reply)
	}
	info.Modified, _ = http.ParseTime(reply.Header.Get("Last-Modified")) // It stays zero if the server gives none.
	info.Version = versionOf(reply)
	return info, transport.CheckEncoding(reply)
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	header := http.Header{}
	if file.Size != store.UnknownSize {
		if length == 0 {
			return http.NoBody, ctx.Err()
		}
		header.Set("Range", transport.Range(offset, length))
	}
	if etag, ok := strings.CutPrefix(file.Version, byETag); ok {
		header.Set("If-Match", etag)
	} else if date, ok := strings.CutPrefix(file.Version, byDate); ok {
		header.Set("If-Unmodified-Since", date)
	}
	reply, err := s.get(ctx, file.Path, header)
	if err != nil {
		return nil, err
	}
	if err := checkReply(file, offset, length, reply); err != nil {
		transport.Discard(reply)
		return nil, err
	}
	return reply.Body, nil
}

func checkReply(file store.Info, offset, length int64, reply *http.Response) error {
	isWhole := reply.StatusCode == http.StatusOK
	switch {
	case reply.StatusCode == http.StatusPreconditionFailed, reply.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return transport.Changed()
	case !isWhole && (reply.StatusCode != http.StatusPartialContent || file.Size == store.UnknownSize):
		return refusal(reply)
	case hasChanged(file.Version, reply):
		return transport.Changed()
	}
	if err := transport.CheckEncoding(reply); err != nil || file.Size == store.UnknownSize {
		return err
	}
	return transport.CheckRange(file, offset, length, reply.Header.Get("Content-Range"), reply.ContentLength)
}

// List returns errors.ErrUnsupported.
func (*Store) List(context.Context, store.Query) (store.Page, error) {
	return store.Page{}, errors.ErrUnsupported
}

// Put returns errors.ErrUnsupported.
func (*Store) Put(context.Context, string, *io.SectionReader, store.Mode) error {
	return errors.ErrUnsupported
}

// Begin returns errors.ErrUnsupported.
func (*Store) Begin(context.Context, string, store.Mode) (store.Upload, error) {
	return nil, errors.ErrUnsupported
}

// Delete returns errors.ErrUnsupported.
func (*Store) Delete(context.Context, []string) error { return errors.ErrUnsupported }
