package exec

import (
	"cmp"
	"context"
	"iter"

	"github.com/flint/flint/exec/exchange"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// program is a stage, compiled for some inputs on one executor: a core.Program.
type program struct {
	stageCode
	// local is the stage itself, in the driver's process. It is nil in any other.
	local    *stage
	compiler *operator.Compiler
	root     operator.Producer
	// counters are those of the output.
	counters *metrics.Operator
}

// compile does the work that the attempts share, such as building broadcast tables. It cleans up if it fails.
func (p *program) compile(ctx context.Context, r *operator.Runtime, inputs *dag.Inputs) (err error) {
	c := &operator.Compiler{
		Runtime: r.ForStage(p.plan), Context: withCachedRows(ctx, inputs, r.Executor.Fetch), Divides: p.divides, Slots: p.slots, Distributed: p.local == nil,
		Inputs: map[physical.StageID]*operator.StageInput{},
	}
	p.compiler = c
	compiled := false
	defer func() {
		if !compiled {
			p.Close()
		}
	}()
	for id, parent := range p.parents {
		input := operator.NewStageInput(parent.layout, parent.columns, inputs.Outputs[parent.id])
		if p.local != nil {
			input.Filters = &p.local.reads[parent.id].filters // other stages may want the same
		}
		c.Inputs[id] = input
	}
	if p.local != nil && p.local.consumer != nil && p.local.consumer.from != nil {
		p.root = p.local.consumer.from.resultReader()
	} else {
		c.Reads = physical.Reads(p.plan)
		p.root = c.Whole(p.plan)
	}
	if p.delegation != nil || p.local != nil && p.local.consumer != nil {
		p.root = p.root.Bounded()
	}
	err = c.Wait()
	compiled = err == nil
	return err
}

// Close implements core.Program.
func (p *program) Close() {
	p.compiler.Release()
	for _, input := range p.compiler.Inputs {
		input.OwnFilters.Release()
	}
}

// Run implements core.Program.
func (p *program) Run(ctx context.Context, attempt core.Attempt) (*dag.Output, error) {
	a := &attemptRun{program: p, record: attempt.Record, output: &dag.Output{Partitions: p.filledPartitions()}}
	attempt.Record.SetPartitions(p.root.Partitions)
	succeeded := false
	defer func() {
		if !succeeded && a.writer != nil {
			a.writer.Kept.Release()
		}
	}()
	err := p.compiler.Executor.RunTask(ctx, func(task *core.Task) error {
		task.Attempt = attempt.Number
		return a.compute(task, p.partitionsOf(attempt.Task))
	})
	if err == nil && p.local == nil {
		a.output.Report, err = a.report()
	}
	succeeded = err == nil
	return a.output, err
}

// partitionsOf has the tasks of one process claim partitions as they go. On a cluster each has a run of neighbours.
func (p *program) partitionsOf(task int) iter.Seq[int] {
	if p.local != nil {
		return p.local.claims.Of(task, p.root.Partitions)
	}
	return func(yield func(int) bool) {
		from, to := partitionsOfTask(task, p.tasks, p.root.Partitions)
		for partition := from; partition < to && yield(partition); partition++ { //nolint:revive // yield does the work
		}
	}
}

// attemptRun is one attempt. It makes its operators and its sink at its first partition, and keeps them for the rest.
type attemptRun struct {
	*program
	record *metrics.Stage
	task   *operator.Task
	tree   operator.Operator
	sink   sink
	// writer is the sink if the rows are kept, and files if they are written for the driver to commit.
	writer *exchange.Writer
	files  *fileSink
	output *dag.Output
}

func (a *attemptRun) compute(running *core.Task, partitions iter.Seq[int]) error {
	for partition := range partitions {
		running.Partition = partition
		if err := running.Yield(); err != nil {
			return err
		}
		if a.task == nil {
			if err := a.begin(running); err != nil {
				return err
			}
		}
		if err := a.recorded(partition, func() error { return a.computePartition(partition) }); err != nil {
			return err
		}
	}
	if a.task == nil {
		return nil
	}
	return a.recorded(operator.EndOfTask, a.finish)
}

func (a *attemptRun) begin(running *core.Task) (err error) {
	a.task = a.compiler.NewTask(running)
	a.tree = a.root.Create(a.task)
	if a.local != nil && a.local.consumer != nil {
		a.sink, err = a.local.consumer.newSink(running)
	} else if a.delegation != nil {
		a.files, err = newFileSink(a.task, a.delegation)
		a.sink = a.files
	} else {
		a.writer = exchange.NewWriter(a.task, a.root.Columns, a.writing(), a.counters)
		a.sink = a.writer
	}
	return cmp.Or(a.task.Err, err)
}

func (p *program) writing() exchange.Writing {
	inProcess := p.local != nil
	how := exchange.Writing{
		Layout: p.layout, Bounds: p.bounds, Stride: int(p.stride),
		Keeping: blocks.Keeping{MostMemory: p.compiler.SpillThreshold, Scratch: inProcess},
		// A task on a cluster has neighbouring partitions, so its rows are in order as they come.
		Ordered: inProcess && physical.DependsOnOrder(&physical.Exchange{Layout: p.layout, Input: p.plan}),
		// Executors are lost too often to run all readers again each time.
		Digested: !inProcess,
	}
	how.Layout.Partitions = p.filledPartitions()
	if p.caching != nil {
		how.Keeping = p.caching.keeping(inProcess)
	}
	return how
}

func (a *attemptRun) recorded(partition int, f func() error) error {
	end := a.record.BeginTask(metrics.Task{Partition: partition, Attempt: a.task.Attempt})
	err := f()
	end(err)
	return err
}

func (a *attemptRun) computePartition(partition int) error {
	if err := a.sink.BeginPartition(partition); err != nil {
		return err
	}
	a.task.Place.Partition = partition
	if err := a.pass(partition); err != nil {
		return err
	}
	return a.sink.EndPartition(partition)
}

// pass gives the sink the rows of a partition, or at endOfTask, those that were held back.
func (a *attemptRun) pass(partition int) error {
	return operator.DrainPartition(a.tree, partition, func(batch *vector.Batch) error {
		if err := a.task.Cancelled(); err != nil {
			return err
		}
		return a.sink.Write(a.task.Partition, batch)
	})
}

func (a *attemptRun) finish() error {
	if a.root.HoldsBack {
		if err := a.pass(operator.EndOfTask); err != nil {
			return err
		}
	}
	if err := a.sink.Finish(); err != nil || a.writer == nil {
		return err
	}
	a.output = a.writer.Output
	return nil
}
