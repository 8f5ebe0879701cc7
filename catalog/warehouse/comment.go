package warehouse

import (
	"context"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// CommentOnDatabase replaces the comment of a database.
func (w Warehouse) CommentOnDatabase(ctx context.Context, name, comment string) error {
	if name == DefaultDatabase {
		return types.UnsupportedFeature.Errorf("the default database has no definition to keep a comment in")
	}
	if _, err := w.Database(name); err != nil {
		return err
	}
	return commit.Do(ctx, w.DatabaseFolder(name), func(stage *commit.Stage, change *commit.Change) error {
		d, err := w.Database(name)
		if err != nil {
			return err
		}
		d.Comment = comment
		return store(stage, change, databaseFile, d)
	})
}
