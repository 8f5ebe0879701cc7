package scan

import (
	"math/bits"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileValues)
	operator.Register(compileRange)
}

func compileValues(c *operator.Compiler, n *physical.Values, _ logical.ColumnSet) operator.Producer {
	return values(&n.Values)
}

func values(n *logical.Values) operator.Producer {
	return operator.Producer{Columns: n.Columns, Partitions: n.Splits(), Create: func(t *operator.Task) operator.Operator {
		return &valuesOperator{task: t, rows: n.Rows, out: t.NewBatch(n.Columns)}
	}}
}

type valuesOperator struct {
	task      *operator.Task
	rows, out *vector.Batch
	at, end   int
}

func (o *valuesOperator) Open(partition int) error {
	o.at = partition * logical.SplitRows
	o.end = min(o.at+logical.SplitRows, o.rows.Len)
	return nil
}

func (o *valuesOperator) Next() (*vector.Batch, error) {
	if o.at >= o.end {
		return nil, nil
	}
	o.out.Slice(o.rows, o.at, min(o.at+o.task.BatchRows, o.end))
	o.at += o.out.Len
	return o.out, o.task.Cancelled()
}

func compileRange(c *operator.Compiler, n *physical.Range, _ logical.ColumnSet) operator.Producer {
	return operator.Producer{Columns: n.Output(), Partitions: n.Splits(), Create: func(t *operator.Task) operator.Operator {
		return &rangeOperator{task: t, plan: n, out: t.NewBatch(n.Output())}
	}}
}

type rangeOperator struct {
	task    *operator.Task
	plan    *physical.Range
	out     *vector.Batch
	at, end uint64
}

func (o *rangeOperator) Open(partition int) error {
	start := func(partition int) uint64 {
		hi, lo := bits.Mul64(o.plan.Count(), uint64(partition))
		position, _ := bits.Div64(hi, lo, uint64(o.plan.Splits()))
		return position
	}
	o.at = start(partition)
	o.end = start(partition + 1)
	return nil
}

func (o *rangeOperator) Next() (*vector.Batch, error) {
	if o.at == o.end {
		return nil, nil
	}
	o.out.Len = int(min(o.end-o.at, uint64(o.task.BatchRows)))
	o.out.Columns[0].Reset(o.out.Len)
	value := o.plan.Start + int64(o.at)*o.plan.Step
	step := o.plan.Step
	out := vector.Values[int64](o.out.Columns[0])
	for i := range out {
		out[i] = value
		value += step
	}
	o.at += uint64(o.out.Len)
	o.task.Progress.RowsScanned.Add(int64(o.out.Len))
	return o.out, o.task.Cancelled()
}
