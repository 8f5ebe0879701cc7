package exchange

import (
	"context"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// Portion is what one partition reads of a stage.
type Portion struct {
	Segments []core.Segment
	Slice    core.Slice
}

func equalPortions(segments []core.Segment, all core.Slice, parts int) []Portion {
	portions := make([]Portion, parts)
	for i := range portions {
		all.Part, all.Parts = i, parts
		portions[i] = Portion{segments, all}
	}
	return portions
}

// ReadShape is what decides how a read is cut into portions. The driver and each executor work out the same.
type ReadShape struct {
	Distributed, Divides bool
	Slots                int
}

// IsByOutput reports whether it does not matter which rows are read together, so that they can be read where they lie.
func IsByOutput(read physical.Read) bool {
	if shuffled, ok := read.Node.(*physical.ShuffleRead); ok {
		return shuffled.Local
	}
	return read.Stage.Placement == physical.Anywhere
}

// Portions returns what each partition of a read takes of its input.
func (s ReadShape) Portions(read physical.Read, in *operator.StageInput) (portions []Portion) {
	// leastPartRows is the fewest rows that repay a reader of their own, and a task on a cluster has about mostPartRows.
	const leastPartRows, mostPartRows = 1 << 12, 8 * operator.MaxRunRows
	shuffled, _ := read.Node.(*physical.ShuffleRead)
	switch {
	case read.Whole:
		return equalPortions(in.Segments, in.All(), 1)
	case s.Distributed && IsByOutput(read):
		for _, output := range in.Outputs {
			segments := core.Segments(output)
			rows, _ := core.SizeOf(segments, in.All())
			portions = append(portions, equalPortions(segments, in.All(), int(rows/mostPartRows)+1)...)
		}
	case shuffled != nil:
		for _, slice := range shuffled.Slices {
			portions = append(portions, Portion{in.Segments, core.Slice(slice)})
		}
	case IsByOutput(read):
		count := int(in.Rows / operator.MaxRunRows)
		if s.Divides {
			count = max(count, min(int(in.Rows/leastPartRows), 4*s.Slots))
		}
		return equalPortions(in.Segments, in.All(), count+1)
	default:
		for partition := range in.Layout.Partitions {
			portions = append(portions, Portion{in.Segments, core.Partition(partition)})
		}
	}
	return portions
}

func init() {
	operator.Register(compileRead[*physical.Stage])
	operator.Register(compileRead[*physical.ShuffleRead])
}

// compileRead returns the rows of a Stage, or of a ShuffleRead.
func compileRead[N physical.Node](c *operator.Compiler, n N, _ logical.ColumnSet) operator.Producer {
	read := c.Reads[slices.IndexFunc(c.Reads, func(r physical.Read) bool { return r.Node == logical.Plan(n) })]
	in := c.Inputs[read.Stage.ID]
	portions := ReadShape{Distributed: c.Distributed, Divides: c.Divides, Slots: c.Slots}.Portions(read, in)
	fetch := c.Fetching(read.Whole, c.Counters(n))
	return operator.Reading(n.Output(), len(portions), func(ctx context.Context, partition int) blocks.Reader {
		return core.ReadShuffle(ctx, fetch, portions[partition].Segments, portions[partition].Slice)
	})
}

// CachedPortions returns the units of parallel work over cached rows, of which there is at least one.
func CachedPortions(outputs []*dag.Output) (portions []Portion) {
	const portionRows, portionBytes = 4 * operator.MaxRunRows, 2 * operator.MaxRunBytes
	all := core.Partition(0)
	for segments := range slices.Chunk(core.Segments(outputs...), 1) {
		rows, bytes := core.SizeOf(segments, all)
		portions = append(portions, equalPortions(segments, all, int(max((rows-1)/portionRows, bytes/portionBytes))+1)...)
	}
	if portions == nil {
		return equalPortions(nil, all, 1)
	}
	return portions
}
