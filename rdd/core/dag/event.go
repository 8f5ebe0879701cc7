package dag

// Event is something that a Machine is told.
type Event interface{ apply(*Machine) }

// The events.
type (
	// Submitted asks for all outputs of a stage.
	Submitted struct {
		Job   JobID
		Stage *Stage
	}
	// Cancelled ends a job with an error, unless it has ended.
	Cancelled struct {
		Job JobID
		Err error
	}
	// Released says that no job will ask for a stage again, nor for one that reads it.
	Released struct{ Stage *Stage }
	// Dropped frees the outputs of a stage, which is computed again if a job should still need them.
	Dropped struct{ Stage *Stage }
	// Joined adds an executor, under a name that none has had. The one InProcess has its Slots for each stage, since
	// its attempts take turns on the cores.
	Joined struct {
		Place Place
		Slots int
	}
	// Left removes an executor, with its attempts and outputs.
	Left struct{ Executor string }
	// Ended is the end of an attempt, even of one that was killed: an output, or else an error.
	Ended struct {
		Attempt AttemptID
		Output  *Output
		Err     error
	}
	// Unreadable is a failed fetch by a job's owner.
	Unreadable struct{ Err *FetchError }
	// Tick lets the machine act on the passing of time.
	Tick struct{}
)

// Action is something that a Machine wants done.
type Action interface{ perform(*Driver) }

// The actions.
type (
	// Launch starts an attempt.
	Launch struct{ Attempt *Attempt }
	// Kill stops an attempt, which keeps its slot until it has Ended.
	Kill struct{ Attempt *Attempt }
	// Accept says that an output is now that of its task.
	Accept struct {
		Stage  *Stage
		Output *Output
	}
	// Rest says that no attempt of a stage is wanted for now.
	Rest struct{ Stage *Stage }
	// Discard frees an output.
	Discard struct{ Output *Output }
	// Finish ends a job, with its stage's outputs or else an error.
	Finish struct {
		Job     JobID
		Outputs []*Output
		Err     error
	}
)
