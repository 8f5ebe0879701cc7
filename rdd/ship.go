package rdd

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/declared"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

const loaderName = "rdd"

// stageCode tells an executor how to build a job again, and which of its nodes a stage ends in.
type stageCode struct {
	job                string
	args               core.SharedID
	parallelism, built int
	settings           conf.Settings
	over               span
	// nodes are those of the stage, the last first.
	nodes []nodeState
	// reads is that of the pipeline, by the index of each node.
	reads map[int]dag.StageID
}

// nodeState is what the driver has found out or been told since a node was built.
type nodeState struct {
	index, partitions int
	name              string
	parts             []byte
	level             StorageLevel
	checkpoint        []blocks.Stored
}

// report is the outcome of an attempt on an executor.
type report struct {
	accumulators []int
	values       [][]byte
	cached       []cachedBlock
}

type cachedBlock struct{ node, partition int }

func (t *attempt) noteCached(n *node, partition int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cached = append(t.cached, cachedBlock{n.index, partition})
}

func (n *node) state() (s nodeState, err error) {
	n.mu.Lock()
	s = nodeState{index: n.index, partitions: n.partitions, name: n.name, level: n.level, checkpoint: n.checkpoint}
	n.mu.Unlock()
	if n.saveParts != nil {
		s.parts, err = n.saveParts()
	}
	return s, err
}

// Ship implements core.RDD.
func (p *pipeline) Ship() (_ string, _ []byte, err error) {
	j := p.last.context.job
	code := stageCode{settings: p.settings.WithoutSecrets(), over: p.over, reads: map[int]dag.StageID{}}
	for side, stage := range p.reads {
		code.reads[side.index] = stage
	}
	p.shipped = map[int]*node{}
	p.last.visit(false, func(n *node) bool {
		if n.index == 0 || n.context.job != j || j.isOpen() {
			err = declared.ErrUndeclared.Errorf("%s cannot be sent to executors; build the whole RDD inside one job that "+
				"rdd.Declare has named, and run its actions outside", n.name)
		} else if err == nil {
			var s nodeState
			s, err = n.state()
			code.nodes = append(code.nodes, s)
			p.shipped[n.index] = n
		}
		return err == nil
	})
	if err != nil {
		return "", nil, err
	}
	code.job, code.args = j.name, j.args
	code.parallelism, code.built = j.parallelism, j.built
	encoded, err := codec.Marshal(p.last.context.rules, code)
	return loaderName, encoded, cmp.Or(j.err, err)
}

// acceptReport takes in what an attempt on an executor has done besides its output.
func (p *pipeline) acceptReport(output *dag.Output) {
	c := p.last.context
	r, _ := codec.Unmarshal[report](c.rules, output.Report) // the same build wrote it
	output.Report = nil
	var all updates
	for i, at := range r.accumulators {
		all = append(all, c.job.accumulators[at].decode(r.values[i]))
	}
	p.reports.note(output.Task, all)
	for _, block := range r.cached {
		p.shipped[block.node].noteCachedOn(block.partition, output.Place)
	}
}

func (n *node) noteCachedOn(partition int, place dag.Place) {
	if n == nil {
		return // a task read an RDD that is not among its dependencies
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.level != 0 {
		n.cachedOn[partition] = place
	}
}

// rebuilt is a job on an executor. It holds the job's cached partitions.
type rebuilt struct{ *Context }

func (r rebuilt) Release() {
	for _, n := range r.job.nodes {
		n.setLevel(0)
	}
	for _, closer := range r.closers {
		_ = closer() // those on executors only free memory
	}
}

func init() {
	core.Loaders[loaderName] = func(w *core.Executor) core.Loader {
		return func(ctx context.Context, encoded []byte, _ *dag.Inputs) (dag.Program, error) {
			code, err := codec.Unmarshal[stageCode](newRules(), encoded)
			if err != nil {
				return nil, err
			}
			built, release, err := w.Shared(ctx, code.args, func(args []byte) (core.Releaser, error) { return code.rebuild(w, args) })
			if err != nil {
				return nil, err
			}
			p := &program{code, built.(rebuilt), release}
			for i := 0; i < len(code.nodes) && err == nil; i++ {
				err = p.adopt(code.nodes[i])
			}
			if err != nil {
				release()
				return nil, err
			}
			return p, nil
		}
	}
}

func (code stageCode) errDiffers() error {
	return declared.ErrUndeclared.Errorf("the job %q built something else on an executor; it must depend on its argument alone", code.job)
}

func (code stageCode) rebuild(w *core.Executor, args []byte) (core.Releaser, error) {
	build, err := builders.Find(code.job)
	if err != nil {
		return nil, err
	}
	c := newContext(core.Host{Scheduler: &core.Scheduler{Local: w}, Settings: func() conf.Settings { return code.settings }}, w.Store)
	c.job = &job{parallelism: code.parallelism, nodes: []*node{}}
	c.lastID.Store(int64(code.args) << 20) // the store is shared with other jobs
	c.job.open.Store(true)
	defer c.job.open.Store(false)
	if err = protect(func() error { return build(c, args) }); err == nil && c.job.built != code.built {
		err = code.errDiffers()
	}
	if err != nil {
		rebuilt{c}.Release()
		return nil, err
	}
	return rebuilt{c}, nil
}

// program is a stage on an executor.
type program struct {
	stageCode
	built   rebuilt
	release func()
}

func (p *program) adopt(s nodeState) error {
	n := p.built.job.nodes[s.index-1]
	n.resolving.Lock()
	defer n.resolving.Unlock()
	if n.name != s.name {
		return p.errDiffers()
	}
	if !n.resolved.Load() {
		n.partitions = s.partitions
		if n.loadParts != nil {
			if err := n.loadParts(s.parts); err != nil {
				return err
			}
		}
		n.resolved.Store(true)
	}
	n.setLevel(s.level)
	if s.checkpoint != nil {
		n.typed.useCheckpoint(s.checkpoint)
	}
	return nil
}

// Run implements dag.Program.
func (p *program) Run(ctx context.Context, of *dag.Attempt) (*dag.Output, error) {
	j := p.built.job
	stage := j.nodes[p.nodes[0].index-1].writer(p.over, p.settings)
	for index, id := range p.reads {
		stage.reads[j.nodes[index-1]] = id
	}
	output, err := stage.Run(ctx, of)
	if err != nil {
		return nil, err
	}
	done := output.Local.(outcome)
	r := report{cached: done.cached}
	for _, u := range done.updates {
		of, value, err := u.encode()
		at := slices.Index(j.accumulators, of)
		if at < 0 {
			return nil, declared.ErrUndeclared.Errorf("a task of the job %q adds to an accumulator that the job did not make", p.job)
		} else if err != nil {
			return nil, err
		}
		r.accumulators = append(r.accumulators, at)
		r.values = append(r.values, value)
	}
	output.Local = nil
	output.Report, err = codec.Marshal(p.built.rules, r)
	return output, err
}

// Release implements dag.Program.
func (p *program) Release() { p.release() }
