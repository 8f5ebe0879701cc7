package dag

import (
	"slices"
	"time"
)

// speculate lists the tasks of a stage that have run for much longer than most.
func (m *Machine) speculate(s *stage) {
	r, policy := s.round, s.Policy
	if !policy.Speculate || len(r.durations) == 0 || s.Tasks-s.missing < int(policy.Quantile*float64(s.Tasks)) {
		return
	}
	slices.Sort(r.durations)
	patience := max(time.Duration(policy.Multiplier*float64(r.durations[len(r.durations)/2])), policy.MinRuntime)
	r.slow = r.slow[:0]
	for i := range s.tasks {
		if running := s.tasks[i].running; len(running) == 1 && m.now.Sub(running[0].started) > patience {
			r.slow = append(r.slow, i)
		}
	}
}

// popSlow returns a slow task that is running on another executor, or -1.
func (s *stage) popSlow(on *executor) int {
	for at, i := range s.round.slow {
		if running := s.tasks[i].running; len(running) == 1 && running[0].Place != on.Place {
			s.round.slow = slices.Delete(s.round.slow, at, at+1)
			return i
		}
	}
	return -1
}
