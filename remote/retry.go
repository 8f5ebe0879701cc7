package remote

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// How often a call is tried again. The many retries, which are PySpark's and last over ten minutes, are for a statement
// that the server seems to be running. The few last about a second.
const (
	manyRetries = 15
	fewRetries  = 3
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = time.Minute
	// maxAskedPause bounds the pause that a server can ask for.
	maxAskedPause = 10 * time.Minute
	// Pauses above jitterFrom get up to maxJitter more, so that clients do not come back all at once.
	jitterFrom = 2 * time.Second
	maxJitter  = 500 * time.Millisecond
)

// retries counts the failures of a call since it last made progress.
type retries struct{ failures int }

// pause waits before another try, for at least a time. It reports false if the limit is reached or the context ends.
func (r *retries) pause(ctx context.Context, limit int, least time.Duration) bool {
	if r.failures >= limit {
		return false
	}
	pause := max(min(firstPause<<(2*r.failures), maxPause), min(least, maxAskedPause))
	if pause > jitterFrom {
		pause += rand.N(maxJitter)
	}
	r.failures++
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// after is pause after a gRPC error, and reports false at once unless that may pass.
func (r *retries) after(ctx context.Context, limit int, err error) bool {
	failure := status.Convert(err)
	for _, detail := range failure.Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return r.pause(ctx, limit, info.GetRetryDelay().AsDuration())
		}
	}
	mayPass := failure.Code() == codes.Unavailable || classOf(failure) == errDisconnected
	return mayPass && r.pause(ctx, limit, 0)
}
