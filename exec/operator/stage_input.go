package operator

import (
	"context"

	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// StageInput is the rows of a finished stage, as a program has them. They may have been computed again since the plan
// was made, so their sizes are those that count.
type StageInput struct {
	Layout      physical.Layout
	Columns     []types.Type
	Outputs     []*dag.Output
	Segments    []core.Segment
	Rows, Bytes int64
	// Filters is OwnFilters, unless the stage is in this process.
	Filters    *runtimefilter.KeySets
	OwnFilters runtimefilter.KeySets
}

// NewStageInput returns the input that some outputs make.
func NewStageInput(layout physical.Layout, columns []types.Type, outputs []*dag.Output) *StageInput {
	in := &StageInput{Layout: layout, Columns: columns, Outputs: outputs, Segments: core.Segments(outputs...)}
	in.Filters = &in.OwnFilters
	in.Rows, in.Bytes = SizeOf(in.Segments, in.All())
	return in
}

// All returns the slice with every row.
func (in *StageInput) All() core.Slice { return core.Slice{To: in.Layout.Partitions, Parts: 1} }

// SizeOf is the size of all parts of a slice.
func SizeOf(segments []core.Segment, slice core.Slice) (rows, bytes int64) {
	for _, segment := range segments {
		moreRows, moreBytes := segment.Size(slice)
		rows += moreRows
		bytes += moreBytes
	}
	return rows, bytes
}

// Fetching returns how the rows of a stage are read. What is read whole crosses the network only once.
func (c *Compiler) Fetching(whole bool, counters *metrics.Operator) core.Fetch {
	if !c.Distributed {
		return c.Executor.Fetch
	}
	return func(ctx context.Context, output *dag.Output, s blocks.Selection) (reader blocks.Reader, err error) {
		remote := output.Place != c.Executor.Place
		if whole {
			reader, remote, err = c.Executor.Copy(ctx, output, s)
		} else {
			reader, err = c.Executor.Fetch(ctx, output, s)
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

// Each passes all rows of a stage to f, on the calling goroutine.
func (c *Compiler) Each(in *StageInput, f func(*vector.Batch) error) error {
	reader := NewBatchReader(c.Context, in.Columns, c.BatchRows, nil)
	defer reader.Close()
	reader.Start(c.Fetching(true, &metrics.Operator{}), in.Segments, in.All())
	return Drain(reader, f)
}
