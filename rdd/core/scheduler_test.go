package core

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type number int64

func (number) Rows() int64 { return 1 }
func (number) Size() int64 { return 8 }

// numbers has so many partitions of so many numbers, which count up through all of them.
type numbers struct {
	Lineage
	partitions, each int
	started          atomic.Int64
	before           func(*Task) error
}

func (n *numbers) Partitions() int { return n.partitions }

func (n *numbers) Compute(task *Task, partition int) (Iterator, error) {
	if n.started.Add(1); n.before != nil {
		if err := n.before(task); err != nil {
			return nil, err
		}
	}
	return &counter{partition * n.each, (partition + 1) * n.each}, nil
}

type counter struct{ next, end int }

func (c *counter) Next() (Block, error) {
	if c.next == c.end {
		return nil, nil
	}
	c.next++
	return number(c.next - 1), nil
}

type adder struct {
	rdd   RDD
	task  *Task
	total *atomic.Int64
}

func (a adder) Consume(partition int) error {
	return Drain(a.rdd, a.task, partition, func(b Block) error { a.total.Add(int64(b.(number))); return nil })
}

func (adder) Finish() error { return nil }

func adding(rdd RDD, total *atomic.Int64) func(*Task) (Sink, error) {
	return func(task *Task) (Sink, error) { return adder{rdd, task, total}, nil }
}

func TestAShuffleRunsOnceForAllJobs(t *testing.T) {
	var shuffled, read atomic.Int64
	s, parent := NewScheduler(3), &numbers{partitions: 10, each: 10}
	child := &numbers{Lineage: Lineage{{Shuffle: &Shuffle{Parent: parent, NewWriter: adding(parent, &shuffled)}}}, partitions: 2, each: 2}
	for range 2 {
		if err := s.Run(t.Context(), child, adding(child, &read)); err != nil {
			t.Fatal(err)
		}
	}
	if shuffled.Load() != 4950 || read.Load() != 12 {
		t.Errorf("the shuffle summed to %d, and its readers to %d", shuffled.Load(), read.Load())
	}
}

func TestAPanicEndsTheJobAfterItsListeners(t *testing.T) {
	var order []int
	rdd := &numbers{partitions: 5, before: func(task *Task) error {
		task.OnCompletion(func() { order = append(order, 1) })
		task.OnCompletion(func() { order = append(order, 2); panic("again") })
		panic("first")
	}}
	err := NewScheduler(1).Run(t.Context(), rdd, adding(rdd, new(atomic.Int64)))
	if !errors.Is(err, types.InternalError) || !slices.Equal(order, []int{2, 1}) || rdd.started.Load() != 1 {
		t.Errorf("got %v, after the listeners %v and %d partitions", err, order, rdd.started.Load())
	}
}

func TestStreamIsOrderedAndHeldBackByItsReader(t *testing.T) {
	s, rdd, next := NewScheduler(1), &numbers{partitions: 100, each: 50}, 0
	err := s.Stream(t.Context(), rdd, func(b Block) Block { return b }, func(b Block) bool {
		// The only core is free for a job inside the loop.
		inner := &numbers{partitions: 1}
		if err := s.Run(t.Context(), inner, adding(inner, new(atomic.Int64))); err != nil || b != number(next) {
			t.Errorf("got %v for %d, %v", b, next, err)
		}
		next++
		return next < 120
	})
	if err != nil || next != 120 || rdd.started.Load() > 4 {
		t.Errorf("read %d numbers of %d partitions, %v", next, rdd.started.Load(), err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rdd := &numbers{partitions: 1000, before: func(*Task) error { cancel(); return nil }}
	if err := NewScheduler(2).Run(ctx, rdd, adding(rdd, new(atomic.Int64))); !errors.Is(err, context.Canceled) || rdd.started.Load() > 2 {
		t.Errorf("got %v after %d partitions", err, rdd.started.Load())
	}
}
