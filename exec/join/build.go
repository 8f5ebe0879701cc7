package join

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
)

const (
	// A table of up to smallTable bytes is copied faster by one task than by several that share out the columns.
	smallTable   = 256 << 10
	partsPerCore = 4
	// A small table of up to fewRows is built sooner than another core would wake up.
	fewRows = 1 << 12
)

// broadcastArena returns memory for a table that cannot spill. The planner has left room for all those of the stage.
func broadcastArena(c *operator.Compiler) *memory.Arena {
	return c.SharedArena("a broadcast join").Advising("set spark.sql.autoBroadcastJoinThreshold lower")
}

// startBuild starts to fill a table from the whole build side, which is a finished stage. The larger tables of a stage
// are built side by side, and each by several cores.
func startBuild(c *operator.Compiler, table *joinTable, input *operator.StageInput) {
	counters := c.Counters(table.shape.Join)
	columns := len(table.rows.Columns)
	parts := [][]int32{vector.Sequence(columns)}
	arenas := []*memory.Arena{table.arena}
	if input.Bytes > smallTable && !c.Distributed && columns > 1 {
		// Each part reads the whole side, so their number must not grow with the columns.
		parts = slices.Collect(slices.Chunk(parts[0], 1+(columns-1)/(partsPerCore*c.Executor.Cores())))
		for _, part := range parts {
			arena := broadcastArena(c)
			arenas = append(arenas, arena)
			for _, at := range part {
				table.rows.Columns[at] = vector.NewIn(arena, table.rows.Columns[at].Type)
			}
		}
	}
	build := func() error {
		clock := &buildClock{compiler: c, start: time.Now()}
		err := copyRows(clock, table, parts, int(input.Rows))
		if err == nil {
			err = table.index(c.Env, workerPool(clock))
		}
		for _, arena := range arenas {
			counters.PeakBytes.Add(arena.Peak())
		}
		work := clock.work()
		counters.SetupNanos.Add(int64(work))
		metrics.TimelineOf(c.Context).AddBuild(clock.start, work)
		return cmp.Or(context.Cause(c.Context), err)
	}
	if input.Rows <= fewRows && input.Bytes <= smallTable {
		c.Fail(build())
	} else {
		c.InBackground(build)
	}
}

// buildClock sums the time of a build over the cores that take part.
type buildClock struct {
	compiler *operator.Compiler
	start    time.Time
	// extra is the time of the build's tasks, less the time for which it has waited for them.
	extra atomic.Int64
}

func (b *buildClock) work() time.Duration { return time.Since(b.start) + time.Duration(b.extra.Load()) }

// each is Executor.Each, timed.
func (b *buildClock) each(n int, f func(*core.Task, int) error) error {
	waiting := time.Now()
	err := b.compiler.Executor.Each(b.compiler.Context, n, func(running *core.Task, i int) error {
		start := time.Now()
		err := f(running, i)
		b.extra.Add(int64(time.Since(start)))
		return err
	})
	b.extra.Add(-int64(time.Since(waiting)))
	return err
}

// copyRows has a task read the build side for each part, and copy that part's columns.
func copyRows(clock *buildClock, table *joinTable, parts [][]int32, rows int) error {
	table.rows.Len = rows
	return clock.each(len(parts), func(running *core.Task, part int) error {
		for _, at := range parts[part] {
			table.rows.Columns[at].Reserve(rows)
		}
		t := clock.compiler.NewTask(running)
		whole := table.shape.build.Create(t)
		if t.Err != nil {
			return t.Err
		}
		return operator.DrainPartition(whole, 0, func(batch *vector.Batch) error {
			for _, at := range parts[part] {
				table.rows.Columns[at].AppendRange(batch.Columns[at], 0, batch.Len)
			}
			return nil
		})
	})
}

func workerPool(clock *buildClock) keys.WorkerPool {
	return keys.WorkerPool{Size: clock.compiler.Executor.Cores(), Run: func(n int, f func(worker int)) error {
		return clock.each(n, func(_ *core.Task, worker int) error {
			f(worker)
			return nil
		})
	}}
}
