package exec

import (
	"math/bits"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	register((*compiler).values)
	register((*compiler).counting)
}

func (c *compiler) values(n *physical.Values, _ logical.ColumnSet) producer { return values(&n.Values) }

func values(n *logical.Values) producer {
	return producer{columns: n.Columns, partitions: n.Splits(), create: func(t *task) operator {
		return &valuesOperator{task: t, rows: n.Rows, out: t.newBatch(n.Columns)}
	}}
}

type valuesOperator struct {
	task      *task
	rows, out *vector.Batch
	at, end   int
}

func (o *valuesOperator) open(partition int) error {
	o.at = partition * logical.SplitRows
	o.end = min(o.at+logical.SplitRows, o.rows.Len)
	return nil
}

func (o *valuesOperator) next() (*vector.Batch, error) {
	if o.at >= o.end {
		return nil, nil
	}
	o.out.Slice(o.rows, o.at, min(o.at+o.task.batchRows, o.end))
	o.at += o.out.Len
	return o.out, o.task.cancelled()
}

func (c *compiler) counting(n *physical.Range, _ logical.ColumnSet) producer {
	return producer{columns: n.Output(), partitions: n.Splits(), create: func(t *task) operator {
		return &rangeOperator{task: t, plan: n, out: t.newBatch(n.Output())}
	}}
}

type rangeOperator struct {
	task    *task
	plan    *physical.Range
	out     *vector.Batch
	at, end uint64
}

func (o *rangeOperator) open(partition int) error {
	start := func(partition int) uint64 {
		hi, lo := bits.Mul64(o.plan.Count(), uint64(partition))
		position, _ := bits.Div64(hi, lo, uint64(o.plan.Splits()))
		return position
	}
	o.at, o.end = start(partition), start(partition+1)
	return nil
}

func (o *rangeOperator) next() (*vector.Batch, error) {
	if o.at == o.end {
		return nil, nil
	}
	o.out.Len = int(min(o.end-o.at, uint64(o.task.batchRows)))
	o.out.Columns[0].Reset(o.out.Len)
	value, step, out := o.plan.Start+int64(o.at)*o.plan.Step, o.plan.Step, vector.Values[int64](o.out.Columns[0])
	for i := range out {
		out[i] = value
		value += step
	}
	o.at += uint64(o.out.Len)
	o.task.Progress.RowsScanned.Add(int64(o.out.Len))
	return o.out, o.task.cancelled()
}
