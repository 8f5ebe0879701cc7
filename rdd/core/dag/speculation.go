package dag

import (
	"slices"
	"time"

	"github.com/flint/flint/internal/conf"
)

// speculate lists the tasks of a stage that have run for much longer than most.
func (m *Machine) speculate(s *stage) {
	r := s.round
	enough := int(conf.SpeculationQuantile.Get(s.Settings) * float64(s.Tasks))
	if !conf.Speculation.Get(s.Settings) || len(r.durations) == 0 || s.Tasks-s.missing < enough {
		return
	}
	slices.Sort(r.durations)
	usual := conf.SpeculationMultiplier.Get(s.Settings) * float64(r.durations[len(r.durations)/2])
	patience := max(time.Duration(usual), conf.SpeculationMinRuntime.Get(s.Settings))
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
