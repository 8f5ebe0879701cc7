package cluster

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

// maxInline is the most bytes that travel inside an order.
const maxInline = 256 << 10

// peer is an executor as its driver sees it: a dag.Executor.
type peer struct {
	hello
	driver *driver
	stream grpc.ServerStream
	wake   chan struct{}
	// rounds belongs to the goroutine that sends.
	rounds map[dag.StageID]*rounds

	mu     sync.Mutex
	outbox []posted
}

type posted struct {
	order
	launched *dag.Attempt
}

// rounds is what an executor has been told of a stage.
type rounds struct {
	known  []dag.RoundID
	shared []core.SharedID
}

func (p *peer) post(o order, launched *dag.Attempt) {
	p.mu.Lock()
	p.outbox = append(p.outbox, posted{o, launched})
	p.mu.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Launch implements dag.Executor.
func (p *peer) Launch(_ context.Context, a *dag.Attempt) {
	p.post(order{kind: launch, attempt: a.ID, stage: a.Stage.ID, round: a.Inputs.Round, task: a.Task, number: a.Number}, a)
}

// Kill implements dag.Executor.
func (p *peer) Kill(a *dag.Attempt) { p.post(order{kind: kill, attempt: a.ID}, nil) }

// Discard implements dag.Executor.
func (p *peer) Discard(o *dag.Output) { p.post(order{kind: discard, attempt: o.Attempt}, nil) }

// Rest implements dag.Executor.
func (p *peer) Rest(s *dag.Stage) { p.post(order{kind: rest, stage: s.ID}, nil) }

// Forget implements dag.Executor.
func (p *peer) Forget(s *dag.Stage) { p.post(order{kind: forget, stage: s.ID}, nil) }

// serve sends orders until the stream breaks, or the driver is closed.
func (p *peer) serve() error {
	broken := make(chan error, 1)
	p.driver.running.Go(func() { broken <- p.listen() })
	defer func() {
		for stage := range p.rounds {
			p.endRounds(stage)
		}
	}()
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
			switch o.kind {
			case rest:
				p.endRounds(o.stage)
			case launch:
				if err := p.describe(&o); err != nil {
					return err
				}
			}
			if err := send(p.stream, o.order); err != nil {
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

// describe tells an executor of a stage and its inputs only once.
func (p *peer) describe(o *posted) error {
	a, r := o.launched, p.rounds[o.stage]
	if r == nil {
		r = &rounds{}
		p.rounds[o.stage] = r
	}
	if slices.Contains(r.known, o.round) {
		return nil
	}
	inputs := dag.Inputs{Outputs: map[dag.StageID][]*dag.Output{}}
	for stage, outputs := range a.Inputs.Outputs {
		inputs.Outputs[stage] = make([]*dag.Output, len(outputs))
		for i, output := range outputs {
			bare := *output
			bare.Report, inputs.Outputs[stage][i] = nil, &bare
		}
	}
	encoded, err := codec.Marshal(rules, inputs)
	wrap := func(data []byte) parcel {
		if len(data) <= maxInline {
			return parcel{data: data}
		}
		r.shared = append(r.shared, p.driver.share(data))
		return parcel{shared: r.shared[len(r.shared)-1]}
	}
	r.known = append(r.known, o.round)
	o.description = &description{a.Stage.Loader, wrap(a.Stage.Code), wrap(encoded)}
	return err
}

func (p *peer) endRounds(stage dag.StageID) {
	if r := p.rounds[stage]; r != nil {
		for _, id := range r.shared {
			p.driver.unshare(id)
		}
		delete(p.rounds, stage)
	}
}
