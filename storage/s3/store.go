package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	sdktypes "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// Store reads and writes S3. Make one with New.
type Store struct {
	connection connection
	settings   map[string]string
	clients    *clients

	mu      sync.Mutex
	buckets map[string]*bucket
}

var _ store.Configurable = (*Store)(nil)

// New returns a store. It reads no configuration and makes no request until it is used.
func New(options ...Option) *Store {
	s := &Store{clients: &clients{loaded: map[connection]*client{}}, buckets: map[string]*bucket{}}
	for _, option := range options {
		option(&s.connection)
	}
	return s
}

// Schemes returns "s3", "s3a" and "s3n".
func (*Store) Schemes() []string { return []string{"s3", "s3a", "s3n"} }

// Configure returns a store that follows the fs.s3a.* settings. Those of one bucket are checked when it is used.
func (s *Store) Configure(config store.Config) (store.Store, error) {
	if err := settingsOf(config.Settings, "").check(); err != nil {
		return nil, err
	}
	return &Store{
		connection: s.connection,
		settings:   maps.Clone(config.Settings),
		clients:    s.clients,
		buckets:    map[string]*bucket{},
	}, nil
}

// Close drops idle connections. The store still works afterwards.
func (s *Store) Close() error {
	s.clients.closeIdle()
	return nil
}

// locate returns the bucket and the key of a file.
func (s *Store) locate(ctx context.Context, path string) (*bucket, string, error) {
	parsed, err := object.ParseFile(path)
	if err != nil {
		return nil, "", err
	}
	b, err := s.bucket(ctx, parsed.Bucket)
	return b, parsed.Key, err
}

// version drops the quotes of an ETag, which not every server writes in both listings and headers.
func version(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// Stat implements store.Store.
func (s *Store) Stat(ctx context.Context, path string) (store.Info, error) {
	if object.IsFolder(path) {
		return store.Info{}, fs.ErrNotExist
	}
	b, key, err := s.locate(ctx, path)
	if err != nil {
		return store.Info{}, err
	}
	head, err := call(ctx, b, (*sdk.Client).HeadObject, func() *sdk.HeadObjectInput {
		return &sdk.HeadObjectInput{Bucket: &b.name, Key: &key}
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = b.explainAbsence(ctx)
	}
	if err != nil {
		return store.Info{}, err
	}
	return store.Info{
		Path:     path,
		Size:     aws.ToInt64(head.ContentLength),
		Modified: aws.ToTime(head.LastModified),
		Version:  version(head.ETag),
	}, nil
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, query store.Query) (store.Page, error) {
	listing, err := object.NewListing(query)
	if err != nil {
		return store.Page{}, err
	}
	b, err := s.bucket(ctx, listing.Bucket)
	if err != nil {
		return store.Page{}, err
	}
	// XML cannot carry every character of a key, unless it is encoded.
	input := sdk.ListObjectsV2Input{Bucket: &b.name, Prefix: &listing.Key, EncodingType: sdktypes.EncodingTypeUrl}
	if !query.Recursive {
		input.Delimiter = new("/")
	}
	if query.Token != "" {
		input.ContinuationToken = &query.Token
	} else if query.After != "" {
		input.StartAfter = new(strings.TrimSuffix(listing.Key, query.Prefix) + query.After)
	}
	output, err := call(ctx, b, (*sdk.Client).ListObjectsV2, func() *sdk.ListObjectsV2Input { return &input })
	if errors.Is(err, fs.ErrNotExist) {
		err = b.missing()
	}
	if err != nil {
		return store.Page{}, err
	}
	return pageOf(listing, output)
}

func pageOf(listing *object.Listing, output *sdk.ListObjectsV2Output) (store.Page, error) {
	decode := func(key string) (string, error) { return key, nil }
	if output.EncodingType == sdktypes.EncodingTypeUrl {
		decode = url.QueryUnescape
	}
	malformed := store.ErrFailed.Errorf("the server sent a malformed listing; %s", endpointAdvice)
	for _, file := range output.Contents {
		key, err := decode(aws.ToString(file.Key))
		if err != nil {
			return store.Page{}, malformed
		}
		listing.AddFile(key, store.Info{
			Size:     aws.ToInt64(file.Size),
			Modified: aws.ToTime(file.LastModified),
			Version:  version(file.ETag),
		})
	}
	for _, folder := range output.CommonPrefixes {
		prefix, err := decode(aws.ToString(folder.Prefix))
		if err != nil {
			return store.Page{}, malformed
		}
		listing.AddFolder(prefix)
	}
	if aws.ToBool(output.IsTruncated) {
		listing.Page.Next = aws.ToString(output.NextContinuationToken)
	}
	// Every listing says whether it is whole. Anything else must not pass for an empty folder, or for a last page.
	if output.IsTruncated == nil || *output.IsTruncated && listing.Page.Next == "" {
		return store.Page{}, store.Transient(malformed)
	}
	return listing.Page, nil
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	b, key, err := s.locate(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	if length == 0 {
		return http.NoBody, ctx.Err()
	}
	input := sdk.GetObjectInput{Bucket: &b.name, Key: &key, Range: new(transport.Range(offset, length))}
	if file.Version != "" {
		input.IfMatch = new(`"` + file.Version + `"`)
	}
	output, err := call(ctx, b, (*sdk.Client).GetObject, func() *sdk.GetObjectInput { return &input })
	if errors.Is(err, errCondition) {
		err = transport.Changed()
	}
	if err != nil {
		return nil, err
	}
	if err := checkReply(file, offset, length, output); err != nil {
		_ = output.Body.Close()
		return nil, err
	}
	return output.Body, nil
}

// checkReply guards against a server that ignores If-Match or Range.
func checkReply(file store.Info, offset, length int64, output *sdk.GetObjectOutput) error {
	if file.Version != "" && output.ETag != nil && version(output.ETag) != file.Version {
		return transport.Changed()
	}
	sent := int64(store.UnknownSize)
	if output.ContentLength != nil {
		sent = *output.ContentLength
	}
	return transport.CheckRange(file, offset, length, aws.ToString(output.ContentRange), sent)
}
