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

// RoundID is unique within a driver.
type RoundID int64

// JobID is unique within a driver.
type JobID int64

// Stage is a set of tasks, each of which leaves an output. It does not change once a job has it.
type Stage struct {
	ID    StageID
	Name  string
	Tasks int
	// Parents are the stages whose outputs the tasks read.
	Parents []*Stage
	Policy  Policy
	Traits
	// Preferred, if set, returns where a task's input is.
	Preferred func(task int, inputs *Inputs) []Place
	// Start begins an attempt within the process. Code tells the Loader of that name in another process how to.
	Start  func(context.Context, *Attempt)
	Loader string
	Code   []byte
	// Accept, if set, is told of each output that counts. It must neither block nor call the driver.
	Accept func(*Output)
}

// Traits say how the tasks of a stage differ from those that each compute one partition, on their own.
type Traits struct {
	// Claims is set if each task claims one partition after another, and records those in the timeline itself.
	Claims bool
	// AllOrNothing is set if no task can run again unless all do, because they share what they have seen.
	AllOrNothing bool
	// Once is set if the tasks pass their records on as they go, so that none can run again.
	Once bool
	// Private is set if one job at a time wants the stage, whose deadline its attempts may then have.
	Private bool
}

// Policy is how the tasks of a stage are placed and tried again.
type Policy struct {
	// MaxFailures bounds the errors of one task, and MaxRounds the tries of the stage that end in a failed fetch.
	MaxFailures, MaxRounds int
	// Patience is how long a job waits if there is no executor.
	LocalityWait, Patience time.Duration
	// Speculate gives a second attempt to a task that has run for MinRuntime, and for Multiplier times the median,
	// once the share Quantile of the tasks have succeeded.
	Speculate            bool
	Quantile, Multiplier float64
	MinRuntime           time.Duration
}

// PolicyOf returns the policy that some settings ask for.
func PolicyOf(s conf.Settings, defaultFailures int) Policy {
	return Policy{
		MaxFailures: conf.TaskMaxFailures.GetOr(s, defaultFailures), MaxRounds: conf.StageMaxAttempts.Get(s),
		LocalityWait: conf.LocalityWait.Get(s), Patience: conf.NetworkTimeout.Get(s),
		Speculate: conf.Speculation.Get(s), Quantile: conf.SpeculationQuantile.Get(s),
		Multiplier: conf.SpeculationMultiplier.Get(s), MinRuntime: conf.SpeculationMinRuntime.Get(s),
	}
}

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

// Attempt is one try of a task.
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
}

// Inputs is the outputs of a stage's parents, by task. Attempts that start with the same ones share it.
type Inputs struct {
	Round   RoundID
	Outputs map[StageID][]*Output
}

// Output is what an attempt left: records in segments, each of which has a bucket for each partition of a shuffle.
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
	// Report is what a task on an executor has to say to the job's owner.
	Report []byte
	// Local is the records themselves, if the task ran within the process.
	Local interface{ Release() }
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
