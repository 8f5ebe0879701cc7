package rdd

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const (
	errArgument types.ErrorClass = "INVALID_ARGUMENT"
	errNested   types.ErrorClass = "NESTED_RDD_JOB"
	errClosed   types.ErrorClass = "SESSION_CLOSED"
)

// Context runs RDD jobs, and owns what they cache and shuffle. It is safe for concurrent use.
type Context struct {
	*process
	// job is set in the context that a declared job is given.
	job *job
}

// process is the part of a context that is one per process.
type process struct {
	host core.Host
	// ownsExecutor is set unless the context is a session's.
	ownsExecutor bool
	store        *blocks.Store
	executor     *core.Executor
	rules        *codec.Rules
	lastID       atomic.Int64

	life context.Context
	end  context.CancelCauseFunc
	jobs sync.WaitGroup
	mu   sync.Mutex
	// closers free what is not in the store.
	closers []func() error
}

// Option is a choice that is made when a context is opened.
type Option func(*options) error

type options struct {
	tempDir     string
	cores       int
	memoryLimit int64
	settings    conf.Settings
	stores      []store.Store
}

// Cores sets how many tasks run at once. By default it is GOMAXPROCS.
func Cores(n int) Option {
	return func(o *options) error {
		o.cores = n
		if n < 1 {
			return errArgument.Errorf("a context needs at least one core, not %d", n)
		}
		return nil
	}
}

// MemoryLimit sets the bytes that jobs and cached partitions may take together, at least 16 MiB. By default it is 60 %
// of the least of GOMEMLIMIT, the container's limit and the machine's memory.
func MemoryLimit(bytes int64) Option {
	return func(o *options) error {
		o.memoryLimit = bytes
		if bytes < 16<<20 {
			return errArgument.Errorf("the memory limit of %d bytes is below the least, 16 MiB", bytes)
		}
		return nil
	}
}

// TempDir sets the folder for what does not fit in memory. By default it is the system's.
func TempDir(dir string) Option {
	return func(o *options) error { o.tempDir = dir; return nil }
}

// Conf sets a configuration key, such as spark.task.maxFailures or spark.default.parallelism.
func Conf(key, value string) Option {
	return func(o *options) (err error) {
		o.settings, err = o.settings.With(key, value)
		return err
	}
}

// Store lets text files be read and written at the URLs of a store, such as s3.New().
func Store(s store.Store) Option {
	return func(o *options) error {
		if s == nil {
			return errArgument.Errorf("a store is nil")
		}
		o.stores = append(o.stores, s)
		return nil
	}
}

// Open returns a context of its own. It starts no goroutine and touches no file.
func Open(choices ...Option) (*Context, error) {
	var o options
	for _, choose := range choices {
		if err := choose(&o); err != nil {
			return nil, err
		}
	}
	if o.memoryLimit == 0 {
		o.memoryLimit = memory.DefaultLimit()
	}
	stores, err := storage.NewStores(o.stores, nil)
	if err != nil {
		return nil, err
	}
	store := blocks.NewStore(memory.NewBudget(o.memoryLimit), o.tempDir, conf.SpillQuota.Get(o.settings))
	scheduler := core.NewScheduler(core.NewExecutor(cmp.Or(o.cores, runtime.GOMAXPROCS(0)), store))
	c := newContext(core.Host{Scheduler: scheduler, Settings: func() conf.Settings { return o.settings }}, store)
	c.ownsExecutor = true
	scheduler.Local.Stores = stores
	c.closers = append(c.closers, func() error { stores.Close(); return nil })
	return c, nil
}

// Within serves the root package, whose Session.RDDs is the way to a context on a session: the host's type is the
// engine's inside, and may change.
func Within(host core.Host) *Context {
	return newContext(host, host.Scheduler.Local.Store.NewChild(conf.SpillQuota.Get(host.Settings())))
}

func newContext(host core.Host, store *blocks.Store) *Context {
	p := &process{host: host, store: store, executor: host.Scheduler.Local, rules: newRules()}
	p.life, p.end = context.WithCancelCause(context.Background())
	return &Context{process: p}
}

// Close cancels the jobs that are running, waits for them, and frees all memory and files, checkpoints included. It
// must not be called from a task, or from inside a loop over Rows.
func (c *Context) Close() (err error) {
	c.mu.Lock()
	wasOpen := c.life.Err() == nil
	c.end(errClosed.Errorf("the context is closed"))
	c.mu.Unlock()
	c.jobs.Wait()
	if !wasOpen {
		return nil
	}
	for _, closer := range c.closers {
		err = errors.Join(err, closer())
	}
	err = errors.Join(err, c.store.Close())
	if c.ownsExecutor {
		c.executor.Wait()
		c.store.Budget.Close()
	}
	return err
}

func (p *process) onClose(closer func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() == nil {
		p.closers = append(p.closers, closer)
	} else {
		_ = closer()
	}
}

// parallelism is the number of partitions where none is given.
func (c *Context) parallelism() int {
	if c.job != nil {
		return c.job.parallelism
	}
	return conf.DefaultParallelism.GetOr(c.host.Settings(), c.host.Scheduler.Slots())
}

func (p *process) hasCluster() bool { return p.host.Scheduler.Cluster != nil }

type inTask struct{}

// enter runs a job.
func (p *process) enter(ctx context.Context, name string, job func(context.Context) error) (err error) {
	if ctx.Value(inTask{}) != nil {
		return errNested.Errorf("a task cannot run a job; join the two RDDs, or collect one first and broadcast it")
	}
	if p.host.Enter != nil {
		var leave func(error)
		ctx, leave, err = p.host.Enter(ctx, name)
		if err != nil {
			return err
		}
		defer func() { leave(err) }()
	}
	return p.hold(ctx, job)
}

// hold makes Close wait for some work, whose context it ends.
func (p *process) hold(ctx context.Context, work func(context.Context) error) (err error) {
	p.mu.Lock()
	if err = context.Cause(p.life); err == nil {
		p.jobs.Add(1)
		defer p.jobs.Done()
	}
	p.mu.Unlock()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.life, func() { cancel(context.Cause(p.life)) })()
	return work(ctx)
}
