package exchange

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/format/packed"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/blocks"
)

// Writing says how the rows of a stage are kept.
type Writing struct {
	// Layout has the partitions that are filled. One of ranges needs Bounds, the highest key of each but the last.
	Layout physical.Layout
	Bounds *vector.Batch
	// Stride, if it is above 1, keeps only every so manyth row.
	Stride  int
	Keeping blocks.Keeping
	// Ordered gives each partition of the input a segment of its own, so that readers get them in order.
	Ordered bool
	// Digested sums the rows, so that the scheduler can tell whether they came out the same when computed again.
	Digested bool
	// Packed keeps the rows of one partition as a cache does.
	Packed bool
}

// Writer takes the rows of one task, and keeps them for later stages.
type Writer struct {
	*operator.BatchWriter
	how        Writing
	keys       *eval.Projection
	place      placer
	targets    []int32
	hasSegment bool
	// untilPicked counts the rows before the next that the stride keeps.
	untilPicked int
	picked      *vector.Batch
}

// NewWriter returns a writer whose Kept the caller must give to its executor.
func NewWriter(t *operator.Task, columns []logical.Column, how Writing, counters *metrics.Operator) *Writer {
	w := &Writer{how: how, picked: t.NewBatch(columns)}
	w.BatchWriter = t.NewBatchWriter(logical.TypesOf(columns), how.Layout.Partitions, how.Keeping, counters)
	if how.Packed {
		w.Encode = packed.NewEncoder(t.Scratch).Append
	}
	if how.Digested {
		w.Digests = make([]uint64, how.Layout.Partitions)
	}
	if how.Layout.Partitions > 1 {
		w.keys = t.Projection(operator.KeyExprs(how.Layout.Keys), columns)
		w.place = newPlacer(t, how.Layout, how.Bounds)
	}
	return w
}

// BeginPartition does nothing: a segment begins with its first row.
func (*Writer) BeginPartition(int) error { return nil }

// Write takes rows of a partition of the input, as a loan.
func (w *Writer) Write(partition int, batch *vector.Batch) error {
	if w.how.Stride > 1 {
		batch = w.pick(batch)
	}
	if batch.Len == 0 {
		return nil
	}
	if !w.hasSegment {
		w.BeginSegment(partition)
		w.hasSegment = true
	}
	if w.place != nil {
		keys, err := w.keys.Eval(batch)
		if err != nil {
			return err
		}
		w.targets = vector.Sized(w.targets, batch.Len)
		w.place(keys.Columns, w.targets)
	}
	return w.Add(batch, w.targets)
}

func (w *Writer) pick(batch *vector.Batch) *vector.Batch {
	var rows []int32
	for ; w.untilPicked < batch.Len; w.untilPicked += w.how.Stride {
		rows = append(rows, int32(w.untilPicked))
	}
	w.untilPicked -= batch.Len
	w.picked.Reset()
	if len(rows) > 0 {
		w.picked.Append(batch, rows)
	}
	return w.picked
}

// EndPartition follows the last rows of one. Each is sampled afresh, so that it does not matter which task had which.
func (w *Writer) EndPartition(int) error {
	w.untilPicked = 0
	if !w.how.Ordered {
		return nil
	}
	w.hasSegment = false
	return w.Flush()
}

// Finish completes the output.
func (w *Writer) Finish() error {
	if err := w.Flush(); err != nil {
		return err
	}
	w.Counters.PeakBytes.Add(w.Kept.Peak())
	return w.ShuffleWriter.Finish()
}
