package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/flint/flint/adaptive"
	"github.com/flint/flint/engine/profile"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/types"
)

// record is what one statement or job leaves for its profile, which is made only if it is asked for.
type record struct {
	title    string
	timeline *metrics.Timeline
	progress *metrics.Progress
	// runner is nil for an RDD job, and for a statement that failed before it ran.
	runner         *adaptive.Runner
	runs           []planRun
	runnerStart    time.Time
	optimizerInput optimizerInput
	warnings       []string
	// collector is the process's time in the garbage collector: so far at the start, and since then at the end.
	took, collector time.Duration
	err             error
	cancelled       bool

	stopWatching func(Outcome)
}

// beginRecord returns a context whose stages are recorded, and reported to any observer of ctx.
func beginRecord(ctx context.Context, title string, progress *metrics.Progress) (context.Context, *record) {
	r := &record{title: title, timeline: metrics.NewTimeline(), progress: progress, collector: metrics.CollectorTime()}
	r.stopWatching = watch(ctx, r.snapshot)
	return metrics.WithTimeline(Observe(ctx, nil), r.timeline), r
}

// keep makes a record, whose work has ended, the session's last.
func (s *Session) keep(ctx context.Context, r *record, err error) {
	r.cancelled = err != nil && ctx.Err() != nil
	r.took, r.collector, r.err = time.Since(r.timeline.Start), metrics.CollectorTime()-r.collector, err
	page := sync.OnceValue(func() *profile.Page { return r.page(s.Cores) })
	s.lastPage.Store(&page)
}

// recorded does the work of a statement, which becomes the session's last if it runs a plan or fails.
func (st *statement) recorded(ctx context.Context, work func(context.Context) error) error {
	ctx, r := beginRecord(ctx, cmp.Or(st.request.Text, "DataFrame"), st.progress)
	defer func() { r.stopWatching(st.outcome) }()
	evictions := st.tables.Evictions()
	err := st.protect(func() error { return work(ctx) })
	err = redact.Error(err)
	r.timeline.Add(metrics.Evictions, st.tables.Evictions()-evictions)
	r.runner, r.runs, r.runnerStart = st.runner, st.runs, st.runnerStart
	r.optimizerInput, r.warnings = st.optimizerInput, st.warnings
	if r.runner != nil || err != nil && !st.request.SchemaOnly && !st.failedInside {
		st.keep(ctx, r, err)
	}
	return err
}

// EnterJob is Enter for an RDD job, which it records. The caller passes the job's outcome to leave.
func (s *Session) EnterJob(ctx context.Context, name string) (_ context.Context, leave func(error), err error) {
	if s.IsRemote() {
		return nil, nil, ErrRemoteRDD
	}
	ctx, leaveEngine, err := s.Enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	ctx, r := beginRecord(ctx, name, &metrics.Progress{})
	return ctx, func(err error) {
		defer leaveEngine()
		s.keep(ctx, r, err)
		r.stopWatching(Outcome{})
	}, nil
}

// Profile returns the profile of the query or job that ended last.
func (s *Session) Profile() (*profile.Page, error) {
	page := s.lastPage.Load()
	if s.IsRemote() {
		return nil, types.UnsupportedFeature.Errorf("there is no profile of what runs on Spark; see the server's web interface")
	} else if page == nil {
		return nil, types.ErrorClass("NOTHING_TO_PROFILE").Errorf("no query or job has run in this session")
	}
	return (*page)(), nil
}

func (r *record) spilledBytes() int64 {
	return r.progress.SpilledBytes.Load() + r.timeline.Count(metrics.SpilledBytes)
}

func (r *record) page(cores int) *profile.Page {
	run := profile.Run{
		Title: redact.SQL(r.title), Err: r.err, Cancelled: r.cancelled,
		Took: r.took, Collector: r.collector, Cores: cores, Timeline: r.timeline,
		RowsRead: r.progress.RowsScanned.Load(), SpilledBytes: r.spilledBytes(), Warnings: r.warnings,
	}
	if r.runner != nil {
		run.Plans, run.Revisions = plansOf(r.runs), revisionsOf(r.runner)
		run.Rewrites = r.optimizerInput.replay()
		run.PlansBegin = r.runnerStart.Sub(r.timeline.Start)
	}
	return profile.NewPage(run)
}
