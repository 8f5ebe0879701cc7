package aggregate

import (
	"math"

	"github.com/flint/flint/internal/vector"
)

// longChooser is a chooser of strings or nested values. One that is replaced stays in the vector, so those that are
// still chosen are moved to another now and then.
type longChooser struct {
	*chooser
	spare *vector.Vector
	// live is the size of the values after they were last moved.
	live int64
}

func (c *longChooser) KeepsRows() bool { return false }

func (c *longChooser) Size(from, to int) int64 {
	values := vector.Batch{Columns: []*vector.Vector{c.values}}
	return values.CopiedSize(from, to, math.MaxInt64)
}

func (c *longChooser) Resize(groups int) {
	if groups == 0 {
		c.live = 0
	}
	c.chooser.Resize(groups)
}

func (c *longChooser) Update(groups []int32, args []*vector.Vector) error {
	c.compact()
	return c.chooser.Update(groups, args)
}

func (c *longChooser) Merge(groups []int32, states *vector.Vector) error {
	c.compact()
	return c.chooser.Merge(groups, states)
}

// compact looks each time that the vector has doubled, and moves the values if they are a small part of it.
func (c *longChooser) compact() {
	const leastGarbage = 64 << 10
	size := c.values.Size()
	if size < 2*c.live+leastGarbage {
		return
	}
	if 4*c.Size(0, c.values.Len()) < size {
		c.spare.Reset(0)
		c.spare.AppendRange(c.values, 0, c.values.Len())
		c.values, c.spare = c.spare, c.values
	}
	c.live = c.values.Size()
}
