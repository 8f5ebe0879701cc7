package gcs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// Store reads and writes Google Cloud Storage. Make one with New.
type Store struct {
	options options
	client  *transport.Client
	tokens  *tokens
}

var _ store.Configurable = (*Store)(nil)

// New returns a store. It reads no configuration and makes no request until it is used.
func New(options ...Option) *Store {
	s := &Store{client: transport.NewClient(nil)}
	for _, option := range options {
		option(&s.options)
	}
	s.tokens = &tokens{keyFile: s.options.keyFile}
	return s
}

// Schemes returns "gs".
func (*Store) Schemes() []string { return []string{"gs"} }

// Configure returns a store that follows the setting fs.gs.auth.type.
func (s *Store) Configure(config store.Config) (store.Store, error) {
	changed, err := s.options.apply(config.Settings)
	if err != nil {
		return nil, err
	}
	return &Store{options: changed, client: s.client, tokens: s.tokens}, nil
}

// Close drops idle connections. The store still works afterwards.
func (s *Store) Close() error {
	s.client.CloseIdle()
	return nil
}

// metadata is what the API tells of an object.
type metadata struct {
	Name       string
	Size       int64 `json:",string"`
	Generation string
	// TimeCreated is that of the generation. The time of update moves with the metadata too.
	TimeCreated time.Time
}

const metadataFields = "name,size,generation,timeCreated"

func (m metadata) info(path string) store.Info {
	return store.Info{Path: path, Size: m.Size, Modified: m.TimeCreated, Version: m.Generation}
}

var errMalformed = store.ErrFailed.Errorf("the reply is not that of a storage server; %s", endpointAdvice)

// Stat implements store.Store.
func (s *Store) Stat(ctx context.Context, path string) (store.Info, error) {
	if object.IsFolder(path) {
		return store.Info{}, fs.ErrNotExist
	}
	objects, key, err := locate(path)
	if err != nil {
		return store.Info{}, err
	}
	found, err := fetch[metadata](ctx, s, objects+"/"+url.PathEscape(key), url.Values{"fields": {metadataFields}})
	if err == nil && found.Generation == "" {
		err = errMalformed
	}
	return found.info(path), err
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, query store.Query) (store.Page, error) {
	listing, err := object.NewListing(query)
	if err != nil {
		return store.Page{}, err
	}
	objects, err := objectsPath(listing.Bucket)
	if err != nil {
		return store.Page{}, err
	}
	parameters := url.Values{
		"prefix":     {listing.Key},
		"maxResults": {"1000"},
		"fields":     {"kind,nextPageToken,prefixes,items(" + metadataFields + ")"},
	}
	if !query.Recursive {
		parameters.Set("delimiter", "/")
	}
	if query.After != "" {
		parameters.Set("startOffset", strings.TrimSuffix(listing.Key, query.Prefix)+query.After)
	}
	if query.Token != "" {
		parameters.Set("pageToken", query.Token)
	}
	page, err := fetch[struct {
		Kind, NextPageToken string
		Prefixes            []string
		Items               []metadata
	}](ctx, s, objects, parameters)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return store.Page{}, errNoBucket
	case err != nil:
		return store.Page{}, err
	case page.Kind != "storage#objects":
		return store.Page{}, errMalformed
	}
	for _, item := range page.Items {
		listing.AddFile(item.Name, item.info(""))
	}
	for _, prefix := range page.Prefixes {
		listing.AddFolder(prefix)
	}
	listing.Page.Next = page.NextPageToken
	return listing.Page, nil
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	objects, key, err := locate(file.Path)
	if err != nil {
		return nil, err
	}
	if length == 0 {
		return http.NoBody, ctx.Err()
	}
	query := url.Values{"alt": {"media"}}
	if file.Version != "" {
		query.Set("ifGenerationMatch", file.Version)
	}
	// Unless gzip is accepted, the server unpacks an object that is stored so, and ignores the range.
	header := http.Header{"Range": {transport.Range(offset, length)}, "Accept-Encoding": {"gzip"}}
	path := objects + "/" + url.PathEscape(key)
	reply, err := s.call(ctx, request{method: http.MethodGet, path: path, query: query, header: header})
	if errors.Is(err, errCondition) {
		err = transport.Changed()
	}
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
	generation := reply.Header.Get("X-Goog-Generation")
	if file.Version != "" && generation != "" && generation != file.Version {
		return transport.Changed()
	}
	if err := transport.CheckEncoding(reply); err != nil {
		return err
	}
	return transport.CheckRange(file, offset, length, reply.Header.Get("Content-Range"), reply.ContentLength)
}
