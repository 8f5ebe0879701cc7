package remote

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/flint/flint/engine"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// maxResponse is four times what a server puts in one batch by default, and a single row may be larger than that.
	maxResponse = 512 << 20
	// partingTime bounds the calls that clean up, so that a server that is gone cannot hold up a cancellation or Close.
	partingTime = 3 * time.Second
)

// reconnecting keeps up with the retries of calls, which fail at once while gRPC waits to connect again.
var reconnecting = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 10 * time.Second},
	MinConnectTimeout: 20 * time.Second,
}

// client is the connection that a session shares with its children.
type client struct {
	*endpoint
	// hasAnswered is set once a call has succeeded. Until then a failure is most likely a wrong address, and final.
	hasAnswered atomic.Bool

	mu       sync.Mutex
	conn     *grpc.ClientConn
	sessions map[*session]bool
	closed   bool
}

func newClient(to *endpoint) *client { return &client{endpoint: to, sessions: map[*session]bool{}} }

// connection returns the connection, and the context for a call on it.
func (c *client) connection(ctx context.Context) (_ *grpc.ClientConn, _ context.Context, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, ctx, engine.ErrClosed
	}
	if c.conn == nil {
		transport := insecure.NewCredentials()
		if c.tls != nil {
			transport = credentials.NewTLS(c.tls)
		}
		c.conn, err = grpc.NewClient("dns:///"+c.hostPort, grpc.WithTransportCredentials(transport), grpc.WithUserAgent("flint"),
			grpc.WithConnectParams(reconnecting), grpc.WithDisableServiceConfig(),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponse)))
	}
	// This drops any metadata that the caller's own gRPC code left in the context.
	return c.conn, metadata.NewOutgoingContext(ctx, c.headers), err
}

// call makes a call that has one response, and that does no harm if it is repeated.
func (c *client) call(ctx context.Context, method string, request, response proto.Message) error {
	conn, ctx, err := c.connection(ctx)
	if err != nil {
		return err
	}
	var tries retries
	for {
		err := conn.Invoke(ctx, service+method, request, response)
		if err == nil {
			c.hasAnswered.Store(true)
			return nil
		} else if !c.hasAnswered.Load() || !tries.after(ctx, fewRetries, err) {
			return c.named(ctx, err)
		}
	}
}

// parting returns the context for calls that clean up.
func parting() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), partingTime)
}

// close releases every session, none of which may be running a statement.
func (c *client) close() {
	c.mu.Lock()
	sessions := slices.Collect(maps.Keys(c.sessions))
	c.mu.Unlock()
	var releases sync.WaitGroup
	for _, s := range sessions {
		releases.Go(s.release)
	}
	releases.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed = true; c.conn != nil {
		_ = c.conn.Close() // it fails only if it was closed before
	}
}
