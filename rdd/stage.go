package rdd

import (
	"context"
	"runtime"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core/dag"
)

// pipeline is a node and the narrow dependencies before it, as the scheduler sees them: a core.RDD, and
// its own dag.Program.
type pipeline struct {
	last     *node
	over     span
	settings conf.Settings
	// do computes a partition.
	do writing
	// readsKept is set if do reads what a stage on the cluster has kept, and not the node.
	readsKept bool
	reports   *reports
	// reads has the stage of each shuffle that the tasks read, by its map side.
	reads map[*node]dag.StageID
	// shipped has the nodes by their index, once they have been sent to executors.
	shipped map[int]*node
}

// newStage returns the stage that does something for some partitions of a node.
func (p *pipeline) newStage(name string, inProcess bool) (*dag.Stage, error) {
	p.reports = &reports{seen: map[int]bool{}, pending: map[int]updates{}}
	stage := dag.Stage{Name: name, Settings: p.settings, Accept: p.accept}
	return p.last.context.host.Scheduler.NewStage(p, stage, inProcess)
}

// runStage runs the pipeline as a job. The caller must release the stage of the result.
func (p *pipeline) runStage(ctx context.Context, name string, inProcess bool) (*dag.Result, error) {
	stage, err := p.newStage(name, inProcess)
	if err != nil {
		return nil, err
	}
	done, err := stage.Run(ctx)
	if err == nil {
		err = p.last.settle(p.reports)
	}
	if err != nil {
		stage.Release()
	}
	return done, err
}

// writer returns the pipeline that ends in a node's shuffle, or else keeps its records.
func (n *node) writer(over span, settings conf.Settings) *pipeline {
	return &pipeline{last: n, over: over, settings: settings, do: n.writing(over), reads: map[*node]dag.StageID{}}
}

// stageOf returns the stage of a shuffle, which later jobs share.
func (s *shuffle) stageOf(settings conf.Settings) (*dag.Stage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stage == nil {
		p := s.side.writer(s.side.all(), settings)
		stage, err := p.newStage(s.side.name, false)
		if err != nil {
			return nil, err
		}
		s.stage, s.reports = stage, p.reports
		runtime.AddCleanup(s, (*dag.Stage).Release, stage)
	}
	return s.stage, nil
}

// Tasks implements core.RDD.
func (p *pipeline) Tasks() int { return p.over.to - p.over.from }

// Dependencies implements core.RDD.
func (p *pipeline) Dependencies() (stages []*dag.Stage, _ error) {
	if p.readsKept {
		return nil, nil
	}
	for _, s := range p.last.shufflesBefore(false) {
		stage, err := s.stageOf(p.settings)
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage)
		p.reads[s.side] = stage.ID
	}
	return stages, nil
}

// PreferredLocations implements core.RDD.
func (p *pipeline) PreferredLocations(task int, _ *dag.Inputs) []dag.Place {
	return p.last.places(p.over.from + task)
}

// Load implements core.RDD.
func (p *pipeline) Load(context.Context, *dag.Inputs) (dag.Program, error) { return p, nil }

// accept takes in the outcome of an attempt that counts.
func (p *pipeline) accept(output *dag.Output) {
	if local, ok := output.Local.(outcome); ok {
		p.reports.note(output.Task, local.updates)
	} else {
		p.acceptReport(output)
	}
}

// Run implements dag.Program. The Local of its output is an outcome.
func (p *pipeline) Run(ctx context.Context, of *dag.Attempt) (output *dag.Output, err error) {
	t := &attempt{of: of, reads: p.reads, process: p.last.context.process, settings: p.settings}
	err = t.run(ctx, func() (err error) {
		output, err = p.do(t, p.over.from+of.Task)
		return err
	})
	if err == nil {
		output.Local = t.outcome
	}
	return output, err
}

// Release implements dag.Program.
func (*pipeline) Release() {}
