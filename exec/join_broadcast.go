package exec

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// broadcastJoin builds one table for all tasks. With no keys it is a nested loop: every row has the same key.
func (c *compiler) broadcastJoin(shape *joinShape) producer {
	arena := c.sharedArena("a broadcast join")
	table, counters := newJoinTable(shape, arena), c.counters(shape.Join)
	start := time.Now()
	c.fail(c.load(table))
	counters.PeakBytes.Add(arena.Peak())
	counters.SetupNanos.Add(int64(time.Since(start)))
	if table.rows.Len == 0 && !shape.keepsUnmatchedProbe() {
		return shape.probe.over(shape.columns, func(*task) operator { return noRows{} })
	}
	unfinished := new(atomic.Int64)
	unfinished.Store(int64(shape.probe.partitions))
	return shape.probe.over(shape.columns, func(t *task) operator {
		o := &broadcastOperator{prober: t.newProber(shape), input: shape.probe.create(t), unfinished: unfinished}
		o.table, o.finder = table, table.keys.NewFinder(t.scratch)
		return o
	})
}

// load fills a table from the whole build side, which is a finished stage.
func (c *compiler) load(table *joinTable) error {
	side := table.shape.build
	build, _ := table.shape.Sides()
	sizes := physical.StageOf(build).Sizes
	// A table cannot spill, but what others hold can, as soon as they grow: so it may overdraw the budget a little.
	overdraft := c.Budget.Limit() / 4
	if err := table.arena.Reserve(sizes.Bytes - overdraft); err != nil {
		return err
	}
	table.rows.Reserve(int(sizes.Rows))
	whole := &pipeline{query: c.Query, root: shrink(side.producer, 1)}
	err := c.Scheduler.Run(c.ctx, whole, func(t *core.Task) (core.Sink, error) {
		return taskSink{tableSink{table}, whole, t}, nil
	})
	return cmp.Or(err, table.arena.Reserve(-overdraft))
}

type tableSink struct{ table *joinTable }

// Write implements Sink.
func (s tableSink) Write(_ int, batch *vector.Batch) error {
	s.table.rows.AppendAll(batch)
	return nil
}

// EndPartition implements Sink.
func (tableSink) EndPartition(int) error { return nil }

// Finish implements Sink.
func (s tableSink) Finish() error {
	s.table.index()
	return nil
}

// broadcastOperator probes a shared table. The partition that ends last also gives the table's own rows.
type broadcastOperator struct {
	*prober
	input           operator
	unfinished      *atomic.Int64
	probing, isLast bool
}

func (o *broadcastOperator) open(partition int) error {
	o.start(o.input)
	o.probing, o.isLast = true, false
	return o.input.open(partition)
}

func (o *broadcastOperator) next() (*vector.Batch, error) {
	if o.probing {
		if batch, err := o.nextProbed(); batch != nil || err != nil {
			return batch, err
		}
		o.probing, o.isLast = false, o.unfinished.Add(-1) == 0
	}
	if o.isLast {
		return o.nextBuildRows()
	}
	return nil, nil
}
