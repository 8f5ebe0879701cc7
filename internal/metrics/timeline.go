package metrics

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A timeline keeps this many stages and tasks, and only counts the rest, so that a long job takes bounded memory.
const (
	maxStages = 2_000
	maxTasks  = 20_000
)

// Timeline records the stages and tasks of one statement or job. It is safe for concurrent use. The methods of a nil
// Timeline, and of the nil Stage that it gives, do nothing.
type Timeline struct {
	Start time.Time

	counts  [counterCount]atomic.Int64
	mu      sync.Mutex
	stages  []*Stage
	latest  *Stage
	started int
	tasks   []Task
	shared  []*phase
	builds  []Build
	// taskTime is that of all tasks and builds, kept or not.
	taskTime time.Duration
	// failed is the task that failed last, and failedIn its stage. They are kept whatever the limits.
	failed   Task
	failedIn *Stage
}

// Counter names something that a timeline counts.
type Counter int

// The counters. The last two are kept by the timeline itself.
const (
	CacheHits Counter = iota
	CacheMisses
	Evictions
	SpilledBytes
	Retries
	TasksEnded
	counterCount
)

// Task is one attempt at one partition of a stage.
type Task struct {
	// Partition is negative for what a sink does after its last partition. Attempt is 0 for the first.
	Partition, Attempt int
	// Executor is empty within the driver's process. Locality is Spark's word, such as PROCESS_LOCAL, or empty.
	Executor, Locality string

	// The timeline fills in the rest. Stage is the stage's Number, and the times count from the timeline's Start.
	Stage      int
	Begin, End time.Duration
	Failure    string
	// Stopped is set if the task was told to stop, which is no failure of its own.
	Stopped bool
}

// Build is the making of a join's table, which the tasks of a stage wait for and then share.
type Build struct {
	Begin, End time.Duration
	// Work is its time, summed over the cores that took part.
	Work time.Duration
}

// StageRecord is what is known of a stage.
type StageRecord struct {
	// Number counts from 1, in the order in which stages began.
	Number           int
	Name             string
	Partitions, Done int
	// End is 0 while the stage runs.
	Begin, End time.Duration
	// ShuffleBytes has the size of each partition that the stage wrote, if that was reported.
	ShuffleBytes []int64
}

// StageName is the name of a stage that is known by a number.
func StageName(number int) string { return "stage " + strconv.Itoa(number) }

// Stage takes the events of one stage.
type Stage struct {
	timeline *Timeline
	record   StageRecord
	phase    phase
}

// NewTimeline returns a timeline that starts now.
func NewTimeline() *Timeline { return &Timeline{Start: time.Now()} }

type timelineKey struct{}

// WithTimeline returns a context whose jobs are recorded.
func WithTimeline(ctx context.Context, t *Timeline) context.Context {
	return context.WithValue(ctx, timelineKey{}, t)
}

// TimelineOf returns the timeline of a context, or nil.
func TimelineOf(ctx context.Context) *Timeline {
	t, _ := ctx.Value(timelineKey{}).(*Timeline)
	return t
}

// Add adds to a counter.
func (t *Timeline) Add(c Counter, n int64) {
	if t != nil {
		t.counts[c].Add(n)
	}
}

// Count returns a counter.
func (t *Timeline) Count(c Counter) int64 { return t.counts[c].Load() }

// BeginStage records in a context's timeline that a stage starts, which has some partitions to compute. Its name may
// be empty.
func BeginStage(ctx context.Context, name string, partitions int) *Stage {
	t := TimelineOf(ctx)
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started++
	name = cmp.Or(name, StageName(t.started))
	t.latest = &Stage{timeline: t, record: StageRecord{Number: t.started, Name: name, Partitions: partitions, Begin: time.Since(t.Start)}}
	if len(t.stages) < maxStages {
		t.stages = append(t.stages, t.latest)
	}
	return t.latest
}

func (s *Stage) update(change func(*StageRecord)) {
	if s != nil {
		s.timeline.mu.Lock()
		defer s.timeline.mu.Unlock()
		change(&s.record)
	}
}

// End records that the stage is over, however it ended.
func (s *Stage) End() { s.update(func(r *StageRecord) { r.End = time.Since(s.timeline.Start) }) }

// SetPartitions records how many partitions the stage has, once that is known.
func (s *Stage) SetPartitions(n int) { s.update(func(r *StageRecord) { r.Partitions = n }) }

// Wrote records the bytes in each partition of the shuffle that the stage wrote, and keeps the slice.
func (s *Stage) Wrote(bytes []int64) { s.update(func(r *StageRecord) { r.ShuffleBytes = bytes }) }

// BeginTask records that an attempt starts. The caller calls end with its outcome.
func (s *Stage) BeginTask(task Task) (end func(error)) {
	if s == nil {
		return func(error) {}
	}
	task.Begin = s.begin(task)
	return func(err error) { s.end(task, err) }
}

// RunTask records an attempt that f makes, and returns its time. The stage may be nil.
func (s *Stage) RunTask(task Task, f func() error) (time.Duration, error) {
	if s == nil {
		start := time.Now()
		err := f()
		return time.Since(start), err
	}
	task.Begin = s.begin(task)
	err := f()
	return s.end(task, err), err
}

func (s *Stage) begin(task Task) time.Duration {
	if task.Attempt > 0 && task.Partition >= 0 {
		s.timeline.Add(Retries, 1)
	}
	return time.Since(s.timeline.Start)
}

func (s *Stage) end(task Task, err error) time.Duration {
	t := s.timeline
	t.Add(TasksEnded, 1)
	s.update(func(r *StageRecord) {
		task.Stage = r.Number
		task.End = time.Since(t.Start)
		t.taskTime += task.End - task.Begin
		s.phase.add(task.Begin, task.End, task.Partition < 0)
		switch {
		case errors.Is(err, context.Canceled):
			task.Stopped = true
		case err != nil:
			task.Failure = err.Error()
			t.failed, t.failedIn = task, s
		case task.Partition >= 0:
			r.Done = min(r.Done+1, r.Partitions)
		}
		if len(t.tasks) < maxTasks && r.Number <= maxStages {
			t.tasks = append(t.tasks, task)
		}
	})
	return task.End - task.Begin
}

// AddBuild records a build that ends now.
func (t *Timeline) AddBuild(start time.Time, work time.Duration) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taskTime += work
	if len(t.builds) < maxStages {
		t.builds = append(t.builds, Build{Begin: start.Sub(t.Start), End: time.Since(t.Start), Work: work})
	}
}

// Builds returns those that were kept.
func (t *Timeline) Builds() []Build {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.builds)
}

// TaskTime returns the time of all tasks and builds that have ended.
func (t *Timeline) TaskTime() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.taskTime
}

// Latest returns the stage that began last. Its Number is 0 if there is none.
func (t *Timeline) Latest() StageRecord {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest == nil {
		return StageRecord{}
	}
	return t.latest.record
}

// Records returns the stages that were kept, and their tasks that have ended. The task that failed last is always
// among them, with its stage. A task's Stage is a position in those stages, counted from 1.
func (t *Timeline) Records() (stages []StageRecord, tasks []Task) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.stages {
		stages = append(stages, s.record)
	}
	tasks = slices.Clone(t.tasks)
	if failed := t.failed; t.failedIn != nil && !slices.Contains(tasks, failed) {
		if failed.Stage > len(stages) {
			stages = append(stages, t.failedIn.record)
			failed.Stage = len(stages)
		}
		tasks = append(tasks, failed)
	}
	return stages, tasks
}
