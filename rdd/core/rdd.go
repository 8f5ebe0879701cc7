package core

import (
	"context"

	"github.com/flint/flint/rdd/core/dag"
)

// RDD is data that tasks can compute at any time, and again, from the shuffles before it: the pipeline of a SQL stage,
// or typed RDDs with narrow dependencies.
type RDD interface {
	// Tasks returns the number of tasks, each of which leaves one output.
	Tasks() int
	// Dependencies returns the stages whose outputs the tasks read.
	Dependencies() ([]*dag.Stage, error)
	// PreferredLocations returns the executors or hosts that hold a task's input. It is a wish, never a constraint.
	PreferredLocations(task int, inputs *dag.Inputs) []dag.Place
	// Load returns the program for this process. The context ends when no attempt is wanted any more.
	Load(ctx context.Context, inputs *dag.Inputs) (dag.Program, error)
	// Ship returns what the one of Loaders with that name needs, to make the same program in another process.
	Ship() (loader string, code []byte, err error)
}

// Loader is RDD.Load in another process.
type Loader func(ctx context.Context, code []byte, inputs *dag.Inputs) (dag.Program, error)

// Loaders holds, by the name that Ship gives, how an executor gets each loader. Init functions fill it.
var Loaders = map[string]func(*Executor) Loader{}
