package exec

import (
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
)

func (c *compiler) shuffledHashJoin(shape *joinShape) producer {
	counters := c.counters(shape.Join)
	return shape.probe.over(shape.columns, func(t *task) operator {
		build := &lookahead{operator: shape.build.create(t)}
		return &shuffledHashOperator{
			chunkedJoin: t.newChunkedJoin(shape, &hashIndex{env: t.Env}, build, counters),
			buildInput:  build,
			probeInput:  shape.probe.create(t),
		}
	})
}

// shuffledHashOperator makes a hash table of each partition of the build side.
type shuffledHashOperator struct {
	*chunkedJoin
	buildInput, probeInput operator
	hasBegun               bool
}

func (o *shuffledHashOperator) open(partition int) error {
	o.hasBegun = false
	if err := o.buildInput.open(partition); err != nil {
		return err
	}
	return o.probeInput.open(partition)
}

func (o *shuffledHashOperator) next() (*vector.Batch, error) {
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
	operator
	peeked *vector.Batch
}

func (l *lookahead) open(partition int) error {
	l.peeked = nil
	return l.operator.open(partition)
}

func (l *lookahead) continues() (_ bool, err error) {
	l.peeked, err = l.operator.next()
	return l.peeked != nil, err
}

func (l *lookahead) next() (*vector.Batch, error) {
	batch := l.peeked
	if batch == nil {
		return l.operator.next()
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
