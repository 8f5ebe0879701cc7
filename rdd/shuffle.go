package rdd

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

var errUnlisted = errArgument.Errorf("a task reads an RDD that is not among its Dependencies")

// shuffle regroups the records of a parent. Only its readers refer to it, and its stage does not, so the stage's
// outputs can be released when the collector finds that no reader is left.
type shuffle struct {
	// side stands for the map tasks.
	side  *node
	write writing

	once    sync.Once
	stage   *dag.Stage
	reports *reports
}

// A writing does one map task. The caller must release the frames, even after an error.
type writing func(t *attempt, partition int) (*blocks.Kept, *dag.Output, error)

// exchange is a shuffle of records of some type.
type exchange[T any] struct {
	*shuffle
	codec func() codec.Codec[T]
}

// writingOf returns the writing that keeps what produce puts in each bucket.
func writingOf[T any](c func() codec.Codec[T], buckets int, produce func(*attempt, int, func(bucket int, record T) error) error) writing {
	return func(t *attempt, partition int) (*blocks.Kept, *dag.Output, error) {
		k := newKeeper(t, c(), buckets, inMemoryIfRoom(t.process, t.settings))
		err := protect(func() error { return produce(t, partition, k.add) })
		if err == nil {
			err = k.finish()
		}
		return k.kept, k.describe(), err
	}
}

func newExchange[T any](parent *node, name string, buckets int, produce func(*attempt, int, func(int, T) error) error) exchange[T] {
	rules := parent.context.rules
	c := sync.OnceValue(func() codec.Codec[T] { return codec.For[T](rules) })
	s := &shuffle{side: parent.context.newNode(name, parent), write: writingOf(c, buckets, produce)}
	if buckets < 1 || buckets > maxPartitions {
		s.side.err = errPartitions(name, buckets)
	}
	return exchange[T]{s, c}
}

const maxPartitions = 1 << 20

func errPartitions(name string, n int) error {
	return errArgument.Errorf("%s needs from 1 to %d partitions, not %d", name, maxPartitions, n)
}

// read passes on a bucket, in the order of the map tasks.
func (e exchange[T]) read(t *attempt, bucket int, out sink[T]) error {
	outputs, err := t.outputsOf(e.shuffle)
	reader := frameReader[T]{codec: e.codec()}
	for i := 0; i < len(outputs) && err == nil; i++ {
		if outputs[i].Rows[bucket] > 0 {
			err = reader.fetch(t.ctx, t.process, outputs[i], bucket, func(records []T) error { return each(t, records, out) })
		}
	}
	return err
}

func (t *attempt) outputsOf(s *shuffle) ([]*dag.Output, error) {
	if s.stage != nil {
		if outputs, ok := t.Inputs.Outputs[s.stage.ID]; ok {
			return outputs, nil
		}
	}
	return nil, errUnlisted
}

func (r *frameReader[T]) fetch(ctx context.Context, p *process, from *dag.Output, bucket int, out func([]T) error) error {
	frames, err := p.fetch(ctx, from, bucket, bucket+1)
	if err != nil {
		return err
	}
	return cmp.Or(r.read(frames, out))
}

// shuffled returns the RDD of an exchange's buckets.
func shuffled[T any](e exchange[T], name string, partitions int) *RDD[T] {
	n := e.side.context.newNode(name)
	n.shuffles, n.count = []*shuffle{e.shuffle}, func(context.Context) (int, error) { return partitions, nil }
	return newRDD(n, e.read)
}

// keptOutput is the output of a map task within the process.
type keptOutput struct {
	*blocks.Kept
	updates
}

// stageOf returns the stage of a shuffle, which later jobs share.
func (s *shuffle) stageOf(settings conf.Settings) *dag.Stage {
	s.once.Do(func() {
		p, write := s.side.context.process, s.write
		s.stage, s.reports = p.newStage(s.side, s.side.name, s.side.partitions, settings, func(ctx context.Context, of *dag.Attempt) (*dag.Output, error) {
			return p.runWriting(ctx, of, of.Task, settings, write)
		})
		runtime.AddCleanup(s, func(stage *dag.Stage) { p.local.Post(dag.Released{Stage: stage}) }, s.stage)
	})
	return s.stage
}

func (p *process) runWriting(ctx context.Context, of *dag.Attempt, partition int, settings conf.Settings, write writing) (*dag.Output, error) {
	var kept *blocks.Kept
	var output *dag.Output
	updates, err := p.runAttempt(ctx, of, settings, func(t *attempt) (err error) {
		kept, output, err = write(t, partition)
		return err
	})
	if err != nil {
		kept.Release()
		return nil, err
	}
	output.Local = keptOutput{kept, updates}
	return output, nil
}

func (p *process) newStage(
	n *node, name string, tasks int, settings conf.Settings, run func(context.Context, *dag.Attempt) (*dag.Output, error),
) (*dag.Stage, *reports) {
	reports := &reports{byTask: map[int]updates{}}
	return p.local.NewStage(dag.Stage{
		Name: name, Tasks: tasks, Parents: n.parentStages(settings), Policy: dag.PolicyOf(settings, 1), Run: run,
		Accept: func(output *dag.Output) { reports.note(output.Task, output.Local.(taskOutput).taskUpdates()) },
	}), reports
}

func (n *node) parentStages(settings conf.Settings) (stages []*dag.Stage) {
	n.visit(false, func(n *node) bool {
		_, shuffles := n.dependencies()
		for _, s := range shuffles {
			stages = append(stages, s.stageOf(settings))
		}
		return true
	})
	return stages
}
