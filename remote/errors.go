package remote

import (
	"context"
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
	for _, detail := range failure.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetMetadata()["errorClass"] != "" {
			class := info.GetMetadata()["errorClass"]
			return types.ErrorClass(class).Errorf("%s", strings.TrimPrefix(message, "["+class+"] "))
		}
	}
	switch failure.Code() {
	case codes.Unavailable:
		return errUnavailable.Errorf("the Spark Connect server at %s cannot be reached: %s", c.hostPort, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return errDenied.Errorf("the server at %s refuses access; check the token: %s", c.hostPort, message)
	}
	return errOther.Errorf("%s", message)
}
