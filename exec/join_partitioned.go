package exec

import (
	"cmp"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// segmentBatches is how much of its sorted build side a sort-merge join takes at a time.
const segmentBatches = 4

func (c *compiler) partitionedJoin(shape *joinShape) producer {
	if shape.build.partitions != shape.probe.partitions {
		c.fail(types.InternalError.Errorf("the sides of a join have %d and %d partitions", shape.build.partitions, shape.probe.partitions))
	}
	counters := c.counters(shape.Join)
	return shape.probe.over(shape.columns, func(t *task) operator {
		o := &partitionedOperator{
			prober: t.newProber(shape), buildInput: shape.build.create(t), probeInput: shape.probe.create(t),
			arena: t.arena("a join", counters), counters: counters, bound: vector.NewBatch(nil, shape.build.keyTypes()),
		}
		orders := ascending(len(shape.build.keys))
		o.buildCursor = newCursor(o.buildInput, logical.TypesOf(shape.build.columns), shape.build.keys, orders)
		o.probeCursor = newCursor(o.probeInput, logical.TypesOf(shape.probe.columns), shape.probe.keys, orders)
		return o
	})
}

// partitionedOperator joins one segment after another. For a hash join a segment is a partition; for a sort-merge
// join, the rows of both sides up to some key. If a segment's build side does not fit, it is taken in chunks, and the
// probe side is kept on disk to meet each in turn.
type partitionedOperator struct {
	*prober
	buildInput, probeInput   operator
	buildCursor, probeCursor cursor
	bound                    *vector.Batch
	arena                    *memory.Arena
	counters                 *metrics.Operator
	phase                    joinPhase
	// moreChunks is set if the table holds only some of its segment, and more is to come.
	moreChunks bool
	spool      *spill
	reader     *batchReader
}

type joinPhase uint8

const (
	loading joinPhase = iota
	probing
	givingBuildRows
	joined
)

func (o *partitionedOperator) open(partition int) error {
	o.phase, o.moreChunks = loading, false
	o.buildCursor.reset()
	o.probeCursor.reset()
	if err := o.buildInput.open(partition); err != nil {
		return err
	}
	return o.probeInput.open(partition)
}

func (o *partitionedOperator) next() (batch *vector.Batch, err error) {
	for batch == nil && err == nil && o.phase != joined {
		switch o.phase {
		case loading:
			o.phase = probing
			err = o.loadChunk()
		case probing:
			if batch, err = o.nextProbed(); batch == nil {
				o.phase = givingBuildRows
			}
		case givingBuildRows:
			if batch, err = o.nextBuildRows(); batch != nil {
				break
			}
			if o.phase = joined; o.moreChunks || o.bound.Len > 0 {
				o.phase = loading
			}
		}
	}
	return batch, err
}

func (o *partitionedOperator) loadChunk() error {
	continues := o.moreChunks
	if !continues {
		o.bound.Reset()
	}
	if err := o.fillTable(); err != nil {
		return err
	}
	if err := o.table.index(o.task.query.Env, keys.Team{}); err != nil {
		return cmp.Or(o.task.cancelled(), err)
	}
	o.keepsHistory, o.settles = continues || o.moreChunks, !o.moreChunks
	segment := boundedRows{&o.probeCursor, o.bound}
	if !o.keepsHistory {
		if o.start(segment); o.table.rows.Len == 0 && !o.keepsUnmatchedProbe() {
			o.phase = joined
		}
		return nil
	}
	if !continues {
		o.history = o.history[:0]
		if err := o.spoolProbe(segment); err != nil {
			return err
		}
	}
	o.spool.read(o.reader, 0, 0)
	o.start(o.reader)
	return nil
}

// fillTable takes the rest of the segment, or as much as fits. It settles where a new segment ends.
func (o *partitionedOperator) fillTable() error {
	if o.table == nil || o.task.mustSpill(o.arena, 0) || o.moreChunks {
		o.arena.Release()
		o.table = newJoinTable(o.joinShape, o.arena)
		o.finder = o.table.keys.NewFinder(o.arena)
	}
	o.table.reset()
	o.finder.Forget()
	for o.moreChunks = false; ; {
		batch, err := o.buildCursor.take(o.bound)
		if batch == nil || err != nil {
			return err
		}
		rows := o.table.rows
		rows.AppendAll(batch)
		full := o.task.mustSpill(o.arena, (bytesPerJoinEntry+bytesPerInequality*int64(len(o.inequalities)))*rows.Rows())
		if o.Strategy == physical.SortMerge && o.bound.Len == 0 && (full || rows.Len >= segmentBatches*o.task.batchRows) {
			setBound(o.bound, pick(nil, rows, o.build.keys), rows.Len-1)
		}
		if full {
			o.moreChunks, err = o.buildCursor.hasRowsWithin(o.bound)
			return err
		}
	}
}

func (o *partitionedOperator) spoolProbe(segment batchSource) error {
	if o.spool == nil {
		columns := logical.TypesOf(o.probe.columns)
		o.spool, o.reader = o.task.newSpill(columns, 1, o.counters), o.task.newReader(columns)
	}
	o.spool.clear()
	return o.spool.addAll(segment)
}
