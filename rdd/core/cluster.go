package core

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// Cluster is executors in other processes, as their driver sees them. It is safe for concurrent use.
type Cluster interface {
	Driver() *dag.Driver
	// Slots returns how many tasks can run at once now, and at least 1. Memory returns the least budget of an executor.
	Slots() int
	Memory() int64
	// Fetch is a Fetch.
	Fetch(ctx context.Context, output *dag.Output, from, to int) (blocks.Frames, error)
	// Share lets executors have some bytes, through Worker.Shared, until release is called.
	Share(data []byte) (_ SharedID, release func())
	Close() error
}

// SharedID names bytes that a driver shares.
type SharedID int64

// Closer is something that an executor keeps, and closes once no task uses it.
type Closer interface{ Close() }

// Worker is an executor, as the programs that run on it see it. It is safe for concurrent use.
type Worker struct {
	Place     dag.Place
	Scheduler *Scheduler
	Budget    *memory.Budget
	Store     *blocks.Store
	Fetch     Fetch
	// FetchWhole returns all frames of an output. It copies those of another executor once, and reports if it did now.
	FetchWhole func(context.Context, *dag.Output) (_ blocks.Frames, fetched bool, _ error)
	// Shared returns what build has made of some shared bytes. That happens once for as long as they are shared.
	Shared func(ctx context.Context, id SharedID, build func([]byte) (Closer, error)) (_ Closer, release func(), _ error)
}

// Program runs the attempts of one stage that have the same inputs, on one executor.
type Program interface {
	// Run returns an output whose Local is a *blocks.Kept. The attempt has no Stage.
	Run(context.Context, *dag.Attempt) (*dag.Output, error)
	Closer
}

// Loader makes a program of a stage's code. The context ends when no attempt is wanted any more.
type Loader func(ctx context.Context, code []byte, inputs *dag.Inputs) (Program, error)

// Loaders holds, by the name that stages give, how an executor gets each loader. Init functions fill it.
var Loaders = map[string]func(*Worker) Loader{}
