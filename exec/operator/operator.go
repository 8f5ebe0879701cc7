package operator

import (
	"time"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// An Operator computes partitions for one task, one after another, and keeps its buffers between them.
type Operator interface {
	// Open starts on a partition, and abandons any earlier one.
	Open(partition int) error
	Source
}

// Source is a stream of batches.
type Source interface {
	// Next returns a batch that has rows, as a loan until the next call; at the end, nil.
	Next() (*vector.Batch, error)
}

// EndOfTask is the partition that makes an operator which holds rows back give them up.
const EndOfTask = -1

// Producer is a compiled plan node: the means for each task to make its own operator.
type Producer struct {
	// Columns are those of the plan that the batches have, in order.
	Columns    []logical.Column
	Partitions int
	// HoldsBack is set if rows may come out only at EndOfTask.
	HoldsBack bool
	Create    func(*Task) Operator
}

// Over returns a producer with the partitions of p.
func (p Producer) Over(columns []logical.Column, create func(*Task) Operator) Producer {
	return Producer{Columns: columns, Partitions: p.Partitions, Create: create}
}

// Drain passes the rest of an operator's partition to f.
func Drain(input Source, f func(*vector.Batch) error) error {
	for {
		batch, err := input.Next()
		if batch == nil || err != nil {
			return err
		}
		if err := f(batch); err != nil {
			return err
		}
	}
}

// DrainPartition opens a partition, and passes all of it to f.
func DrainPartition(input Operator, partition int, f func(*vector.Batch) error) error {
	if err := input.Open(partition); err != nil {
		return err
	}
	return Drain(input, f)
}

// NoRows is an operator with any number of partitions, all empty.
type NoRows struct{}

// Open implements Operator.
func (NoRows) Open(int) error { return nil }

// Next implements Operator.
func (NoRows) Next() (*vector.Batch, error) { return nil, nil }

// epoch is what operators count time from: time.Since reads one clock, where time.Now reads two.
var epoch = time.Now()

// measured counts what an operator gives, and its time.
type measured struct {
	Operator
	counters *metrics.Operator
	took     time.Duration
}

func (m *measured) Open(partition int) error {
	m.took = 0
	start := time.Since(epoch)
	defer m.since(start)
	return m.Operator.Open(partition)
}

func (m *measured) since(start time.Duration) {
	took := time.Since(epoch) - start
	m.took += took
	m.counters.Nanos.Add(int64(took))
}

func (m *measured) Next() (*vector.Batch, error) {
	start := time.Since(epoch)
	batch, err := m.Operator.Next()
	m.since(start)
	if batch == nil {
		m.counters.AddPartition(m.took)
	} else {
		m.counters.Rows.Add(int64(batch.Len))
	}
	return batch, err
}
