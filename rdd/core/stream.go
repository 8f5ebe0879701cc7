package core

import (
	"context"
	"sync"

	"github.com/flint/flint/internal/parallel"
)

// BufferedValues is how far a task may run ahead of the reader within one partition, in values of weight 1.
const BufferedValues = 16

// Stream takes the values of partitions that tasks compute in parallel, and gives them to one reader in order. A slow
// reader holds the tasks back, and they lend their cores to others meanwhile.
type Stream[T any] struct {
	// window is how many partitions may be started, from the one that is being read.
	window   int
	admitted int

	mu     sync.Mutex
	queues map[int]*queue[T]
}

type queue[T any] struct {
	admitted chan struct{}
	// values is closed at the end of a partition, and stays open if its task fails.
	values chan slot[T]
}

// slot is a value, or else some of the room that the one before it takes.
type slot[T any] struct {
	value    T
	hasValue bool
}

// NewStream returns a stream for tasks on so many cores.
func NewStream[T any](cores int) *Stream[T] {
	return &Stream[T]{window: 2 * cores, queues: map[int]*queue[T]{}}
}

// Read starts run, whose tasks fill the stream, and passes the values to yield on the calling goroutine, until that
// returns false. It returns after run has.
func (s *Stream[T]) Read(ctx context.Context, run func(context.Context) error, yield func(T) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	var err error
	s.admit(0)
	go func() {
		defer close(ended)
		growStack()
		err = parallel.Protect(func() error { return run(ctx) })
	}()
	defer func() {
		cancel()
		<-ended
	}()
	for partition := 0; ; partition++ {
		s.admit(partition)
		q := s.queue(partition)
		for {
			var value slot[T]
			var more bool
			select {
			case value, more = <-q.values:
			case <-ended:
				if err != nil {
					return err
				}
				select {
				case value, more = <-q.values:
				default:
					return nil // no task had this partition, so there is none
				}
			}
			if !more {
				break
			} else if value.hasValue && !yield(value.value) {
				return nil
			}
		}
	}
}

func (s *Stream[T]) queue(partition int) *queue[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queues[partition] == nil {
		s.queues[partition] = &queue[T]{admitted: make(chan struct{}), values: make(chan slot[T], BufferedValues)}
	}
	return s.queues[partition]
}

func (s *Stream[T]) admit(reading int) {
	for ; s.admitted < reading+s.window; s.admitted++ {
		close(s.queue(s.admitted).admitted)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.queues, reading-1)
}

// Begin waits until the reader is near enough to a partition.
func (s *Stream[T]) Begin(task *Task, partition int) error {
	admitted := s.queue(partition).admitted
	select {
	case <-admitted:
		return nil
	default:
	}
	return task.Wait(func() {
		select {
		case <-admitted:
		case <-task.Context.Done():
		}
	})
}

// Put adds a value to a partition, where it takes as much room as its weight.
func (s *Stream[T]) Put(task *Task, partition int, value T, weight int) error {
	values := s.queue(partition).values
	weight = min(max(weight, 1), BufferedValues+1)
	put := func() {
		next := slot[T]{value, true}
		for range weight {
			select {
			case values <- next:
			case <-task.Context.Done():
			}
			next = slot[T]{}
		}
	}
	if len(values)+weight > cap(values) {
		return task.Wait(put)
	}
	put() // only this task fills the queue, so that does not block
	return task.Yield()
}

// End follows the last value of a partition, even if it had none.
func (s *Stream[T]) End(partition int) { close(s.queue(partition).values) }
