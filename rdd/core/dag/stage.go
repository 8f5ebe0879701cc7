package dag

import (
	"context"
	"fmt"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/metrics"
)

// StageID is unique within a driver.
type StageID int64

// AttemptID is unique within a driver.
type AttemptID int64

// JobID is unique within a driver.
type JobID int64

// Stage is a set of tasks, whose outputs are kept, for jobs and later stages to read, until it is released. It does not
// change once a job has it.
type Stage struct {
	ID    StageID
	Name  string
	Tasks int
	// Parents are the stages whose outputs the tasks read.
	Parents []*Stage
	// Settings say how the tasks are placed and tried again. Unless they bound the errors of a task, Failures does.
	Settings conf.Settings
	Failures int
	// Preferred, if set, returns where a task's input is.
	Preferred func(task int, inputs *Inputs) []Place
	// Load returns the program for this process. Code tells the Loader of that name in another process how to.
	Load   func(context.Context, *Inputs) (Program, error)
	Loader string
	Code   []byte
	// Accept, if set, is told of each output that counts. It must neither block nor call the driver.
	Accept func(*Output)

	// Claims is set if each task claims one partition after another, and records those in the timeline itself.
	Claims bool
	// AllOrNothing is set if no task can run again unless all do, because they share what they have seen.
	AllOrNothing bool
	// Once is set if the tasks pass their records on as they go, so that none can run again.
	Once bool
	// Private is set if one job at a time wants the stage, whose deadline its attempts may then have.
	Private bool

	driver *Driver
}

// Program runs the attempts of one stage that have the same inputs, on one executor.
type Program interface {
	// Run does one attempt. It gives the records of its output to its executor to keep.
	Run(context.Context, *Attempt) (*Output, error)
	Release()
}

// Drop frees the outputs, and keeps the lineage that computes them again if need be.
func (s *Stage) Drop() { s.driver.Post(Dropped{s}) }

// Release frees the stage for good. No job may need it any more.
func (s *Stage) Release() { s.driver.Post(Released{s}) }

// Place is an executor on a host, and the address of its outputs. As a preference, it may name only the host.
type Place struct{ Executor, Host, Address string }

// Locality is how near a task runs to its input. Lower is better.
type Locality uint8

// The localities.
const (
	ProcessLocal Locality = iota
	NodeLocal
	NoPreference
	Anywhere
)

// String returns Spark's word.
func (l Locality) String() string {
	return [...]string{"PROCESS_LOCAL", "NODE_LOCAL", "NO_PREF", "ANY"}[l]
}

// Attempt is one try of a task. An executor in another process knows only the IDs, the numbers and the inputs.
type Attempt struct {
	ID    AttemptID
	Job   JobID
	Stage *Stage
	// Number counts the task's earlier attempts.
	Task, Number int
	Place        Place
	Locality     Locality
	Inputs       *Inputs
	// Record is the stage in the job's timeline.
	Record *metrics.Stage

	started time.Time
	killed  bool
	// onEnd belongs to the driver.
	onEnd func(error)
}

// Inputs is the outputs of a stage's parents, by task. The attempts of a round share it.
type Inputs struct {
	Outputs map[StageID][]*Output
}

// Output is what an attempt left: records in segments, each of which has a bucket for each partition of a shuffle.
// The records stay with the executor, under the ID of the attempt.
type Output struct {
	// The first five are filled in by the machine.
	Stage    StageID
	Task     int
	Attempt  AttemptID
	Place    Place
	Locality Locality

	// Splits has, for each segment, the first partition of the stage that it has records of.
	Splits []int
	// Rows and Bytes have an entry for each bucket.
	Partitions  int
	Rows, Bytes []int64
	// Digest is equal for two outputs with the same records in the same order. 0 is unknown.
	Digest uint64
	// Report is what a task has to say to the job's owner from another process, and Local from within the process.
	// The owner clears a Report that it has read, or it would travel on with the inputs of later stages.
	Report []byte
	Local  any
}

// Size returns the rows and the bytes in the buckets from one up to another.
func (o *Output) Size(from, to int) (rows, bytes int64) {
	for bucket := from; bucket < to; bucket++ {
		rows += o.Rows[bucket]
		bytes += o.Bytes[bucket]
	}
	return rows, bytes
}

// Totals returns the rows and bytes in each of so many partitions, over some outputs of one stage.
func Totals(outputs []*Output, partitions int) (rows, bytes []int64) {
	rows = make([]int64, partitions)
	bytes = make([]int64, partitions)
	for _, output := range outputs {
		for bucket := range output.Rows {
			rows[bucket%output.Partitions] += output.Rows[bucket]
			bytes[bucket%output.Partitions] += output.Bytes[bucket]
		}
	}
	return rows, bytes
}

// FetchError is the failure of a task, or of a job's owner, to read an output.
type FetchError struct {
	Stage   StageID
	Task    int
	Attempt AttemptID
	// Unreachable is set if the executor did not answer, so that its other outputs are out of reach too.
	Unreachable bool
	Reason      string
}

// Lost returns the error for an output that cannot be read.
func (o *Output) Lost(cause error) *FetchError {
	return &FetchError{Stage: o.Stage, Task: o.Task, Attempt: o.Attempt, Reason: cause.Error()}
}

func (e *FetchError) Error() string {
	return fmt.Sprintf("cannot read the output of task %d of stage %d: %s", e.Task, e.Stage, e.Reason)
}
