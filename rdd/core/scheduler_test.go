package core

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// numbers is an RDD whose tasks claim partitions, and keep the number of each as a record of one byte. It also reads
// all records of its parent.
type numbers struct {
	*testing.T
	scheduler  *Scheduler
	partitions int
	parent     *dag.Stage
	before     func(*Task, int) error
	claims     sync.Map

	mu             sync.Mutex
	computed, read []int
}

func newScheduler(t *testing.T, cores int) *Scheduler {
	store := blocks.NewStore(memory.NewBudget(1<<20), t.TempDir(), math.MaxInt64)
	s := NewScheduler(NewExecutor(cores, store))
	t.Cleanup(func() {
		s.Local.Wait()
		_ = store.Close()
	})
	return s
}

func (n *numbers) stage() *dag.Stage {
	stage, err := n.scheduler.NewStage(n, dag.Stage{Claims: true}, false)
	if err != nil {
		n.Fatal(err)
	}
	return stage
}

func (n *numbers) Tasks() int                                    { return n.scheduler.Slots() }
func (*numbers) PreferredLocations(int, *dag.Inputs) []dag.Place { return nil }
func (*numbers) Ship() (string, []byte, error)                   { return "", nil, errors.ErrUnsupported }

func (n *numbers) Dependencies() ([]*dag.Stage, error) {
	if n.parent == nil {
		return nil, nil
	}
	return []*dag.Stage{n.parent}, nil
}

func (n *numbers) Load(ctx context.Context, inputs *dag.Inputs) (dag.Program, error) {
	n.read = nil
	for _, outputs := range inputs.Outputs {
		reader := ReadShuffle(ctx, n.scheduler.Local.Fetch, Segments(outputs...), Partition(0))
		defer reader.Close()
		for block, err := reader.Next(); !block.IsEnd() || err != nil; block, err = reader.Next() {
			if err != nil {
				return nil, err
			}
			n.read = append(n.read, int(block.Frame[blocks.HeaderBytes]))
		}
	}
	return n, nil
}

func (*numbers) Release() {}

func (n *numbers) Run(ctx context.Context, a *dag.Attempt) (*dag.Output, error) {
	w := NewShuffleWriter(n.scheduler.Local.Store.Keep(blocks.Keeping{MostMemory: 1 << 20}), 1)
	n.scheduler.Local.Keep(a.ID, w.Kept)
	err := n.scheduler.Local.RunTask(ctx, func(task *Task) error {
		for partition := range n.partitions {
			if owner, _ := n.claims.LoadOrStore(partition, a.Task); owner != a.Task {
				continue
			}
			n.mu.Lock()
			n.computed = append(n.computed, partition)
			n.mu.Unlock()
			if n.before != nil {
				if err := n.before(task, partition); err != nil {
					return err
				}
			}
			frame, _ := new(blocks.Packer).Pack(append(blocks.Begin(nil), byte(partition)), 1)
			w.BeginSegment(partition)
			if err := errors.Join(w.Append(0, frame), task.Wait(func() {})); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w.Output, w.Finish()
}

func run(t *testing.T, stage *dag.Stage) []*dag.Output {
	t.Helper()
	result, err := stage.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result.Outputs()
}

var firstTen = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}

func TestAShuffleRunsOnceForAllJobsAndIsReadInOrder(t *testing.T) {
	s := newScheduler(t, 3)
	parent := &numbers{T: t, scheduler: s, partitions: 10}
	shuffle := parent.stage()
	for range 2 {
		child := &numbers{T: t, scheduler: s, parent: shuffle}
		run(t, child.stage())
		if len(parent.computed) != 10 || !slices.Equal(child.read, firstTen) {
			t.Errorf("computed %v, and read %v", parent.computed, child.read)
		}
	}
}

func TestOnlyThePartitionsOfALostOutputAreComputedAgain(t *testing.T) {
	s := newScheduler(t, 2)
	var bothStarted sync.WaitGroup
	bothStarted.Add(2)
	parent := &numbers{T: t, scheduler: s, partitions: 10}
	parent.before = func(_ *Task, partition int) error {
		if partition < 2 {
			bothStarted.Done()
			bothStarted.Wait()
		}
		return nil
	}
	shuffle := parent.stage()
	lost := run(t, shuffle)[1]
	s.Local.Discard(lost.Attempt)
	parent.computed, parent.before = nil, nil
	child := &numbers{T: t, scheduler: s, parent: shuffle}
	run(t, child.stage())
	if len(lost.Splits) == 10 || !slices.Equal(parent.computed, lost.Splits) || !slices.Equal(child.read, firstTen) {
		t.Errorf("lost %v, computed %v, and read %v", lost.Splits, parent.computed, child.read)
	}
}

func TestADroppedStageIsComputedAgainIfItIsNeeded(t *testing.T) {
	s := newScheduler(t, 2)
	parent := &numbers{T: t, scheduler: s, partitions: 10}
	shuffle := parent.stage()
	run(t, shuffle)
	shuffle.Drop()
	if used := s.Local.Budget.Used(); used != 0 {
		t.Errorf("%d bytes are still held", used)
	}
	child := &numbers{T: t, scheduler: s, parent: shuffle}
	run(t, child.stage())
	if len(parent.computed) != 20 || !slices.Equal(child.read, firstTen) {
		t.Errorf("computed %v, and read %v", parent.computed, child.read)
	}
}

func TestAPanicEndsTheJobAfterItsListeners(t *testing.T) {
	var order []int
	rdd := &numbers{T: t, scheduler: newScheduler(t, 1), partitions: 5, before: func(task *Task, _ int) error {
		task.OnCompletion(func() { order = append(order, 1) })
		task.OnCompletion(func() { order = append(order, 2); panic("again") })
		panic("first")
	}}
	_, err := rdd.stage().Run(t.Context())
	if !errors.Is(err, types.InternalError) || !slices.Equal(order, []int{2, 1}) || len(rdd.computed) != 1 {
		t.Errorf("got %v, after the listeners %v and the partitions %v", err, order, rdd.computed)
	}
}

func TestStreamIsOrderedAndHeldBackByItsReader(t *testing.T) {
	const each = 50
	s, stream, next := newScheduler(t, 1), NewStream[int](1), 0
	rdd := &numbers{T: t, scheduler: s, partitions: 100, before: func(task *Task, partition int) error {
		err := stream.Begin(task, partition)
		for i := 0; i < each && err == nil; i++ {
			err = stream.Put(task, partition, each*partition+i, 1+i%3)
		}
		stream.End(partition)
		return err
	}}
	err := stream.Read(t.Context(), func(ctx context.Context) error {
		_, err := rdd.stage().Run(ctx)
		return err
	}, func(value int) bool {
		// The only core is free for a job inside the loop.
		run(t, (&numbers{T: t, scheduler: s, partitions: 1}).stage())
		if value != next {
			t.Errorf("got %d for %d", value, next)
		}
		next++
		return next < 120
	})
	if err != nil || next != 120 || len(rdd.computed) > 4 {
		t.Errorf("read %d numbers of %d partitions, %v", next, len(rdd.computed), err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rdd := &numbers{T: t, scheduler: newScheduler(t, 2), partitions: 1000, before: func(task *Task, _ int) error {
		cancel()
		<-task.Context.Done()
		return nil
	}}
	if _, err := rdd.stage().Run(ctx); !errors.Is(err, context.Canceled) || len(rdd.computed) > 2 {
		t.Errorf("got %v after %d partitions", err, len(rdd.computed))
	}
}
