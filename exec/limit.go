package exec

import (
	"math"
	"sync"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	register((*compiler).collectLimit)
	register((*compiler).limit)
	register((*compiler).localLimit)
}

// collectLimit leaves the limit to the reader of the result.
func (c *compiler) collectLimit(n *physical.CollectLimit, needed logical.ColumnSet) producer {
	return c.input(n, needed)
}

// limit applies a limit to each partition, of which there should be one.
func (c *compiler) limit(n *physical.Limit, needed logical.ColumnSet) producer {
	input, count := c.input(n, needed), n.Count
	if count == logical.NoLimit {
		count = math.MaxInt64
	}
	return input.over(input.columns, func(t *task) operator {
		return &limitOperator{input: input.create(t), offset: n.Offset, count: count, out: t.newBatch(input.columns)}
	})
}

type limitOperator struct {
	input         operator
	offset, count int64
	skip, left    int64
	out           *vector.Batch
}

func (o *limitOperator) open(partition int) error {
	o.skip, o.left = o.offset, o.count
	return o.input.open(partition)
}

func (o *limitOperator) next() (*vector.Batch, error) {
	for o.left > 0 {
		batch, err := o.input.next()
		if batch == nil || err != nil {
			return nil, err
		}
		from := min(o.skip, batch.Rows())
		taken := min(o.left, batch.Rows()-from)
		if o.skip, o.left = o.skip-from, o.left-taken; taken > 0 {
			o.out.Slice(batch, int(from), int(from+taken))
			return o.out, nil
		}
	}
	return nil, nil
}

// localLimit limits each partition, and skips one when those before it have given enough.
func (c *compiler) localLimit(n *physical.LocalLimit, needed logical.ColumnSet) producer {
	input := c.input(n, needed)
	ofStage := &givenSoFar{}
	return input.over(input.columns, func(t *task) operator {
		limited := limitOperator{input: input.create(t), count: n.Count, out: t.newBatch(input.columns)}
		shared := ofStage
		if c.distributed {
			shared = &givenSoFar{} // the rows of another attempt may be lost, or given twice
		}
		return &localLimitOperator{limitOperator: limited, shared: shared}
	})
}

type givenSoFar struct {
	sync.Mutex
	// rows have come from partitions up to highest.
	rows    int64
	highest int
}

type localLimitOperator struct {
	limitOperator
	shared    *givenSoFar
	partition int
}

func (o *localLimitOperator) open(partition int) error {
	o.partition, o.left = partition, 0
	if o.enough(0) {
		return nil
	}
	return o.limitOperator.open(partition)
}

func (o *localLimitOperator) enough(more int64) bool {
	o.shared.Lock()
	defer o.shared.Unlock()
	if more > 0 {
		o.shared.rows, o.shared.highest = o.shared.rows+more, max(o.shared.highest, o.partition)
	}
	return o.shared.rows >= o.count && o.shared.highest < o.partition
}

func (o *localLimitOperator) next() (*vector.Batch, error) {
	batch, err := o.limitOperator.next()
	if batch != nil {
		o.enough(batch.Rows())
	}
	return batch, err
}
