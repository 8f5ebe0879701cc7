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
func (e *executor) open(t ticket) (blocks.Reader, error) {
	if kept := e.kept(dag.AttemptID(t.id)); kept != nil {
		return kept.Open(t.selection)
	}
	return nil, errNoOutput
}

// fetch reads the executor's own outputs without the network.
func (e *executor) fetch(ctx context.Context, output *dag.Output, s blocks.Selection) (blocks.Reader, error) {
	if output.Place != e.Place {
		return e.others.Fetch(ctx, output, s)
	} else if kept := e.kept(output.Attempt); kept != nil {
		return fetchKept(ctx, output, kept, s)
	}
	return nil, output.Lost(errNoOutput)
}

func fetchKept(ctx context.Context, output *dag.Output, kept *blocks.Kept, s blocks.Selection) (blocks.Reader, error) {
	here := *output
	here.Local = kept
	return core.FetchLocal(ctx, &here, s)
}

type copyKey struct {
	stage    dag.StageID
	attempt  dag.AttemptID
	from, to int
}

// copied is some buckets of another executor's output, in one.
type copied struct{ *blocks.Kept }

func (c copied) Close() { c.Release() }

func (e *executor) fetchCopy(ctx context.Context, output *dag.Output, s blocks.Selection) (reader blocks.Reader, fetched bool, err error) {
	if output.Place == e.Place {
		reader, err = e.fetch(ctx, output, s)
		return reader, false, err
	}
	made, release, err := e.copies.Get(ctx, copyKey{output.Stage, output.Attempt, s.From, s.To}, func() (core.Closer, error) {
		fetched = true
		kept := e.Store.Keep(blocks.Keeping{MostMemory: e.Budget.Limit()})
		err := e.copy(ctx, output, blocks.Buckets(s.From, s.To), kept)
		if err != nil {
			kept.Release()
		}
		return copied{kept}, err
	})
	if err != nil {
		return nil, false, err
	}
	defer release() // an open reader outlasts it
	s.From, s.To = 0, 1
	reader, err = fetchKept(ctx, output, made.(copied).Kept, s)
	return reader, fetched, err
}

func (e *executor) copy(ctx context.Context, output *dag.Output, s blocks.Selection, to *blocks.Kept) error {
	reader, err := e.fetch(ctx, output, s)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		block, err := reader.Next()
		if err != nil {
			return err
		} else if block.IsEnd() {
			_, err = to.Finish()
			return err
		} else if err := to.Append(0, block.Frame); err != nil {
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
	return e.shared.Get(ctx, id, func() (core.Closer, error) {
		data, err := e.unwrap(ctx, parcel{shared: id})
		if err != nil {
			return nil, err
		}
		return build(data)
	})
}
