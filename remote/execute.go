package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

// execution is one plan being run, with what has come back so far.
type execution struct {
	*session
	request engine.Request
	report  func(engine.Progress)

	hasBegun  bool
	schema    types.Schema
	operators []*wire.Operator
	// written is the count that a DataFrame's write has Spark observe, or that a Delta table gives.
	written int64
}

// errEnough ends a stream whose rows are no longer wanted.
var errEnough = errors.New("no more rows are wanted")

// run executes a plan, and passes on its rows. If it leaves early, it tells the server to stop.
func (e *execution) run(ctx context.Context, plan *wire.Plan) error {
	operation, err := e.newOperation(ctx, plan)
	if err != nil {
		return err
	}
	defer operation.close()
	for {
		response, err := operation.next()
		if errors.Is(err, io.EOF) {
			e.finish()
			return nil
		} else if err != nil {
			return err
		}
		if err := e.take(ctx, response); err != nil {
			return ignoreEnough(err)
		}
	}
}

func (e *execution) take(ctx context.Context, response *wire.ExecuteResponse) error {
	if stages := response.GetProgress().GetStages(); len(stages) > 0 {
		latest := stages[0]
		for _, stage := range stages {
			if stage.Id > latest.Id {
				latest = stage
			}
		}
		e.report(engine.Progress{Stage: "stage " + strconv.FormatInt(latest.Id, 10), Tasks: int(latest.Tasks), TasksDone: int(latest.TasksDone)})
	}
	e.operators = append(e.operators, response.GetMetrics().GetOperators()...)
	for _, observed := range response.Observed {
		for _, count := range observed.Values {
			e.written = count.GetBigInt()
		}
	}
	if response.Schema != nil && !e.hasBegun && (e.request.Begin != nil || e.request.Yield != nil) {
		schema, err := wire.ImportSchema(response.Schema)
		if err != nil {
			return err
		} else if err := e.beginPatiently(ctx, schema); err != nil {
			return err
		}
	}
	if response.Batch == nil || e.request.Yield == nil {
		return nil
	}
	return e.yield(response.Batch.Data)
}

func (e *execution) begin(ctx context.Context, schema types.Schema) error {
	e.hasBegun, e.schema = true, schema
	if e.request.Begin == nil {
		return nil
	}
	zone, err := e.zone(ctx)
	if err == nil && !e.request.Begin(schema, zone) {
		return errEnough
	}
	return err
}

// beginPatiently waits for a server that cannot be reached as long as the stream of its running statement would.
func (e *execution) beginPatiently(ctx context.Context, schema types.Schema) error {
	var tries retries
	for {
		err := e.begin(ctx, schema)
		if !errors.Is(err, errUnavailable) {
			return err
		} else if !tries.pause(ctx, manyRetries, 0) {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

// finish gives a statement without a result its empty one. That needs no zone, so no call can fail a write that is done.
func (e *execution) finish() {
	if !e.hasBegun && e.request.Begin != nil {
		e.request.Begin(nil, time.UTC)
	}
	e.hasBegun = true
}

func ignoreEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// yield passes on the batches of a whole Arrow stream.
func (e *execution) yield(stream []byte) error {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return errProtocol.Errorf("the server's rows are not Arrow: %w", err)
	}
	defer reader.Release()
	if !e.hasBegun || reader.Schema().NumFields() != len(e.schema) {
		return errProtocol.Errorf("the server's rows lack the columns that it announced")
	}
	for reader.Next() {
		batch, err := arrowio.Import(reader.RecordBatch(), e.schema)
		if err != nil {
			return err
		} else if batch.Len > 0 && !e.request.Yield(batch) {
			return errEnough
		}
	}
	if err := reader.Err(); err != nil {
		return errProtocol.Errorf("the server's rows are not Arrow: %w", err)
	}
	return nil
}
