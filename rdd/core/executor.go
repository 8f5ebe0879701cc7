package core

import (
	"context"
	"runtime"
	"sync"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/storage"
)

// Executor runs attempts on the cores of one process, which may be the driver's, and keeps their outputs: a
// dag.Executor. It is safe for concurrent use.
type Executor struct {
	Place  dag.Place
	Budget *memory.Budget
	Store  *blocks.Store
	// Stores is where the paths of files lead.
	Stores *storage.Stores
	// Ended is told of the end of each attempt.
	Ended func(dag.Ended)
	// FetchOthers reads the outputs of other executors.
	FetchOthers Fetch
	// Shared returns what build has made of bytes that a cluster's driver shares, once for as long as they are shared.
	// The caller must call the function when it is done. Shared is set only on a cluster's executor.
	Shared func(ctx context.Context, id SharedID, build func([]byte) (Releaser, error)) (Releaser, func(), error)

	// cores holds a token for each task that is running. Those that wait for one are served in turn.
	cores    chan struct{}
	copies   Leases[copyKey]
	attempts sync.WaitGroup

	mu      sync.Mutex
	stages  map[dag.StageID]*activeStage
	cancels map[dag.AttemptID]context.CancelFunc
	outputs map[dag.AttemptID]*blocks.Kept
}

// activeStage lasts from a stage's first attempt until it rests.
type activeStage struct {
	ctx      context.Context
	cancel   context.CancelFunc
	programs Leases[*dag.Inputs]
}

// NewExecutor returns the executor of a driver's own process. That of a cluster's executor differs in its fields.
func NewExecutor(cores int, store *blocks.Store) *Executor {
	return &Executor{
		Place: dag.InProcess, Budget: store.Budget, Store: store, cores: make(chan struct{}, cores),
		stages: map[dag.StageID]*activeStage{}, cancels: map[dag.AttemptID]context.CancelFunc{},
		outputs: map[dag.AttemptID]*blocks.Kept{},
	}
}

// Cores returns the most tasks that run at once.
func (e *Executor) Cores() int { return cap(e.cores) }

// Launch begins an attempt, and does not block. It loads the program unless an earlier attempt of the round has.
func (e *Executor) Launch(ctx context.Context, a *dag.Attempt) {
	e.mu.Lock()
	defer e.mu.Unlock()
	stage := e.stages[a.Stage.ID]
	if stage == nil {
		stage = &activeStage{}
		stage.programs.Final = e.Place == dag.InProcess // a user's source must not be called again after it has failed
		stage.ctx, stage.cancel = context.WithCancel(ctx)
		e.stages[a.Stage.ID] = stage
	}
	ctx, e.cancels[a.ID] = context.WithCancel(ctx)
	e.attempts.Go(func() {
		growStack()
		end := dag.Ended{Attempt: a.ID, Err: parallel.ErrExited}
		defer func() {
			e.Kill(a.ID)
			if end.Err != nil {
				e.Discard(a.ID)
			}
			e.Ended(end)
		}()
		end.Err = parallel.Protect(func() error {
			load := func() (Releaser, error) { return a.Stage.Load(stage.ctx, a.Inputs) }
			program, release, err := stage.programs.Get(ctx, a.Inputs, load)
			if err != nil {
				return err
			}
			defer release()
			end.Output, err = program.(dag.Program).Run(ctx, a)
			return err
		})
	})
}

// growStack makes the stack large while it is still empty. Otherwise it is copied again and again, each time deeper in
// a plan's operators, which shows in the time of a short stage.
func growStack() { largeFrame(false) }

// largeFrame needs its room whether it uses it or not, and clears it only if it does.
//
//go:noinline
func largeFrame(isUsed bool) {
	if isUsed {
		var frame [24 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

// Kill tells an attempt to stop.
func (e *Executor) Kill(id dag.AttemptID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if cancel := e.cancels[id]; cancel != nil {
		cancel()
		delete(e.cancels, id)
	}
}

// Keep takes over the records that an attempt is writing as its output. They are released if it fails.
func (e *Executor) Keep(id dag.AttemptID, records *blocks.Kept) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outputs[id] = records
}

// Kept returns the records of an output, or nil.
func (e *Executor) Kept(id dag.AttemptID) *blocks.Kept {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.outputs[id]
}

// Discard frees an output.
func (e *Executor) Discard(id dag.AttemptID) {
	e.mu.Lock()
	kept := e.outputs[id]
	delete(e.outputs, id)
	e.mu.Unlock()
	kept.Release()
}

// Rest releases the programs of a stage, once its attempts, which have ended or been killed, no longer use them.
func (e *Executor) Rest(id dag.StageID) {
	e.mu.Lock()
	stage := e.stages[id]
	delete(e.stages, id)
	e.mu.Unlock()
	if stage != nil {
		stage.cancel()
		stage.programs.Drop(func(*dag.Inputs) bool { return true })
	}
}

// Wait waits for the goroutines of all attempts. None may start meanwhile.
func (e *Executor) Wait() { e.attempts.Wait() }
