package join

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
)

// hashJoinInTask has each task make its own tables: of a shuffled partition, or of the whole build side of a nested loop
// that is too large to share one.
func hashJoinInTask(c *operator.Compiler, shape *joinShape) operator.Producer {
	counters := c.Counters(shape.Join)
	return shape.probe.Over(shape.columns, func(t *operator.Task) operator.Operator {
		build := &lookahead{Operator: shape.build.Create(t)}
		return &shuffledHashOperator{
			chunkedJoin: newChunkedJoin(t, shape, &hashIndex{env: t.Env}, build, counters),
			buildInput:  build,
			probeInput:  shape.probe.Create(t),
		}
	})
}

// shuffledHashOperator makes a hash table of each partition of the build side.
type shuffledHashOperator struct {
	*chunkedJoin
	buildInput, probeInput operator.Operator
	hasBegun               bool
}

func (o *shuffledHashOperator) Open(partition int) error {
	o.hasBegun = false
	buildPartition := partition
	if o.Chunked {
		buildPartition = 0 // the only one, with all rows
	}
	if err := o.buildInput.Open(buildPartition); err != nil {
		return err
	}
	return o.probeInput.Open(partition)
}

func (o *shuffledHashOperator) Next() (*vector.Batch, error) {
	if !o.hasBegun {
		o.hasBegun, o.phase = true, joined
		if err := o.load(); err != nil {
			return nil, err
		}
		if o.table.rows.Len == 0 && !o.keepsUnmatchedProbe() {
			return nil, nil
		}
		if err := o.begin(o.probeInput); err != nil {
			return nil, err
		}
	}
	return o.nextJoined()
}

// lookahead is an operator that can tell whether it has another batch.
type lookahead struct {
	operator.Operator
	peeked *vector.Batch
}

func (l *lookahead) Open(partition int) error {
	l.peeked = nil
	return l.Operator.Open(partition)
}

func (l *lookahead) continues() (_ bool, err error) {
	l.peeked, err = l.Operator.Next()
	return l.peeked != nil, err
}

func (l *lookahead) Next() (*vector.Batch, error) {
	batch := l.peeked
	if batch == nil {
		return l.Operator.Next()
	}
	l.peeked = nil
	return batch, nil
}

// hashIndex finds keys by their hashes.
type hashIndex struct {
	*keys.Finder
	env   *kernel.Env
	table *joinTable
}

func (h *hashIndex) index(table *joinTable) error {
	if h.table != table {
		h.table, h.Finder = table, table.keys.NewFinder(table.arena)
	}
	h.Forget()
	return table.index(h.env, keys.WorkerPool{})
}
