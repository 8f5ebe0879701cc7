package exec

import (
	"context"
	"sync"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// stageCode is what the tasks of a stage do, as plain data.
type stageCode struct {
	plan   logical.Plan
	layout physical.Layout
	// bounds is set for a layout of ranges. A stride keeps only every so manyth row.
	bounds *vector.Batch
	stride int64
	// caching is set if the output outlasts the statement.
	caching *Caching
	// delegation is set if the rows go to files, which the tasks write for the driver to commit.
	delegation *write.Delegation
	// divides is set if partitions may be cut to suit the number of slots.
	divides      bool
	tasks, slots int
	parents      map[physical.StageID]parent
}

// parent is a stage that the plan reads, or takes a runtime filter from.
type parent struct {
	id      dag.StageID
	layout  physical.Layout
	columns []types.Type
}

// stage is a plan with no exchange in it, as the scheduler sees it: a core.RDD.
type stage struct {
	stageCode
	query *Query
	// credited is the node that shows what the stage writes.
	credited logical.Plan
	consumer
	reads  map[dag.StageID]*stage
	caches map[*physical.Scan]*Cached
	// readsUserSource is set if a source might not give the same splits again.
	readsUserSource bool
	// claims has the task that took each partition, so that one whose output is lost computes just those again.
	claims  sync.Map
	filters runtimefilter.KeySets
	// shipping is the context of the job that ships the stage, which may have to read a source for that.
	shipping context.Context
	// leaves belongs to the scheduler.
	leaves leaves

	// These are set once the stage has started, and once it has finished.
	scheduled *dag.Stage
	result    *dag.Result
	files     []write.File
}

func (q *Query) newStage(code stageCode, credited logical.Plan) *stage {
	s := &stage{stageCode: code, query: q, credited: credited, reads: map[dag.StageID]*stage{}, caches: map[*physical.Scan]*Cached{}}
	s.parents = map[physical.StageID]parent{}
	s.slots = q.scheduler.Slots()
	for _, node := range nodesOf(code.plan) {
		switch n := node.(type) {
		case *physical.Stage:
			s.dependOn(n.ID, q.readable[n.ID])
		case *physical.Scan:
			for _, f := range n.RuntimeFilters {
				s.dependOn(f.Stage, q.readable[f.Stage])
			}
			if cached, ok := n.Source.(*Cached); ok {
				s.caches[n] = cached
				s.reads[cached.id] = cached.stage
			} else if _, isFiles := n.Source.(*folder.Source); !isFiles {
				s.readsUserSource = true
			}
		}
	}
	return s
}

// dependOn passes over the nil of a runtime filter's stage that has been released.
func (s *stage) dependOn(id physical.StageID, on *stage) {
	if on != nil {
		s.parents[id] = parent{on.scheduled.ID, on.layout, logical.TypesOf(on.plan.Output())}
		s.reads[on.scheduled.ID] = on
	}
}

func (s *stage) isInProcess() bool { return s.newSink != nil || !s.query.hasCluster() }

// run schedules the stage, and waits for its outputs.
func (s *stage) run(ctx context.Context, name string) (err error) {
	q := s.query
	inProcess := s.isInProcess()
	sharing := physical.SharingOf(s.plan)
	s.tasks, s.shipping = s.countTasks(sharing), ctx
	// The tasks of one process share what they may. Those of a cluster share only what they must, by being one.
	shares := sharing == physical.MustShare || inProcess && (sharing == physical.MayShare || s.readsUserSource)
	s.scheduled, err = q.scheduler.NewStage(s, dag.Stage{
		Name: name, Settings: q.Env.Settings,
		Claims: inProcess, AllOrNothing: shares, Once: s.newSink != nil, Private: s.caching == nil,
	}, inProcess)
	if err != nil {
		return err
	}
	for _, cached := range s.caches {
		cached.users.Add(1)
	}
	q.mu.Lock()
	q.lineage = append(q.lineage, s)
	q.mu.Unlock()
	s.result, err = s.scheduled.Run(ctx)
	if err != nil || inProcess {
		return err
	}
	err = s.account()
	for _, output := range s.result.Outputs() {
		output.Report = nil
	}
	return err
}

// sizes returns those of a finished stage.
func (s *stage) sizes() *physical.Sizes {
	sizes := &physical.Sizes{}
	sizes.PartitionRows, sizes.PartitionBytes = dag.Totals(s.result.Outputs(), s.layout.Partitions)
	for p, rows := range sizes.PartitionRows {
		sizes.Rows += rows
		sizes.Bytes += sizes.PartitionBytes[p]
	}
	return sizes
}

// eachKeys passes f the keys of a slice of every output of a finished stage, whose rows have some columns.
func (s *stage) eachKeys(
	ctx context.Context, keys []logical.Expr, columns []logical.Column, slice core.Slice, f func(*vector.Batch),
) error {
	projection, err := eval.Context{Env: s.query.Env}.Projection(keys, columns)
	reader := operator.NewBatchReader(ctx, logical.TypesOf(columns), s.query.BatchRows, nil)
	defer reader.Close()
	for task := 0; task < s.tasks && err == nil; task++ {
		reader.Start(s.query.Executor.ReadResult(ctx, s.result, task, slice))
		err = operator.Drain(reader, func(batch *vector.Batch) error {
			computed, err := projection.Eval(batch)
			if err == nil {
				f(computed)
			}
			return err
		})
	}
	return err
}

func (s *stage) drop() {
	s.scheduled.Drop()
	s.filters.Release()
}

func (s *stage) release() {
	s.scheduled.Release()
	s.filters.Release()
	for _, cached := range s.caches {
		cached.releaseLineage()
	}
}

// Tasks implements core.RDD.
func (s *stage) Tasks() int { return s.tasks }

// Dependencies implements core.RDD.
func (s *stage) Dependencies() (stages []*dag.Stage, _ error) {
	for _, read := range s.reads {
		stages = append(stages, read.scheduled)
	}
	return stages, nil
}

// Load implements core.RDD.
func (s *stage) Load(ctx context.Context, inputs *dag.Inputs) (dag.Program, error) {
	p := &program{stageCode: s.stageCode, consumer: s.consumer, local: s, counters: s.query.Counters(s.credited)}
	return p, p.compile(ctx, s.query.Runtime, inputs)
}

// nodesOf lists the nodes of a plan, in an order that is the same in every process.
func nodesOf(p logical.Plan) (nodes []logical.Plan) {
	logical.Walk(p, func(p logical.Plan) bool {
		nodes = append(nodes, p)
		return true
	})
	return nodes
}

// filledPartitions returns how many partitions the rows go to. Ranges are not filled until their bounds are known.
func (code *stageCode) filledPartitions() int {
	if code.layout.Placement == physical.Ranged && code.bounds == nil {
		return 1
	}
	return code.layout.Partitions
}
