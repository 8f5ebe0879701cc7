package dag

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flint/flint/internal/metrics"
)

// Executor carries out a driver's actions. Its methods must neither block nor call the driver.
type Executor interface {
	// Launch starts an attempt, whose end the driver must be told of. The context has the values of the attempt's job,
	// and ends with it only if the stage is private.
	Launch(context.Context, *Attempt)
	Kill(AttemptID)
	// Discard frees the output of an attempt.
	Discard(AttemptID)
	// Rest frees what the attempts of a stage shared, and Forget the copies of its outputs.
	Rest(StageID)
	Forget(StageID)
}

// InProcess is the place of tasks that run within the driver's process.
var InProcess = Place{Executor: "driver"}

// Driver runs jobs on executors. It is safe for concurrent use, and has no goroutine. The zero Driver is ready.
type Driver struct {
	mu        sync.Mutex
	machine   Machine
	executors map[string]Executor
	jobs      map[JobID]*job
	lastJob   JobID
	lastStage StageID
}

type job struct {
	ctx      context.Context
	finished chan Finish
	killed   sync.WaitGroup
	stages   map[*Stage]*metrics.Stage
}

// NewStage gives a stage its ID.
func (d *Driver) NewStage(s Stage) *Stage {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastStage++
	s.ID = d.lastStage
	s.driver = d
	return &s
}

// Add makes an executor take tasks.
func (d *Driver) Add(place Place, slots int, e Executor) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.executors == nil {
		d.executors = map[string]Executor{}
	}
	d.executors[place.Executor] = e
	d.step(Joined{place, slots})
}

// Post passes an event on to the machine.
func (d *Driver) Post(event Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch e := event.(type) {
	case Ended:
		if attempt := d.machine.attempts[e.Attempt]; attempt != nil {
			attempt.onEnd(e.Err)
		}
	case Left:
		delete(d.executors, e.Executor)
		for _, attempt := range d.machine.attempts {
			if attempt.Place.Executor == e.Executor {
				attempt.onEnd(errors.New("its executor was lost"))
			}
		}
	case Released:
		for _, executor := range d.executors {
			defer executor.Forget(e.Stage.ID)
		}
	}
	d.step(event)
}

func (d *Driver) step(event Event) {
	for _, action := range d.machine.Step(time.Now(), event) {
		action.perform(d)
	}
}

// run computes what is missing of a stage, and returns its outputs, by task.
func (d *Driver) run(ctx context.Context, s *Stage) ([]*Output, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	j := &job{ctx: ctx, finished: make(chan Finish, 1), stages: map[*Stage]*metrics.Stage{}}
	d.mu.Lock()
	if d.jobs == nil {
		d.jobs = map[JobID]*job{}
	}
	d.lastJob++
	id := d.lastJob
	d.jobs[id] = j
	d.step(Submitted{id, s})
	d.mu.Unlock()
	defer context.AfterFunc(ctx, func() { d.Post(Cancelled{id, context.Cause(ctx)}) })()
	end := <-j.finished
	d.mu.Lock() // the step that finished the job may have more attempts to kill
	delete(d.jobs, id)
	d.mu.Unlock()
	j.killed.Wait()
	if end.Err != nil {
		return nil, cmp.Or(context.Cause(ctx), end.Err)
	}
	return end.Outputs, nil
}

func (a Launch) perform(d *Driver) {
	attempt, j := a.Attempt, d.jobs[a.Attempt.Job]
	d.closeRecords(j, false)
	if _, begun := j.stages[attempt.Stage]; !begun {
		j.stages[attempt.Stage] = metrics.BeginStage(j.ctx, attempt.Stage.Name, d.machine.stages[attempt.Stage.ID].missing)
	}
	attempt.Record = j.stages[attempt.Stage]
	record := metrics.Task{Partition: attempt.Task, Attempt: attempt.Number}
	if attempt.Place != InProcess {
		record.Executor = attempt.Place.Executor
		record.Locality = attempt.Locality.String()
	}
	attempt.onEnd = func(error) {}
	if !attempt.Stage.Claims {
		attempt.onEnd = attempt.Record.BeginTask(record)
	}
	ctx := j.ctx
	if !attempt.Stage.Private {
		ctx = context.WithoutCancel(ctx)
	}
	d.executors[attempt.Place.Executor].Launch(ctx, attempt)
}

// closeRecords tells a job's timeline of the stages that are finished, or of all.
func (d *Driver) closeRecords(j *job, all bool) {
	for s, record := range j.stages {
		state := d.machine.stages[s.ID]
		finished := state != nil && state.missing == 0
		if finished && record != nil && state.tasks[0].output.Partitions > 1 {
			_, bytes := Totals(state.outputs(), state.tasks[0].output.Partitions)
			record.Wrote(bytes)
		}
		if finished || all {
			record.End()
			delete(j.stages, s)
		}
	}
}

func (a Kill) perform(d *Driver) {
	j, record := d.jobs[a.Attempt.Job], a.Attempt.onEnd
	if j != nil && a.Attempt.Place == InProcess {
		// A job waits for those in process, since they share its caller's memory.
		j.killed.Add(1)
		a.Attempt.onEnd = func(error) {
			record(context.Canceled)
			j.killed.Done()
		}
	} else {
		// The job may be over before an executor answers.
		record(context.Canceled)
		a.Attempt.onEnd = func(error) {}
	}
	d.executors[a.Attempt.Place.Executor].Kill(a.Attempt.ID)
}

func (a Accept) perform(*Driver) { a.Stage.Accept(a.Output) }

func (a Rest) perform(d *Driver) {
	for _, e := range d.executors {
		e.Rest(a.Stage.ID)
	}
}

func (a Discard) perform(d *Driver) {
	if e := d.executors[a.Output.Place.Executor]; e != nil {
		e.Discard(a.Output.Attempt)
	}
}

func (a Finish) perform(d *Driver) {
	d.closeRecords(d.jobs[a.Job], true)
	d.jobs[a.Job].finished <- a
}
