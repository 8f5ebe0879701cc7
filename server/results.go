package server

import (
	"cmp"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// responseBytes is about how much of a result goes in one response. A client makes a call for each that it gets.
const responseBytes = 1 << 20

func (t *translator) warn(message string) {
	t.session.server.logger.Warn(message, "session", t.session.key.id)
}

func (t *translator) execute(request engine.Request) error {
	request.Warn = t.warn
	request.Ran = func(plan func() *explain.Node) { t.lastPlan = plan }
	request.Annotated = func(column logical.ColumnID, metadata string) { t.metadata[column] = metadata }
	clear(t.metadata)
	_, err := t.session.engine.Execute(t.ctx, request)
	return err
}

// do runs a statement, and drops any rows.
func (t *translator) do(statement unresolved.Statement) error {
	return t.execute(engine.Request{Statement: statement})
}

// describe returns the columns of a query, which is not run, and its analyzed plan.
func (t *translator) describe(query unresolved.Plan) (schema *wire.Type, analyzed logical.Plan, err error) {
	err = t.execute(engine.Request{
		Statement: &unresolved.Query{Plan: query}, SchemaOnly: true, Analyzed: func(plan logical.Plan) { analyzed = plan },
		Begin: func(types.Schema, *time.Location) bool { return false },
	})
	if err != nil {
		return nil, nil, err
	}
	return t.schemaOf(analyzed), analyzed, nil
}

// table is a whole result.
type table struct {
	schema types.Schema
	rows   *vector.Batch
	zone   *time.Location
}

func newRows(schema types.Schema) *vector.Batch {
	return vector.NewBatch(nil, mapped(schema, func(f types.Field) types.Type { return f.Type }))
}

// collect runs a request, and keeps all its rows or, unless last is negative, that many from its end.
func (t *translator) collect(request engine.Request, last int) (table, error) {
	result := table{rows: newRows(nil)}
	keepLast := func() {
		kept := newRows(result.schema)
		kept.AppendRange(result.rows, result.rows.Len-last, result.rows.Len)
		result.rows = kept
	}
	request.Begin = func(schema types.Schema, zone *time.Location) bool {
		result = table{schema, newRows(schema), zone}
		return true
	}
	request.Yield = func(batch *vector.Batch) bool {
		result.rows.AppendAll(batch)
		if last >= 0 && result.rows.Len > 2*last {
			keepLast()
		}
		return result.rows.Size() <= mostCollectedBytes
	}
	if err := t.execute(request); err != nil {
		return result, err
	}
	if result.rows.Size() > mostCollectedBytes {
		return result, errLimit.Errorf("this result is held whole, so it may have only %d MiB", mostCollectedBytes>>20)
	}
	if last >= 0 && result.rows.Len > last {
		keepLast()
	}
	return result, nil
}

func (t *translator) rowsOf(statement unresolved.Statement) (table, error) {
	return t.collect(engine.Request{Statement: statement}, -1)
}

// collector is a frames.Collector.
func (t *translator) collector(query unresolved.Plan) (types.Schema, *vector.Batch, error) {
	result, err := t.rowsOf(&unresolved.Query{Plan: query})
	return result.schema, result.rows, err
}

// stream emits the schema of a query, and then its rows, in at least one batch.
func (t *translator) stream(query *unresolved.Query) error {
	var schema types.Schema
	var pending *vector.Batch
	var failure error
	isEmpty := true
	flush := func() {
		data, err := arrowio.Encode(schema, pending)
		failure = cmp.Or(failure, err)
		if failure == nil {
			failure = t.emit(&wire.ExecuteResponse{Batch: &wire.ExecuteResponse_Batch{Rows: int64(pending.Len), Data: data}})
		}
		pending = newRows(schema)
		isEmpty = false
	}
	err := t.execute(engine.Request{
		Statement: query,
		Analyzed:  func(plan logical.Plan) { failure = t.emit(&wire.ExecuteResponse{Schema: t.schemaOf(plan)}) },
		Begin: func(columns types.Schema, _ *time.Location) bool {
			schema, pending = columns, newRows(columns)
			return failure == nil
		},
		Yield: func(batch *vector.Batch) bool {
			pending.AppendAll(batch)
			if pending.Size() >= responseBytes || pending.Len >= responseBytes {
				flush()
			}
			return failure == nil
		},
	})
	if cmp.Or(failure, err) == nil && (isEmpty || pending.Len > 0) {
		flush()
	}
	return cmp.Or(failure, err)
}

func mapped[A, B any](list []A, f func(A) B) []B {
	results := make([]B, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}
