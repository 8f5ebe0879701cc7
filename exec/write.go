package exec

import (
	"context"
	"errors"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// Write runs a plan whose stages have finished into the files of a job, for the caller to commit. A cluster's executors
// write those themselves, unless there is to be only one, or they cannot reach the folder, or it is in a store.
// Scans are divided only where the files are filled in turn: elsewhere that would scatter the rows of one over several.
func (q *Query) Write(ctx context.Context, p logical.Plan, job *write.Job) error {
	if q.hasCluster() && job.CanDelegate() {
		s := q.newStage(stageCode{plan: p, layout: physical.Layout{Partitions: 1}, delegation: job.Delegate()}, p)
		err := s.run(ctx, lastStageName)
		if err == nil {
			job.Adopt(s.files)
		}
		if !errors.Is(err, write.ErrUnreachable) {
			return err
		}
	}
	return q.consume(ctx, p, len(job.Partitions) == 0 && physical.MayDivide(p), func(running *core.Task) (sink, error) {
		task := job.NewTask(running.Context, running.Wait)
		running.OnCompletion(task.Close)
		return task, nil
	})
}

// fileSink is one attempt's share of a write, as a job of its own. So it numbers its partitions from 0.
type fileSink struct {
	ctx  context.Context
	job  *write.Job
	task *write.Task
	part int
	// written is set by Finish.
	written []write.File
}

func newFileSink(t *operator.Task, d *write.Delegation) (*fileSink, error) {
	job, err := d.Begin(t.Env, t.Budget, t.Executor.Cores())
	if err != nil {
		return nil, err
	}
	t.OnCompletion(job.Leave)
	s := &fileSink{ctx: t.Context, job: job, task: job.NewTask(t.Context, t.Wait), part: -1}
	t.OnCompletion(s.task.Close)
	return s, nil
}

func (s *fileSink) BeginPartition(int) error {
	s.part++
	return nil
}

func (s *fileSink) Write(_ int, batch *vector.Batch) error { return s.task.Write(s.part, batch) }
func (s *fileSink) EndPartition(int) error                 { return s.task.EndPartition(s.part) }

func (s *fileSink) Finish() (err error) {
	if err = s.task.Finish(); err == nil {
		s.written, err = s.job.HandOver(s.ctx)
	}
	return err
}
