package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/engine"
	"github.com/flint/flint/remote/internal/wire"
	"github.com/flint/flint/types"
)

// execution is one plan being run, with what has come back so far.
type execution struct {
	*session
	request engine.Request
	report  func(engine.Progress)

	hasBegun, hasResponse bool
	schema                types.Schema
	operators             []*wire.Operator
	// written is the count that a DataFrame's write has Spark observe.
	written int64
}

// errEnough ends a stream whose rows are no longer wanted.
var errEnough = errors.New("no more rows are wanted")

// run executes a plan, and passes on its rows. If it leaves early, it tells the server to stop.
func (e *execution) run(ctx context.Context, plan *wire.Plan) error {
	conn, ctx, err := e.client.connection(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return e.client.named(ctx, err)
	}
	request := &wire.ExecuteRequest{
		Session: e.id, User: e.user, ServerSession: e.serverID, Client: "flint", Operation: uuid.NewString(), Plan: plan,
	}
	// After io.EOF, receiving gives the reason.
	if err := stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) {
		return e.client.named(ctx, err)
	}
	hasEnded := false
	defer func() {
		if !hasEnded {
			cancel()
			e.interrupt(request.Operation)
		}
	}()
	for {
		response := &wire.ExecuteResponse{}
		if err := stream.RecvMsg(response); errors.Is(err, io.EOF) {
			hasEnded = true
			return e.finish(ctx)
		} else if err != nil {
			err = e.client.named(ctx, err)
			// Only an error that Spark has named shows that the work is over.
			_, isNamed := errors.AsType[*types.Error](err)
			hasEnded = isNamed && ctx.Err() == nil && !errors.Is(err, errOther)
			return err
		}
		if err := e.take(ctx, response); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// interrupt stops an operation, which goes on running if only its stream is closed.
func (e *execution) interrupt(operation string) {
	ctx, cancel := parting()
	defer cancel()
	request := &wire.InterruptRequest{Session: e.id, User: e.user, Scope: wire.InterruptRequest_OPERATION, Operation: operation}
	// Until the server has answered, this call may overtake the one that it is to stop.
	for pause := 20 * time.Millisecond; ; pause *= 4 {
		response := &wire.InterruptResponse{}
		err := e.client.call(ctx, "Interrupt", request, response)
		if err != nil || len(response.Interrupted) > 0 || e.hasResponse || pause > time.Second {
			return
		}
		time.Sleep(pause)
	}
}

func (e *execution) take(ctx context.Context, response *wire.ExecuteResponse) error {
	e.hasResponse = true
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
		schema, err := importSchema(response.Schema)
		if err != nil {
			return err
		} else if err := e.begin(ctx, schema); err != nil {
			return err
		}
	}
	if response.Batch == nil || e.request.Yield == nil {
		return nil
	}
	return e.yield(response.Batch.Data)
}

func (e *execution) begin(ctx context.Context, schema types.Schema) error {
	if e.hasBegun, e.schema = true, schema; e.request.Begin == nil {
		return nil
	}
	zone, err := e.zone(ctx)
	if err == nil && !e.request.Begin(schema, zone) {
		return errEnough
	}
	return err
}

// finish gives a statement without a result its empty one.
func (e *execution) finish(ctx context.Context) error {
	if e.hasBegun {
		return nil
	}
	return ignoreEnough(e.begin(ctx, nil))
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
