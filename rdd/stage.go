package rdd

import (
	"context"
	"runtime"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// pipeline is a node and the narrow dependencies before it, as the scheduler sees them: a core.RDD.
type pipeline struct {
	last     *node
	over     span
	settings conf.Settings
	// do computes a partition. Its output is complete but for the updates of accumulators.
	do func(t *attempt, partition int) (*dag.Output, error)
	// readsKept is set if do reads what a stage on the cluster has kept, and not the node.
	readsKept bool
	reports   *reports
	// shipped has the nodes by their index, once they have been sent to executors.
	shipped map[int]*node
}

// newStage returns the stage that does something for some partitions of a node.
func (p *pipeline) newStage(name string, inProcess bool) (*core.Stage, error) {
	p.reports = &reports{byTask: map[int]updates{}}
	return p.last.context.host.Scheduler.NewStage(p, core.StageOptions{Name: name, Settings: p.settings, InProcess: inProcess})
}

// writer returns the pipeline that ends in a node's shuffle, or else keeps its records.
func (n *node) writer(over span, settings conf.Settings) *pipeline {
	write := n.write
	if write == nil {
		write = n.typed.kept(over)
	}
	return &pipeline{last: n, over: over, settings: settings, do: write}
}

// stageOf returns the stage of a shuffle, which later jobs share.
func (s *shuffle) stageOf(settings conf.Settings) (*core.Stage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stage == nil {
		p := s.side.writer(s.side.all(), settings)
		stage, err := p.newStage(s.side.name, false)
		if err != nil {
			return nil, err
		}
		s.stage, s.reports = stage, p.reports
		runtime.AddCleanup(s, (*core.Stage).Release, stage)
	}
	return s.stage, nil
}

// Tasks implements core.RDD.
func (p *pipeline) Tasks() int { return p.over.to - p.over.from }

// Dependencies implements core.RDD.
func (p *pipeline) Dependencies() (stages []*core.Stage, err error) {
	if p.readsKept {
		return nil, nil
	}
	p.last.visit(false, func(n *node) bool {
		_, shuffles := n.dependencies()
		for i := 0; i < len(shuffles) && err == nil; i++ {
			var stage *core.Stage
			stage, err = shuffles[i].stageOf(p.settings)
			stages = append(stages, stage)
		}
		return err == nil
	})
	return stages, err
}

// PreferredLocations implements core.RDD.
func (p *pipeline) PreferredLocations(task int, _ *dag.Inputs) []dag.Place {
	return p.last.places(p.over.from + task)
}

// Load implements core.RDD.
func (p *pipeline) Load(_ context.Context, inputs *dag.Inputs) (core.Program, error) {
	return localProgram{p, inputs}, nil
}

// Accept implements core.RDD.
func (p *pipeline) Accept(output *dag.Output) {
	if local, ok := output.Local.(localOutput); ok {
		p.reports.note(output.Task, local.updates)
	} else {
		p.acceptReport(output)
	}
}

// run does an attempt, and returns its output with what else it has done.
func (p *pipeline) run(ctx context.Context, of core.Attempt, inputs *dag.Inputs) (output *dag.Output, t *attempt, err error) {
	t = &attempt{number: of.Number, inputs: inputs, process: p.last.context.process, settings: p.settings}
	err = t.run(ctx, func() (err error) {
		output, err = p.do(t, p.over.from+of.Task)
		return err
	})
	if err != nil && output != nil {
		output.Local.Release()
	}
	return output, t, err
}

type localProgram struct {
	*pipeline
	inputs *dag.Inputs
}

// localOutput is the Local of an output within the driver's process.
type localOutput struct {
	// Kept is nil if the task gave a value.
	*blocks.Kept
	updates updates
	value   interface{ Release() }
}

// Run implements core.Program.
func (p localProgram) Run(ctx context.Context, of core.Attempt) (*dag.Output, error) {
	output, t, err := p.run(ctx, of, p.inputs)
	if err != nil {
		return nil, err
	}
	kept, _ := output.Local.(*blocks.Kept)
	output.Local = localOutput{kept, t.updates, output.Local}
	return output, nil
}

// Close implements core.Program.
func (localProgram) Close() {}
