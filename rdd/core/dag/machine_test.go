package dag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// script feeds a machine by hand. A task is named by its stage and index, as m0, and an executor's host is its first letter.
type script struct {
	*testing.T
	Machine
	clock    time.Time
	launched map[string]*Attempt
	stages   int
}

func newScript(t *testing.T, executors ...string) *script {
	s := &script{T: t, launched: map[string]*Attempt{}}
	for _, name := range executors {
		s.expect(Joined{Place{Executor: name, Host: name[:1]}, 1}, "")
	}
	return s
}

func (s *script) stage(name string, tasks int, parents ...*Stage) *Stage {
	s.stages++
	return &Stage{ID: StageID(s.stages), Name: name, Tasks: tasks, Parents: parents, Failures: 2}
}

func nameOf(a *Attempt) string { return fmt.Sprintf("%s%d@%s", a.Stage.Name, a.Task, a.Place.Executor) }

func (s *script) expect(event Event, want string) {
	s.Helper()
	var got []string
	for _, action := range s.Step(s.clock, event) {
		switch a := action.(type) {
		case Launch:
			s.launched[nameOf(a.Attempt)], got = a.Attempt, append(got, nameOf(a.Attempt))
		case Kill:
			got = append(got, "kill "+nameOf(a.Attempt))
		case Finish:
			message := fmt.Sprint(a.Err)
			if named, ok := errors.AsType[*types.Error](a.Err); ok {
				message = string(named.Class)
			}
			got = append(got, fmt.Sprint("job ", a.Job, " ", message))
		}
	}
	if text := strings.Join(got, ", "); text != want {
		s.Fatalf("got %q, want %q", text, want)
	}
}

func (s *script) done(name string) Event { return s.gave(name, 1) }

func (s *script) gave(name string, digest uint64) Event {
	return Ended{Attempt: s.launched[name].ID, Output: &Output{Digest: digest}}
}

func (s *script) failed(name string, err error) Event {
	return Ended{Attempt: s.launched[name].ID, Err: err}
}

func (s *script) cannotRead(name string, task int) Event {
	a := s.launched[name]
	return s.failed(name, a.Inputs.Outputs[a.Stage.Parents[0].ID][task].Lost(errors.New("gone")))
}

// shuffled has run m0 on a and m1 on b, and r0 and r1 of three are running there.
func shuffled(t *testing.T) (*script, *Stage) {
	s := newScript(t, "a", "b")
	m := s.stage("m", 2)
	s.expect(Submitted{1, s.stage("r", 3, m)}, "m0@a, m1@b")
	s.expect(s.done("m0@a"), "")
	s.expect(s.done("m1@b"), "r0@a, r1@b")
	return s, m
}

func TestLaterJobsSkipFinishedStagesAndShareSlots(t *testing.T) {
	s, m := shuffled(t)
	s.expect(Submitted{2, s.stage("q", 1, m)}, "")
	s.expect(s.done("r0@a"), "q0@a")
	s.expect(s.done("q0@a"), "job 2 <nil>, r2@a")
	s.expect(Submitted{3, m}, "job 3 <nil>")
	s.expect(Cancelled{1, errors.New("enough")}, "kill r1@b, kill r2@a, job 1 enough")
	s.expect(Submitted{4, s.stage("p", 1)}, "")
	s.expect(s.done("r1@b"), "p0@b")
}

func TestFailures(t *testing.T) {
	s, _ := shuffled(t)
	s.expect(s.done("r1@b"), "r2@b")
	s.expect(s.failed("r0@a", errors.New("once")), "r0@a")
	s.expect(s.failed("r0@a", errors.New("twice")), "kill r2@b, job 1 twice")
	s, _ = shuffled(t)
	s.expect(s.failed("r0@a", types.ErrorClass("DIVIDE_BY_ZERO").Errorf("")), "kill r1@b, job 1 DIVIDE_BY_ZERO")
}

func TestALostExecutorCostsOnlyItsOutputs(t *testing.T) {
	s, _ := shuffled(t)
	s.expect(s.done("r0@a"), "r2@a")
	s.expect(Left{"b"}, "")
	s.expect(s.done("r1@b"), "") // too late
	s.expect(Joined{Place{Executor: "c", Host: "c"}, 1}, "m1@c")
	s.expect(s.done("m1@c"), "r1@c")
	s.expect(s.done("r1@c"), "")
	s.expect(s.done("r2@a"), "job 1 <nil>")
}

func TestAnOutputThatComesOutDifferentlyRestartsItsReaders(t *testing.T) {
	s, _ := shuffled(t)
	s.expect(s.done("r0@a"), "r2@a")
	s.expect(s.cannotRead("r1@b", 0), "m0@b")
	s.expect(s.gave("m0@b", 2), "kill r2@a, r0@b")
	s.expect(s.done("r2@a"), "r1@a")
	s.expect(s.done("r1@a"), "r2@a")
}

func TestRepeatedFetchFailuresAbort(t *testing.T) {
	s := newScript(t, "a")
	s.expect(Submitted{1, s.stage("r", 1, s.stage("m", 1))}, "m0@a")
	for _, want := range []string{"m0@a", "m0@a", "m0@a", "job 1 FETCH_FAILED"} {
		s.expect(s.done("m0@a"), "r0@a")
		s.expect(s.cannotRead("r0@a", 0), want)
	}
}

func TestATaskThatKillsItsExecutorsIsGivenUp(t *testing.T) {
	s := newScript(t)
	s.expect(Submitted{1, s.stage("r", 1)}, "")
	for i, want := range append(slices.Repeat([]string{""}, maxLosses-1), "job 1 EXECUTOR_LOST") {
		name := fmt.Sprint("e", i)
		s.expect(Joined{Place{Executor: name, Host: "e"}, 1}, "r0@"+name)
		s.expect(Left{name}, want)
	}
}

func TestDelayScheduling(t *testing.T) {
	s := newScript(t, "b", "a2", "a1")
	r := s.stage("r", 4)
	r.Preferred = func(int, *Inputs) []Place { return []Place{{Executor: "a1"}} }
	s.expect(Submitted{1, r}, "r0@a1")
	s.clock = s.clock.Add(2 * time.Second)
	s.expect(Tick{}, "")
	s.clock = s.clock.Add(time.Second)
	s.expect(Tick{}, "r1@a2")
	s.clock = s.clock.Add(3 * time.Second)
	s.expect(Tick{}, "r2@b")
	if got := fmt.Sprint(s.launched["r0@a1"].Locality, s.launched["r1@a2"].Locality, s.launched["r2@b"].Locality); got != "PROCESS_LOCAL NODE_LOCAL ANY" {
		t.Error(got)
	}
}

func TestSpeculation(t *testing.T) {
	s := newScript(t, "a", "b")
	r := s.stage("r", 2)
	r.Settings, _ = r.Settings.With(conf.Speculation.Name, "true")
	s.expect(Submitted{1, r}, "r0@a, r1@b")
	s.clock = s.clock.Add(time.Second)
	s.expect(s.done("r0@a"), "")
	s.expect(Tick{}, "")
	s.clock = s.clock.Add(3 * time.Second)
	s.expect(Tick{}, "r1@a")
	s.expect(Tick{}, "")
	s.expect(s.done("r1@a"), "kill r1@b, job 1 <nil>")
}

func TestTasksThatShareStateAllRunAgain(t *testing.T) {
	s := newScript(t, "a", "b")
	shared := s.stage("m", 2)
	shared.AllOrNothing = true
	s.expect(Submitted{1, shared}, "m0@a, m1@b")
	first := s.launched["m0@a"].Inputs
	s.expect(s.done("m0@a"), "")
	s.expect(s.failed("m1@b", errors.New("a passing fault")), "m0@a, m1@b")
	if s.launched["m0@a"].Inputs == first {
		t.Error("the attempts would share the program of the earlier ones")
	}
}

func TestAStageThatPassesItsRecordsOnNeverRunsAgain(t *testing.T) {
	s := newScript(t, "a")
	parent := s.stage("m", 1)
	once := s.stage("r", 1, parent)
	once.Once = true
	s.expect(Submitted{1, once}, "m0@a")
	s.expect(s.done("m0@a"), "r0@a")
	// Another job finds the parent lost, and it comes out differently.
	s.expect(Joined{Place{Executor: "b", Host: "b"}, 1}, "")
	s.expect(Unreadable{s.launched["r0@a"].Inputs.Outputs[parent.ID][0].Lost(errors.New("gone"))}, "m0@b")
	s.expect(s.gave("m0@b", 2), "kill r0@a, job 1 FETCH_FAILED")
}
