package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"sync"

	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// ErrClosed is the error of a statement on a session that is closed, or is closed while it runs.
var ErrClosed = types.ErrorClass("SESSION_CLOSED").Errorf("the session is closed")

// Options are what is fixed for an engine's life. Each has a default.
type Options struct {
	// Dialect is nil for Spark SQL.
	Dialect Parser
	// Backend is nil if statements run here.
	Backend            OpenBackend
	MemoryLimit        int64
	Cores              int
	Warehouse, TempDir string
	Faults             *memory.Faults
	// Stores is nil for the local files alone, with no fence.
	Stores *storage.Stores
	// Databases is nil if statements reach no other database.
	Databases *jdbc.Databases
	// Iceberg is nil if statements reach no such table.
	Iceberg table.Lake
}

// Engine is what sessions share. It is safe for concurrent use.
type Engine struct {
	Options
	Budget    *memory.Budget
	Scheduler *core.Scheduler
	admission admission

	// life ends at Close, which then waits for the work that is running.
	life    context.Context
	end     context.CancelCauseFunc
	mu      sync.Mutex
	running sync.WaitGroup
}

// New returns an engine. It starts no goroutine, and touches no file.
func New(options Options) *Engine {
	if options.MemoryLimit == 0 {
		options.MemoryLimit = memory.DefaultLimit()
	}
	options.Cores = int(min(int64(cmp.Or(options.Cores, runtime.GOMAXPROCS(0))), max(options.MemoryLimit/taskNeed, 1)))
	options.Warehouse = cmp.Or(options.Warehouse, "flint-warehouse")
	e := &Engine{Options: options, Budget: memory.NewBudget(options.MemoryLimit)}
	e.Budget.Faults = options.Faults
	store := blocks.NewStore(e.Budget, options.TempDir, math.MaxInt64) // each statement and RDD context has a quota
	e.Scheduler = core.NewScheduler(core.NewExecutor(options.Cores, store))
	e.Scheduler.Local.Stores = options.Stores
	e.admission.places = int(max(options.MemoryLimit/queryNeed, 1))
	e.life, e.end = context.WithCancelCause(context.Background())
	return e
}

// Enter registers some work, whose context ends if the engine is closed. The caller must call leave after it.
func (e *Engine) Enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return nil, nil, ErrClosed
	}
	e.running.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(e.life, func() { cancel(ErrClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
		e.running.Done()
	}, nil
}

// Stop cancels the work that is running, waits for it to end, and refuses any more.
func (e *Engine) Stop() {
	e.mu.Lock()
	e.end(ErrClosed)
	e.mu.Unlock()
	e.running.Wait()
}

// Release frees all memory and files, and stops any executors. It follows Stop, and the closing of the sessions.
func (e *Engine) Release() error {
	e.Scheduler.Local.Wait()
	err := e.Scheduler.Local.Store.Close()
	if e.Scheduler.Cluster != nil {
		err = errors.Join(err, e.Scheduler.Cluster.Close())
	}
	e.Stores.Close()
	if e.Iceberg != nil {
		e.Iceberg.Close()
	}
	e.Budget.Close()
	return err
}
