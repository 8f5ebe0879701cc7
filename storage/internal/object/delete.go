package object

import (
	"context"
	"errors"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/flint/flint/storage/store"
)

const (
	deletesAtOnce = 16
	deleteTries   = 3
)

// DeleteEach removes files with one request each. Unlike other calls it repeats a request, since among so many, some
// one would fail at every try of the whole.
func DeleteEach(ctx context.Context, keys []string, remove func(ctx context.Context, key string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(deletesAtOnce)
	for _, key := range keys {
		group.Go(func() error {
			err := remove(ctx, key)
			for try := 1; try < deleteTries && store.IsTransient(err); try++ {
				err = remove(ctx, key)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
