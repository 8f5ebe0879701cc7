package core

import (
	"context"
	"sync"
)

// bufferedBlocks is how far a task may run ahead of the reader within one partition.
const bufferedBlocks = 16

// Stream computes an RDD in parallel, and passes its blocks to yield in order, on the calling goroutine, until that
// returns false. Tasks call keep to turn a loan into a block that lasts. A slow reader holds the tasks back.
func (s *Scheduler) Stream(ctx context.Context, rdd RDD, keep func(Block) Block, yield func(Block) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	st := &stream{rdd: rdd, keep: keep, window: 2 * s.Cores(), queues: map[int]*queue{}}
	ended := make(chan struct{})
	var err error
	go func() {
		defer close(ended)
		err = s.Run(ctx, rdd, func(task *Task) (Sink, error) { return streamSink{st, task}, nil })
	}()
	defer func() {
		cancel()
		<-ended
	}()
	for partition := 0; ; partition++ {
		st.admit(partition)
		q := st.queue(partition)
		for {
			var block Block
			select {
			case block = <-q.blocks:
			case <-ended:
				if err != nil || partition >= rdd.Partitions() {
					return err
				}
				block = <-q.blocks
			}
			if block == nil {
				break
			}
			if !yield(block) {
				return nil
			}
		}
	}
}

type stream struct {
	rdd  RDD
	keep func(Block) Block
	// window is how many partitions may be started, from the one that is being read.
	window   int
	admitted int

	mu     sync.Mutex
	queues map[int]*queue
}

type queue struct {
	admitted chan struct{}
	// blocks is closed at the end of a partition, and stays open if its task fails.
	blocks chan Block
}

func (st *stream) queue(partition int) *queue {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.queues[partition] == nil {
		st.queues[partition] = &queue{admitted: make(chan struct{}), blocks: make(chan Block, bufferedBlocks)}
	}
	return st.queues[partition]
}

func (st *stream) admit(reading int) {
	for ; st.admitted < reading+st.window; st.admitted++ {
		close(st.queue(st.admitted).admitted)
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	delete(st.queues, reading-1)
}

type streamSink struct {
	*stream
	task *Task
}

func (s streamSink) Consume(partition int) error {
	q, cancelled := s.queue(partition), s.task.Context.Done()
	err := s.task.Wait(func() {
		select {
		case <-q.admitted:
		case <-cancelled:
		}
	})
	if err != nil {
		return err
	}
	err = Drain(s.rdd, s.task, partition, func(block Block) error {
		kept := s.keep(block)
		return s.task.Wait(func() {
			select {
			case q.blocks <- kept:
			case <-cancelled:
			}
		})
	})
	if err == nil {
		close(q.blocks)
	}
	return err
}

func (streamSink) Finish() error { return nil }
