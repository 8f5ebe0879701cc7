package exec

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
)

const (
	broadcastOwner = "a broadcast join"
	// A table of up to smallTable bytes is copied faster by one task than by one for each column.
	smallTable = 256 << 10
)

// build starts to fill a table from the whole build side, which is a finished stage. The tables of a stage are built
// side by side, and each by several cores.
func (c *compiler) build(table *joinTable, input *stageInput) {
	// A table cannot spill, but what others hold can, as soon as they grow: so it may overdraw the budget a little.
	overdraft, counters := c.Budget.Limit()/4, c.counters(table.shape.Join)
	if !table.arena.Fits(c.promised + input.bytes) {
		_ = c.wait() // then it is known what the others take
	}
	if c.fail(table.arena.Reserve(input.bytes - overdraft)); c.err != nil {
		return
	}
	c.promised += input.bytes
	parts, arenas := [][]int32{vector.Sequence(len(table.rows.Columns))}, []*memory.Arena{table.arena}
	if input.bytes > smallTable && !c.distributed && len(parts[0]) > 1 {
		parts = slices.Collect(slices.Chunk(parts[0], 1))
		for i, column := range table.rows.Columns {
			arenas = append(arenas, c.sharedArena(broadcastOwner))
			table.rows.Columns[i] = vector.NewIn(arenas[i+1], column.Type)
		}
	}
	c.inBackground(func() error {
		start := time.Now()
		err := c.copyRows(table, parts, int(input.rows))
		if err == nil {
			err = table.index(c.Env, workerPool(c))
		}
		for _, arena := range arenas {
			counters.PeakBytes.Add(arena.Peak())
		}
		counters.SetupNanos.Add(int64(time.Since(start)))
		return cmp.Or(context.Cause(c.ctx), err, table.arena.Reserve(-overdraft))
	})
}

// copyRows has a task read the build side for each part, and copy that part's columns.
func (c *compiler) copyRows(table *joinTable, parts [][]int32, rows int) error {
	table.rows.Len = rows
	return c.executor.Each(c.ctx, len(parts), func(running *core.Task, part int) error {
		for _, at := range parts[part] {
			table.rows.Columns[at].Reserve(rows)
		}
		t := c.newTask(running)
		whole := table.shape.build.create(t)
		if t.err != nil {
			return t.err
		}
		return drainPartition(whole, 0, func(batch *vector.Batch) error {
			for _, at := range parts[part] {
				table.rows.Columns[at].AppendRange(batch.Columns[at], 0, batch.Len)
			}
			return nil
		})
	})
}

func workerPool(c *compiler) keys.WorkerPool {
	return keys.WorkerPool{Size: c.executor.Cores(), Run: func(n int, f func(worker int)) error {
		return c.executor.Each(c.ctx, n, func(_ *core.Task, worker int) error {
			f(worker)
			return nil
		})
	}}
}
