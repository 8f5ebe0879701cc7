package exec

import (
	"context"
	"sync/atomic"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// stageInput is the rows of a finished stage, as a program has them. They may have been computed again since the plan
// was made, so their sizes are those that count.
type stageInput struct {
	parent
	outputs     []*dag.Output
	segments    []core.Segment
	rows, bytes int64
	// filters is ownFilters, unless the stage is in this process.
	filters    *keySets
	ownFilters keySets
	// These count the bytes that are read on a cluster.
	localBytes, remoteBytes atomic.Int64
}

func newStageInput(of parent, outputs []*dag.Output) *stageInput {
	in := &stageInput{parent: of, outputs: outputs, segments: core.Segments(outputs...)}
	in.filters = &in.ownFilters
	in.rows, in.bytes = sizeOf(in.segments, in.all())
	return in
}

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

// portion is what one partition reads of a stage.
type portion struct {
	segments []core.Segment
	slice    core.Slice
}

func equalPortions(segments []core.Segment, all core.Slice, parts int) []portion {
	portions := make([]portion, parts)
	for i := range portions {
		all.Part, all.Parts = i, parts
		portions[i] = portion{segments, all}
	}
	return portions
}

// readShape is what decides how a read is cut into portions. The driver and each executor work out the same.
type readShape struct {
	distributed, divides bool
	slots                int
}

// isByOutput reports whether it does not matter which rows are read together, so that they can be read where they lie.
func isByOutput(read physical.Read) bool {
	if shuffled, ok := read.Node.(*physical.ShuffleRead); ok {
		return shuffled.Local
	}
	return read.Stage.Placement == physical.Anywhere
}

func (s readShape) portions(read physical.Read, in *stageInput) (portions []portion) {
	// leastPartRows is the fewest rows that repay a reader of their own, and a task on a cluster has about mostPartRows.
	const leastPartRows, mostPartRows = 1 << 12, 8 * maxRunRows
	shuffled, _ := read.Node.(*physical.ShuffleRead)
	switch {
	case read.Whole:
		return equalPortions(in.segments, in.all(), 1)
	case s.distributed && isByOutput(read):
		for _, output := range in.outputs {
			segments := core.Segments(output)
			rows, _ := sizeOf(segments, in.all())
			portions = append(portions, equalPortions(segments, in.all(), int(rows/mostPartRows)+1)...)
		}
	case shuffled != nil:
		for _, slice := range shuffled.Slices {
			portions = append(portions, portion{in.segments, core.Slice(slice)})
		}
	case isByOutput(read):
		count := int(in.rows / maxRunRows)
		if s.divides {
			count = max(count, min(int(in.rows/leastPartRows), 4*s.slots))
		}
		return equalPortions(in.segments, in.all(), count+1)
	default:
		for partition := range in.layout.Partitions {
			portions = append(portions, portion{in.segments, core.Partition(partition)})
		}
	}
	return portions
}

func init() {
	register(func(c *compiler, n *physical.Stage, _ logical.ColumnSet) producer { return c.read(n) })
	register(func(c *compiler, n *physical.ShuffleRead, _ logical.ColumnSet) producer { return c.read(n) })
}

// planReads must be called before a plan is compiled.
func (c *compiler) planReads(p logical.Plan) {
	c.reads = map[logical.Plan]physical.Read{}
	for _, read := range physical.Reads(p) {
		c.reads[read.Node] = read
	}
}

// read returns the rows of a Stage, or of a ShuffleRead.
func (c *compiler) read(p logical.Plan) producer {
	read, in := c.reads[p], c.inputs[c.reads[p].Stage.ID]
	portions, fetch := readShape{c.distributed, c.divides, c.slots}.portions(read, in), c.fetching(in, read.Whole)
	return producer{columns: p.Output(), partitions: len(portions), create: func(t *task) operator {
		return &readOperator{t.newReader(in.columns), fetch, portions}
	}}
}

// fetching returns how the rows of a stage are read. What is read whole crosses the network only once.
func (c *compiler) fetching(in *stageInput, whole bool) core.Fetch {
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
			in.remoteBytes.Add(bytesOf(output, s))
		} else {
			in.localBytes.Add(bytesOf(output, s))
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
	reader := newBatchReader(c.ctx, in.columns, c.batchRows(), nil)
	defer reader.close()
	reader.start(c.fetching(in, true), in.segments, in.all())
	return drain(reader, f)
}

type readOperator struct {
	*batchReader
	fetch    core.Fetch
	portions []portion
}

func (o *readOperator) open(partition int) error {
	o.start(o.fetch, o.portions[partition].segments, o.portions[partition].slice)
	return nil
}
