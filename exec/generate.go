package exec

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
)

func init() { register((*compiler).generate) }

func (c *compiler) generate(n *physical.Generate, needed logical.ColumnSet) producer {
	input := c.input(n, needed)
	kept := subsetOf(input.columns, needed)
	columns := slices.Concat(kept.columns, n.Columns)
	return input.over(columns, func(t *task) operator {
		return &generateOperator{
			task: t, input: input.create(t), kept: kept, outer: n.Outer, out: t.newBatch(columns),
			compute: t.projection([]logical.Expr{n.Rows}, input.columns), flat: vector.NewIn(t.scratch, n.Rows.Type()),
		}
	})
}

type generateOperator struct {
	task    *task
	input   operator
	compute *eval.Projection
	kept    subset
	outer   bool

	batch, out   *vector.Batch
	arrays, flat *vector.Vector
	// row is the next of the batch, and done how many of its elements are out.
	row, done      int32
	rows, elements []int32
}

func (o *generateOperator) open(partition int) error {
	o.batch = nil
	return o.input.open(partition)
}

func (o *generateOperator) next() (_ *vector.Batch, err error) {
	for o.rows = o.rows[:0]; len(o.rows) == 0; {
		if o.batch == nil || int(o.row) == o.batch.Len {
			if o.batch, err = o.input.next(); o.batch == nil || err != nil {
				return nil, err
			}
			computed, err := o.compute.Eval(o.batch)
			if err != nil {
				return nil, err
			}
			o.arrays, o.row, o.done = computed.Columns[0].Flat(o.flat), 0, 0
		}
		o.pair()
	}
	o.out.Len = len(o.rows)
	o.kept.gather(o.out.Columns, o.batch, o.rows)
	for i, field := range o.arrays.Children[0].Children {
		if out := o.out.Columns[len(o.kept.columns)+i]; slices.Contains(o.elements, -1) {
			out.GatherOrNull(field, o.elements)
		} else {
			out.Gather(field, o.elements)
		}
	}
	return o.out, o.task.cancelled()
}

// pair lists up to a batch of rows with their elements; -1 stands for an absent or NULL one.
func (o *generateOperator) pair() {
	spans, structs := vector.Values[vector.Span](o.arrays), o.arrays.Children[0]
	o.elements = o.elements[:0]
	for ; int(o.row) < o.batch.Len && len(o.rows) < o.task.batchRows; o.row, o.done = o.row+1, 0 {
		span := spans[o.row]
		if o.arrays.IsNull(int(o.row)) || span.Len == 0 {
			if o.outer {
				o.rows, o.elements = append(o.rows, o.row), append(o.elements, -1)
			}
			continue
		}
		for ; o.done < span.Len; o.done++ {
			if len(o.rows) == o.task.batchRows {
				return
			}
			element := span.Offset + o.done
			if structs.Nulls != nil && structs.Nulls[element] {
				element = -1
			}
			o.rows, o.elements = append(o.rows, o.row), append(o.elements, element)
		}
	}
}
