package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

const (
	// queryNeed is the least memory that a query must have to itself to finish by spilling, and taskNeed a task.
	queryNeed, taskNeed = 32 << 20, 12 << 20
	// smallInput is the most that a query may read and still run unasked.
	smallInput = 4 << 20
	maxWaiting = 1000
	// patience is how long a query may wait for its reader before another takes its place. That reader may be waiting
	// for the other: it may have started it inside its loop.
	patience = 50 * time.Millisecond
)

// admission lets as many large queries run as the budget has room for. The others wait their turn.
type admission struct {
	places  int
	mu      sync.Mutex
	running []*ticket
	waiting []*ticket
}

// ticket is a query's place, or its claim to one.
type ticket struct {
	admitted chan struct{}
	// pausedAt is when the query began to wait for its reader, or nil.
	pausedAt atomic.Pointer[time.Time]
}

func (t *ticket) isStalled() bool {
	since := t.pausedAt.Load()
	return since != nil && time.Since(*since) > patience
}

// pause calls the query's reader. The ticket is nil for a small query.
func (t *ticket) pause(reader func()) {
	if t != nil {
		t.pausedAt.Store(new(time.Now()))
		defer t.pausedAt.Store(nil)
	}
	reader()
}

// enter waits for a place. The caller must leave, even after an error.
func (a *admission) enter(ctx context.Context, t *ticket) error {
	a.mu.Lock()
	isFull := len(a.waiting) >= maxWaiting
	if !isFull {
		a.waiting = append(a.waiting, t)
	}
	a.mu.Unlock()
	if isFull {
		return types.ErrorClass("TOO_MANY_QUERIES").Errorf("%d queries are waiting for memory already; raise the memory limit", maxWaiting)
	}
	for {
		a.admit()
		select {
		case <-t.admitted:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(patience):
		}
	}
}

func (a *admission) admit() {
	a.mu.Lock()
	defer a.mu.Unlock()
	free := a.places
	for _, t := range a.running {
		if !t.isStalled() {
			free--
		}
	}
	for ; free > 0 && len(a.waiting) > 0; free-- {
		close(a.waiting[0].admitted)
		a.running, a.waiting = append(a.running, a.waiting[0]), a.waiting[1:]
	}
}

func (a *admission) leave(t *ticket) {
	a.mu.Lock()
	isIt := func(other *ticket) bool { return other == t }
	a.running, a.waiting = slices.DeleteFunc(a.running, isIt), slices.DeleteFunc(a.waiting, isIt)
	a.mu.Unlock()
	a.admit()
}

// memoryShare returns what one of the large queries that are running can count on.
func (e *Engine) memoryShare() int64 {
	e.admission.mu.Lock()
	defer e.admission.mu.Unlock()
	return e.MemoryLimit / int64(max(len(e.admission.running), 1))
}

// isSmall reports whether no part of a plan is expected to hold much.
func isSmall(p logical.Plan, estimates *optimizer.Estimates) bool {
	small := true
	logical.Walk(p, func(p logical.Plan) bool {
		small = small && estimates.Bytes(p) <= smallInput
		return small
	})
	return small
}
