package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/flint/flint/storage/internal/object"
	"github.com/flint/flint/storage/store"
)

// A reply that is not a listing must not pass for an empty folder.
var errNoListing = store.ErrFailed.Errorf("the server sent a malformed listing; %s", endpointAdvice)

// The metadata tells placeholders from files.
var withMetadata = container.ListBlobsInclude{Metadata: true}

// List implements store.Store.
func (s *Store) List(ctx context.Context, query store.Query) (store.Page, error) {
	listing, err := object.NewListing(query)
	if err != nil {
		return store.Page{}, err
	}
	c, err := s.client(listing.Bucket)
	if err != nil {
		return store.Page{}, err
	}
	var marker *string
	if query.Token != "" {
		marker = &query.Token
	}
	if query.Recursive {
		err = c.listFlat(ctx, listing, marker)
	} else {
		err = c.listLevel(ctx, listing, marker)
	}
	return listing.Page, err
}

func (c *client) listFlat(ctx context.Context, listing *object.Listing, marker *string) error {
	options := container.ListBlobsFlatOptions{Prefix: &listing.Key, Marker: marker, Include: withMetadata}
	page, err := c.NewListBlobsFlatPager(&options).NextPage(ctx)
	if err != nil {
		return c.explain(ctx, err)
	}
	if page.Segment == nil {
		return errNoListing
	}
	addBlobs(listing, page.Segment.BlobItems)
	listing.Page.Next = valueOf(page.NextMarker)
	return nil
}

func (c *client) listLevel(ctx context.Context, listing *object.Listing, marker *string) error {
	options := container.ListBlobsHierarchyOptions{Prefix: &listing.Key, Marker: marker, Include: withMetadata}
	page, err := c.NewListBlobsHierarchyPager("/", &options).NextPage(ctx)
	if err != nil {
		return c.explain(ctx, err)
	}
	if page.Segment == nil {
		return errNoListing
	}
	addBlobs(listing, page.Segment.BlobItems)
	for _, folder := range page.Segment.BlobPrefixes {
		listing.AddFolder(valueOf(folder.Name))
	}
	listing.Page.Next = valueOf(page.NextMarker)
	return nil
}

func addBlobs(listing *object.Listing, blobs []*container.BlobItem) {
	for _, item := range blobs {
		if isPlaceholder(item.Metadata) {
			continue
		}
		properties := valueOf(item.Properties)
		listing.AddFile(valueOf(item.Name), store.Info{
			Size:     valueOf(properties.ContentLength),
			Modified: valueOf(properties.LastModified),
			Version:  version(properties.ETag),
		})
	}
}
