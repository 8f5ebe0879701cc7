package s3

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync/atomic"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/store"
)

// bucketName leaves out ARNs, ports and user names, by which a path could choose the host.
var bucketName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// bucket is a bucket's client, and what has been learnt of it.
type bucket struct {
	name   string
	client *client
	region atomic.Pointer[string]
	exists atomic.Bool
}

func (s *Store) bucket(ctx context.Context, name string) (*bucket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.buckets[name]; ok {
		return known, nil
	}
	if !bucketName().MatchString(name) {
		return nil, store.ErrNoBucket.Errorf("write s3://bucket/key, with only letters, digits, dots, hyphens and " +
			"underscores in the bucket's name")
	}
	conn, err := settingsOf(s.settings, name).apply(s.connection)
	if err != nil {
		return nil, err
	}
	client, err := s.clients.get(ctx, conn)
	if err != nil {
		return nil, err
	}
	b := &bucket{name: name, client: client}
	b.region.Store(new(cmp.Or(client.region, firstRegion)))
	s.buckets[name] = b
	return b, nil
}

// operation is a method of the SDK's client.
type operation[In, Out any] func(*sdk.Client, context.Context, *In, ...func(*sdk.Options)) (*Out, error)

// call makes a request, and names its error. If the region is not configured and the reply tells it, the request goes
// there once more. So the input is made anew for each try.
func call[In, Out any](
	ctx context.Context, b *bucket, do operation[In, Out], input func() *In, options ...func(*sdk.Options),
) (*Out, error) {
	if err := b.client.authenticate(ctx); err != nil {
		return nil, err
	}
	region := *b.region.Load()
	options = append(options, func(o *sdk.Options) { o.Region = region })
	output, err := do(b.client.api, ctx, input(), options...)
	if right := regionOf(err); right != "" && right != region && b.client.region == "" {
		b.region.Store(&right)
		region = right
		output, err = do(b.client.api, ctx, input(), options...)
	}
	if err != nil {
		return nil, b.explain(ctx, err, region)
	}
	b.exists.Store(true)
	return output, nil
}

// explainAbsence tells a missing file from a missing bucket, which the reply to a HEAD does not. It asks only once.
func (b *bucket) explainAbsence(ctx context.Context) error {
	if b.exists.Load() {
		return fs.ErrNotExist
	}
	_, err := call(ctx, b, (*sdk.Client).HeadBucket, func() *sdk.HeadBucketInput {
		return &sdk.HeadBucketInput{Bucket: &b.name}
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return b.missing()
	case err == nil || errors.Is(err, store.ErrDenied):
		b.exists.Store(true)
		return fs.ErrNotExist
	}
	return err
}
