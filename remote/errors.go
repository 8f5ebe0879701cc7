package remote

import (
	"context"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/types"
)

// The classes of the failures that Spark has not named.
const (
	errUnavailable types.ErrorClass = "REMOTE_ERROR.UNAVAILABLE"
	errDenied      types.ErrorClass = "REMOTE_ERROR.ACCESS_DENIED"
	errProtocol    types.ErrorClass = "REMOTE_ERROR.INVALID_RESPONSE"
	errOther       types.ErrorClass = "REMOTE_ERROR"
)

// Spark's classes for the state of an operation.
const (
	errDisconnected    types.ErrorClass = "INVALID_CURSOR.DISCONNECTED"
	errNoOperation     types.ErrorClass = "INVALID_HANDLE.OPERATION_NOT_FOUND"
	errOperationExists types.ErrorClass = "INVALID_HANDLE.OPERATION_ALREADY_EXISTS"
)

var leadingClass = regexp.MustCompile(`^\s*\[([A-Z][A-Z0-9_]+(?:\.[A-Z0-9_]+)*)\] `)

// classOf returns the class that Spark gave a failure, if any. Where the parameters are long, Spark leaves the class out
// of the details, and only the message has it.
func classOf(failure *status.Status) types.ErrorClass {
	for _, detail := range failure.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetMetadata()["errorClass"] != "" {
			return types.ErrorClass(info.GetMetadata()["errorClass"])
		}
	}
	if match := leadingClass.FindStringSubmatch(failure.Message()); match != nil && failure.Code() == codes.Internal {
		return types.ErrorClass(match[1])
	}
	return ""
}

// named gives the error of a call the class that Spark gave it, or else one for its gRPC code.
func (c *client) named(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	failure := status.Convert(err)
	if _, hasDeadline := ctx.Deadline(); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if hasDeadline && failure.Code() == codes.DeadlineExceeded {
		// The server saw the deadline pass first.
		return context.DeadlineExceeded
	}
	message := strings.TrimSpace(failure.Message())
	if class := classOf(failure); class != "" {
		return class.Errorf("%s", strings.TrimPrefix(message, "["+string(class)+"] "))
	}
	switch failure.Code() {
	case codes.Unavailable:
		return errUnavailable.Errorf("the Spark Connect server at %s cannot be reached: %s", c.hostPort, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return errDenied.Errorf("the server at %s refuses access; check the token: %s", c.hostPort, message)
	}
	return errOther.Errorf("%s", message)
}
