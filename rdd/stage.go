package rdd

import (
	"context"
	"runtime"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// stageOf returns the stage of a shuffle, which later jobs share.
func (s *shuffle) stageOf(settings conf.Settings) (_ *dag.Stage, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stage == nil {
		if s.stage, s.reports, err = s.side.writingStage(s.side.name, s.side.all(), settings); err != nil {
			return nil, err
		}
		driver := s.side.context.driver
		runtime.AddCleanup(s, func(stage *dag.Stage) { driver.Post(dag.Released{Stage: stage}) }, s.stage)
	}
	return s.stage, nil
}

func (n *node) parentStages(settings conf.Settings) (stages []*dag.Stage, err error) {
	n.visit(false, func(n *node) bool {
		_, shuffles := n.dependencies()
		for i := 0; i < len(shuffles) && err == nil; i++ {
			var stage *dag.Stage
			stage, err = shuffles[i].stageOf(settings)
			stages = append(stages, stage)
		}
		return err == nil
	})
	return stages, err
}

// writing returns what a stage that ends in a node does: its shuffle, or else to keep its records.
func (n *node) writing(wanted span) writing {
	if n.write != nil {
		return n.write
	}
	return n.typed.kept(wanted)
}

// keptOutput is the output of a task that wrote within the process.
type keptOutput struct {
	*blocks.Kept
	updates
}

// writingStage returns a stage that keeps what some partitions of a node write.
func (n *node) writingStage(name string, over span, settings conf.Settings) (*dag.Stage, *reports, error) {
	p, write := n.context.process, n.writing(over)
	parents, err := n.parentStages(settings)
	if err != nil {
		return nil, nil, err
	} else if p.host.Cluster != nil {
		return n.remoteStage(name, over, parents, settings)
	}
	stage, reports := p.localStage(name, over, parents, settings, func(ctx context.Context, of *dag.Attempt) (*dag.Output, error) {
		output, kept, t, err := p.runWriting(ctx, of, over.from+of.Task, settings, write)
		if err == nil {
			output.Local = keptOutput{kept, t.updates}
		}
		return output, err
	})
	return stage, reports, nil
}

func (p *process) runWriting(
	ctx context.Context, of *dag.Attempt, partition int, settings conf.Settings, write writing,
) (output *dag.Output, kept *blocks.Kept, t *attempt, err error) {
	t, err = p.runAttempt(ctx, of, settings, func(t *attempt) (err error) {
		kept, output, err = write(t, partition)
		return err
	})
	if err != nil {
		kept.Release()
	}
	return output, kept, t, err
}

func (p *process) localStage(
	name string, over span, parents []*dag.Stage, settings conf.Settings, run func(context.Context, *dag.Attempt) (*dag.Output, error),
) (*dag.Stage, *reports) {
	reports := &reports{byTask: map[int]updates{}}
	return p.local.NewStage(dag.Stage{
		Name: name, Tasks: over.to - over.from, Parents: parents, Policy: dag.PolicyOf(settings, 1), Run: run,
		Accept: func(output *dag.Output) { reports.note(output.Task, output.Local.(taskOutput).taskUpdates()) },
	}), reports
}
