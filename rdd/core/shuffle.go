package core

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Shuffle regroups the records of its parent. It runs once, and later jobs read what it wrote.
type Shuffle struct {
	Parent RDD
	// NewWriter returns the sink of a map task, which calls Register for what it writes.
	NewWriter func(task *Task) (Sink, error)

	running  sync.Mutex
	done     atomic.Bool
	mu       sync.Mutex
	statuses []MapStatus
}

// MapStatus describes the output that a task wrote for some partitions of a shuffle's parent.
type MapStatus struct {
	// Inputs are those partitions, ascending.
	Inputs []int
	// Rows and Bytes have an entry for each partition of the result.
	Rows, Bytes []int64
	Output      MapOutput
}

// MapOutput is the records behind a map status. Only its writer's package can read them.
type MapOutput interface {
	// Release frees the records.
	Release()
}

// Register records an output, which the shuffle then owns.
func (sh *Shuffle) Register(status MapStatus) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.statuses = append(sh.statuses, status)
}

// Statuses returns the outputs of a shuffle that has run, in the order of their first inputs.
func (sh *Shuffle) Statuses() []MapStatus { return sh.statuses }

// Release frees the outputs. No job may be reading them; a later one runs the shuffle again.
func (sh *Shuffle) Release() {
	for _, status := range sh.statuses {
		status.Output.Release()
	}
	sh.statuses = nil
	sh.done.Store(false)
}

// Materialize runs the map stage of a shuffle, unless it has run.
func (s *Scheduler) Materialize(ctx context.Context, sh *Shuffle) error {
	sh.running.Lock()
	defer sh.running.Unlock()
	if sh.done.Load() {
		return nil
	}
	if err := s.Run(ctx, sh.Parent, sh.NewWriter); err != nil {
		sh.Release()
		return err
	}
	slices.SortStableFunc(sh.statuses, func(a, b MapStatus) int { return cmp.Compare(a.Inputs[0], b.Inputs[0]) })
	sh.done.Store(true)
	return nil
}
