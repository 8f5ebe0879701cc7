package metrics

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// ModelCores is the machine for which a speed-up is worked out.
const ModelCores = 16

// Parallelism is a model of how a run would go on more cores. It knows nothing of memory bandwidth, of caches, or of the
// work that each further task adds.
type Parallelism struct {
	// Work is the time of all tasks, and of all that ran while no task did. Chain is as much of that as no number of cores
	// would shorten: the latter, and the longest task of each stage.
	Work, Chain time.Duration
	// SpeedUp is how many times as fast ModelCores would be as one.
	SpeedUp float64
}

// phase is some tasks that may run in any order.
type phase struct {
	begin, end time.Duration
	// longest is that of the partitions, and last that of the steps that follow all of them.
	work, longest, last time.Duration
}

func (p *phase) add(begin, end time.Duration, isLast bool) {
	if p.work == 0 || begin < p.begin {
		p.begin = begin
	}
	p.end = max(p.end, end)
	p.work += end - begin
	if isLast {
		p.last = max(p.last, end-begin)
	} else {
		p.longest = max(p.longest, end-begin)
	}
}

// BeginShared records that some work starts which a stage's tasks share, such as the build of a table. The result runs
// one of its pieces, and may be called for several at once.
func BeginShared(ctx context.Context) func(piece func() error) error {
	t := TimelineOf(ctx)
	if t == nil {
		return func(piece func() error) error { return piece() }
	}
	p := t.newPhase()
	return func(piece func() error) error {
		begin := time.Since(t.Start)
		err := piece()
		t.mu.Lock()
		defer t.mu.Unlock()
		p.add(begin, time.Since(t.Start), false)
		return err
	}
}

func (t *Timeline) newPhase() *phase {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := &phase{}
	if len(t.shared) < maxTasks {
		t.shared = append(t.shared, p)
	}
	return p
}

// Parallelism models a run that took so long.
func (t *Timeline) Parallelism(took time.Duration) Parallelism {
	t.mu.Lock()
	defer t.mu.Unlock()
	var phases []phase
	for _, s := range t.stages {
		phases = append(phases, s.phase)
	}
	for _, p := range t.shared {
		phases = append(phases, *p)
	}
	return model(slices.DeleteFunc(phases, func(p phase) bool { return p.work == 0 }), took)
}

// model takes phases that overlapped to be independent, and any others to wait for each other.
func model(phases []phase, took time.Duration) Parallelism {
	slices.SortFunc(phases, func(a, b phase) int { return cmp.Compare(a.begin, b.begin) })
	var all Parallelism
	var onMany, covered time.Duration
	for len(phases) > 0 {
		begin, end := phases[0].begin, phases[0].end
		var work, chain time.Duration
		for ; len(phases) > 0 && phases[0].begin <= end; phases = phases[1:] {
			end = max(end, phases[0].end)
			work += phases[0].work
			chain = max(chain, phases[0].longest+phases[0].last)
		}
		covered += end - begin
		all.Work += work
		all.Chain += chain
		onMany += max(work/ModelCores, chain)
	}
	alone := max(took-covered, 0)
	all.Work += alone
	all.Chain += alone
	all.SpeedUp = float64(max(all.Work, 1)) / float64(max(onMany+alone, 1))
	return all
}
