package azure

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// Store reads and writes Azure's storage. Make one with New.
type Store struct {
	options    options
	settings   settings
	http       *transport.Client
	credential defaultCredential

	mu sync.Mutex
	// clients is by what stands between the scheme and the key.
	clients map[string]*client
}

var _ store.Configurable = (*Store)(nil)

// New returns a store. It reads no configuration and makes no request until it is used.
func New(options ...Option) *Store {
	s := &Store{http: transport.NewClient(nil), clients: map[string]*client{}}
	s.credential = newDefaultCredential(s.http)
	for _, option := range options {
		option(&s.options)
	}
	return s
}

// Schemes returns "az", "abfs", "abfss" and "wasbs".
func (*Store) Schemes() []string { return []string{"az", "abfs", "abfss", "wasbs"} }

// Configure returns a store that follows the fs.azure.* settings.
func (s *Store) Configure(config store.Config) (store.Store, error) {
	if err := settings(config.Settings).check(); err != nil {
		return nil, err
	}
	return &Store{
		options:    s.options,
		settings:   maps.Clone(config.Settings),
		http:       s.http,
		credential: s.credential,
		clients:    map[string]*client{},
	}, nil
}

// Close drops idle connections. The store still works afterwards.
func (s *Store) Close() error {
	s.http.CloseIdle()
	return nil
}

// locate returns the container and the name of a blob.
func (s *Store) locate(path string) (*client, string, error) {
	parsed, err := object.ParseFile(path)
	if err != nil {
		return nil, "", err
	}
	c, err := s.client(parsed.Bucket)
	return c, parsed.Key, err
}

// valueOf returns what an optional field of the SDK holds, or zero.
func valueOf[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// version drops the quotes that an ETag has in a header, and not in a listing.
func version(etag *azcore.ETag) string { return strings.Trim(string(valueOf(etag)), `"`) }

// isPlaceholder reports whether a blob stands for a directory, as in an account with a hierarchical namespace.
func isPlaceholder(metadata map[string]*string) bool {
	for name, value := range metadata {
		if strings.EqualFold(name, "hdi_isfolder") && strings.EqualFold(valueOf(value), "true") {
			return true
		}
	}
	return false
}

// Stat implements store.Store.
func (s *Store) Stat(ctx context.Context, path string) (store.Info, error) {
	if object.IsFolder(path) {
		return store.Info{}, fs.ErrNotExist
	}
	c, key, err := s.locate(path)
	if err != nil {
		return store.Info{}, err
	}
	properties, err := c.NewBlobClient(key).GetProperties(ctx, nil)
	if err != nil {
		return store.Info{}, c.explain(ctx, err)
	}
	if isPlaceholder(properties.Metadata) {
		return store.Info{}, fs.ErrNotExist
	}
	return store.Info{
		Path:     path,
		Size:     valueOf(properties.ContentLength),
		Modified: valueOf(properties.LastModified),
		Version:  version(properties.ETag),
	}, nil
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	c, key, err := s.locate(file.Path)
	if err != nil {
		return nil, err
	}
	if length == 0 {
		return http.NoBody, ctx.Err()
	}
	options := blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}}
	if file.Version != "" {
		pinned := blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + file.Version + `"`))}
		options.AccessConditions = &blob.AccessConditions{ModifiedAccessConditions: &pinned}
	}
	reply, err := c.NewBlobClient(key).DownloadStream(ctx, &options)
	err = c.explain(ctx, err)
	// The SDK turns a 304 into a reply without a body.
	if errors.Is(err, errCondition) || err == nil && reply.Body == nil {
		err = transport.Changed()
	}
	if err != nil {
		return nil, err
	}
	err = transport.CheckRange(file, offset, length, valueOf(reply.ContentRange), valueOf(reply.ContentLength))
	if err != nil {
		_ = reply.Body.Close()
		return nil, err
	}
	return reply.Body, nil
}
