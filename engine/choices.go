package engine

import (
	"io"
	"log/slog"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// Choices is what the options of a session set. It is here so that the packages with options of their own can reach
// it, and programs cannot.
type Choices struct {
	Options
	Settings []Setting
	Logger   *slog.Logger
	// AddedStores and AllowedPaths are what Options.Stores is to be made of.
	AddedStores  []store.Store
	AllowedPaths []string
	// StartCluster, if set, has tasks run in other processes.
	StartCluster func(Options, conf.Settings) (core.Cluster, error)
}

// MakeStores sets Options.Stores. A warehouse that was chosen is inside the fence.
func (c *Choices) MakeStores() (err error) {
	allowed := c.AllowedPaths
	if allowed != nil && c.Backend != nil {
		return CannotTravel("a fence of allowed paths", "Spark reads the files itself")
	}
	if storage.IsURL(storage.Clean(c.Warehouse)) {
		return types.UnsupportedFeature.Errorf("the warehouse has to be on a local disk; a table with a LOCATION may lie in a store")
	}
	if allowed != nil && c.Warehouse != "" {
		allowed = append(slices.Clip(allowed), c.Warehouse)
	}
	c.Stores, err = storage.NewStores(c.AddedStores, allowed)
	return err
}

// Inside returns what lies behind a session of the root package, which sets it. It is here so that the server can reach
// that, and programs cannot.
var Inside func(session io.Closer) (*Session, *slog.Logger)
