package flint

import (
	"context"
	"slices"
	"sync"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/unresolved"
)

// ObserveMetrics returns the rows of df, with aggregates that are computed beside any action on them, or on what is built
// from them. Once its statement has succeeded, and before the action returns, the observer gets the aggregates as one row, read
// as by Rows. The rows are cached while the action runs, so they are computed once, and whole even under a Limit.
func ObserveMetrics[T any](df *DataFrame, observer func(T), metrics ...Column) *DataFrame {
	if observer == nil || len(metrics) == 0 {
		return df.with(invalid("ObserveMetrics needs an observer and at least one aggregate"))
	}
	rows := &unresolved.Cached{Memory: true, Disk: true, Input: df.plan()}
	observed := df.with(rows)
	aggregates := df.session.query(rows).GroupBy().Agg(metrics...)
	measure := func(ctx context.Context) (func(), error) {
		value, err := only[T](ctx, aggregates)
		return func() { observer(value) }, err
	}
	observed.observations = append(slices.Clip(df.observations), &observation{rows: rows, measure: measure})
	return observed
}

// observation is one call of ObserveMetrics.
type observation struct {
	rows *unresolved.Cached
	// measure computes the aggregates, and returns what passes them to the observer.
	measure func(context.Context) (report func(), err error)

	mu sync.Mutex
	// actions counts those that are running, which share the cached rows.
	actions int
}

func (o *observation) enter() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.actions++
}

// leave frees the rows after the last action, however that ended.
func (o *observation) leave(ctx context.Context, s *Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.actions--
	if o.actions > 0 {
		return
	}
	ctx = engine.Observe(context.WithoutCancel(ctx), nil)
	// It fails only with the session, whose end frees the rows too.
	_, _ = s.local.Execute(ctx, engine.Request{Statement: &unresolved.Unpersist{Node: o.rows}})
	o.rows.Dropped.Store(false) // the next action keeps them again
}

// runObserved measures before it runs the request, since a write may change what the rows are read from.
func (df *DataFrame) runObserved(ctx context.Context, request engine.Request) (Result, error) {
	for _, o := range df.observations {
		o.enter()
		defer o.leave(ctx, df.session)
	}
	var reports []func()
	for _, o := range df.observations {
		report, err := o.measure(ctx)
		if err != nil {
			return Result{}, err
		}
		reports = append(reports, report)
	}
	result, err := df.execute(ctx, request)
	if err != nil {
		return result, err
	}
	for _, report := range reports {
		report()
	}
	return result, nil
}

// observing adds to a new DataFrame the observations of its second input.
func (df *DataFrame) observing(other *DataFrame) *DataFrame {
	if other == nil || other.session != df.session {
		return df
	}
	for _, o := range other.observations {
		if !slices.Contains(df.observations, o) {
			df.observations = append(slices.Clip(df.observations), o)
		}
	}
	return df
}
