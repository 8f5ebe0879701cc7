package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	sdktypes "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/flint/flint/storage/store"
)

const (
	sweepTimeout = 3 * time.Second
	sweepTries   = 4
	// clockSlack allows for the two times of a server that are compared, each in whole seconds.
	clockSlack = 2 * time.Second
)

type upload struct {
	bucket *bucket
	key    string
	id     *string
	mode   store.Mode
	parts  []sdktypes.CompletedPart
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	b, key, err := s.locate(ctx, path)
	if err != nil {
		return nil, err
	}
	var sent atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	start := time.Now()
	output, err := call(traced, b, (*sdk.Client).CreateMultipartUpload, func() *sdk.CreateMultipartUploadInput {
		return &sdk.CreateMultipartUploadInput{Bucket: &b.name, Key: &key}
	})
	if err == nil && aws.ToString(output.UploadId) == "" {
		err = store.Transient(store.ErrFailed.Errorf("the server gave the upload no id"))
	}
	if err == nil {
		return &upload{bucket: b, key: key, id: output.UploadId, mode: mode}, nil
	}
	if sent.Load() && (store.IsTransient(err) || ctx.Err() != nil) {
		b.sweep(ctx, key, start)
	}
	return nil, err
}

// sweep tries to abort an upload that the server may have begun, though its reply with the id was lost.
func (b *bucket) sweep(ctx context.Context, key string, start time.Time) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepTimeout)
	defer cancel()
	for range sweepTries {
		if !store.IsTransient(b.abortEmptyUploads(ctx, key, start)) {
			return
		}
	}
}

// abortEmptyUploads aborts the uploads of a key that have no parts, but for those known to have begun before start.
// Some servers, such as SeaweedFS, do not tell when one began.
func (b *bucket) abortEmptyUploads(ctx context.Context, key string, start time.Time) error {
	open, err := call(ctx, b, (*sdk.Client).ListMultipartUploads, func() *sdk.ListMultipartUploadsInput {
		return &sdk.ListMultipartUploadsInput{Bucket: &b.name, Prefix: &key}
	})
	if err != nil {
		return err
	}
	if now, ok := awsmiddleware.GetServerTime(open.ResultMetadata); ok {
		start = now.Add(-time.Since(start))
	}
	for _, found := range open.Uploads {
		isOlder := found.Initiated != nil && found.Initiated.Before(start.Add(-clockSlack))
		if aws.ToString(found.Key) != key || isOlder {
			continue
		}
		lost := upload{bucket: b, key: key, id: found.UploadId}
		if err := lost.abortIfEmpty(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (u *upload) abortIfEmpty(ctx context.Context) error {
	listed, err := call(ctx, u.bucket, (*sdk.Client).ListParts, func() *sdk.ListPartsInput {
		return &sdk.ListPartsInput{Bucket: &u.bucket.name, Key: &u.key, UploadId: u.id}
	})
	if err != nil || len(listed.Parts) > 0 {
		return err
	}
	return u.Abort(ctx)
}

func (u *upload) Add(ctx context.Context, part store.Part) error {
	number := new(int32(part.Number))
	output, err := call(ctx, u.bucket, (*sdk.Client).UploadPart, func() *sdk.UploadPartInput {
		return &sdk.UploadPartInput{
			Bucket: &u.bucket.name, Key: &u.key, UploadId: u.id, PartNumber: number, Body: fromStart(part.Data),
		}
	}, unsignedPayload)
	if err != nil {
		return err
	}
	u.parts = append(u.parts[:part.Number-1], sdktypes.CompletedPart{PartNumber: number, ETag: output.ETag})
	return nil
}

// Complete gives fs.ErrNotExist or fs.ErrExist if it is repeated after a call that succeeded unseen.
func (u *upload) Complete(ctx context.Context, last store.Part) error {
	if len(u.parts) < last.Number {
		if err := u.Add(ctx, last); err != nil {
			return err
		}
	}
	_, err := call(ctx, u.bucket, (*sdk.Client).CompleteMultipartUpload, func() *sdk.CompleteMultipartUploadInput {
		return &sdk.CompleteMultipartUploadInput{
			Bucket: &u.bucket.name, Key: &u.key, UploadId: u.id, IfNoneMatch: ifNoneMatch(u.mode),
			MultipartUpload: &sdktypes.CompletedMultipartUpload{Parts: u.parts},
		}
	})
	return writeError(err)
}

func (u *upload) Abort(ctx context.Context) error {
	_, err := call(ctx, u.bucket, (*sdk.Client).AbortMultipartUpload, func() *sdk.AbortMultipartUploadInput {
		return &sdk.AbortMultipartUploadInput{Bucket: &u.bucket.name, Key: &u.key, UploadId: u.id}
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
