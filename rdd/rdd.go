package rdd

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// RDD is records in partitions, each of which can be computed at any time, and again. It is safe for concurrent use.
type RDD[T any] struct {
	*node
	codec func() codec.Codec[T]
	// compute is replaced by a checkpoint, so mu guards it.
	compute computation[T]
}

// Pair is a record with a key.
type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

// A sink takes records one at a time. Its error ends the computation that feeds it, which returns the same error.
type sink[T any] = func(T) error

type computation[T any] = func(t *attempt, partition int, out sink[T]) error

// node is the part of an RDD that does not depend on the type of its records.
type node struct {
	context *Context
	id      int
	name    string
	// err is a mistake in the building, for an action to return.
	err         error
	partitioner anyPartitioner
	// count returns the number of partitions. The parents know theirs.
	count func(context.Context) (int, error)
	// preferred is nil if a partition would run anywhere.
	preferred func(partition int) []dag.Place
	typed     typed
	// index is the node's place in its declared job, from 1; 0 if it is in none.
	index int
	// A source describes its partitions to executors with saveParts, and they take that in with loadParts.
	saveParts func() ([]byte, error)
	loadParts func([]byte) error
	// writing fills the shuffle of a map side, and keeps what is wanted of any other node.
	writing func(wanted span) writing

	resolving  sync.Mutex
	resolved   atomic.Bool
	partitions int

	// mu guards the rest.
	mu       sync.Mutex
	parents  []*node
	shuffles []*shuffle
	level    StorageLevel
	cached   map[int]cachedPartition
	// checkpointDir is set while a checkpoint is still to be written, and checkpoint has its files after that.
	checkpointDir string
	checkpoint    []blocks.Stored
	// cachedOn has the executor that last cached each partition.
	cachedOn map[int]dag.Place
}

// typed is what a node needs of its RDD.
type typed interface {
	writeCheckpoint(ctx context.Context, dir string) error
	useCheckpoint([]blocks.Stored)
}

func (c *Context) newNode(name string, parents ...*node) *node {
	n := &node{context: c, id: int(c.lastID.Add(1)), name: name, parents: parents}
	c.job.number(n)
	for _, parent := range parents {
		if parent.context.process != c.process {
			n.err = errArgument.Errorf("%s has inputs from two contexts", name)
		}
	}
	if len(parents) > 0 {
		first := parents[0]
		n.count, n.preferred = func(context.Context) (int, error) { return first.partitions, nil }, first.places
	}
	return n
}

func newRDD[T any](n *node, compute computation[T]) *RDD[T] {
	rules := n.context.rules
	r := &RDD[T]{node: n, compute: compute, codec: sync.OnceValue(func() codec.Codec[T] { return codec.For[T](rules) })}
	n.typed, n.writing = r, r.kept
	return r
}

// derive returns an RDD with the partitions of r.
func derive[T, U any](r *RDD[T], name string, compute computation[U]) *RDD[U] {
	return newRDD(r.context.newNode(name, r.node), compute)
}

// keeping gives an RDD that has just been built a partitioner.
func (r *RDD[T]) keeping(partitioner anyPartitioner) *RDD[T] {
	r.partitioner = partitioner
	return r
}

func (n *node) dependencies() ([]*node, []*shuffle) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.parents, n.shuffles
}

// inputs returns the parents of a node, and if they are wanted, the map sides of its shuffles.
func (n *node) inputs(acrossShuffles bool) []*node {
	inputs, shuffles := n.dependencies()
	for i := 0; acrossShuffles && i < len(shuffles); i++ {
		inputs = append(slices.Clip(inputs), shuffles[i].side)
	}
	return inputs
}

// shufflesBefore returns the shuffles that a node's own stage reads, or those of all stages.
func (n *node) shufflesBefore(acrossShuffles bool) (all []*shuffle) {
	n.visit(acrossShuffles, func(n *node) bool {
		_, shuffles := n.dependencies()
		all = append(all, shuffles...)
		return true
	})
	return all
}

// resolve finds the number of partitions of a node, and of all before it, once.
func (n *node) resolve(ctx context.Context) (err error) {
	n.resolving.Lock()
	defer n.resolving.Unlock()
	if n.resolved.Load() || n.err != nil {
		return n.err
	}
	for _, input := range n.inputs(true) {
		if err := input.resolve(ctx); err != nil {
			return err
		}
	}
	n.partitions, err = n.count(ctx)
	if err == nil && n.partitioner != nil && n.partitioner.Partitions() != n.partitions {
		err = errArgument.Errorf("%s has %d partitions, and its partitioner %d", n.name, n.partitions, n.partitioner.Partitions())
	}
	n.resolved.Store(err == nil)
	return err
}

func (n *node) places(partition int) []dag.Place {
	n.mu.Lock()
	preferred := n.preferred
	place, cached := n.cachedOn[partition]
	n.mu.Unlock()
	if cached {
		return []dag.Place{place}
	} else if preferred == nil {
		return nil
	}
	return preferred(partition)
}

// visit calls f once for a node and for each before it, other than behind one for which f returns false.
func (n *node) visit(acrossShuffles bool, f func(*node) bool) {
	seen := map[*node]bool{}
	for pending := []*node{n}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !seen[next] {
			seen[next] = true
			if f(next) {
				pending = append(pending, next.inputs(acrossShuffles)...)
			}
		}
	}
}

// Partitions returns the number of partitions. Sources find theirs the first time that they are needed.
func (r *RDD[T]) Partitions(ctx context.Context) (int, error) {
	if !r.resolved.Load() {
		if err := r.context.enter(ctx, "Partitions", r.resolve); err != nil {
			return 0, err
		}
	}
	return r.partitions, nil
}

// Iterator gives the records of a partition, from the cache or a checkpoint if they are there. It is for the Compute
// of a [Definition] that has r among its Dependencies.
func (r *RDD[T]) Iterator(task *Task, partition int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var err error
		if !r.resolved.Load() {
			err = errUnlisted
		} else if partition < 0 || partition >= r.partitions {
			err = errArgument.Errorf("%s has no partition %d", r.name, partition)
		} else {
			err = r.each(task.attempt, partition, func(record T) error { return stopUnless(yield(record, nil)) })
		}
		if err = withoutStop(err); err != nil {
			task.attempt.abort(err)
			yield(*new(T), err)
		}
	}
}
