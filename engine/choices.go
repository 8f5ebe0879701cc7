package engine

import (
	"log/slog"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
)

// Choices is what the options of a session set. It is here so that the packages with options of their own can reach
// it, and programs cannot.
type Choices struct {
	Options
	Settings []Setting
	Logger   *slog.Logger
	// StartCluster, if set, has tasks run in other processes.
	StartCluster func(Options, conf.Settings) (core.Cluster, error)
}
