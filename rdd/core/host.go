package core

import (
	"context"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// Host is what a session lends to RDD jobs.
type Host struct {
	Scheduler *Scheduler
	Budget    *memory.Budget
	TempDir   string
	Settings  func() conf.Settings
	// Cluster is nil if tasks run within the process.
	Cluster Cluster
	// Enter registers a job, whose context ends if the session is closed. The caller must call leave after it.
	Enter func(ctx context.Context, name string) (_ context.Context, leave func(error), err error)
}

// Fetch returns the frames of an output's buckets, from one up to another. Its errors, and those of the frames, are a
// *dag.FetchError unless the context has ended.
type Fetch func(ctx context.Context, output *dag.Output, from, to int) (blocks.Frames, error)

// FetchLocal is the Fetch for what was kept within the process.
func FetchLocal(_ context.Context, output *dag.Output, from, to int) (blocks.Frames, error) {
	frames, err := output.Local.(interface {
		Open(from, to int) (blocks.Frames, error)
	}).Open(from, to)
	if err != nil {
		return nil, output.Lost(err)
	}
	return localFrames{frames, output}, nil
}

type localFrames struct {
	blocks.Frames
	output *dag.Output
}

func (f localFrames) Next() ([]byte, error) {
	frame, err := f.Frames.Next()
	if err != nil {
		return nil, f.output.Lost(err)
	}
	return frame, nil
}
