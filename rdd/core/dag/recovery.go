package dag

import (
	"errors"
	"maps"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/types"
)

const (
	// ErrFetch is raised when an output stays unreadable.
	ErrFetch        types.ErrorClass = "FETCH_FAILED"
	errExecutorLost types.ErrorClass = "EXECUTOR_LOST"
	errNoExecutor   types.ErrorClass = "NO_EXECUTORS"
	// maxLosses ends a task that keeps taking its executor down with it.
	maxLosses = 8
)

// isLasting reports whether an error is the query's own, such as a division by zero, which no retry can cure.
func isLasting(err error) bool {
	named, ok := errors.AsType[*types.Error](err)
	passing := []types.ErrorClass{types.InternalError, types.OutOfMemory, "SPILL_FAILED", "FAILED_READ_FILE.NO_HINT", "FAILED_EXECUTE_UDF"}
	return ok && !slices.ContainsFunc(passing, func(class types.ErrorClass) bool { return named.Is(class) })
}

// fail tries a task again if that may help. Rows that it spilled and found corrupt are no fault of its own.
func (m *Machine) fail(s *stage, attempt *Attempt, err error) {
	t := &s.tasks[attempt.Task]
	fetch, isFetch := errors.AsType[*FetchError](err)
	maxRounds := conf.StageMaxAttempts.Get(s.Settings)
	givesUp := false
	switch {
	case isFetch:
		if s.blamed != attempt.Inputs && m.outputAt(fetch) != nil {
			s.blamed = attempt.Inputs
			s.failedRounds++
		}
		m.lose(fetch)
		givesUp = s.failedRounds >= maxRounds
		if givesUp && !s.Once {
			err = ErrFetch.Errorf("stage %d failed %d times in a row: %s", s.ID, maxRounds, fetch)
		}
	case errors.Is(err, blocks.ErrCorrupt):
		t.losses++
		givesUp = t.losses >= maxRounds
	default:
		t.failures++
		givesUp = t.failures >= conf.TaskMaxFailures.GetOr(s.Settings, s.Failures) || isLasting(err)
	}
	switch {
	case givesUp || s.Once:
		m.abort(s, err)
		return
	case s.AllOrNothing:
		m.startOver(s)
	default:
		m.enqueue(s, attempt.Task)
	}
	m.replan()
}

// abort fails the jobs that wait for a stage.
func (m *Machine) abort(s *stage, err error) {
	waiting := s.descendants(func(s *stage) bool { return s.missing > 0 })
	m.failJobs(err, func(job Submitted) bool { return waiting[m.stages[job.Stage.ID]] })
}

// descendants returns a stage and those that read it, directly or not, as far as they are all wanted.
func (s *stage) descendants(wanted func(*stage) bool) map[*stage]bool {
	found := map[*stage]bool{}
	for pending := []*stage{s}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !found[next] && wanted(next) {
			found[next] = true
			pending = slices.AppendSeq(pending, maps.Keys(next.children))
		}
	}
	return found
}

// outputAt returns nil if the output that could not be read is already forgotten.
func (m *Machine) outputAt(fetch *FetchError) *Output {
	if s := m.stages[fetch.Stage]; s != nil && fetch.Task >= 0 && fetch.Task < len(s.tasks) {
		if output := s.tasks[fetch.Task].output; output != nil && output.Attempt == fetch.Attempt {
			return output
		}
	}
	return nil
}

func (e Unreadable) apply(m *Machine) {
	m.lose(e.Err)
	m.replan()
}

func (m *Machine) lose(fetch *FetchError) {
	if output := m.outputAt(fetch); output != nil && fetch.Unreachable {
		m.loseAllOf(output.Place.Executor)
	} else if output != nil {
		m.loseOutput(m.stages[fetch.Stage], fetch.Task)
	}
}

func (m *Machine) loseOutput(s *stage, i int) {
	if s.AllOrNothing {
		m.startOver(s)
		return
	}
	m.discard(s, &s.tasks[i])
	m.enqueue(s, i)
}

// discard frees a task's output, if it has one, and remembers it to compare the next with.
func (m *Machine) discard(s *stage, t *task) {
	if t.output != nil {
		m.do(Discard{t.output})
		t.output, t.lost = nil, t.output
		s.missing++
	}
}

// startOver stops and discards all of a stage, whose next attempts then share nothing with the earlier ones.
func (m *Machine) startOver(s *stage) {
	for i := range s.tasks {
		m.kill(s, &s.tasks[i])
		m.discard(s, &s.tasks[i])
	}
	s.round = nil
}

func (m *Machine) loseAllOf(executor string) {
	for _, s := range m.stages {
		for i := range s.tasks {
			if output := s.tasks[i].output; output != nil && output.Place.Executor == executor {
				m.loseOutput(s, i)
			}
		}
	}
}

func (e Left) apply(m *Machine) {
	gone := m.byName[e.Executor]
	if gone == nil {
		return
	}
	delete(m.byName, e.Executor)
	m.executors = slices.DeleteFunc(m.executors, func(other *executor) bool { return other == gone })
	var fatal []*stage
	for id, attempt := range m.attempts {
		if attempt.Place.Executor != e.Executor {
			continue
		}
		delete(m.attempts, id)
		if !attempt.killed {
			s := m.stop(attempt)
			s.tasks[attempt.Task].losses++
			if s.tasks[attempt.Task].losses >= maxLosses {
				fatal = append(fatal, s)
			}
		}
	}
	m.loseAllOf(e.Executor)
	for _, s := range m.runnable {
		if s.round != nil {
			m.requeue(s) // some of its tasks may have waited for that executor
		}
	}
	for _, s := range fatal {
		m.abort(s, errExecutorLost.Errorf("%d executors were lost while they ran the same task of stage %d", maxLosses, s.ID))
	}
	m.replan()
}

// restartReaders forgets all that was computed from the outputs of a stage, so that old and new cannot mix.
func (m *Machine) restartReaders(of *stage) {
	var spoilt []*stage
	for reader := range of.descendants(func(*stage) bool { return true }) {
		if reader == of {
			continue
		} else if reader.Once && reader.running > 0 {
			spoilt = append(spoilt, reader)
		}
		m.forget(reader)
	}
	for _, s := range spoilt {
		m.abort(s, ErrFetch.Errorf("stage %d was computed again while its rows were being passed on", of.ID))
	}
}

// forget is startOver for a stage that no finished one has read.
func (m *Machine) forget(s *stage) {
	m.startOver(s)
	for i := range s.tasks {
		s.tasks[i].lost = nil
	}
}
