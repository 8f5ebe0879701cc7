package exec

import (
	"cmp"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// stageOutput is the rows of a finished stage.
type stageOutput struct {
	query   *Query
	shuffle *core.Shuffle
	layout  physical.Layout
	columns []types.Type
	// runs are in the order of their inputs.
	runs  []*run
	sizes physical.Sizes
	// arena holds the keySets, which are by column.
	arena   *memory.Arena
	keySets map[int]*keySet
	// remote takes the place of shuffle and runs, if the rows are on executors.
	remote *remoteOutput
}

func (o *stageOutput) release() {
	if o.remote == nil {
		o.shuffle.Release()
	}
	o.arena.Release()
}

// each passes all rows to f, on the calling goroutine.
func (o *stageOutput) each(f func(*vector.Batch) error) error {
	return o.eachIn(physical.Slice{To: o.layout.Partitions, Parts: 1}, f)
}

func (o *stageOutput) eachIn(slice physical.Slice, f func(*vector.Batch) error) error {
	if o.remote != nil {
		return o.remote.each(slice, f)
	}
	reader := o.query.newReader(o.columns, nil)
	reader.start(o.runs, slice)
	return drain(reader, f)
}

func (c *compiler) exchange(n *physical.Exchange, input producer, counters *metrics.Operator) *stageOutput {
	if n.Placement == physical.Ranged {
		return c.rangeShuffle(n, input, counters)
	}
	partitions, newPlacer := placing(n.Layout, input.columns)
	return c.shuffle(n, input, counters, partitions, newPlacer)
}

// placing returns how many partitions a layout other than ranges fills, and how.
func placing(layout physical.Layout, columns []logical.Column) (int, func(*task) placer) {
	switch layout.Placement {
	case physical.Hashed:
		return layout.Partitions, func(t *task) placer { return t.hashPlacer(layout, columns) }
	case physical.RoundRobin:
		return layout.Partitions, func(t *task) placer { return roundRobin(t, layout.Partitions) }
	}
	return 1, nil
}

// A placer writes the partition of each row of a batch.
type placer func(batch *vector.Batch, places []int32) error

// shuffle writes the rows of input to the first few partitions of an exchange. It returns nil if it fails.
func (c *compiler) shuffle(
	n *physical.Exchange, input producer, counters *metrics.Operator, partitions int, newPlacer func(*task) placer,
) *stageOutput {
	if c.err != nil {
		return nil
	}
	rdd := c.pipeline(input)
	o := &stageOutput{
		query: c.Query, shuffle: &core.Shuffle{Parent: rdd}, layout: n.Layout, columns: logical.TypesOf(input.columns),
		arena: c.Budget.NewArena("a runtime filter"), keySets: map[int]*keySet{},
		sizes: physical.Sizes{PartitionRows: make([]int64, n.Partitions), PartitionBytes: make([]int64, n.Partitions)},
	}
	o.shuffle.NewWriter = func(running *core.Task) (core.Sink, error) {
		t := c.newTask(running)
		w := &shuffleWriter{
			task: t, rdd: rdd, shuffle: o.shuffle, store: t.newStore(o.columns, partitions, c.Budget.NewArena("a shuffle"), counters),
			ordered: physical.DependsOnOrder(n),
		}
		if partitions > 1 {
			w.place = newPlacer(t)
		}
		t.OnCompletion(func() {
			if !w.registered {
				w.store.Release()
			}
		})
		return w, t.err
	}
	if c.fail(c.Scheduler.Materialize(c.ctx, o.shuffle)); c.err != nil {
		return nil
	}
	for _, status := range o.shuffle.Statuses() {
		o.runs = append(o.runs, status.Output.(*runStore).runs...)
		for p, rows := range status.Rows {
			o.sizes.Rows, o.sizes.Bytes = o.sizes.Rows+rows, o.sizes.Bytes+status.Bytes[p]
			o.sizes.PartitionRows[p] += rows
			o.sizes.PartitionBytes[p] += status.Bytes[p]
		}
	}
	slices.SortStableFunc(o.runs, func(a, b *run) int { return cmp.Compare(a.input, b.input) })
	return o
}

// shuffleWriter is the sink of a map task.
type shuffleWriter struct {
	task    *task
	rdd     *pipeline
	shuffle *core.Shuffle
	store   *runStore
	// ordered keeps the rows of each input apart, so that they can be read in the order of the inputs.
	ordered    bool
	place      placer
	places     []int32
	inputs     []int
	registered bool
}

// Consume implements core.Sink.
func (w *shuffleWriter) Consume(partition int) error {
	if partition != endOfTask {
		w.inputs, w.store.input, w.task.place.Partition = append(w.inputs, partition), partition, partition
	}
	err := core.Drain(w.rdd, w.task.Task, partition, func(block core.Block) error {
		batch := block.(*vector.Batch)
		if w.place != nil {
			w.places = vector.Sized(w.places, batch.Len)
			if err := w.place(batch, w.places); err != nil {
				return err
			}
		}
		return w.store.add(batch, w.places)
	})
	if err == nil && w.ordered {
		err = w.store.flush()
	}
	return err
}

// Finish implements core.Sink.
func (w *shuffleWriter) Finish() error {
	if w.rdd.root.holdsBack {
		if err := w.Consume(endOfTask); err != nil {
			return err
		}
	}
	if err := w.store.flush(); err != nil {
		return err
	}
	status := core.MapStatus{Inputs: w.inputs, Rows: make([]int64, w.store.partitions), Bytes: w.store.bytes, Output: w.store}
	for _, r := range w.store.runs {
		for p := range status.Rows {
			status.Rows[p] += int64(r.starts[p+1] - r.starts[p])
		}
	}
	w.store.counters.PeakBytes.Add(w.store.arena.Peak())
	w.shuffle.Register(status)
	w.registered = true
	return nil
}

// leastPartRows is the fewest rows of a stage that repay a reader of their own.
const leastPartRows = 1 << 12

// read returns the given slices of a finished stage; with none, its partitions.
func (c *compiler) read(stage *physical.Stage, parts []physical.Slice) producer {
	if c.program != nil {
		return c.program.read(stage)
	}
	return c.readOutput(c.stages[stage.ID], stage.Columns, parts)
}

func (c *compiler) readOutput(output *stageOutput, columns []logical.Column, parts []physical.Slice) producer {
	c.lineage = append(c.lineage, core.Dependency{Shuffle: output.shuffle})
	if parts == nil && output.layout.Placement == physical.Anywhere {
		count := int(output.sizes.Rows / maxRunRows)
		if c.divides {
			count = max(count, min(int(output.sizes.Rows/leastPartRows), 4*c.Scheduler.Cores()))
		}
		parts = physical.EqualParts(1, count+1)
	} else if parts == nil {
		for p := range output.layout.Partitions {
			parts = append(parts, wholePartition(p))
		}
	}
	return producer{columns: columns, partitions: len(parts), create: func(t *task) operator {
		return &readOperator{c.newReader(output.columns, t.scratch), t, output.runs, parts}
	}}
}

type readOperator struct {
	reader *runReader
	task   *task
	runs   []*run
	parts  []physical.Slice
}

func (o *readOperator) open(partition int) error {
	o.reader.start(o.runs, o.parts[partition])
	return nil
}

func (o *readOperator) next() (*vector.Batch, error) {
	if err := o.task.cancelled(); err != nil {
		return nil, err
	}
	return o.reader.next()
}
