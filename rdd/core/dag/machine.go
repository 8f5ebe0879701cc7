package dag

import (
	"slices"
	"time"

	"github.com/flint/flint/internal/conf"
)

// Machine holds the state of all jobs. The zero Machine has no executor.
type Machine struct {
	now       time.Time
	jobs      []Submitted
	stages    map[StageID]*stage
	executors []*executor
	byName    map[string]*executor
	attempts  map[AttemptID]*Attempt
	// needed are the unfinished stages that some job waits for, and runnable those of them whose parents are finished.
	needed, runnable []*stage
	lastAttempt      AttemptID
	actions          []Action
	// fed is the latest time at which no job lacked an executor.
	fed time.Time
}

type executor struct {
	Place
	slots, running int
}

// hasSlotFor reports whether the executor can take one more attempt of a stage.
func (e *executor) hasSlotFor(s *stage) bool {
	if e.Place == InProcess {
		return s.running < e.slots
	}
	return e.running < e.slots
}

type stage struct {
	*Stage
	tasks    []task
	missing  int
	running  int
	children map[*stage]bool
	// job is the first that needs the stage.
	job          JobID
	round        *round
	failedRounds int
	// blamed is the inputs of the latest round to have had a failed fetch.
	blamed *Inputs
}

type task struct {
	output *Output
	// lost is the output that later stages may have read, while there is none in its place.
	lost                       *Output
	running                    []*Attempt
	attempts, failures, losses int
	// queued is set while the task waits for a slot, and best is then the nearest that it could run.
	queued bool
	best   Locality
}

// Step takes in an event, and returns what is to be done, as a loan until the next call.
func (m *Machine) Step(now time.Time, event Event) []Action {
	if m.stages == nil {
		m.stages = map[StageID]*stage{}
		m.byName, m.attempts = map[string]*executor{}, map[AttemptID]*Attempt{}
	}
	clear(m.actions)
	m.now, m.actions = now, m.actions[:0]
	event.apply(m)
	return m.actions
}

func (m *Machine) do(action Action) { m.actions = append(m.actions, action) }

func (m *Machine) stateOf(of *Stage) *stage {
	if m.stages[of.ID] == nil {
		s := &stage{Stage: of, tasks: make([]task, of.Tasks), missing: of.Tasks, children: map[*stage]bool{}}
		m.stages[of.ID] = s
		for _, parent := range of.Parents {
			m.stateOf(parent).children[s] = true
		}
	}
	return m.stages[of.ID]
}

func (s *stage) outputs() []*Output {
	outputs := make([]*Output, len(s.tasks))
	for i := range s.tasks {
		outputs[i] = s.tasks[i].output
	}
	return outputs
}

func (e Submitted) apply(m *Machine) {
	if len(m.jobs) == 0 {
		m.fed = m.now
	}
	m.jobs = append(m.jobs, e)
	m.replan()
}

func (e Cancelled) apply(m *Machine) {
	m.failJobs(e.Err, func(job Submitted) bool { return job.Job == e.Job })
}

func (m *Machine) failJobs(err error, which func(Submitted) bool) {
	before := m.jobs
	m.jobs = slices.DeleteFunc(slices.Clone(before), which)
	m.replan()
	for _, job := range before {
		if which(job) {
			m.do(Finish{Job: job.Job, Err: err})
		}
	}
}

func (e Released) apply(m *Machine) {
	s := m.stages[e.Stage.ID]
	if s == nil {
		return
	}
	m.forget(s)
	for _, parent := range s.Parents {
		if p := m.stages[parent.ID]; p != nil {
			delete(p.children, s)
		}
	}
	delete(m.stages, s.ID)
}

func (e Dropped) apply(m *Machine) {
	if s := m.stages[e.Stage.ID]; s != nil {
		m.startOver(s)
		m.replan()
	}
}

func (e Joined) apply(m *Machine) {
	joined := &executor{Place: e.Place, slots: e.Slots}
	m.executors = append(m.executors, joined)
	m.byName[e.Place.Executor] = joined
	m.offer(joined)
}

func (Tick) apply(m *Machine) {
	if len(m.executors) > 0 || len(m.jobs) == 0 {
		m.fed = m.now
	} else if starved := m.now.Sub(m.fed); starved > conf.NetworkTimeout.Get(m.jobs[0].Stage.Settings) {
		m.failJobs(errNoExecutor.Errorf("there has been no executor for %s", starved.Round(time.Second/10)), func(Submitted) bool { return true })
	}
	for _, s := range m.runnable {
		m.speculate(s)
	}
	m.offerAll()
}

// replan ends the jobs that have their outputs, and works out what the others need.
func (m *Machine) replan() {
	m.jobs = slices.DeleteFunc(m.jobs, func(job Submitted) bool {
		s := m.stateOf(job.Stage)
		if s.missing == 0 {
			m.do(Finish{Job: job.Job, Outputs: s.outputs()})
		}
		return s.missing == 0
	})
	before, needed := m.needed, map[*stage]bool{}
	m.needed, m.runnable = nil, nil
	for _, job := range m.jobs {
		m.need(m.stateOf(job.Stage), job.Job, needed)
	}
	for _, s := range before {
		if !needed[s] {
			m.rest(s)
		}
	}
	m.offerAll()
}

func (m *Machine) need(s *stage, job JobID, needed map[*stage]bool) {
	if needed[s] {
		return
	}
	needed[s] = true
	m.needed = append(m.needed, s)
	s.job = job
	ready := true
	for _, parent := range s.Parents {
		if p := m.stateOf(parent); p.missing > 0 {
			ready = false
			m.need(p, job, needed)
		}
	}
	if !ready {
		s.round = nil
		return
	}
	m.runnable = append(m.runnable, s)
	if s.round == nil {
		m.beginRound(s)
	}
}

// rest stops the work on a stage that is finished, or that no job needs.
func (m *Machine) rest(s *stage) {
	s.round = nil
	s.failedRounds = 0
	s.blamed = nil
	for i := range s.tasks {
		m.kill(s, &s.tasks[i])
		s.tasks[i].failures, s.tasks[i].losses = 0, 0
	}
	m.do(Rest{s.Stage})
}

func (m *Machine) kill(s *stage, t *task) {
	for _, attempt := range t.running {
		attempt.killed = true
		m.do(Kill{attempt})
	}
	s.running -= len(t.running)
	t.running = nil
}

func (e Ended) apply(m *Machine) {
	attempt := m.attempts[e.Attempt]
	if attempt == nil {
		return // its executor has left
	}
	delete(m.attempts, e.Attempt)
	on := m.byName[attempt.Place.Executor]
	on.running--
	if output := e.Output; e.Err == nil {
		output.Stage = attempt.Stage.ID
		output.Task = attempt.Task
		output.Attempt = attempt.ID
		output.Place, output.Locality = attempt.Place, attempt.Locality
	}
	switch {
	case attempt.killed && e.Err == nil:
		m.do(Discard{e.Output})
	case attempt.killed:
	case e.Err == nil:
		m.succeed(m.stop(attempt), attempt, e.Output)
	default:
		m.fail(m.stop(attempt), attempt, e.Err)
	}
	m.offer(on)
}

// stop notes that an attempt no longer runs.
func (m *Machine) stop(attempt *Attempt) *stage {
	s := m.stages[attempt.Stage.ID]
	t := &s.tasks[attempt.Task]
	s.running--
	t.running = slices.DeleteFunc(t.running, func(other *Attempt) bool { return other == attempt })
	return s
}

func (m *Machine) succeed(s *stage, attempt *Attempt, output *Output) {
	t := &s.tasks[attempt.Task]
	m.kill(s, t)
	if s.Accept != nil {
		m.do(Accept{s.Stage, output})
	}
	if s.round != nil {
		s.round.dequeue(t)
		s.round.durations = append(s.round.durations, m.now.Sub(attempt.started))
	}
	differs := t.lost != nil && (output.Digest == 0 || output.Digest != t.lost.Digest)
	t.output, t.lost = output, nil
	s.missing--
	if differs {
		m.restartReaders(s)
	}
	if s.missing == 0 || differs {
		m.replan()
	}
}
