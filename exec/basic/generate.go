package basic

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { operator.Register(compileGenerate) }

func compileGenerate(c *operator.Compiler, n *physical.Generate, needed logical.ColumnSet) operator.Producer {
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, []logical.Expr{n.Rows})
	columns := slices.Concat(kept.Columns, n.Columns)
	return input.Over(columns, func(t *operator.Task) operator.Operator {
		return &generateOperator{
			task: t, input: input.Create(t), kept: kept, outer: n.Outer, out: t.NewBatch(columns),
			position: positions[0], flat: vector.NewIn(t.Scratch, n.Rows.Type()),
		}
	})
}

type generateOperator struct {
	task  *operator.Task
	input operator.Operator
	// position is that of the arrays among the columns of the input.
	position int
	kept     operator.Subset
	outer    bool

	batch, out   *vector.Batch
	arrays, flat *vector.Vector
	// row is the next of the batch, and done how many of its elements are out.
	row, done      int32
	rows, elements []int32
}

func (o *generateOperator) Open(partition int) error {
	o.batch = nil
	return o.input.Open(partition)
}

func (o *generateOperator) Next() (_ *vector.Batch, err error) {
	o.rows = o.rows[:0]
	for len(o.rows) == 0 {
		if o.batch == nil || int(o.row) == o.batch.Len {
			o.batch, err = o.input.Next()
			if o.batch == nil || err != nil {
				return nil, err
			}
			o.arrays = o.batch.Columns[o.position].Flat(o.flat)
			o.row = 0
			o.done = 0
		}
		o.pair()
	}
	o.out.Len = len(o.rows)
	o.kept.Gather(o.out.Columns, o.batch, o.rows)
	for i, field := range o.arrays.Children[0].Children {
		if out := o.out.Columns[len(o.kept.Columns)+i]; slices.Contains(o.elements, -1) {
			out.GatherOrNull(field, o.elements)
		} else {
			out.Gather(field, o.elements)
		}
	}
	return o.out, o.task.Cancelled()
}

// pair lists up to a batch of rows with their elements; -1 stands for an absent or NULL one.
func (o *generateOperator) pair() {
	spans := vector.Values[vector.Span](o.arrays)
	structs := o.arrays.Children[0]
	o.elements = o.elements[:0]
	for ; int(o.row) < o.batch.Len && len(o.rows) < o.task.BatchRows; o.row, o.done = o.row+1, 0 {
		span := spans[o.row]
		if o.arrays.IsNull(int(o.row)) || span.Len == 0 {
			if o.outer {
				o.rows = append(o.rows, o.row)
				o.elements = append(o.elements, -1)
			}
			continue
		}
		for ; o.done < span.Len; o.done++ {
			if len(o.rows) == o.task.BatchRows {
				return
			}
			element := span.Offset + o.done
			if structs.Nulls != nil && structs.Nulls[element] {
				element = -1
			}
			o.rows = append(o.rows, o.row)
			o.elements = append(o.elements, element)
		}
	}
}
