package dag

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/flint/flint/internal/conf"
)

// simulation runs a chain of stages on executors that exist only as names. Attempts end in a random order.
type simulation struct {
	Machine
	random  *rand.Rand
	clock   time.Time
	running []*Attempt
	joined  int
	events  int
	end     *Finish
	// faults is the share of attempts that fail, lose an input or lose their executor.
	faults float64
	// output returns the digest of an attempt that succeeds.
	output func(*Attempt) uint64
}

func (s *simulation) step(event Event) {
	s.events, s.clock = s.events+1, s.clock.Add(20*time.Microsecond)
	for _, action := range s.Step(s.clock, event) {
		switch a := action.(type) {
		case Launch:
			s.running = append(s.running, a.Attempt)
		case Finish:
			s.end = &a
		}
	}
}

func (s *simulation) join(slots int) {
	s.joined++
	s.step(Joined{Place{Executor: fmt.Sprint(s.joined), Host: fmt.Sprint("host", s.joined/4)}, slots})
}

func (s *simulation) run(executors, slots, stages, tasks int) {
	for range executors {
		s.join(slots)
	}
	var settings conf.Settings
	for key, value := range map[string]string{
		conf.StageMaxAttempts.Name: "100", conf.Speculation.Name: "true", conf.LocalityWait.Name: "1ms",
	} {
		var err error
		if settings, err = settings.With(key, value); err != nil {
			panic(err)
		}
	}
	var last []*Stage
	for id := range StageID(stages) {
		stage := &Stage{ID: id, Tasks: tasks, Parents: last, Settings: settings, Failures: 100}
		if id%2 == 1 {
			stage.Preferred = func(task int, inputs *Inputs) []Place { return []Place{inputs.Outputs[id-1][task].Place} }
		}
		last = []*Stage{stage}
	}
	for s.step(Submitted{1, last[0]}); s.end == nil; {
		if len(s.running) == 0 || s.events%5000 == 0 {
			s.step(Tick{})
			continue
		}
		at := s.random.IntN(len(s.running))
		a := s.running[at]
		s.running[at], s.running = s.running[len(s.running)-1], s.running[:len(s.running)-1]
		switch fault := s.random.Float64() / s.faults; {
		case fault < 0.02 && s.byName[a.Place.Executor] != nil:
			s.step(Left{a.Place.Executor})
			s.join(slots)
		case fault < 0.1 && a.Stage.ID > 0:
			s.step(Ended{Attempt: a.ID, Err: a.Inputs.Outputs[a.Stage.ID-1][s.random.IntN(tasks)].Lost(errors.New("gone"))})
		case fault < 1:
			s.step(Ended{Attempt: a.ID, Err: errors.New("failed")})
		default:
			s.step(Ended{Attempt: a.ID, Output: &Output{Digest: s.output(a)}})
		}
	}
}

// The first stage gives something new each time, and each later task sums all its inputs. So the last stage's outputs
// are equal exactly if no old and new outputs were mixed.
func TestSimulatedFaultsNeverMixOutputs(t *testing.T) {
	for seed := range uint64(200) {
		s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), faults: 0.2}
		s.output = func(a *Attempt) (sum uint64) {
			for _, input := range a.Inputs.Outputs[a.Stage.ID-1] {
				sum += input.Digest
			}
			if a.Stage.ID == 0 {
				return s.random.Uint64()
			}
			return sum
		}
		if s.run(4, 2, 3, 6); s.end.Err != nil {
			t.Fatalf("seed %d: %v", seed, s.end.Err)
		}
		for _, output := range s.end.Outputs {
			if output.Digest != s.end.Outputs[0].Digest {
				t.Fatalf("seed %d: the result mixes old and new", seed)
			}
		}
	}
}

// BenchmarkSimulation has 1,000 executors of four slots, and two stages of 100,000 tasks, of which the second wants
// locality. One attempt in a thousand meets a fault.
func BenchmarkSimulation(b *testing.B) {
	events := 0
	for b.Loop() {
		s := &simulation{random: rand.New(rand.NewPCG(1, 0)), faults: 0.001, output: func(*Attempt) uint64 { return 1 }}
		if s.run(1000, 4, 2, 100_000); s.end.Err != nil {
			b.Fatal(s.end.Err)
		}
		events += s.events
	}
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}
