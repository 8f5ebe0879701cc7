package basic

import (
	"math"
	"sync"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileCollectLimit)
	operator.Register(compileLimit)
	operator.Register(compileLocalLimit)
}

// compileCollectLimit leaves the limit to the reader of the result.
func compileCollectLimit(c *operator.Compiler, n *physical.CollectLimit, needed logical.ColumnSet) operator.Producer {
	if n.Count == logical.NoLimit {
		return c.Input(n, needed)
	}
	return limitedInput(c, n, physical.Reach(&n.Limit), needed)
}

// compileLimit applies a limit to each partition, of which there should be one.
func compileLimit(c *operator.Compiler, n *physical.Limit, needed logical.ColumnSet) operator.Producer {
	input, count := c.Input(n, needed), n.Count
	if count == logical.NoLimit {
		count = math.MaxInt64
	}
	return input.Over(input.Columns, func(t *operator.Task) operator.Operator {
		return &limitOperator{input: input.Create(t), offset: n.Offset, count: count, out: t.NewBatch(input.Columns)}
	})
}

type limitOperator struct {
	input         operator.Operator
	offset, count int64
	skip, left    int64
	out           *vector.Batch
}

func (o *limitOperator) Open(partition int) error {
	o.skip, o.left = o.offset, o.count
	return o.input.Open(partition)
}

func (o *limitOperator) Next() (*vector.Batch, error) {
	for o.left > 0 {
		batch, err := o.input.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		from := min(o.skip, batch.Rows())
		taken := min(o.left, batch.Rows()-from)
		o.skip, o.left = o.skip-from, o.left-taken
		if taken > 0 {
			o.out.Slice(batch, int(from), int(from+taken))
			return o.out, nil
		}
	}
	return nil, nil
}

// compileLocalLimit limits each partition, and skips one when those before it have given enough.
func compileLocalLimit(c *operator.Compiler, n *physical.LocalLimit, needed logical.ColumnSet) operator.Producer {
	input := limitedInput(c, n, n.Count, needed)
	ofStage := &givenSoFar{}
	return input.Over(input.Columns, func(t *operator.Task) operator.Operator {
		limited := limitOperator{input: input.Create(t), count: n.Count, out: t.NewBatch(input.Columns)}
		shared := ofStage
		if c.Distributed {
			shared = &givenSoFar{} // the rows of another attempt may be lost, or given twice
		}
		return &localLimitOperator{limitOperator: limited, shared: shared}
	})
}

// limitedInput compiles the input of a node that takes only so many rows, and tells the scans in it so.
func limitedInput(c *operator.Compiler, n logical.Plan, rows int64, needed logical.ColumnSet) operator.Producer {
	defer func(before bool) { c.MayStop = before }(c.MayStop)
	c.MayStop = true
	below := logical.Inputs(n)[0]
	for project, ok := below.(*physical.Project); ok; project, ok = below.(*physical.Project) {
		below = project.Input
	}
	if scan, ok := below.(*physical.Scan); ok && len(scan.Conditions)+len(scan.RuntimeFilters) == 0 {
		c.LimitedScan = scan
		c.Limit = rows
	}
	return c.Input(n, needed)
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

func (o *localLimitOperator) Open(partition int) error {
	o.partition, o.left = partition, 0
	if o.enough(0) {
		return nil
	}
	return o.limitOperator.Open(partition)
}

func (o *localLimitOperator) enough(more int64) bool {
	o.shared.Lock()
	defer o.shared.Unlock()
	if more > 0 {
		o.shared.rows, o.shared.highest = o.shared.rows+more, max(o.shared.highest, o.partition)
	}
	return o.shared.rows >= o.count && o.shared.highest < o.partition
}

func (o *localLimitOperator) Next() (*vector.Batch, error) {
	batch, err := o.limitOperator.Next()
	if batch != nil {
		o.enough(batch.Rows())
	}
	return batch, err
}
