package server

import (
	"context"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

type (
	plan = unresolved.Plan
	expr = unresolved.Expr
)

// translator makes plans of the messages of one request. What it cannot translate becomes an unresolved.Invalid, which
// fails the statement. It runs the queries on whose rows a plan's shape depends.
type translator struct {
	ctx     context.Context
	session *session
	// emit is nil in a request that only analyzes.
	emit emitter
	// plans has the relations that were translated, by the client's ids. A column names its DataFrame by that node.
	plans map[int64]plan
	// references has the relations that subqueries may name.
	references map[int64]*wire.Relation
	// declared has the fields of local data, which say what cannot be NULL.
	declared     map[catalog.Source][]*wire.Type_Field
	observations []observation
	// metadata has what aliases say of the columns of the latest statement.
	metadata map[logical.ColumnID]string
	// readsVolatileCache is set by kept rows that are random, which an analyzed plan shows as a plain scan.
	readsVolatileCache bool
	// lastPlan is nil until a plan has run.
	lastPlan func() *explain.Node
}

func (s *session) newTranslator(ctx context.Context) *translator {
	return &translator{
		ctx: ctx, session: s, plans: map[int64]plan{}, references: map[int64]*wire.Relation{}, declared: map[catalog.Source][]*wire.Type_Field{},
		metadata: map[logical.ColumnID]string{},
	}
}

// close frees the rows that were kept for observations.
func (t *translator) close() {
	for _, o := range t.observations {
		t.session.unpersist(o.rows)
	}
}

func failed(err error) *unresolved.Invalid { return &unresolved.Invalid{Err: err} }

func malformed(what string) *unresolved.Invalid {
	return failed(types.ErrorClass("INVALID_PLAN_INPUT").Errorf("the plan has no valid %s", what))
}

func (t *translator) relation(r *wire.Relation) plan {
	if r == nil {
		return malformed("relation")
	}
	if r.Common == nil || r.Common.Id == nil {
		return t.node(r)
	}
	id := r.Common.GetId()
	if known := t.plans[id]; known != nil {
		return known
	}
	t.plans[id] = malformed("relation, but one that is inside itself")
	if cached := t.session.cachedAs(r); cached != nil {
		t.plans[id] = t.fromCache(r, cached)
	} else {
		t.plans[id] = t.node(r)
	}
	return t.plans[id]
}

// origin returns the node of the DataFrame that a column was taken from, or nil if it was taken from none.
func (t *translator) origin(id *int64) plan {
	if id == nil {
		return nil
	}
	if known := t.plans[*id]; known != nil {
		return known
	}
	return &unresolved.Values{} // the analyzer has the words for one that is not in the plan
}

func (t *translator) spelled(text string) string {
	return engine.SpellTypes(text, t.session.engine.Settings())
}

// observation is some aggregates of a relation that are wanted beside a result.
type observation struct {
	name string
	id   int64
	// rows are kept, so that the result and the aggregates are of the same ones.
	rows       *unresolved.Cached
	aggregates []expr
	isSent     bool
}

func (t *translator) observed(r *wire.Relation) plan {
	rows := &unresolved.Cached{Memory: true, Disk: true, Input: t.relation(r.Observe.Input)}
	t.observations = append(t.observations, observation{name: r.Observe.Name, id: r.Common.GetId(), rows: rows, aggregates: t.exprs(r.Observe.Args)})
	return rows
}

// observe emits the observations that have not been sent: all, or only those of the relations that were computed.
func (t *translator) observe(all bool) error {
	for i, o := range t.observations {
		if o.isSent || !all && !t.session.engine.HasKept(o.rows) {
			continue
		}
		t.observations[i].isSent = true
		schema, row, err := t.collector(&unresolved.Select{Items: o.aggregates, GroupBy: unresolved.Keys(), From: o.rows})
		if err != nil {
			return err
		}
		observed := &wire.ExecuteResponse_Observed{Name: o.name, Relation: o.id, Keys: format.Names(schema)}
		for _, column := range row.Columns {
			observed.Values = append(observed.Values, wire.ExportLiteral(column, 0, func(what, _ string) { err = refuse("observing " + what) }))
		}
		if err != nil {
			return err
		}
		if err := t.emit(&wire.ExecuteResponse{Observed: []*wire.ExecuteResponse_Observed{observed}}); err != nil {
			return err
		}
	}
	return nil
}
