package exec

import (
	"cmp"
	"context"
	"iter"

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
	compiler *compiler
	root     producer
	// counters are those of the output.
	counters *metrics.Operator
}

// compile does the work that the attempts share, such as building broadcast tables. It cleans up if it fails.
func (p *program) compile(ctx context.Context, r *runtime, inputs *dag.Inputs) (err error) {
	c := &compiler{
		runtime: r, ctx: withCachedRows(ctx, inputs, r.executor.Fetch), divides: p.divides, slots: p.slots, distributed: p.local == nil,
		inputs: map[physical.StageID]*stageInput{},
	}
	p.compiler = c
	compiled := false
	defer func() {
		if !compiled {
			p.Close()
		}
	}()
	for id, parent := range p.parents {
		input := newStageInput(parent.layout, parent.columns, inputs.Outputs[parent.id])
		if p.local != nil {
			input.filters = &p.local.reads[parent.id].filters // other stages may want the same
		}
		c.inputs[id] = input
	}
	if p.local != nil && p.local.consumer != nil && p.local.consumer.from != nil {
		p.root = p.local.consumer.from.resultReader()
	} else {
		c.reads = physical.Reads(p.plan)
		p.root = c.whole(p.plan)
	}
	err = c.wait()
	compiled = err == nil
	return err
}

// Close implements core.Program.
func (p *program) Close() {
	p.compiler.release()
	for _, input := range p.compiler.inputs {
		input.ownFilters.release()
	}
}

// Run implements core.Program.
func (p *program) Run(ctx context.Context, attempt core.Attempt) (*dag.Output, error) {
	a := &attemptRun{program: p, record: attempt.Record, output: &dag.Output{Partitions: p.filledPartitions()}}
	attempt.Record.SetPartitions(p.root.partitions)
	succeeded := false
	defer func() {
		if !succeeded && a.writer != nil {
			a.writer.Kept.Release()
		}
	}()
	err := p.compiler.executor.RunTask(ctx, func(task *core.Task) error {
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
		return p.local.claims.Of(task, p.root.partitions)
	}
	return func(yield func(int) bool) {
		from, to := partitionsOfTask(task, p.tasks, p.root.partitions)
		for partition := from; partition < to && yield(partition); partition++ { //nolint:revive // yield does the work
		}
	}
}

// attemptRun is one attempt. It makes its operators and its sink at its first partition, and keeps them for the rest.
type attemptRun struct {
	*program
	record *metrics.Stage
	task   *task
	tree   operator
	sink   sink
	// writer is the sink if the rows are kept, and files if they are written for the driver to commit.
	writer *exchangeWriter
	files  *fileSink
	output *dag.Output
}

func (a *attemptRun) compute(running *core.Task, partitions iter.Seq[int]) error {
	for partition := range partitions {
		running.Partition = partition
		if a.task == nil {
			if err := a.begin(running); err != nil {
				return err
			}
		}
		if err := a.recorded(partition, func() error { return a.computePartition(partition) }); err != nil {
			return err
		}
		if err := running.Wait(func() {}); err != nil { // other jobs get their turn
			return err
		}
	}
	if a.task == nil {
		return nil
	}
	return a.recorded(endOfTask, a.finish)
}

func (a *attemptRun) begin(running *core.Task) (err error) {
	a.task = a.compiler.newTask(running)
	a.tree = a.root.create(a.task)
	if a.local != nil && a.local.consumer != nil {
		a.sink, err = a.local.consumer.newSink(running)
	} else if a.delegation != nil {
		a.files, err = a.task.newFileSink(a.delegation)
		a.sink = a.files
	} else {
		a.writer = a.task.newExchangeWriter(a.root.columns, a.writing(), a.counters)
		a.sink = a.writer
	}
	return cmp.Or(a.task.err, err)
}

func (p *program) writing() writing {
	inProcess := p.local != nil
	how := writing{
		Layout: p.layout, Bounds: p.bounds, Stride: int(p.stride),
		Keeping: blocks.Keeping{MostMemory: p.compiler.spillThreshold, Scratch: inProcess},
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
	a.task.place.Partition = partition
	if err := a.pass(partition); err != nil {
		return err
	}
	return a.sink.EndPartition(partition)
}

// pass gives the sink the rows of a partition, or at endOfTask, those that were held back.
func (a *attemptRun) pass(partition int) error {
	return drainPartition(a.tree, partition, func(batch *vector.Batch) error {
		if err := a.task.cancelled(); err != nil {
			return err
		}
		return a.sink.Write(a.task.Partition, batch)
	})
}

func (a *attemptRun) finish() error {
	if a.root.holdsBack {
		if err := a.pass(endOfTask); err != nil {
			return err
		}
	}
	if err := a.sink.Finish(); err != nil || a.writer == nil {
		return err
	}
	a.output = a.writer.output
	return nil
}
