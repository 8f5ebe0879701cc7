package warehouse

import (
	"context"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// AlterDatabase changes the definition of a database, as it is at that moment.
func (w Warehouse) AlterDatabase(ctx context.Context, name string, edit func(*Database)) error {
	if name == DefaultDatabase {
		return types.UnsupportedFeature.Errorf("the default database has no definition to keep a comment or properties in")
	}
	if _, err := w.Database(name); err != nil {
		return err
	}
	return commit.Do(ctx, w.DatabaseFolder(name), func(stage *commit.Stage, change *commit.Change) error {
		d, err := w.Database(name)
		if err != nil {
			return err
		}
		edit(&d)
		return store(stage, change, databaseFile, d)
	})
}
