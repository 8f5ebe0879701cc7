package adaptive

import (
	"context"
	"reflect"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

const (
	// maxReusable is how many of the latest stages a new one is compared with.
	maxReusable = 64
	// A stage that is at most keptBytes stays after it is read, in case an equal one follows; up to maxKept do.
	keptBytes = 128 << 10
	maxKept   = 32
)

type reusableStage struct {
	form  logical.Plan
	stage *physical.Stage
}

// reuseOrRun adds to stages one with the rows of each exchange. Those that have to run do so side by side.
func (r *Runner) reuseOrRun(ctx context.Context, exchanges []*physical.Exchange, stages map[physical.StageID]*physical.Stage) error {
	var fresh, repeats []*physical.Exchange
	var forms []logical.Plan
	for _, exchange := range exchanges {
		var form logical.Plan
		if conf.ExchangeReuse.Get(r.settings()) && physical.IsDeterministic(exchange) {
			form = canonical(exchange)
		}
		isEqual := func(other logical.Plan) bool { return form != nil && reflect.DeepEqual(other, form) }
		if at := slices.IndexFunc(r.reusable, func(s reusableStage) bool { return isEqual(s.form) }); at >= 0 {
			again := *r.reusable[at].stage
			again.Layout = exchange.Layout
			again.Columns = exchange.Output()
			again.Reused = true
			stages[exchange.ID] = &again
		} else if slices.ContainsFunc(forms, isEqual) {
			repeats = append(repeats, exchange)
		} else {
			fresh = append(fresh, logical.MapInputs(exchange, r.arrangeReads).(*physical.Exchange))
			forms = append(forms, form)
		}
	}
	started, err := r.start(ctx, fresh...)
	for i, stage := range started {
		stages[stage.ID] = stage
		if forms[i] == nil {
			continue
		}
		r.reusable = append(r.reusable[max(len(r.reusable)-maxReusable, 0):], reusableStage{forms[i], stage})
		if stage.Sizes.Bytes <= keptBytes && len(r.pinned) < maxKept {
			r.pinned[stage.ID] = true
		}
	}
	if err != nil || len(repeats) == 0 {
		return err
	}
	return r.reuseOrRun(ctx, repeats, stages)
}

// sourceIdentity stands for a source in a comparison.
type sourceIdentity struct {
	catalog.Source
	identity string
}

// canonical returns a form of a stage's plan, for comparison only, without what differs between equal ones.
func canonical(exchange *physical.Exchange) logical.Plan {
	ids := map[logical.ColumnID]logical.ColumnID{}
	renumbered := logical.MapColumns(exchange, func(c logical.Column) logical.Column {
		if ids[c.ID] == 0 {
			ids[c.ID] = logical.ColumnID(len(ids) + 1)
		}
		c.ID = ids[c.ID]
		return c
	})
	return logical.TransformUp(renumbered, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *physical.Exchange:
			return &physical.Exchange{Layout: n.Layout, Input: n.Input}
		case *physical.Stage:
			return &physical.Stage{ID: n.ID, Columns: n.Columns}
		case *physical.FinalAggregate: // its input says what the calls are
			return &physical.FinalAggregate{KeyCount: n.KeyCount, Columns: n.Columns, Input: n.Input}
		case *physical.Join:
			c := *n
			c.Reason = ""
			return &c
		case *physical.Scan:
			c := *n
			c.Source = sourceIdentity{identity: n.Source.Identity()}
			return &c
		}
		return p
	})
}
