package dag

import (
	"context"
	"errors"
	"sync"
)

var errExited = errors.New("a task ended its goroutine, as runtime.Goexit does")

// InProcess is the place of tasks that run within the driver's process.
var InProcess = Place{Executor: "driver"}

// Local is a driver whose one executor is its own process. It runs a task by calling its stage's Run.
type Local struct {
	Driver
	mu      sync.Mutex
	cancels map[AttemptID]context.CancelFunc
	tasks   sync.WaitGroup
}

// NewLocal returns a driver that runs at most so many tasks at once.
func NewLocal(slots int) *Local {
	l := &Local{Driver: Driver{AwaitsKilled: true}, cancels: map[AttemptID]context.CancelFunc{}}
	l.Add(InProcess, slots, l)
	return l
}

// Launch implements Executor.
func (l *Local) Launch(ctx context.Context, attempt *Attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx, l.cancels[attempt.ID] = context.WithCancel(ctx)
	l.tasks.Go(func() {
		ended := Ended{Attempt: attempt.ID, Err: errExited}
		defer func() {
			l.Kill(attempt)
			l.Post(ended)
		}()
		ended.Output, ended.Err = attempt.Stage.Run(ctx, attempt)
	})
}

// Kill implements Executor.
func (l *Local) Kill(attempt *Attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel := l.cancels[attempt.ID]; cancel != nil {
		delete(l.cancels, attempt.ID)
		cancel()
	}
}

// Discard implements Executor.
func (*Local) Discard(output *Output) {
	if output.Local != nil {
		output.Local.Release()
	}
}

// Rest implements Executor.
func (*Local) Rest(*Stage) {}

// Forget implements Executor.
func (*Local) Forget(*Stage) {}

// Wait waits for the goroutines of tasks. No job may be running.
func (l *Local) Wait() { l.tasks.Wait() }
