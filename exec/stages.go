package exec

import (
	"context"
	"sync"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// RunStages computes exchanges whose inputs read only finished stages, and keeps their rows until they are released.
// In one process they share the cores; a cluster runs them in turn. The first failure ends them all.
func (q *Query) RunStages(ctx context.Context, exchanges ...*physical.Exchange) ([]*physical.Sizes, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	outputs := make([]*stageOutput, len(exchanges))
	q.runStages(ctx, fail, exchanges, outputs)
	sizes := make([]*physical.Sizes, len(exchanges))
	for i, output := range outputs {
		if output != nil {
			q.keep(exchanges[i].ID, output)
			q.counters(exchanges[i]).Rows.Store(output.sizes.Rows)
			sizes[i] = &output.sizes
		}
	}
	return sizes, context.Cause(ctx)
}

// runStages compiles on the calling goroutine, because that changes the query, and starts each stage once it is compiled.
func (q *Query) runStages(ctx context.Context, fail context.CancelCauseFunc, exchanges []*physical.Exchange, outputs []*stageOutput) {
	var running sync.WaitGroup
	defer running.Wait()
	for i, n := range exchanges {
		c := &compiler{Query: q, ctx: metrics.WithLabel(ctx, metrics.StageName(int(n.ID))), divides: q.mayDivide(n)}
		finish := func() {
			if c.release(); c.err != nil {
				fail(c.err)
			}
		}
		if q.Cluster != nil {
			outputs[i] = c.dispatchExchange(n)
			finish()
			continue
		}
		var input producer
		counters := q.counters(n)
		c.protect(func() { input = c.whole(n.Input) })
		run := func() {
			defer finish()
			if c.wait() == nil {
				c.protect(func() { outputs[i] = c.exchange(n, input, counters) })
			}
		}
		if i == len(exchanges)-1 {
			run()
		} else {
			running.Go(run)
		}
	}
}

func (c *compiler) protect(f func()) {
	c.fail(core.Protect(func() error {
		f()
		return nil
	}))
}

func (q *Query) keep(id physical.StageID, output *stageOutput) {
	if q.stages == nil {
		q.stages = map[physical.StageID]*stageOutput{}
	}
	q.stages[id] = output
}
