package rdd

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/declared"
	"github.com/flint/flint/rdd/core"
)

var builders declared.Registry[func(c *Context, args []byte) error]

// Declare names a job, so that the RDDs and accumulators that it builds can be used on executors. Call it for a variable
// at package level, and call the result in place of build. Each executor calls build too, with a copy of the argument,
// so build must only build, and do the same each time. The function of an action runs in the driver.
func Declare[A, R any](name string, build func(*Context, A) R) func(*Context, A) R {
	builders.Add(name, func(c *Context, encoded []byte) error {
		args, err := codec.Unmarshal[A](c.rules, encoded)
		if err == nil {
			build(c, args)
		}
		return err
	})
	return func(c *Context, args A) R {
		if c.host.Scheduler.Cluster == nil || c.job.isOpen() {
			return build(c, args)
		}
		j := &job{name: name, parallelism: (&Context{process: c.process}).parallelism()}
		j.open.Store(true)
		defer j.open.Store(false)
		encoded, err := codec.Marshal(c.rules, args)
		var release func()
		j.err = err
		j.args, release = c.host.Scheduler.Cluster.Share(encoded)
		runtime.AddCleanup(j, func(release func()) { release() }, release)
		return build(&Context{c.process, j}, args)
	}
}

// job is one call of a declared job. What is built while it is open is numbered alike in every process.
type job struct {
	name        string
	args        core.SharedID
	err         error
	parallelism int
	open        atomic.Bool

	mu           sync.Mutex
	built        int
	accumulators []accumulator
	// nodes is kept only on executors, so that the driver's can be collected.
	nodes []*node
}

func (j *job) isOpen() bool { return j != nil && j.open.Load() }

func (j *job) number(n *node) {
	if j.isOpen() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.built++
		if j.nodes != nil {
			j.nodes = append(j.nodes, n)
		}
		n.index = j.built
	}
}

func (j *job) enlist(a accumulator) {
	if j.isOpen() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.accumulators = append(j.accumulators, a)
	}
}
