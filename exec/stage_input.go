package exec

import (
	"context"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// stageInput is the rows of a finished stage, as a program has them. They may have been computed again since the plan
// was made, so their sizes are those that count.
type stageInput struct {
	layout      physical.Layout
	columns     []types.Type
	outputs     []*dag.Output
	segments    []core.Segment
	rows, bytes int64
	// filters is ownFilters, unless the stage is in this process.
	filters    *keySets
	ownFilters keySets
}

// newStageInput returns the input that some outputs make.
func newStageInput(layout physical.Layout, columns []types.Type, outputs []*dag.Output) *stageInput {
	in := &stageInput{layout: layout, columns: columns, outputs: outputs, segments: core.Segments(outputs...)}
	in.filters = &in.ownFilters
	in.rows, in.bytes = sizeOf(in.segments, in.all())
	return in
}

// all returns the slice with every row.
func (in *stageInput) all() core.Slice { return core.Slice{To: in.layout.Partitions, Parts: 1} }

// sizeOf is the size of all parts of a slice.
func sizeOf(segments []core.Segment, slice core.Slice) (rows, bytes int64) {
	for _, segment := range segments {
		moreRows, moreBytes := segment.Size(slice)
		rows += moreRows
		bytes += moreBytes
	}
	return rows, bytes
}

// fetching returns how the rows of a stage are read. What is read whole crosses the network only once.
func (c *compiler) fetching(whole bool, counters *metrics.Operator) core.Fetch {
	if !c.distributed {
		return c.executor.Fetch
	}
	return func(ctx context.Context, output *dag.Output, s blocks.Selection) (reader blocks.Reader, err error) {
		remote := output.Place != c.executor.Place
		if whole {
			reader, remote, err = c.executor.Copy(ctx, output, s)
		} else {
			reader, err = c.executor.Fetch(ctx, output, s)
		}
		if remote {
			counters.RemoteBytes.Add(bytesOf(output, s))
		} else {
			counters.LocalBytes.Add(bytesOf(output, s))
		}
		return reader, err
	}
}

// bytesOf returns about how much of an output is selected.
func bytesOf(output *dag.Output, s blocks.Selection) int64 {
	var rows, bytes int64
	for bucket := s.From; bucket < s.To; bucket++ {
		rows += output.Rows[bucket]
		bytes += output.Bytes[bucket]
	}
	return int64(float64(bytes) * float64(s.Take) / float64(rows))
}

// each passes all rows of a stage to f, on the calling goroutine.
func (c *compiler) each(in *stageInput, f func(*vector.Batch) error) error {
	reader := newBatchReader(c.ctx, in.columns, c.batchRows, nil)
	defer reader.close()
	reader.start(c.fetching(true, &metrics.Operator{}), in.segments, in.all())
	return drain(reader, f)
}
