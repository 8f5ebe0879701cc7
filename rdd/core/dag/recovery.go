package dag

import (
	"errors"
	"slices"

	"github.com/flint/flint/types"
)

const (
	errFetch        types.ErrorClass = "FETCH_FAILED"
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

func (m *Machine) fail(s *stage, attempt *Attempt, err error) {
	t := &s.tasks[attempt.Task]
	if fetch, ok := errors.AsType[*FetchError](err); ok {
		if s.blamed != attempt.Inputs && m.outputAt(fetch) != nil {
			s.blamed, s.failedRounds = attempt.Inputs, s.failedRounds+1
		}
		if s.failedRounds >= s.Policy.MaxRounds {
			m.lose(fetch)
			m.abort(s, errFetch.Errorf("stage %d failed %d times in a row: %s", s.ID, s.Policy.MaxRounds, fetch))
			return
		}
		m.enqueue(s, attempt.Task)
		Unreadable{fetch}.apply(m)
	} else if t.failures++; t.failures >= s.Policy.MaxFailures || isLasting(err) {
		m.abort(s, err)
	} else {
		m.enqueue(s, attempt.Task)
		m.offerAll()
	}
}

// abort fails the jobs that wait for a stage.
func (m *Machine) abort(s *stage, err error) {
	waiting := map[*Stage]bool{}
	var spread func(*stage)
	spread = func(s *stage) {
		if s.missing > 0 && !waiting[s.Stage] {
			waiting[s.Stage] = true
			for child := range s.children {
				spread(child)
			}
		}
	}
	spread(s)
	m.failJobs(err, func(job Submitted) bool { return waiting[job.Stage] })
}

// outputAt returns nil if the output that could not be read is already forgotten.
func (m *Machine) outputAt(fetch *FetchError) *Output {
	if s := m.byID[fetch.Stage]; s != nil && fetch.Task >= 0 && fetch.Task < len(s.tasks) {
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
		m.loseOutput(m.byID[fetch.Stage], fetch.Task)
	}
}

func (m *Machine) loseOutput(s *stage, i int) {
	t := &s.tasks[i]
	m.do(Discard{t.output})
	t.output, t.lost, s.missing = nil, t.output, s.missing+1
	m.enqueue(s, i)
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
		if delete(m.attempts, id); !attempt.killed {
			s := m.stop(attempt)
			if s.tasks[attempt.Task].losses++; s.tasks[attempt.Task].losses >= maxLosses {
				fatal = append(fatal, s)
			}
		}
	}
	m.loseAllOf(e.Executor)
	for _, s := range m.runnable {
		m.requeue(s) // some of its tasks may have waited for that executor
	}
	for _, s := range fatal {
		m.abort(s, errExecutorLost.Errorf("%d executors were lost while they ran the same task of stage %d", maxLosses, s.ID))
	}
	m.replan()
}

// restartReaders forgets all that was computed from the outputs of a stage, so that old and new cannot mix.
func (m *Machine) restartReaders(s *stage, seen map[*stage]bool) {
	for child := range s.children {
		if !seen[child] {
			seen[child] = true
			m.forget(child)
			m.restartReaders(child, seen)
		}
	}
}

func (m *Machine) forget(s *stage) {
	for i := range s.tasks {
		t := &s.tasks[i]
		if m.kill(s, t); t.output != nil {
			m.do(Discard{t.output})
		}
		t.output, t.lost = nil, nil
	}
	s.missing, s.round = len(s.tasks), nil
}
