package core

import (
	"context"

	"github.com/flint/flint/internal/conf"
)

// Host is what a session lends to RDD jobs.
type Host struct {
	Scheduler *Scheduler
	Settings  func() conf.Settings
	// Enter registers a job, whose context ends if the session is closed. The caller must call leave after it.
	Enter func(ctx context.Context, name string) (_ context.Context, leave func(error), err error)
}
