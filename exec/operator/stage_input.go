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
	Filters     *runtimefilter.KeySets
}

// NewStageInput returns the input that some outputs make.
func NewStageInput(layout physical.Layout, columns []types.Type, outputs []*dag.Output) *StageInput {
	in := &StageInput{Layout: layout, Columns: columns, Outputs: outputs, Segments: core.Segments(outputs...)}
	in.Rows, in.Bytes = core.SizeOf(in.Segments, in.All())
	return in
}

// All returns the slice with every row.
func (in *StageInput) All() core.Slice { return core.Slice{To: in.Layout.Partitions, Parts: 1} }

// Fetching returns how the rows of a stage are read. What is read whole crosses the network only once.
func (c *Compiler) Fetching(whole bool, counters *metrics.Operator) core.Fetch {
	if !c.Distributed {
		return c.Executor.Fetch
	}
	return func(ctx context.Context, output *dag.Output, s blocks.Selection) (reader blocks.Reader) {
		remote := output.Place != c.Executor.Place
		if whole && remote {
			reader, remote = c.Executor.Copy(ctx, output, s)
		} else {
			reader = c.Executor.Fetch(ctx, output, s)
		}
		rows, bytes := output.Size(s.From, s.To)
		selected := int64(float64(bytes) * float64(s.Take) / float64(rows))
		if remote {
			counters.RemoteBytes.Add(selected)
		} else {
			counters.LocalBytes.Add(selected)
		}
		return reader
	}
}

// EachPart passes all rows of a stage to f, in so many parts. Several are tasks; one alone does not wait for a core.
func (c *Compiler) EachPart(in *StageInput, parts int, f func(part int, rows *vector.Batch)) error {
	read := func(ctx context.Context, part int) error {
		reader := NewBatchReader(ctx, in.Columns, c.BatchRows, nil)
		defer reader.Close()
		slice := core.Slice{To: in.Layout.Partitions, Part: part, Parts: parts}
		reader.Start(core.ReadShuffle(ctx, c.Fetching(true, &metrics.Operator{}), in.Segments, slice))
		return Drain(reader, func(rows *vector.Batch) error {
			f(part, rows)
			return nil
		})
	}
	if parts == 1 {
		return read(c.Context, 0)
	}
	return c.Executor.Each(c.Context, parts, func(t *core.Task, part int) error { return read(t.Context, part) })
}
