package remote

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/flint/flint/internal/wire"
)

const (
	// releaseBytes is how much is received between two calls that let the server drop it.
	releaseBytes = 1 << 20
	// A stream that ends sooner than this with nothing is a fault. Spark ends a quiet one after two minutes.
	minQuietStream = time.Second
)

// operation is the responses to one plan, over as many streams as it takes. The server keeps each until it is released,
// and sends no faster than they are read. It serves one goroutine.
type operation struct {
	session *session
	conn    *grpc.ClientConn
	request *wire.ExecuteRequest
	// ctx ends the stream and the releases.
	ctx    context.Context
	cancel context.CancelFunc

	stream grpc.ClientStream
	// quietSince is when the stream was opened, and zero once it has given a response.
	quietSince time.Time
	retries    retries
	// limit is fewRetries until a stream gives a response or stays open for a while, so a server that is gone fails fast.
	limit int
	// lastResponse is where the next stream starts.
	lastResponse string
	// isSent is set while the server may have the plan, and hasEnded once it is known to be done with it.
	isSent, hasResponse, hasEnded bool

	unreleased int
	// releasable holds the latest response that the server may drop, and released is closed after the last such call.
	releasable chan string
	released   chan struct{}
}

// newOperation sends nothing yet. The caller must call close.
func (s *session) newOperation(ctx context.Context, plan *wire.Plan) (*operation, error) {
	conn, ctx, err := s.client.connection(ctx)
	if err != nil {
		return nil, err
	}
	o := &operation{session: s, conn: conn, limit: fewRetries, releasable: make(chan string, 1), released: make(chan struct{})}
	o.request = &wire.ExecuteRequest{
		Session: s.id, User: s.user, ServerSession: s.serverID, Client: "flint", Operation: uuid.NewString(), Plan: plan,
		Options: []*wire.ExecuteRequest_Option{{Reattach: &wire.ExecuteRequest_Reattach{Reattachable: true}}},
	}
	o.ctx, o.cancel = context.WithCancel(ctx)
	go o.releaseResponses()
	return o, nil
}

// next returns each response once, and then io.EOF.
func (o *operation) next() (*wire.ExecuteResponse, error) {
	for !o.hasEnded {
		response, err := o.receive()
		if err == nil {
			o.note(response)
			return response, nil
		}
		if o.stream != nil && (o.hasResponse || time.Since(o.quietSince) >= minQuietStream) {
			o.limit = manyRetries
		}
		o.stream = nil
		if err := o.resume(err); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

func (o *operation) receive() (*wire.ExecuteResponse, error) {
	if o.stream == nil {
		if err := o.open(); err != nil {
			return nil, err
		}
	}
	response := &wire.ExecuteResponse{}
	return response, o.stream.RecvMsg(response)
}

// open sends the plan or, if the server may have it, asks for the responses after the last.
func (o *operation) open() error {
	method, request := "ExecutePlan", proto.Message(o.request)
	if o.isSent {
		method = "ReattachExecute"
		request = &wire.ReattachRequest{
			Session: o.request.Session, User: o.request.User, ServerSession: o.request.ServerSession,
			Operation: o.request.Operation, LastResponse: o.lastResponse,
		}
	}
	stream, err := o.conn.NewStream(o.ctx, &grpc.StreamDesc{ServerStreams: true}, service+method)
	if err != nil {
		return err
	}
	o.stream = stream
	o.quietSince = time.Now()
	o.isSent = true
	if err := stream.SendMsg(request); !errors.Is(err, io.EOF) { // after io.EOF, receiving gives the reason
		return err
	}
	return nil
}

func (o *operation) note(response *wire.ExecuteResponse) {
	o.hasResponse = true
	o.hasEnded = response.Complete != nil
	o.lastResponse = response.Id
	o.quietSince = time.Time{}
	o.retries = retries{}
	o.unreleased += len(response.GetBatch().GetData())
	if o.unreleased < releaseBytes {
		return
	}
	o.unreleased = 0
	select {
	case <-o.releasable: // this release covers that one
	default:
	}
	o.releasable <- response.Id
}

// resume takes what ended a stream before the result was complete, and returns nil when it is time to open another.
func (o *operation) resume(err error) error {
	class := classOf(status.Convert(err))
	switch {
	case o.hasResponse && o.lastResponse == "" && (errors.Is(err, io.EOF) || class == ""):
		return errProtocol.Errorf("the server's stream ended early, and its responses have no ids to resume it from")
	case errors.Is(err, io.EOF):
		if o.quietSince.IsZero() || time.Since(o.quietSince) >= minQuietStream {
			o.retries = retries{}
			return nil
		} else if o.retries.pause(o.ctx, fewRetries, 0) {
			return nil
		} else if o.ctx.Err() == nil {
			return errProtocol.Errorf("the server ends each stream at once, and never completes the result")
		}
	case (class == errNoOperation || class == errOperationExists) && !o.hasResponse:
		// The session is the same, and would remember the plan if that had arrived. Should the first copy arrive yet, the
		// server runs only one of the two, as they have one id. A session that is lost tells nothing, and is an error.
		o.isSent = class == errOperationExists
		if o.retries.pause(o.ctx, manyRetries, 0) {
			return nil
		}
	case o.retries.after(o.ctx, o.limit, err):
		return nil
	}
	// Only an error that Spark has named shows that the work is over.
	o.hasEnded = class != "" && class != errDisconnected && o.ctx.Err() == nil
	return o.session.client.named(o.ctx, err)
}

func (o *operation) releaseResponses() {
	defer close(o.released)
	for {
		select {
		case <-o.ctx.Done():
			return
		case id := <-o.releasable:
			o.release(o.ctx, &wire.ReleaseExecuteRequest{Until: &wire.Text{Text: id}})
		}
	}
}

// release may fail unseen: a later call covers it, and in the end the server drops what is abandoned.
func (o *operation) release(ctx context.Context, request *wire.ReleaseExecuteRequest) {
	request.Session, request.User, request.Operation = o.request.Session, o.request.User, o.request.Operation
	_ = o.session.client.call(ctx, "ReleaseExecute", request, &wire.Empty{})
}

// close frees the operation on the server, and waits only if that has first to be stopped.
func (o *operation) close() {
	o.cancel()
	<-o.released
	if !o.isSent {
		return
	}
	free := func() {
		ctx, cancel := parting()
		defer cancel()
		if !o.hasEnded {
			o.interrupt(ctx)
		}
		o.release(ctx, &wire.ReleaseExecuteRequest{All: &wire.Empty{}})
	}
	if o.hasEnded {
		o.session.freeing.Go(free)
	} else {
		free()
	}
}

// interrupt stops the operation, which goes on running if only its stream is closed.
func (o *operation) interrupt(ctx context.Context) {
	request := &wire.InterruptRequest{
		Session: o.request.Session, User: o.request.User, Scope: wire.InterruptRequest_OPERATION, Operation: o.request.Operation,
	}
	// Until the server has answered, this call may overtake the one that it is to stop.
	for pause := 20 * time.Millisecond; ; pause *= 4 {
		response := &wire.InterruptResponse{}
		err := o.session.client.call(ctx, "Interrupt", request, response)
		if err != nil || len(response.Interrupted) > 0 || o.hasResponse || pause > time.Second {
			return
		}
		time.Sleep(pause)
	}
}
