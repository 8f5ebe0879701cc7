package core

import (
	"context"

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
	Fetch(context.Context, *dag.Output, blocks.Selection) blocks.Reader
	// Share lets executors have some bytes, through Executor.Shared, until release is called.
	Share(data []byte) (_ SharedID, release func())
	Close() error
}

// SharedID names bytes that a driver shares.
type SharedID int64
