package exec

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const loaderName = "sql"

func init() {
	core.Loaders[loaderName] = func(w *core.Worker) core.Loader {
		files := folder.NewOpener()
		return func(ctx context.Context, code []byte, inputs *dag.Inputs) (core.Program, error) {
			load := func(ctx context.Context) (*program, error) { return loadProgram(ctx, w, files, code, inputs) }
			p, err := load(ctx)
			if err != nil {
				return nil, err
			} else if p.shape.private {
				p.Close()
				return privateProgram(load), nil
			}
			return p, nil
		}
	}
}

// privateProgram is compiled for each attempt.
type privateProgram func(context.Context) (*program, error)

// Run implements core.Program.
func (load privateProgram) Run(ctx context.Context, attempt *dag.Attempt) (*dag.Output, error) {
	p, err := load(ctx)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if err := p.compile(); err != nil {
		return nil, err
	}
	return p.Run(ctx, attempt)
}

// Close implements core.Program.
func (privateProgram) Close() {}

// program is a stage, compiled on an executor.
type program struct {
	stageCode
	compiler *compiler
	worker   *core.Worker
	shape    *shape
	rdd      *pipeline
	nodes    []logical.Plan
	// traffic has an entry for each stage that is read.
	traffic map[physical.StageID]*traffic
}

type traffic struct{ local, remote atomic.Int64 }

func loadProgram(ctx context.Context, w *core.Worker, files *folder.Opener, encoded []byte, inputs *dag.Inputs) (*program, error) {
	code, err := codec.Unmarshal[stageCode](wireRules(), encoded)
	if err != nil {
		return nil, err
	}
	env := kernel.NewEnv(code.settings)
	if env.Now, env.Context = code.now, ctx; printOf(env.Zone) != code.zone {
		return nil, types.UnsupportedFeature.Errorf("an executor is in another time zone than the driver; set %s", conf.TimeZone.Name)
	}
	if code.plan, err = unpack(ctx, code.plan, env, files); err != nil {
		return nil, err
	}
	q := &Query{
		Env: env, Budget: w.Budget, Scheduler: w.Scheduler, Progress: &metrics.Progress{}, stages: map[physical.StageID]*stageOutput{},
		Disk: &memory.Disk{Dir: w.Store.Folder.Parent, Quota: conf.SpillQuota.Get(env.Settings)},
	}
	p := &program{stageCode: code, worker: w, nodes: nodesOf(code.plan), traffic: map[physical.StageID]*traffic{}}
	p.compiler = &compiler{Query: q, ctx: ctx, program: p}
	for id, parent := range code.parents {
		remote := &remoteOutput{outputs: inputs.Outputs[parent.id]}
		remote.each = func(slice physical.Slice, f func(*vector.Batch) error) error {
			return q.newFrameReader(ctx, parent.columns, nil, p.opening(id, true)).each(remote.outputs, slice, f)
		}
		q.stages[id], p.traffic[id] = q.newRemoteStage(parent.layout, parent.columns, parent.sizes, remote), &traffic{}
	}
	for _, node := range p.nodes {
		q.counters(node) // tasks only read the map
	}
	if p.shape = shapeOfStage(code.plan, q.outputsOf); !p.shape.private {
		if err := p.compile(); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func (p *program) compile() error {
	return core.Protect(func() error {
		p.rdd = p.compiler.pipeline(p.compiler.whole(p.plan))
		return p.compiler.wait()
	})
}

// Close implements core.Program.
func (p *program) Close() {
	p.compiler.release()
	p.compiler.Close()
}

// opening counts the bytes that are read of a stage. What is read whole crosses the network only once.
func (p *program) opening(id physical.StageID, whole bool) opening {
	return func(ctx context.Context, output *dag.Output, slice physical.Slice) (frames blocks.Frames, err error) {
		remote := output.Place != p.worker.Place
		if whole {
			frames, remote, err = p.worker.FetchWhole(ctx, output)
		} else {
			frames, err = fetching(p.worker.Fetch)(ctx, output, slice)
		}
		counter := &p.traffic[id].local
		if remote {
			counter = &p.traffic[id].remote
		}
		for _, bytes := range inBuckets(output.Bytes, slice) {
			counter.Add(bytes)
		}
		return frames, err
	}
}

func (p *program) read(stage *physical.Stage) producer {
	read, output := p.shape.reads[stage], p.compiler.stages[stage.ID]
	return producer{columns: stage.Columns, partitions: len(read.portions), create: func(t *task) operator {
		reader := t.query.newFrameReader(t.Context, output.columns, t.scratch, p.opening(stage.ID, read.whole))
		t.OnCompletion(reader.close)
		return &portionOperator{reader, output.remote.outputs, read.portions}
	}}
}

type portionOperator struct {
	*frameReader
	outputs  []*dag.Output
	portions []portion
}

func (o *portionOperator) open(partition int) error {
	part := o.portions[partition]
	o.start(o.outputs[part.first:part.end], part.Slice)
	return nil
}

var errEnough = errors.New("the task has all the rows that are wanted of it")

// Run implements core.Program.
func (p *program) Run(ctx context.Context, attempt *dag.Attempt) (output *dag.Output, err error) {
	columns := p.rdd.root.columns
	partitions, newPlacer := placing(p.layout, columns)
	if p.bounds != nil {
		partitions, newPlacer = p.layout.Partitions, ranging(p.layout.Keys, columns, p.bounds)
	}
	kept := p.worker.Store.Keep(partitions, blocks.Keeping{MostMemory: conf.SpillThreshold.GetOr(p.settings, p.worker.Budget.Limit())})
	var spilled int64
	err = p.worker.Scheduler.RunTask(ctx, func(running *core.Task) (err error) {
		t := p.compiler.newTask(running)
		w := &frameWriter{
			kept: kept, packer: blocks.NewPacker(p.settings), pending: t.newBatch(columns), piece: t.newBatch(columns),
			digests: make([]uint64, partitions), output: dag.Output{Rows: make([]int64, partitions), Bytes: make([]int64, partitions)},
		}
		if partitions > 1 {
			w.place = newPlacer(t)
		}
		if err = t.err; err == nil {
			err = p.produce(t, attempt.Task, w.add)
		}
		if err == nil || errors.Is(err, errEnough) {
			output, spilled, err = w.finish()
		}
		return err
	})
	if err == nil {
		output.Report, err = codec.Marshal(wireRules(), p.report(spilled))
	}
	if err != nil {
		kept.Release()
		return nil, err
	}
	return output, nil
}

// produce passes on the rows of a task's partitions, or those of them that the stride and the limit leave.
func (p *program) produce(t *task, index int, add func(*vector.Batch) error) (err error) {
	var given int64
	picked, next := t.newBatch(p.rdd.root.columns), 0
	consume := func(block core.Block) error {
		batch := block.(*vector.Batch)
		if p.stride > 1 {
			var rows []int32
			for ; next < batch.Len; next += int(p.stride) {
				rows = append(rows, int32(next))
			}
			if next -= batch.Len; len(rows) == 0 {
				return nil
			}
			picked.Gather(batch, rows)
			batch = picked
		}
		if given += batch.Rows(); p.limit > 0 && given >= p.limit {
			return cmp.Or(add(batch), errEnough)
		}
		return add(batch)
	}
	from, to := partitionsOfTask(index, p.tasks, p.rdd.Partitions())
	for partition := from; partition < to && err == nil; partition++ {
		t.place.Partition = partition
		err = core.Drain(p.rdd, t.Task, partition, consume)
	}
	if err == nil && from < to && p.rdd.root.holdsBack {
		err = core.Drain(p.rdd, t.Task, endOfTask, consume)
	}
	return err
}

// report is what has been counted on an executor since the last one.
type report struct {
	partitions                   int
	scanned, spilled, keptOnDisk int64
	// counters and notes follow the plan's nodes, and traffic holds the local and remote bytes of each stage.
	counters [][counterCount]int64
	notes    [][]string
	traffic  map[physical.StageID][2]int64
}

const counterCount = 5

func countersOf(o *metrics.Operator) [counterCount]*atomic.Int64 {
	return [...]*atomic.Int64{&o.Rows, &o.Nanos, &o.SetupNanos, &o.PeakBytes, &o.SpilledBytes}
}

func (p *program) report(keptOnDisk int64) report {
	q := p.compiler.Query
	r := report{
		partitions: p.rdd.Partitions(), scanned: q.Progress.RowsScanned.Swap(0), spilled: q.Progress.SpilledBytes.Swap(0),
		keptOnDisk: keptOnDisk, counters: make([][counterCount]int64, len(p.nodes)), traffic: map[physical.StageID][2]int64{},
	}
	for i, node := range p.nodes {
		for j, counter := range countersOf(q.Metrics(node)) {
			r.counters[i][j] = counter.Swap(0)
		}
		r.notes = append(r.notes, q.Metrics(node).Notes())
	}
	for id, t := range p.traffic {
		r.traffic[id] = [2]int64{t.local.Swap(0), t.remote.Swap(0)}
	}
	return r
}
