package adaptive

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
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
	form  *form
	stage *physical.Stage
}

// reuseOrRun adds to stages one with the rows of each exchange. Those that have to run do so side by side.
func (r *Runner) reuseOrRun(ctx context.Context, exchanges []*physical.Exchange, stages map[physical.StageID]*physical.Stage) error {
	var fresh, repeats []*physical.Exchange
	var forms []*form
	for _, exchange := range exchanges {
		var own *form
		if conf.ExchangeReuse.Get(r.settings()) && physical.IsDeterministic(exchange) {
			own = formOf(exchange)
		}
		isEqual := own.equals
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
			forms = append(forms, own)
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

// form is what stages are compared by. Most differ in their outline, which is far cheaper than the whole.
type form struct {
	outline uint64
	whole   func() logical.Plan
}

func formOf(exchange *physical.Exchange) *form {
	f := &form{whole: sync.OnceValue(func() logical.Plan { return canonical(exchange) })}
	logical.Walk(exchange, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *physical.Stage:
			f.outline = vector.Mix(f.outline, uint64(n.ID))
		case *physical.Scan:
			f.outline = vector.Mix(f.outline, xxh3.HashString(n.Source.Identity()))
		default:
			f.outline++
		}
		return true
	})
	return f
}

// equals is false for nil, which is that of a stage that may not be reused.
func (f *form) equals(other *form) bool {
	return f != nil && other != nil && f.outline == other.outline && reflect.DeepEqual(f.whole(), other.whole())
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
			c.PlannedTable = 0
			return &c
		case *physical.Scan:
			c := *n
			c.Source = sourceIdentity{identity: n.Source.Identity()}
			return &c
		}
		return p
	})
}
