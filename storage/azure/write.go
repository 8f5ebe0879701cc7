package azure

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/store"
)

func fromStart(data *io.SectionReader) io.ReadSeekCloser {
	return streaming.NopCloser(io.NewSectionReader(data, 0, data.Size()))
}

func conditions(mode store.Mode) *blob.AccessConditions {
	if mode == store.Replace {
		return nil
	}
	absent := blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}
	return &blob.AccessConditions{ModifiedAccessConditions: &absent}
}

func (c *client) explainWrite(ctx context.Context, err error) error {
	err = c.explain(ctx, err)
	if errors.Is(err, errCondition) {
		return fs.ErrExist
	}
	return err
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	c, key, err := s.locate(path)
	if err != nil {
		return err
	}
	options := blockblob.UploadOptions{AccessConditions: conditions(mode)}
	_, err = c.NewBlockBlobClient(key).Upload(ctx, fromStart(data), &options)
	return c.explainWrite(ctx, err)
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, paths []string) error {
	root, keys, err := object.ParseFiles(paths)
	if err != nil {
		return err
	}
	c, err := s.client(root.Bucket)
	if err != nil {
		return err
	}
	return object.DeleteEach(ctx, keys, func(ctx context.Context, key string) error {
		_, err := c.NewBlobClient(key).Delete(ctx, nil)
		return c.explain(ctx, err)
	})
}

// Begin implements store.Store. It makes no request.
func (s *Store) Begin(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	c, key, err := s.locate(path)
	if err != nil {
		return nil, err
	}
	return &upload{client: c, blob: c.NewBlockBlobClient(key), mode: mode, id: rand.Text()}, ctx.Err()
}

type upload struct {
	client *client
	blob   *blockblob.Client
	mode   store.Mode
	// id keeps the blocks apart from those of other writers, as a blob has one set of them for all.
	id string
}

// blockID returns ids of one length, as Azure demands.
func (u *upload) blockID(number int) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s-%06d", u.id, number))
}

func (u *upload) Add(ctx context.Context, part store.Part) error {
	_, err := u.blob.StageBlock(ctx, u.blockID(part.Number), fromStart(part.Data), nil)
	return u.client.explain(ctx, err)
}

func (u *upload) Complete(ctx context.Context, last store.Part) error {
	if err := u.Add(ctx, last); err != nil {
		return err
	}
	blocks := make([]string, last.Number)
	for i := range blocks {
		blocks[i] = u.blockID(i + 1)
	}
	options := blockblob.CommitBlockListOptions{AccessConditions: conditions(u.mode)}
	_, err := u.blob.CommitBlockList(ctx, blocks, &options)
	err = u.client.explainWrite(ctx, err)
	if errors.Is(err, errBlocksLost) && u.mode == store.IfAbsent {
		return fs.ErrExist
	}
	return err
}

// Abort does nothing. Azure drops blocks after a week, and sooner only with a write or a delete of the blob itself,
// which may be another's.
func (*upload) Abort(context.Context) error { return nil }
