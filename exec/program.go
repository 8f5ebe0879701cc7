package exec

import (
	"cmp"
	"context"

	"github.com/flint/flint/exec/exchange"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// program is a stage, compiled for some inputs on one executor: a dag.Program.
type program struct {
	stageCode
	consumer
	// local is the stage itself, in the driver's process. It is nil in any other.
	local    *stage
	inputs   *dag.Inputs
	compiler *operator.Compiler
	root     operator.Producer
	// counters are those of the output.
	counters *metrics.Operator
}

// compile does the work that the attempts share, such as building broadcast tables. It cleans up if it fails.
func (p *program) compile(ctx context.Context, r *operator.Runtime, inputs *dag.Inputs) (err error) {
	c := &operator.Compiler{
		Runtime: r.ForStage(p.plan), Context: context.WithValue(ctx, programKey{}, p),
		Divides: p.divides, Slots: p.slots, Distributed: p.local == nil, Inputs: map[physical.StageID]*operator.StageInput{},
	}
	p.compiler, p.inputs = c, inputs
	compiled := false
	defer func() {
		if !compiled {
			p.Release()
		}
	}()
	for id, parent := range p.parents {
		input := operator.NewStageInput(parent.layout, parent.columns, inputs.Outputs[parent.id])
		if p.local != nil {
			input.Filters = &p.local.reads[parent.id].filters // other stages may want the same
		} else {
			input.Filters = &runtimefilter.KeySets{}
			c.OnCompletion(input.Filters.Release)
		}
		c.Inputs[id] = input
	}
	if p.from != nil {
		p.root = p.from.resultReader()
	} else {
		c.Reads = physical.Reads(p.plan)
		p.root = c.Whole(p.plan)
	}
	if p.delegation != nil || p.newSink != nil {
		p.root = p.root.Bounded()
	}
	err = c.Wait()
	compiled = err == nil
	return err
}

// Release implements dag.Program.
func (p *program) Release() { p.compiler.Release() }

// Run implements dag.Program.
func (p *program) Run(ctx context.Context, attempt *dag.Attempt) (*dag.Output, error) {
	a := &attemptRun{program: p, attempt: attempt, output: &dag.Output{Partitions: p.filledPartitions()}}
	attempt.Record.SetPartitions(p.root.Partitions)
	err := p.compiler.Executor.RunTask(ctx, a.compute)
	if err == nil && p.local == nil {
		a.output.Report, err = a.report()
	}
	return a.output, err
}

// takes has the tasks of one process claim partitions as they go, so that they end together. On a cluster each has a
// run of neighbours.
func (p *program) takes(task, partition int) bool {
	if p.local != nil {
		owner, _ := p.local.claims.LoadOrStore(partition, task)
		return owner == task
	}
	from, to := partitionsOfTask(task, p.tasks, p.root.Partitions)
	return from <= partition && partition < to
}

// attemptRun is one attempt. It makes its operators and its sink at its first partition, and keeps them for the rest.
type attemptRun struct {
	*program
	attempt *dag.Attempt
	task    *operator.Task
	tree    operator.Operator
	sink    sink
	// files is the sink if the rows are written for the driver to commit.
	files  *fileSink
	output *dag.Output
}

func (a *attemptRun) compute(running *core.Task) error {
	running.Attempt = a.attempt.Number
	for partition := range a.root.Partitions {
		if !a.takes(a.attempt.Task, partition) {
			continue
		}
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
	if a.newSink != nil {
		a.sink, err = a.newSink(running)
	} else if a.delegation != nil {
		a.files, err = newFileSink(a.task, a.delegation)
		a.sink = a.files
	} else {
		writer := exchange.NewWriter(a.task, a.root.Columns, a.writing(), a.counters)
		a.task.Executor.Keep(a.attempt.ID, writer.Kept)
		a.sink, a.output = writer, writer.Output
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
		how.Packed = true
	}
	return how
}

func (a *attemptRun) recorded(partition int, f func() error) error {
	var err error
	took, _ := a.attempt.Record.RunTask(metrics.Task{Partition: partition, Attempt: a.task.Attempt}, func() error {
		err = f()
		if err != nil && a.task.Context.Err() != nil {
			return context.Canceled // whatever the cause, it is not this task's
		}
		return err
	})
	a.counters.TaskNanos.Add(int64(took))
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
	return a.sink.Finish()
}
