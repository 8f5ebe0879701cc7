package exec

import (
	"time"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// An operator computes partitions for one task, one after another, and keeps its buffers between them.
type operator interface {
	// open starts on a partition, and abandons any earlier one.
	open(partition int) error
	batchSource
}

type batchSource interface {
	// next returns a batch that has rows, as a loan until the next call; at the end, nil.
	next() (*vector.Batch, error)
}

// endOfTask is the partition that makes an operator which holds rows back give them up.
const endOfTask = -1

// producer is a compiled plan node: the means for each task to make its own operator.
type producer struct {
	// columns are those of the plan that the batches have, in order.
	columns    []logical.Column
	partitions int
	// holdsBack is set if rows may come out only at endOfTask.
	holdsBack bool
	create    func(*task) operator
}

// over returns a producer with the partitions of p.
func (p producer) over(columns []logical.Column, create func(*task) operator) producer {
	return producer{columns: columns, partitions: p.partitions, create: create}
}

// drain passes the rest of an operator's partition to f.
func drain(input batchSource, f func(*vector.Batch) error) error {
	for {
		batch, err := input.next()
		if batch == nil || err != nil {
			return err
		}
		if err := f(batch); err != nil {
			return err
		}
	}
}

// drainPartition opens a partition, and passes all of it to f.
func drainPartition(input operator, partition int, f func(*vector.Batch) error) error {
	if err := input.open(partition); err != nil {
		return err
	}
	return drain(input, f)
}

// noRows is an operator with any number of partitions, all empty.
type noRows struct{}

func (noRows) open(int) error               { return nil }
func (noRows) next() (*vector.Batch, error) { return nil, nil }

// measured counts what an operator gives, and its time.
type measured struct {
	operator
	counters *metrics.Operator
	took     time.Duration
}

func (m *measured) open(partition int) error {
	m.took = 0
	defer m.since(time.Now())
	return m.operator.open(partition)
}

func (m *measured) since(start time.Time) {
	took := time.Since(start)
	m.took += took
	m.counters.Nanos.Add(int64(took))
}

func (m *measured) next() (*vector.Batch, error) {
	start := time.Now()
	batch, err := m.operator.next()
	if m.since(start); batch == nil {
		m.counters.AddPartition(m.took)
	} else {
		m.counters.Rows.Add(int64(batch.Len))
	}
	return batch, err
}
