package dag

import (
	"slices"
	"time"

	"github.com/flint/flint/internal/conf"
)

// round is a time in which all inputs of a stage are there, and stay the same.
type round struct {
	inputs *Inputs
	// The queues are of tasks. An entry whose task is no longer queued is dropped when it is met.
	byPlace          map[Place][]int
	indifferent, all []int
	// waiting counts the queued tasks, by their best locality.
	waiting [Anywhere]int
	// level is the worst locality that is accepted, since some time, and for a wait at most. refused is set if a slot
	// was refused for it since all executors were last offered.
	level   Locality
	since   time.Time
	wait    time.Duration
	refused bool

	durations []time.Duration
	// slow are the tasks that should have a second attempt.
	slow []int
}

func (m *Machine) beginRound(s *stage) {
	s.round = &round{inputs: &Inputs{map[StageID][]*Output{}}, since: m.now, wait: conf.LocalityWait.Get(s.Settings)}
	for _, parent := range s.Parents {
		s.round.inputs.Outputs[parent.ID] = m.stateOf(parent).outputs()
	}
	m.requeue(s)
}

// requeue makes the queues afresh.
func (m *Machine) requeue(s *stage) {
	r := s.round
	r.byPlace = map[Place][]int{}
	r.indifferent = nil
	r.all = nil
	r.waiting = [Anywhere]int{}
	for i := range s.tasks {
		s.tasks[i].queued = false
		m.enqueue(s, i)
	}
}

// enqueue has a task wait for a slot, if it needs one and its stage can run.
func (m *Machine) enqueue(s *stage, i int) {
	r, t := s.round, &s.tasks[i]
	if r == nil || t.queued || t.output != nil || len(t.running) > 0 {
		return
	}
	var places []Place
	if s.Preferred != nil {
		places = s.Preferred(i, r.inputs)
	}
	t.queued, t.best = true, NoPreference
	for _, place := range places {
		if on := m.byName[place.Executor]; on != nil {
			r.byPlace[on.Place] = append(r.byPlace[on.Place], i)
			t.best, place.Host = ProcessLocal, on.Host
		} else if place.Executor != "" || !slices.ContainsFunc(m.executors, func(e *executor) bool { return e.Host == place.Host }) {
			continue
		}
		host := Place{Host: place.Host}
		r.byPlace[host] = append(r.byPlace[host], i)
		t.best = min(t.best, NodeLocal)
	}
	r.all = append(r.all, i)
	if t.best == NoPreference {
		r.indifferent = append(r.indifferent, i)
	}
	r.waiting[t.best]++
}

func (r *round) dequeue(t *task) {
	if t.queued {
		t.queued = false
		r.waiting[t.best]--
	}
}

func (r *round) hasWork() bool { return r.waiting != [Anywhere]int{} || len(r.slow) > 0 }

// offerAll deals tasks out one at a time, so that they spread over the executors.
func (m *Machine) offerAll() {
	for _, s := range m.runnable {
		s.round.refused = false
	}
	for launched := true; launched && slices.ContainsFunc(m.runnable, func(s *stage) bool { return s.round.hasWork() }); {
		launched = false
		for _, on := range m.executors {
			launched = m.offerSlot(on) || launched
		}
	}
}

func (m *Machine) offer(on *executor) {
	for m.offerSlot(on) { //nolint:revive // the work is in the condition
	}
}

// offerSlot prefers the stage with the fewest attempts running, so that a short job does not wait for a long one.
func (m *Machine) offerSlot(on *executor) bool {
	slices.SortStableFunc(m.runnable, func(a, b *stage) int { return a.running - b.running })
	for _, s := range m.runnable {
		if i, locality := m.choose(s, on); i >= 0 {
			m.launch(s, i, on, locality)
			return true
		}
	}
	return false
}

// choose returns the task that should have a slot, or -1.
func (m *Machine) choose(s *stage, on *executor) (int, Locality) {
	r := s.round
	if !r.hasWork() || !on.hasSlotFor(s) {
		return -1, Anywhere
	}
	m.relax(s)
	for locality := range Anywhere + 1 {
		i := -1
		switch place := [...]Place{on.Place, {Host: on.Host}, {}, {}}[locality]; {
		case locality == NoPreference:
			i = s.pop(&r.indifferent)
		case locality > r.level:
		case locality == Anywhere:
			i = s.pop(&r.all)
		case len(r.byPlace[place]) > 0:
			queue := r.byPlace[place]
			i = s.pop(&queue)
			r.byPlace[place] = queue
		}
		if i >= 0 {
			if locality != NoPreference && !r.refused {
				r.level, r.since = locality, m.now
			}
			return i, locality
		}
	}
	r.refused = r.refused || r.waiting != [Anywhere]int{}
	return s.popSlow(on), Anywhere
}

// relax accepts a worse locality if no task could have the present one, or none has had it for long enough.
func (m *Machine) relax(s *stage) {
	r := s.round
	for r.level < Anywhere {
		wanted := r.waiting[ProcessLocal] > 0 || r.level == NodeLocal && r.waiting[NodeLocal] > 0
		if wanted && r.level != NoPreference && m.now.Sub(r.since) < r.wait {
			return
		}
		r.level, r.since = r.level+1, m.now
	}
}

func (s *stage) pop(queue *[]int) int {
	for len(*queue) > 0 {
		i := (*queue)[0]
		*queue = (*queue)[1:]
		if s.tasks[i].queued {
			return i
		}
	}
	return -1
}

func (m *Machine) launch(s *stage, i int, on *executor, locality Locality) {
	t := &s.tasks[i]
	m.lastAttempt++
	attempt := &Attempt{
		ID: m.lastAttempt, Job: s.job, Stage: s.Stage, Task: i, Number: t.attempts,
		Place: on.Place, Locality: locality, Inputs: s.round.inputs, started: m.now,
	}
	s.round.dequeue(t)
	m.attempts[attempt.ID] = attempt
	t.running = append(t.running, attempt)
	t.attempts++
	s.running++
	on.running++
	m.do(Launch{attempt})
}
