package exec

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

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
	Distributed, Divides bool
	Slots                int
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
	case s.Distributed && isByOutput(read):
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
		if s.Divides {
			count = max(count, min(int(in.rows/leastPartRows), 4*s.Slots))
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

// read returns the rows of a Stage, or of a ShuffleRead.
func (c *compiler) read(p logical.Plan) producer {
	read := c.reads[slices.IndexFunc(c.reads, func(r physical.Read) bool { return r.Node == p })]
	in := c.inputs[read.Stage.ID]
	portions := readShape{Distributed: c.distributed, Divides: c.divides, Slots: c.slots}.portions(read, in)
	fetch := c.fetching(read.Whole, c.counters(p))
	return producer{columns: p.Output(), partitions: len(portions), create: func(t *task) operator {
		return &readOperator{t.newReader(in.columns), fetch, portions}
	}}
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

// cachedPortions returns the units of parallel work over cached rows, of which there is at least one.
func cachedPortions(outputs []*dag.Output) (portions []portion) {
	const portionRows, portionBytes = 2 * maxRunRows, 2 * maxRunBytes
	all := core.Partition(0)
	for segments := range slices.Chunk(core.Segments(outputs...), 1) {
		rows, bytes := sizeOf(segments, all)
		portions = append(portions, equalPortions(segments, all, int(max((rows-1)/portionRows, bytes/portionBytes))+1)...)
	}
	if portions == nil {
		return equalPortions(nil, all, 1)
	}
	return portions
}
