package rdd

import (
	"context"
	"sync"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

var errUnlisted = errArgument.Errorf("a task reads an RDD that is not among its Dependencies")

// shuffle regroups the records of a parent. Only its readers refer to it, and its stage does not, so the stage's
// outputs can be released when the collector finds that no reader is left.
type shuffle struct {
	// side stands for the map tasks.
	side *node

	mu      sync.Mutex
	stage   *dag.Stage
	reports *reports
}

// A writing does one map task.
type writing = func(t *attempt, partition int) (*dag.Output, error)

// exchange is a shuffle of records of some type.
type exchange[T any] struct {
	*shuffle
	codec func() codec.Codec[T]
}

// writingOf returns the writing that keeps what produce puts in each bucket.
func writingOf[T any](c func() codec.Codec[T], buckets int, produce func(*attempt, int, func(bucket int, record T) error) error) writing {
	return func(t *attempt, partition int) (*dag.Output, error) {
		w := newFrameWriter(t, c(), buckets, t.keepInMemoryIfRoom())
		t.executor.Keep(t.of.ID, w.Kept)
		if err := produce(t, partition, w.add); err != nil {
			return nil, err
		}
		return w.Output, w.finish()
	}
}

func newExchange[T any](parent *node, name string, buckets int, produce func(*attempt, int, func(int, T) error) error) exchange[T] {
	rules := parent.context.rules
	c := sync.OnceValue(func() codec.Codec[T] { return codec.For[T](rules) })
	s := &shuffle{side: parent.context.newNode(name, parent)}
	s.side.writing = func(span) writing { return writingOf(c, buckets, produce) }
	if buckets < 1 || buckets > maxPartitions {
		s.side.err = errPartitions(name, buckets)
	}
	return exchange[T]{s, c}
}

const maxPartitions = 1 << 20

func errPartitions(name string, n int) error {
	return errArgument.Errorf("%s needs from 1 to %d partitions, not %d", name, maxPartitions, n)
}

// read passes on a bucket, in the order of the map tasks.
func (e exchange[T]) read(t *attempt, bucket int, out sink[T]) error {
	outputs, err := t.outputsOf(e.shuffle)
	if err != nil {
		return err
	}
	frames := core.ReadShuffle(t.ctx, t.executor.Fetch, core.Segments(outputs...), core.Partition(bucket))
	return readFrames(t, e.codec(), frames, out)
}

func (t *attempt) outputsOf(s *shuffle) ([]*dag.Output, error) {
	if stage, ok := t.reads[s.side]; ok {
		return t.of.Inputs.Outputs[stage], nil
	}
	return nil, errUnlisted
}

// shuffled returns the RDD of an exchange's buckets.
func shuffled[T any](e exchange[T], name string, partitions int) *RDD[T] {
	n := e.side.context.newNode(name)
	n.shuffles, n.count = []*shuffle{e.shuffle}, func(context.Context) (int, error) { return partitions, nil }
	return newRDD(n, e.read)
}
