package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

const (
	// mostUnsent is how many bytes of responses an operation computes ahead of its client.
	mostUnsent = 2 << 20
	// mostKept is how many bytes that were sent, and not released, are kept in case the stream breaks.
	mostKept = 32 << 20
)

var errCancelled = types.ErrorClass("OPERATION_CANCELED").Errorf("the operation was cancelled")

// operation is one run of a plan. It outlives the stream that started it, so that a client whose connection broke can
// attach again, and nothing is run twice.
type operation struct {
	session *session
	id      string
	tags    []string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	// abandonment drops the operation once it has had no stream for a while.
	abandonment *time.Timer

	mu sync.Mutex
	// changed is closed, and replaced, whenever what follows changes.
	changed chan struct{}
	// kept has the responses from the number first on. Those before the number sent have gone to the stream.
	kept        []*wire.ExecuteResponse
	first, sent int
	// stream counts the attachments. Only the latest sends.
	stream   int
	finished bool
	failure  error
}

// start runs work, which must emit its responses, in a new operation.
func (s *session) start(request *wire.ExecuteRequest, work func(*operation) error) (*operation, error) {
	o := &operation{session: s, id: cmp.Or(request.Operation, uuid.NewString()), tags: request.Tags, changed: make(chan struct{})}
	if uuid.Validate(o.id) != nil {
		return nil, types.ErrorClass("INVALID_HANDLE.FORMAT").Errorf("the id of an operation is a UUID")
	}
	if err := s.add(o); err != nil {
		return nil, err
	}
	s.use()
	go func() {
		defer s.leave()
		err := parallel.Protect(func() error { return work(o) })
		if err != nil && o.ctx.Err() != nil {
			err = context.Cause(o.ctx)
		}
		o.change(func() { o.finished, o.failure = true, err })
	}()
	return o, nil
}

func (s *session) add(o *operation) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.operations[o.id] != nil || s.ended.has(o.id) {
		return types.ErrorClass("INVALID_HANDLE.OPERATION_ALREADY_EXISTS").Errorf("the operation %s was started before", o.id)
	}
	if len(s.operations) >= mostOperations {
		return errLimit.Errorf("the session has %d operations open", mostOperations)
	}
	o.ctx, o.cancel = context.WithCancelCause(s.life)
	o.abandonment = time.AfterFunc(s.server.choices.abandoned, o.drop)
	s.operations[o.id] = o
	return nil
}

func (s *session) operation(id string) (*operation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.operations[id]; o != nil {
		return o, nil
	} else if s.ended.has(id) { // told that it is not found, a client would send the plan again
		return nil, types.ErrorClass("INVALID_HANDLE.OPERATION_ABANDONED").Errorf("the operation %s was released, or left unread", id)
	}
	return nil, types.ErrorClass("INVALID_HANDLE.OPERATION_NOT_FOUND").Errorf("there is no operation %s", id)
}

func (s *session) allOperations() []*operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.operations))
}

// drop cancels the operation, and forgets its responses.
func (o *operation) drop() {
	o.cancel(errCancelled)
	o.abandonment.Stop()
	o.session.mu.Lock()
	defer o.session.mu.Unlock()
	delete(o.session.operations, o.id)
	o.session.ended.add(o.id)
}

func (o *operation) change(f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f()
	close(o.changed)
	o.changed = make(chan struct{})
}

// await calls a function, under the mutex, after each change until it reports true.
func (o *operation) await(ctx context.Context, isReady func() bool) error {
	for {
		o.mu.Lock()
		ready, changed := isReady(), o.changed
		o.mu.Unlock()
		if ready {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func sizeOf(responses []*wire.ExecuteResponse) (size int) {
	for _, response := range responses {
		size += len(response.GetBatch().GetData())
	}
	return size
}

// emit adds a response, once the client is not too far behind.
func (o *operation) emit(response *wire.ExecuteResponse) error {
	if err := o.await(o.ctx, func() bool { return sizeOf(o.kept[o.sent-o.first:]) < mostUnsent }); err != nil {
		return err
	}
	o.change(func() { o.add(response) })
	return nil
}

// add is for a caller that holds the mutex.
func (o *operation) add(response *wire.ExecuteResponse) {
	response.Session, response.ServerSession, response.Operation = o.session.key.id, o.session.ownID, o.id
	response.Id = strconv.Itoa(o.first + len(o.kept))
	o.kept = append(o.kept, response)
}

// forget drops the responses before a number, as far as they were sent. The caller holds the mutex.
func (o *operation) forget(before int) {
	if n := min(before, o.sent) - o.first; n > 0 {
		o.kept = slices.Delete(o.kept, 0, n)
		o.first += n
	}
}

// attach sends the responses from a number on, and returns the operation's failure after the last.
func (o *operation) attach(stream grpc.ServerStream, from int) error {
	own := 0
	o.change(func() {
		if from >= o.first && from <= o.first+len(o.kept) {
			o.stream++
			own, o.sent = o.stream, from
			o.abandonment.Stop()
		}
	})
	if own == 0 {
		return types.ErrorClass("INVALID_CURSOR.POSITION_NOT_AVAILABLE").Errorf("the responses that are asked for are no longer kept")
	}
	defer o.change(func() {
		if o.stream == own && o.session.life.Err() == nil {
			o.abandonment.Reset(o.session.server.choices.abandoned)
		}
	})
	for {
		response, err := o.next(stream.Context(), own)
		if response == nil {
			return err
		}
		if err := stream.SendMsg(response); err != nil {
			return err
		}
	}
}

// next returns nil after the last response.
func (o *operation) next(ctx context.Context, stream int) (response *wire.ExecuteResponse, err error) {
	if err := o.await(ctx, func() bool { return o.stream != stream || o.sent < o.first+len(o.kept) || o.finished }); err != nil {
		return nil, err
	}
	o.change(func() {
		switch {
		case o.stream != stream:
			err = types.ErrorClass("INVALID_CURSOR.DISCONNECTED").Errorf("another stream has taken over the operation")
		case o.sent == o.first+len(o.kept):
			err = o.failure
		default:
			for sizeOf(o.kept[:o.sent-o.first]) > mostKept {
				o.forget(o.first + 1)
			}
			response = o.kept[o.sent-o.first]
			o.sent++
		}
	})
	return response, err
}

// after returns the number of the response that follows one with an id, which is empty before the first.
func after(id string) (int, error) {
	number, err := strconv.Atoi(cmp.Or(id, "-1"))
	if err != nil {
		return 0, types.ErrorClass("INVALID_CURSOR.POSITION_NOT_FOUND").Errorf("no response has the id %.40q", id)
	}
	return number + 1, nil
}

func (s *Server) reattach(request *wire.ReattachRequest, stream grpc.ServerStream) error {
	own, err := s.enter(request)
	if err != nil {
		return err
	}
	o, err := own.operation(request.Operation)
	own.leave()
	if err != nil {
		return err
	}
	from, err := after(request.LastResponse)
	if err != nil {
		return err
	}
	return o.attach(stream, from)
}

// releaseOperation succeeds for one that is gone, since clients release late and from other threads.
func (s *Server) releaseOperation(_ context.Context, request *wire.ReleaseExecuteRequest) (*wire.ReleaseExecuteResponse, error) {
	response := &wire.ReleaseExecuteResponse{Session: request.Session}
	own := s.find(request)
	if own == nil {
		return response, nil
	}
	response.ServerSession = own.ownID
	o, _ := own.operation(request.Operation)
	if o == nil {
		return response, nil
	}
	if request.Until == nil {
		o.drop()
		return response, nil
	}
	next, err := after(request.Until.Text)
	o.change(func() { o.forget(next) })
	return response, err
}

func (s *session) interrupt(_ context.Context, request *wire.InterruptRequest) (*wire.InterruptResponse, error) {
	response := &wire.InterruptResponse{Session: s.key.id, ServerSession: s.ownID}
	for _, o := range s.allOperations() {
		isMeant := request.Scope == wire.InterruptRequest_ALL ||
			request.Scope == wire.InterruptRequest_TAG && slices.Contains(o.tags, request.Tag) ||
			request.Scope == wire.InterruptRequest_OPERATION && o.id == request.Operation
		o.change(func() {
			if isMeant && !o.finished && o.ctx.Err() == nil {
				o.cancel(errCancelled)
				response.Interrupted = append(response.Interrupted, o.id)
			}
		})
	}
	return response, nil
}
