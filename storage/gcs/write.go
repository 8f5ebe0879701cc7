package gcs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

const (
	statusIncomplete = http.StatusPermanentRedirect
	statusCancelled  = 499
)

func writeError(err error) error {
	if errors.Is(err, errCondition) {
		return fs.ErrExist
	}
	return err
}

// create posts a new object, or the start of one. The reply's body is closed.
func (s *Store) create(
	ctx context.Context, path, uploadType string, data *io.SectionReader, mode store.Mode,
) (*http.Response, error) {
	objects, key, err := locate(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"uploadType": {uploadType}, "name": {key}}
	if mode == store.IfAbsent {
		query.Set("ifGenerationMatch", "0")
	}
	reply, err := s.call(ctx, request{method: http.MethodPost, path: "/upload" + objects, query: query, body: data})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoBucket
	}
	if err != nil {
		return nil, writeError(err)
	}
	transport.Discard(reply)
	return reply, nil
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	_, err := s.create(ctx, path, "media", data, mode)
	return err
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, paths []string) error {
	root, keys, err := object.ParseFiles(paths)
	if err != nil {
		return err
	}
	objects, err := objectsPath(root.Bucket)
	if err != nil {
		return err
	}
	return object.DeleteEach(ctx, keys, func(ctx context.Context, key string) error {
		reply, err := s.call(ctx, request{method: http.MethodDelete, path: objects + "/" + url.PathEscape(key)})
		if err == nil {
			transport.Discard(reply)
		}
		return err
	})
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	reply, err := s.create(ctx, path, "resumable", nil, mode)
	if err != nil {
		return nil, err
	}
	// The host is not taken from the reply, so that the token goes nowhere but to the endpoint.
	session, err := reply.Location()
	if err != nil {
		return nil, errMalformed
	}
	return &upload{store: s, path: session.EscapedPath(), query: session.Query()}, nil
}

// upload is a resumable upload. Its query is as good as a credential.
type upload struct {
	store *Store
	path  string
	query url.Values
	// kept counts the bytes that the server has confirmed. It may have more, and ignores them when they come again.
	kept int64
	// ended is set once the upload is complete or aborted.
	ended bool
}

func (u *upload) Add(ctx context.Context, part store.Part) error {
	if u.kept >= part.Offset+part.Data.Size() {
		return nil
	}
	return u.send(ctx, part, false)
}

func (u *upload) Complete(ctx context.Context, last store.Part) error {
	if u.ended {
		return fs.ErrNotExist
	}
	return u.send(ctx, last, true)
}

// send sends what the server lacks of a part.
func (u *upload) send(ctx context.Context, part store.Part, isLast bool) error {
	end := part.Offset + part.Data.Size()
	start := min(max(u.kept, part.Offset), end-1)
	total := "*"
	if isLast {
		total = strconv.FormatInt(end, 10)
	}
	reply, err := u.store.send(ctx, request{
		method: http.MethodPut,
		path:   u.path,
		query:  u.query,
		header: http.Header{"Content-Range": {fmt.Sprintf("bytes %d-%d/%s", start, end-1, total)}},
		body:   io.NewSectionReader(part.Data, start-part.Offset, end-start),
	})
	if err != nil {
		return err
	}
	defer transport.Discard(reply)
	if isLast && reply.StatusCode < http.StatusMultipleChoices {
		u.ended = true
		return nil
	}
	if reply.StatusCode != statusIncomplete {
		return writeError(u.store.explain(reply))
	}
	// The header is absent if nothing is kept.
	if last, err := strconv.ParseInt(strings.TrimPrefix(reply.Header.Get("Range"), "bytes=0-"), 10, 64); err == nil {
		u.kept = last + 1
	}
	if isLast || u.kept < end {
		return store.Transient(store.ErrFailed.Errorf("the server kept only %d of %d bytes", u.kept, end))
	}
	return nil
}

func (u *upload) Abort(ctx context.Context) error {
	if u.ended {
		return nil
	}
	reply, err := u.store.send(ctx, request{method: http.MethodDelete, path: u.path, query: u.query})
	if err != nil {
		return err
	}
	defer transport.Discard(reply)
	if reply.StatusCode != statusCancelled && reply.StatusCode >= http.StatusMultipleChoices {
		// An upload that has ended repeats its last answer.
		err = u.store.explain(reply)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errCondition) {
			return err
		}
	}
	u.ended = true
	return nil
}
