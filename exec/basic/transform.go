package basic

import (
	"iter"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { operator.Register(compileTransform) }

func compileTransform(c *operator.Compiler, n *physical.Transform, _ logical.ColumnSet) operator.Producer {
	args := make([]logical.Column, len(n.Args))
	for i, arg := range n.Args {
		args[i].Type = arg.Type()
	}
	input := operator.Project(c.Input(n, logical.ColumnSet{}), n.Args, args).Bounded()
	return input.Over(n.Columns, func(t *operator.Task) operator.Operator {
		o := &transformOperator{task: t, run: n.Run, input: input.Create(t), scratch: t.NewBatch(args), out: t.NewBatch(n.Columns)}
		t.OnCompletion(o.abandon)
		return o
	})
}

// transformOperator runs a function that pushes batches as a coroutine, which the operators above pull from.
type transformOperator struct {
	task         *operator.Task
	run          logical.TransformFunc
	input        operator.Operator
	scratch, out *vector.Batch
	pull         func() (*vector.Batch, error, bool)
	stop         func()
	// The rows of made from at on are still to be given.
	made *vector.Batch
	at   int
}

func (o *transformOperator) abandon() {
	if o.stop != nil {
		o.stop()
	}
}

func (o *transformOperator) Open(partition int) error {
	o.abandon()
	o.made = nil
	o.pull, o.stop = iter.Pull2(o.run(o.task.Task, o.feed))
	return o.input.Open(partition)
}

func (o *transformOperator) feed(yield func(*vector.Batch, error) bool) {
	flat := &vector.Batch{Columns: make([]*vector.Vector, len(o.scratch.Columns))}
	for {
		var batch *vector.Batch
		if err := parallel.Protect(func() (err error) { batch, err = o.input.Next(); return err }); err != nil {
			yield(nil, err)
			return
		} else if batch == nil {
			return
		}
		for i, column := range batch.Columns {
			flat.Columns[i] = column.Flat(o.scratch.Columns[i])
		}
		flat.Len = batch.Len
		if !yield(flat, nil) {
			return
		}
	}
}

func (o *transformOperator) Next() (_ *vector.Batch, err error) {
	for o.made == nil || o.at == o.made.Len {
		o.made, err, _ = o.pull()
		if o.made == nil || err != nil {
			return nil, err
		}
		o.at = 0
	}
	o.out.Slice(o.made, o.at, min(o.at+o.task.BatchRows, o.made.Len))
	o.at += o.out.Len
	return o.out, o.task.Cancelled()
}
