package gcs

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

const (
	endpointAdvice  = "check the network, and STORAGE_EMULATOR_HOST if it is set"
	deniedAdvice    = "check that the identity has a Storage Object role on the bucket"
	anonymousAdvice = "the request was anonymous, so give credentials"
	// longestJSON is many times a page of the longest names.
	longestJSON = 32 << 20
)

var (
	bucketName = lazy.Regexp(`^[a-z0-9][a-z0-9._-]*$`)
	// errCondition means one thing for a read, and another for a write.
	errCondition = store.ErrFailed.Errorf("a condition of the request does not hold")
	errNoBucket  = store.ErrNoBucket.Errorf("there is no such bucket; check its spelling")
)

// request is one call of the API.
type request struct {
	method string
	// path is escaped, and starts at the endpoint.
	path   string
	query  url.Values
	header http.Header
	body   *io.SectionReader
}

// objectsPath returns the API's path for the objects of a bucket.
func objectsPath(bucket string) (string, error) {
	if !bucketName().MatchString(bucket) {
		return "", store.ErrNoBucket.Errorf("write gs://bucket/key, with only lower-case letters, digits, dots, " +
			"hyphens and underscores in the bucket's name")
	}
	return "/storage/v1/b/" + bucket + "/o", nil
}

// locate returns the API's path for the objects of a file's bucket, and the file's key.
func locate(path string) (objects, key string, err error) {
	parsed, err := object.ParseFile(path)
	if err != nil {
		return "", "", err
	}
	objects, err = objectsPath(parsed.Bucket)
	return objects, parsed.Key, err
}

// destination returns the endpoint, and whether it is sent no credentials.
func (o options) destination() (endpoint string, anonymous bool) {
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	switch {
	case o.endpoint != "":
		return o.endpoint, o.anonymous
	case emulator == "":
		return "https://storage.googleapis.com", o.anonymous
	case strings.Contains(emulator, "://"):
		return emulator, true
	}
	return "http://" + emulator, true
}

// send returns the reply to a request, whatever its status.
func (s *Store) send(ctx context.Context, r request) (*http.Response, error) {
	endpoint, anonymous := s.options.destination()
	sent, err := http.NewRequestWithContext(ctx, r.method, strings.TrimSuffix(endpoint, "/")+r.path, nil)
	if err != nil || sent.URL.Scheme != "http" && sent.URL.Scheme != "https" {
		return nil, store.ErrUnreachable.Errorf("the endpoint is not a URL; %s", endpointAdvice)
	}
	sent.URL.RawQuery = r.query.Encode()
	if r.header != nil {
		sent.Header = r.header
	}
	if r.body != nil && r.body.Size() > 0 {
		sent.Body = io.NopCloser(io.NewSectionReader(r.body, 0, r.body.Size()))
		sent.ContentLength = r.body.Size()
	}
	if !anonymous {
		token, err := s.tokens.get(ctx)
		if err != nil {
			return nil, err
		}
		token.SetAuthHeader(sent)
	}
	reply, err := s.client.Do(sent)
	if err != nil {
		return nil, transport.Failure(ctx, err, endpointAdvice)
	}
	return reply, nil
}

// call is send for a request that must succeed.
func (s *Store) call(ctx context.Context, r request) (*http.Response, error) {
	reply, err := s.send(ctx, r)
	if err != nil || reply.StatusCode < http.StatusMultipleChoices {
		return reply, err
	}
	defer transport.Discard(reply)
	return nil, s.explain(reply)
}

// fetch returns a resource of the API.
func fetch[T any](ctx context.Context, s *Store, path string, query url.Values) (T, error) {
	var resource T
	reply, err := s.call(ctx, request{method: http.MethodGet, path: path, query: query})
	if err != nil {
		return resource, err
	}
	defer transport.Discard(reply)
	body, err := io.ReadAll(io.LimitReader(reply.Body, longestJSON))
	if err == nil {
		err = json.Unmarshal(body, &resource)
	}
	if err != nil {
		return resource, transport.Failure(ctx, err, endpointAdvice)
	}
	return resource, nil
}

// explain names the error that a reply reports.
func (s *Store) explain(reply *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10)) // The status must do if the body fails.
	switch reply.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		// Only the message tells a missing bucket from a missing object.
		if strings.Contains(string(body), "bucket does not exist") {
			return errNoBucket
		}
		return fs.ErrNotExist
	case http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable:
		return errCondition
	}
	refusal := transport.Refusal{Status: reply.StatusCode}
	var report struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	if json.Unmarshal(body, &report) == nil && len(report.Error.Errors) > 0 {
		refusal.Code = report.Error.Errors[0].Reason
	}
	if _, anonymous := s.options.destination(); anonymous {
		return refusal.Err(anonymousAdvice)
	}
	return refusal.Err(deniedAdvice)
}
