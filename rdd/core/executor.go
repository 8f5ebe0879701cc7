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

// Executor runs attempts on the cores of one process, which may be the driver's. It is safe for concurrent use.
type Executor struct {
	Place  dag.Place
	Budget *memory.Budget
	Store  *blocks.Store
	Fetch  Fetch
	// Stores is where the paths of files lead.
	Stores *storage.Stores
	// The next two are set only on a cluster.
	// Copy is Fetch for what every task reads whole. It brings that to the process only once, and reports if it did now.
	Copy func(context.Context, *dag.Output, blocks.Selection) (_ blocks.Reader, fetched bool, _ error)
	// Shared returns what build has made of bytes that a cluster's driver shares, once for as long as they are shared.
	Shared func(ctx context.Context, id SharedID, build func([]byte) (Closer, error)) (_ Closer, release func(), _ error)

	// cores holds a token for each task that is running. Those that wait for one are served in turn.
	cores    chan struct{}
	programs Leases[roundKey]
	attempts sync.WaitGroup

	mu      sync.Mutex
	stages  map[dag.StageID]*activeStage
	cancels map[dag.AttemptID]context.CancelFunc
}

// activeStage lasts from a stage's first attempt until it rests.
type activeStage struct {
	ctx    context.Context
	cancel context.CancelFunc
}

type roundKey struct {
	stage *activeStage
	round dag.RoundID
}

// NewExecutor returns the executor of a driver's own process. That of a cluster's executor differs in its fields.
func NewExecutor(cores int, store *blocks.Store) *Executor {
	return &Executor{
		Place: dag.InProcess, Budget: store.Budget, Store: store, Fetch: FetchLocal, cores: make(chan struct{}, cores),
		stages: map[dag.StageID]*activeStage{}, cancels: map[dag.AttemptID]context.CancelFunc{},
	}
}

// Cores returns the most tasks that run at once.
func (e *Executor) Cores() int { return cap(e.cores) }

// Start begins an attempt, and does not block. It calls load unless an earlier attempt of the round has, and then done.
func (e *Executor) Start(ctx context.Context, a Attempt, load func(context.Context) (Program, error), done func(*dag.Output, error)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	stage := e.stages[a.Stage]
	if stage == nil {
		stage = &activeStage{}
		stage.ctx, stage.cancel = context.WithCancel(ctx)
		e.stages[a.Stage] = stage
	}
	ctx, e.cancels[a.ID] = context.WithCancel(ctx)
	e.attempts.Go(func() {
		growStack()
		var output *dag.Output
		err := parallel.ErrExited
		defer func() {
			e.Kill(a.ID)
			done(output, err)
		}()
		err = parallel.Protect(func() error {
			program, release, err := e.programs.Get(ctx, roundKey{stage, a.Round}, func() (Closer, error) { return load(stage.ctx) })
			if err != nil {
				return err
			}
			defer release()
			output, err = program.(Program).Run(ctx, a)
			return err
		})
	})
}

// growStack makes the stack large while it is still empty. Otherwise it is copied again and again, each time deeper in
// a plan's operators, which shows in the time of a short stage.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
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

// Rest closes the programs of a stage, once its attempts, which have ended or been killed, no longer use them.
func (e *Executor) Rest(id dag.StageID) {
	e.mu.Lock()
	stage := e.stages[id]
	delete(e.stages, id)
	e.mu.Unlock()
	if stage != nil {
		stage.cancel()
		e.programs.Drop(func(key roundKey) bool { return key.stage == stage })
	}
}

// Wait waits for the goroutines of all attempts, and closes the programs that are left. None may start meanwhile.
func (e *Executor) Wait() {
	e.attempts.Wait()
	e.programs.Drop(func(roundKey) bool { return true })
}
