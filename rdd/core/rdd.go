package core

// Block is some records of a partition.
type Block interface {
	// Rows returns the number of records.
	Rows() int64
	// Size returns about how many bytes they take.
	Size() int64
}

// Iterator gives the blocks of one partition.
type Iterator interface {
	// Next returns a block, as a loan until the next call, and at the end, nil.
	Next() (Block, error)
}

// RDD is data in partitions, each of which can be computed at any time, and again, from its dependencies.
type RDD interface {
	// Partitions returns the number of partitions. The shuffles that the RDD depends on have run.
	Partitions() int
	// Compute starts on a partition. The iterator may be abandoned: release things with Task.OnCompletion.
	Compute(task *Task, partition int) (Iterator, error)
	// Dependencies returns what Compute reads.
	Dependencies() []Dependency
	// Partitioner returns a promise about where keys already are, or nil.
	Partitioner() Partitioner
	// PreferredLocations returns the executors that hold a partition's input. It is a wish, never a constraint.
	PreferredLocations(partition int) []string
}

// Dependency is a narrow parent, which is computed in the same task as its child, or else a shuffle.
type Dependency struct {
	Narrow  RDD
	Shuffle *Shuffle
}

// Partitioner says how keys are placed. Two that are equal, by ==, put every key in the same partition.
type Partitioner interface {
	// Partitions returns the number of partitions.
	Partitions() int
}

// Lineage gives an RDD that embeds it the usual answers: its dependencies, and no partitioner or preference.
type Lineage []Dependency

// Dependencies implements RDD.
func (l Lineage) Dependencies() []Dependency { return l }

// Partitioner implements RDD.
func (Lineage) Partitioner() Partitioner { return nil }

// PreferredLocations implements RDD.
func (Lineage) PreferredLocations(int) []string { return nil }

// Sink is where a stage ends. Each task has one.
type Sink interface {
	// Consume takes in one partition, by calling Compute, unless it has no use for more.
	Consume(partition int) error
	// Finish is called after the task's last partition, unless the task failed.
	Finish() error
}

// Drain passes each block of a partition to f.
func Drain(rdd RDD, task *Task, partition int, f func(Block) error) error {
	blocks, err := rdd.Compute(task, partition)
	for err == nil {
		var block Block
		if block, err = blocks.Next(); block == nil || err != nil {
			break
		}
		err = f(block)
	}
	return err
}
