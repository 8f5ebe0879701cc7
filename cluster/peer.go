package cluster

import (
	"context"
	"sync"

	"google.golang.org/grpc"

	"github.com/flint/flint/rdd/core/dag"
)

// peer is an executor as its driver sees it: a dag.Executor.
type peer struct {
	hello
	driver *driver
	stream grpc.ServerStream
	wake   chan struct{}
	// described has the inputs of each stage that the executor last got. It belongs to the goroutine that sends.
	described map[dag.StageID]*dag.Inputs

	mu     sync.Mutex
	outbox []order
}

func (p *peer) post(o order) {
	p.mu.Lock()
	p.outbox = append(p.outbox, o)
	p.mu.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Launch implements dag.Executor.
func (p *peer) Launch(_ context.Context, a *dag.Attempt) {
	p.post(order{
		kind: launch, attempt: a.ID, stage: a.Stage.ID, task: a.Task, number: a.Number,
		loader: a.Stage.Loader, inputs: a.Inputs, bytes: a.Stage.Code,
	})
}

// Kill implements dag.Executor.
func (p *peer) Kill(id dag.AttemptID) { p.post(order{kind: kill, attempt: id}) }

// Discard implements dag.Executor.
func (p *peer) Discard(id dag.AttemptID) { p.post(order{kind: discard, attempt: id}) }

// Rest implements dag.Executor.
func (p *peer) Rest(id dag.StageID) { p.post(order{kind: rest, stage: id}) }

// Forget implements dag.Executor.
func (p *peer) Forget(id dag.StageID) { p.post(order{kind: forget, stage: id}) }

// serve sends orders until the stream breaks, or the driver is closed.
func (p *peer) serve() error {
	broken := make(chan error, 1)
	p.driver.running.Go(func() { broken <- p.listen() })
	for {
		select {
		case err := <-broken:
			return err
		case <-p.driver.life.Done():
			return nil
		case <-p.wake:
		}
		p.mu.Lock()
		outbox := p.outbox
		p.outbox = nil
		p.mu.Unlock()
		for _, o := range outbox {
			if err := p.send(o); err != nil {
				return err
			}
		}
	}
}

func (p *peer) listen() error {
	for {
		e, err := receive[ending](p.stream)
		if err != nil {
			return err
		}
		ended := dag.Ended{Attempt: e.attempt, Output: e.output}
		if e.failure != nil {
			ended.Err = e.failure.err()
		}
		p.driver.jobs.Post(ended)
	}
}

// send tells an executor of a stage and its inputs only once for each round.
func (p *peer) send(o order) error {
	switch {
	case o.kind == rest:
		delete(p.described, o.stage)
	case o.kind == launch && p.described[o.stage] == o.inputs:
		o.inputs, o.bytes = nil, nil
	case o.kind == launch:
		p.described[o.stage] = o.inputs
	}
	return sendOrder(p.stream, o)
}
