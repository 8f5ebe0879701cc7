package exec

import (
	"cmp"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// exchangeWriter is the sink of a task whose rows are kept for later stages.
type exchangeWriter struct {
	*batchWriter
	place   placer
	targets []int32
	// ordered gives each partition of the input a segment of its own, so that readers get them in order.
	ordered, hasSegment bool
	// stride and limit are the stage's. untilPicked counts the rows before the next that the stride keeps.
	stride, untilPicked int
	limit, given        int64
	picked              *vector.Batch
	// output is set by Finish.
	output *dag.Output
}

// filledPartitions returns how many partitions the rows go to. Ranges are not filled until their bounds are known.
func (code *stageCode) filledPartitions() int {
	if code.layout.Placement == physical.Ranged && code.bounds == nil {
		return 1
	}
	return code.layout.Partitions
}

func (p *program) newExchangeWriter(t *task) *exchangeWriter {
	columns, partitions := p.root.columns, p.filledPartitions()
	how := blocks.Keeping{MostMemory: conf.SpillThreshold.GetOr(t.query.Env.Settings, t.query.Budget.Limit()), Scratch: p.local != nil}
	if p.caching != nil {
		how = p.caching.keeping(p.local != nil)
	}
	w := &exchangeWriter{
		batchWriter: t.newBatchWriter(logical.TypesOf(columns), partitions, how, p.counters),
		stride:      int(p.stride), limit: p.limit,
	}
	// A task on a cluster has neighbouring partitions, so its rows are in order as they come.
	w.ordered = p.local != nil && physical.DependsOnOrder(&physical.Exchange{Layout: p.layout, Input: p.plan})
	if p.local == nil {
		w.Digests = make([]uint64, partitions) // executors are lost too often to run all readers again each time
	}
	if partitions > 1 {
		w.place = t.newPlacer(p.layout, p.bounds, columns)
	}
	if w.stride > 1 {
		w.picked = t.newBatch(columns)
	}
	return w
}

// BeginPartition implements sink.
func (*exchangeWriter) BeginPartition(int) error { return nil }

// Write implements sink.
func (w *exchangeWriter) Write(partition int, batch *vector.Batch) error {
	if w.stride > 1 {
		if batch = w.pick(batch); batch.Len == 0 {
			return nil
		}
	}
	if !w.hasSegment {
		w.BeginSegment(partition)
		w.hasSegment = true
	}
	if w.place != nil {
		w.targets = vector.Sized(w.targets, batch.Len)
		if err := w.place(batch, w.targets); err != nil {
			return err
		}
	}
	w.given += batch.Rows()
	if w.limit > 0 && w.given >= w.limit {
		return cmp.Or(w.add(batch, w.targets), errEnough)
	}
	return w.add(batch, w.targets)
}

func (w *exchangeWriter) pick(batch *vector.Batch) *vector.Batch {
	var rows []int32
	for ; w.untilPicked < batch.Len; w.untilPicked += w.stride {
		rows = append(rows, int32(w.untilPicked))
	}
	w.untilPicked -= batch.Len
	w.picked.Reset()
	if len(rows) > 0 {
		w.picked.Append(batch, rows)
	}
	return w.picked
}

// EndPartition implements sink. Each partition is sampled afresh, so that it does not matter which task had which.
func (w *exchangeWriter) EndPartition(int) error {
	w.untilPicked = 0
	if !w.ordered {
		return nil
	}
	w.hasSegment = false
	return w.flush()
}

// Finish implements sink.
func (w *exchangeWriter) Finish() error {
	if err := w.flush(); err != nil {
		return err
	}
	output, peak, err := w.ShuffleWriter.Finish()
	w.output = output
	w.counters.PeakBytes.Add(peak)
	return err
}
