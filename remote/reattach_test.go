package remote_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/remote"
	"github.com/flint/flint/types"
)

var errBroken = status.Error(codes.Unavailable, "the connection broke")

func sparkError(class string) error { return status.Error(codes.Internal, "["+class+"] as Spark says") }

// numbered returns a whole result of one column: its schema, a batch for each number with so many copies of it, and its
// end. The id of a response is its index.
func numbered(t *testing.T, batches, copies int) []*wire.ExecuteResponse {
	schema := &wire.Type{Struct: &wire.Type_Struct{Fields: []*wire.Type_Field{{Name: "n", Type: &wire.Type{BigInt: &wire.Empty{}}}}}}
	responses := []*wire.ExecuteResponse{{Schema: schema}}
	columns := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	for n := range int64(batches) {
		values := array.NewInt64Builder(memory.DefaultAllocator)
		values.AppendValues(slices.Repeat([]int64{n}, copies), nil)
		var data bytes.Buffer
		writer := ipc.NewWriter(&data, ipc.WithSchema(columns))
		check(t, writer.Write(array.NewRecordBatch(columns, []arrow.Array{values.NewArray()}, int64(copies))))
		check(t, writer.Close())
		responses = append(responses, &wire.ExecuteResponse{Batch: &wire.ExecuteResponse_Batch{Data: data.Bytes()}})
	}
	responses = append(responses, &wire.ExecuteResponse{Complete: &wire.Empty{}})
	for i, response := range responses {
		response.Id = strconv.Itoa(i)
	}
	return responses
}

func TestStreamsAreResumed(t *testing.T) {
	askingToRetry, err := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{})
	check(t, err)
	for _, ending := range []error{nil, errBroken, sparkError("INVALID_CURSOR.DISCONNECTED"), askingToRetry.Err()} {
		responses := numbered(t, 3, 1)
		m := &mock{
			execute: func(stream grpc.ServerStream) error {
				_ = stream.SendMsg(responses[0])
				return ending
			},
			reattach: func(stream grpc.ServerStream, last string) error {
				at, _ := strconv.Atoi(last)
				_ = stream.SendMsg(responses[at+1])
				return ending
			},
		}
		m.start(t)
		s := open(t, remote.Connect(m.address))
		wantRows(t, s.SQL("SELECT n"), "[[0] [1] [2]]")
		check(t, s.Close())
		want := "Config ExecutePlan Config " + strings.Repeat("ReattachExecute ", 4) + "ReleaseExecute ReleaseSession"
		if m.calls() != want || !m.plans[0].Options[0].Reattach.Reattachable {
			t.Errorf("with streams that end in %v, the calls are %s, for %v", ending, m.calls(), m.plans)
		}
	}
}

func TestAPlanIsSentAgainOnlyIfItNeverArrived(t *testing.T) {
	for _, c := range []struct {
		answer       string
		hasResponded bool
		sent         int
	}{
		{"INVALID_HANDLE.OPERATION_NOT_FOUND", false, 2},
		{"INVALID_HANDLE.OPERATION_NOT_FOUND", true, 1},
		{"INVALID_HANDLE.OPERATION_ABANDONED", false, 1},
		{"INVALID_HANDLE.SESSION_NOT_FOUND", false, 1},
		{"INVALID_HANDLE.SESSION_CHANGED", false, 1},
	} {
		m := &mock{reattach: func(grpc.ServerStream, string) error { return sparkError(c.answer) }}
		m.execute = func(stream grpc.ServerStream) error {
			if len(m.operations()) > 1 {
				return stream.SendMsg(complete)
			} else if c.hasResponded {
				_ = stream.SendMsg(&wire.ExecuteResponse{Id: "first"})
			}
			return errBroken
		}
		m.start(t)
		_, err := open(t, remote.Connect(m.address)).Exec(t.Context(), "INSERT INTO t VALUES (1)")
		if c.sent == 1 {
			wantClass(t, err, types.ErrorClass(c.answer), "")
		} else {
			check(t, err)
		}
		if sent := m.operations(); len(sent) != c.sent || sent[0] != sent[len(sent)-1] {
			t.Errorf("%+v: the server got the operations %v", c, sent)
		}
	}
}

func TestAPlanThatArrivesLateIsJoined(t *testing.T) {
	m := &mock{}
	m.execute = func(grpc.ServerStream) error {
		if len(m.operations()) == 1 {
			return errBroken
		}
		return sparkError("INVALID_HANDLE.OPERATION_ALREADY_EXISTS")
	}
	m.reattach = func(stream grpc.ServerStream, _ string) error {
		if len(m.operations()) == 1 {
			return sparkError("INVALID_HANDLE.OPERATION_NOT_FOUND")
		}
		return stream.SendMsg(complete)
	}
	m.start(t)
	check(t, tryOnce(t, m.address))
}

// The server sends each batch only when the one before is released, so a client that released none would wait for good.
func TestResponsesAreReleasedAsTheyAreRead(t *testing.T) {
	const batches, copies = 3, 1 << 17
	responses, released := numbered(t, batches, copies), make(chan string, batches)
	var isFreed atomic.Bool
	m := &mock{release: func(request *wire.ReleaseExecuteRequest) {
		if request.All != nil {
			isFreed.Store(true)
		} else {
			released <- request.Until.Text
		}
	}}
	m.execute = func(stream grpc.ServerStream) error {
		for _, response := range responses {
			if err := stream.SendMsg(response); err != nil {
				return err
			} else if response.Batch != nil && <-released != response.Id {
				return errors.New("another response was released")
			}
		}
		return nil
	}
	m.start(t)
	s := open(t, remote.Connect(m.address))
	rows, err := flint.Collect[int64](t.Context(), s.SQL("SELECT n"))
	check(t, errors.Join(err, s.Close()))
	if len(rows) != batches*copies || !isFreed.Load() {
		t.Errorf("%d rows came, after the calls %s", len(rows), m.calls())
	}
}

func TestRetriesEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	broken := &mock{
		execute:  func(grpc.ServerStream) error { return errBroken },
		reattach: func(grpc.ServerStream, string) error { cancel(); return errBroken },
	}
	broken.start(t)
	if _, err := open(t, remote.Connect(broken.address)).Exec(ctx, "SELECT 1"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	mute := &mock{execute: func(grpc.ServerStream) error { return nil }, reattach: func(grpc.ServerStream, string) error { return nil }}
	mute.start(t)
	wantClass(t, tryOnce(t, mute.address), "REMOTE_ERROR.INVALID_RESPONSE", "never completes")
	nameless := &mock{execute: func(stream grpc.ServerStream) error { return stream.SendMsg(&wire.ExecuteResponse{}) }}
	nameless.start(t)
	wantClass(t, tryOnce(t, nameless.address), "REMOTE_ERROR.INVALID_RESPONSE", "no ids")
}

func TestClassIsFoundInTheMessage(t *testing.T) {
	for message, want := range map[string]string{
		"[CAST_INVALID_INPUT] The value":     "[CAST_INVALID_INPUT] The value",
		"\n[UNRESOLVED_COLUMN.WITH_X] A [B]": "[UNRESOLVED_COLUMN.WITH_X] A [B]",
		"[1, 2] is not [A_CLASS] here":       "[REMOTE_ERROR] [1, 2] is not [A_CLASS] here",
	} {
		m := &mock{execute: func(grpc.ServerStream) error { return status.Error(codes.Internal, message) }}
		m.start(t)
		if err := tryOnce(t, m.address); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
