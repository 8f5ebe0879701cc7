package rdd

import (
	"cmp"
	"context"
	"iter"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/declared"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// Definition is an RDD of your own, in which a P describes a partition. The first two functions are required.
type Definition[P, T any] struct {
	// Name is what DebugString shows.
	Name string
	// Partitions is called once, by the first action that needs it.
	Partitions func(context.Context) ([]P, error)
	// Compute gives the records of a partition. It may be called many times, and its iterator may never be started:
	// release what it opens with Task.OnCompletion.
	Compute func(*Task, P) iter.Seq2[T, error]
	// Dependencies are the RDDs whose Iterator Compute calls. For a shuffle, depend on the result of PartitionBy.
	Dependencies []Dependency
	// Partitioner, if set, is a Partitioner, and promises that the records are pairs whose keys are where it puts them.
	Partitioner interface{ Partitions() int }
	// PreferredLocations returns the hosts that hold a partition's input. It is a wish, never a constraint.
	PreferredLocations func(P) []string
}

// Dependency is an RDD of any type.
type Dependency interface{ untyped() *node }

func (n *node) untyped() *node { return n }

// New returns the RDD of a definition.
func New[P, T any](c *Context, d Definition[P, T]) *RDD[T] {
	var parents []*node
	for _, dependency := range d.Dependencies {
		parents = append(parents, dependency.untyped())
	}
	n := c.newNode(cmp.Or(d.Name, "New"), parents...)
	if d.Partitions == nil || d.Compute == nil {
		n.err = errArgument.Errorf("the definition of %s needs both Partitions and Compute", n.name)
	}
	compute := func(t *Task, p P, out sink[T]) error { return drain(t.attempt, d.Compute(t, p), out) }
	return source(n, d.Partitions, compute, d.PreferredLocations).keeping(d.Partitioner)
}

func source[P, T any](n *node, list func(context.Context) ([]P, error), compute func(*Task, P, sink[T]) error, hosts func(P) []string) *RDD[T] {
	var parts []P
	var places [][]dag.Place
	n.count = func(ctx context.Context) (int, error) {
		err := protect(func() (err error) {
			parts, err = list(ctx)
			places = make([][]dag.Place, len(parts))
			for i := 0; hosts != nil && i < len(parts); i++ {
				for _, host := range hosts(parts[i]) {
					places[i] = append(places[i], dag.Place{Host: host})
				}
			}
			return err
		})
		return len(parts), err
	}
	n.preferred = func(partition int) []dag.Place { return places[partition] }
	n.saveParts = func() ([]byte, error) { return codec.Marshal(n.context.rules, parts) }
	n.loadParts = func(encoded []byte) (err error) {
		parts, err = codec.Unmarshal[[]P](n.context.rules, encoded)
		return err
	}
	return newRDD(n, func(t *attempt, partition int, out sink[T]) error {
		return compute(&Task{t, partition}, parts[partition], out)
	})
}

// FromSeq gives the records of an iterator. The first action reads it, once and on its own goroutine, and the records
// are then kept in memory or on disk until the context is closed.
func FromSeq[T any](c *Context, records func(context.Context) iter.Seq2[T, error]) *RDD[T] {
	coding := codec.For[T](c.rules)
	n := c.newNode("FromSeq")
	if c.hasCluster() {
		n.err = declared.ErrUndeclared.Errorf("only the driver could read an RDD from an iterator or a Dataset; write the " +
			"records to files, or pass them to a declared job as its argument")
	}
	return source(n, func(ctx context.Context) (parts []*blocks.Kept, err error) {
		const partitionBytes = 4 << 20
		t := &attempt{process: c.process, settings: c.host.Settings(), ctx: ctx}
		var part *frameWriter[T]
		whole := false
		defer func() {
			if !whole {
				release(parts)
			}
		}()
		err = drain(t, records(ctx), func(record T) error {
			if part != nil && part.written >= partitionBytes {
				if err := cmp.Or(part.finish(), context.Cause(ctx)); err != nil {
					return err
				}
				part = nil
			}
			if part == nil {
				part = newFrameWriter(t, coding, 1, t.keepInMemoryIfRoom())
				parts = append(parts, part.Kept)
			}
			return part.addOnly(record)
		})
		if err == nil && part != nil {
			err = part.finish()
		}
		whole = err == nil
		return parts, err
	}, func(t *Task, part *blocks.Kept, out sink[T]) error {
		return readFrames(t.attempt, coding, part.Open(blocks.Buckets(0, 1)), out)
	}, nil)
}
