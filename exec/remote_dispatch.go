package exec

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const (
	// A stage has tasksPerSlot, so that they end together, or more if they would have over partitionsPerTask.
	tasksPerSlot      = 4
	partitionsPerTask = 64
	maxTasks          = 1 << 14
	taskFailures      = 4
)

func (q *Query) newRemoteStage(layout physical.Layout, columns []types.Type, sizes physical.Sizes, remote *remoteOutput) *stageOutput {
	return &stageOutput{
		query: q, layout: layout, columns: columns, sizes: sizes, remote: remote,
		arena: q.Budget.NewArena("a runtime filter"), keySets: map[int]*keySet{},
	}
}

func (q *Query) outputsOf(id physical.StageID) []*dag.Output { return q.stages[id].remote.outputs }

// dispatch runs a stage on the cluster, and credits what it writes to a node. It returns nil if it fails.
func (c *compiler) dispatch(code stageCode, credited logical.Plan) (*stageOutput, *dag.Result) {
	if c.err != nil {
		return nil, nil
	}
	plan, shape := code.plan, shapeOfStage(code.plan, c.outputsOf)
	code.settings, code.now, code.parents = c.Env.Settings, c.Env.Now, map[physical.StageID]parent{}
	code.zone = printOf(c.Env.Zone)
	code.tasks = min(shape.partitions, max(tasksPerSlot*c.Cluster.Slots(), shape.partitions/partitionsPerTask), maxTasks)
	if shape.alone {
		code.tasks = 1
	} else if len(shape.leading) == 1 && shape.reads[shape.leading[0]].local {
		code.tasks = shape.partitions // so that no task needs two executors
	}
	stage := dag.Stage{Tasks: code.tasks, Policy: dag.PolicyOf(code.settings, taskFailures), Loader: loaderName}
	for _, id := range stagesUsedBy(plan) {
		if o := c.stages[id]; o != nil {
			code.parents[id], stage.Parents = parent{o.remote.stage.ID, o.layout, o.columns, o.sizes}, append(stage.Parents, o.remote.stage)
		}
	}
	tasks, parents := code.tasks, code.parents
	stage.Preferred = func(task int, inputs *dag.Inputs) []dag.Place {
		return shape.preferred(task, tasks, func(id physical.StageID) []*dag.Output { return inputs.Outputs[parents[id].id] })
	}
	if code.plan = c.pack(plan); c.err == nil {
		stage.Code, c.err = codec.Marshal(wireRules(), code)
	}
	if c.err != nil {
		return nil, nil
	}
	made := c.Cluster.Driver().NewStage(stage)
	c.dispatched = append(c.dispatched, made)
	result, err := c.Cluster.Driver().Compute(c.ctx, made)
	if c.fail(err); err != nil {
		return nil, nil
	}
	c.fail(c.account(plan, credited, shape, result.Outputs()))
	output := c.gather(code.layout, logical.TypesOf(plan.Output()), made, result)
	output.remote.credited = credited
	return output, result
}

// stagesUsedBy lists those that a plan reads, or takes a runtime filter from.
func stagesUsedBy(p logical.Plan) (ids []physical.StageID) {
	for _, node := range nodesOf(p) {
		switch n := node.(type) {
		case *physical.Stage:
			ids = append(ids, n.ID)
		case *physical.Scan:
			for _, f := range n.RuntimeFilters {
				ids = append(ids, f.Stage)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// gather returns the output of a stage that has run.
func (c *compiler) gather(layout physical.Layout, columns []types.Type, stage *dag.Stage, result *dag.Result) *stageOutput {
	sizes := physical.Sizes{PartitionRows: make([]int64, layout.Partitions), PartitionBytes: make([]int64, layout.Partitions)}
	rows, bytes := dag.Totals(result.Outputs())
	for p := range rows {
		sizes.PartitionRows[p], sizes.PartitionBytes[p], sizes.Rows, sizes.Bytes = rows[p], bytes[p], sizes.Rows+rows[p], sizes.Bytes+bytes[p]
	}
	q, ctx := c.Query, c.ctx
	remote := &remoteOutput{stage: stage, outputs: result.Outputs(), each: func(slice physical.Slice, f func(*vector.Batch) error) (err error) {
		reader := q.newFrameReader(ctx, columns, nil, fetching(q.Cluster.Fetch))
		for task := 0; task < stage.Tasks && err == nil; task++ {
			err = readResult(reader, result, task, slice, f)
		}
		return err
	}}
	return q.newRemoteStage(layout, columns, sizes, remote)
}

// readResult passes on a slice of one task's output, and goes on where it was if that has to be computed again.
func readResult(reader *frameReader, result *dag.Result, task int, slice physical.Slice, f func(*vector.Batch) error) error {
	var given int64
	return result.Read(reader.ctx, task, func(output *dag.Output, use func() error) error {
		defer reader.close()
		reader.start([]*dag.Output{output}, slice)
		reader.skip, reader.left = reader.skip+given, reader.left-given
		return drain(reader, func(batch *vector.Batch) error {
			if err := use(); err != nil {
				return err
			}
			given += batch.Rows()
			return f(batch)
		})
	})
}

// account adds the reports of a stage's tasks to the counters of its plan.
func (c *compiler) account(plan, credited logical.Plan, shape *shape, outputs []*dag.Output) error {
	nodes, traffic, partitions := nodesOf(plan), map[physical.StageID][2]int64{}, 0
	var localities [dag.Anywhere + 1]int
	for i, output := range outputs {
		r, err := codec.Unmarshal[report](wireRules(), output.Report)
		if err != nil {
			return err
		} else if i > 0 && r.partitions != partitions {
			return types.InternalError.Errorf("one executor cut a stage into %d partitions, and another into %d", partitions, r.partitions)
		}
		partitions = r.partitions
		localities[output.Locality]++
		c.Progress.RowsScanned.Add(r.scanned)
		c.Progress.SpilledBytes.Add(r.spilled + r.keptOnDisk)
		c.counters(credited).SpilledBytes.Add(r.keptOnDisk)
		for at, node := range nodes {
			if stage, ok := node.(*physical.Stage); ok && shape.reads[stage].node != node {
				continue // as within one process, its ShuffleRead has the counters
			}
			for j, counter := range countersOf(c.counters(node)) {
				counter.Add(r.counters[at][j])
			}
			for _, note := range r.notes[at] {
				c.counters(node).Note(note)
			}
		}
		for id, bytes := range r.traffic {
			traffic[id] = [2]int64{traffic[id][0] + bytes[0], traffic[id][1] + bytes[1]}
		}
	}
	for stage, read := range shape.reads {
		bytes, shown := traffic[stage.ID], read.node
		if shown == stage && !stage.Reused {
			shown = c.stages[stage.ID].remote.credited
		}
		c.counters(shown).Note(fmt.Sprintf("read %s locally and %s remotely", memory.FormatBytes(bytes[0]), memory.FormatBytes(bytes[1])))
	}
	var tasks []string
	for locality, n := range localities {
		if n > 0 {
			tasks = append(tasks, fmt.Sprintf("%d %s", n, dag.Locality(locality)))
		}
	}
	c.counters(plan).Note("tasks: " + strings.Join(tasks, " and "))
	return nil
}

func (c *compiler) dispatchExchange(n *physical.Exchange) *stageOutput {
	output, _ := c.dispatch(stageCode{plan: n.Input, layout: n.Layout}, n)
	if output == nil || n.Placement != physical.Ranged || output.sizes.Rows == 0 || output.sizes.Rows <= smallSort && n.Origin == physical.Required {
		return output
	}
	// The rows are all in the first partition. One stage samples them for the driver, and another places them.
	unplaced := &physical.Stage{ID: -n.ID, Layout: physical.Layout{Partitions: 1}, Columns: n.Output(), Sizes: &output.sizes}
	c.keep(unplaced.ID, output)
	defer c.Release(unplaced.ID)
	stride := output.sizes.Rows / int64(n.Partitions*samplesPerBoundary)
	sample, _ := c.dispatch(stageCode{plan: unplaced, layout: n.Layout, stride: stride}, n)
	if sample == nil {
		return nil
	}
	bounds, err := c.boundaries(sample, keyExprs(n.Keys), ordersOf(n.Keys), unplaced.Columns)
	c.fail(err)
	output, _ = c.dispatch(stageCode{plan: unplaced, layout: n.Layout, bounds: bounds}, n)
	return output
}

// dispatchResult runs a last stage on the cluster, and returns a producer that reads what each task left.
func (c *compiler) dispatchResult(p logical.Plan) producer {
	code := stageCode{plan: p, layout: physical.Layout{Partitions: 1}}
	if limit, ok := p.(*physical.CollectLimit); ok {
		code.limit = max(physical.Reach(&limit.Limit), 1)
	}
	output, result := c.dispatch(code, p)
	if output == nil {
		return producer{}
	}
	return producer{columns: p.Output(), partitions: output.remote.stage.Tasks, create: func(t *task) operator {
		o := &resultOperator{reader: c.newFrameReader(t.Context, output.columns, t.scratch, fetching(c.Cluster.Fetch)), result: result, stop: func() {}}
		t.OnCompletion(func() { o.stop() })
		return o
	}}
}

type resultOperator struct {
	reader *frameReader
	result *dag.Result
	pull   func() (*vector.Batch, error, bool)
	stop   func()
}

func (o *resultOperator) open(task int) error {
	o.stop()
	o.pull, o.stop = iter.Pull2(func(yield func(*vector.Batch, error) bool) {
		wanted := true
		err := readResult(o.reader, o.result, task, wholePartition(0), func(batch *vector.Batch) error {
			if wanted = yield(batch, nil); !wanted {
				return errEnough
			}
			return nil
		})
		if wanted && err != nil {
			yield(nil, err)
		}
	})
	return nil
}

func (o *resultOperator) next() (*vector.Batch, error) {
	batch, err, _ := o.pull()
	return batch, err
}
