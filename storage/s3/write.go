package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	sdktypes "github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// unsignedPayload keeps the SDK from reading a body twice over plain HTTP, once to hash it.
var unsignedPayload = sdk.WithAPIOptions(v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)

func fromStart(data *io.SectionReader) io.Reader { return io.NewSectionReader(data, 0, data.Size()) }

func ifNoneMatch(mode store.Mode) *string {
	if mode == store.IfAbsent {
		return new("*")
	}
	return nil
}

func writeError(err error) error {
	if errors.Is(err, errCondition) {
		return fs.ErrExist
	}
	return err
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	b, key, err := s.locate(ctx, path)
	if err != nil {
		return err
	}
	_, err = call(ctx, b, (*sdk.Client).PutObject, func() *sdk.PutObjectInput {
		return &sdk.PutObjectInput{Bucket: &b.name, Key: &key, Body: fromStart(data), IfNoneMatch: ifNoneMatch(mode)}
	}, unsignedPayload)
	return writeError(err)
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, paths []string) error {
	root, keys, err := object.ParseFiles(paths)
	if err != nil {
		return err
	}
	b, err := s.bucket(ctx, root.Bucket)
	if err != nil {
		return err
	}
	batch := sdktypes.Delete{Quiet: new(true)}
	for _, key := range keys {
		batch.Objects = append(batch.Objects, sdktypes.ObjectIdentifier{Key: &key})
	}
	// Some servers know no newer checksum than Content-MD5, and this request must have one.
	output, err := call(ctx, b, (*sdk.Client).DeleteObjects, func() *sdk.DeleteObjectsInput {
		return &sdk.DeleteObjectsInput{Bucket: &b.name, Delete: &batch}
	}, sdk.WithAPIOptions(smithyhttp.AddContentChecksumMiddleware))
	if err != nil {
		return err
	}
	for _, failed := range output.Errors {
		if code := aws.ToString(failed.Code); code != "NoSuchKey" {
			return b.explainRefusal(transport.Refusal{Status: http.StatusOK, Code: code})
		}
	}
	return nil
}
