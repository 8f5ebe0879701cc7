package cluster

import (
	"context"
	"errors"

	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

var errNoOutput = errors.New("the executor no longer has it")

func (e *executor) kept(id dag.AttemptID) *blocks.Kept {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.outputs[id]
}

// open serves other processes.
func (e *executor) open(t ticket) (blocks.Frames, error) {
	if kept := e.kept(dag.AttemptID(t.id)); kept != nil {
		return kept.Open(t.from, t.to)
	}
	return nil, errNoOutput
}

// fetch reads the executor's own outputs without the network.
func (e *executor) fetch(ctx context.Context, output *dag.Output, from, to int) (blocks.Frames, error) {
	if output.Place != e.Place {
		return e.others.Fetch(ctx, output, from, to)
	} else if kept := e.kept(output.Attempt); kept != nil {
		return fetchKept(ctx, output, kept, from, to)
	}
	return nil, output.Lost(errNoOutput)
}

func fetchKept(ctx context.Context, output *dag.Output, kept *blocks.Kept, from, to int) (blocks.Frames, error) {
	here := *output
	here.Local = kept
	return core.FetchLocal(ctx, &here, from, to)
}

type copyKey struct {
	stage   dag.StageID
	attempt dag.AttemptID
}

// copied is another executor's output, in one bucket.
type copied struct{ *blocks.Kept }

func (c copied) Close() { c.Release() }

func (e *executor) fetchWhole(ctx context.Context, output *dag.Output) (frames blocks.Frames, fetched bool, err error) {
	if output.Place == e.Place {
		frames, err = e.fetch(ctx, output, 0, len(output.Rows))
		return frames, false, err
	}
	made, release, err := e.copies.get(ctx, copyKey{output.Stage, output.Attempt}, func() (core.Closer, error) {
		fetched = true
		kept := e.Store.Keep(1, blocks.Keeping{MostMemory: e.Budget.Limit()})
		err := e.copy(ctx, output, kept)
		if err != nil {
			kept.Release()
		}
		return copied{kept}, err
	})
	if err != nil {
		return nil, false, err
	}
	defer release() // open frames outlast it
	frames, err = fetchKept(ctx, output, made.(copied).Kept, 0, 1)
	return frames, fetched, err
}

func (e *executor) copy(ctx context.Context, output *dag.Output, to *blocks.Kept) error {
	frames, err := e.fetch(ctx, output, 0, len(output.Rows))
	if err != nil {
		return err
	}
	defer frames.Close()
	for {
		frame, err := frames.Next()
		if err != nil {
			return err
		} else if frame == nil {
			_, err = to.Finish()
			return err
		} else if err := to.Append(0, frame); err != nil {
			return err
		}
	}
}

func (e *executor) unwrap(ctx context.Context, p parcel) ([]byte, error) {
	if p.shared == 0 {
		return p.data, nil
	}
	return fetchShared(ctx, e.driver, p.shared, e.others.timeout)
}

func (e *executor) fromDriver(ctx context.Context, id core.SharedID, build func([]byte) (core.Closer, error)) (core.Closer, func(), error) {
	return e.shared.get(ctx, id, func() (core.Closer, error) {
		data, err := e.unwrap(ctx, parcel{shared: id})
		if err != nil {
			return nil, err
		}
		return build(data)
	})
}
