package cluster

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"net"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/types"
)

const (
	errArgument types.ErrorClass = "INVALID_ARGUMENT"
	errCluster  types.ErrorClass = "CLUSTER_FAILED"

	tokenVariable = "FLINT_CLUSTER_TOKEN"
	tokenKey      = "flint-token-bin"
	leastToken    = 16
	// maxMessage bounds a message. Anything larger goes by Flight, in chunks.
	maxMessage = 32 << 20
	// window is how many bytes of one stream may be on their way.
	window = 2 << 20
)

// Option is a choice for a driver or an executor.
type Option func(*options)

type options struct {
	token    string
	tls      *tls.Config
	insecure bool

	cores       int
	memoryLimit int64
	tempDir     string
	reach       *reach
}

// Token sets the secret that the driver and its executors share, of at least 16 characters. By default it is the
// environment's FLINT_CLUSTER_TOKEN. A local cluster makes up its own.
func Token(token string) Option { return func(o *options) { o.token = token } }

// TLS encrypts all connections. Each process is both a server and a client, so the configuration needs a certificate
// for the process's own IP address, and the roots that signed those of the others.
func TLS(config *tls.Config) Option { return func(o *options) { o.tls = config } }

// Insecure allows addresses other than loopback without TLS. The token and all data then cross the network in the clear.
func Insecure() Option { return func(o *options) { o.insecure = true } }

// Cores sets how many tasks an executor runs at once. By default it is GOMAXPROCS.
func Cores(n int) Option { return func(o *options) { o.cores = n } }

// MemoryLimit sets an executor's budget, as [flint.MemoryLimit] does a session's.
func MemoryLimit(bytes int64) Option { return func(o *options) { o.memoryLimit = bytes } }

// TempDir sets the folder for what does not fit in an executor's memory. By default it is the system's.
func TempDir(dir string) Option { return func(o *options) { o.tempDir = dir } }

func chosen(choices []Option) *options {
	o := &options{token: os.Getenv(tokenVariable), reach: &reach{}}
	for _, choose := range choices {
		choose(o)
	}
	return o
}

// check refuses an address that is not safe to listen on or to dial. It looks no name up.
func (o *options) check(address string) error {
	host, _, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return errArgument.Errorf("%q is not HOST:PORT", address)
	case o.tls == nil && !o.insecure && host != "localhost" && !net.ParseIP(host).IsLoopback():
		return errArgument.Errorf("%s is not a loopback address, so it needs TLS, or the explicit choice to be insecure", address)
	case len(o.token) < leastToken:
		return errArgument.Errorf("a cluster needs a token of at least %d characters; set %s for the driver and every executor", leastToken, tokenVariable)
	}
	return nil
}

func (o *options) credentials() credentials.TransportCredentials {
	if o.tls == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(o.tls)
}

// newServer returns a server that drops a peer which has not answered its heartbeat for some time.
func (o *options) newServer(timeout time.Duration) *grpc.Server {
	const heartbeat = 10 * time.Second
	return grpc.NewServer(
		grpc.Creds(o.credentials()), grpc.MaxRecvMsgSize(maxMessage), grpc.WaitForHandlers(true), grpc.WriteBufferSize(chunkBytes),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: min(timeout/4, heartbeat), Timeout: timeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: heartbeat}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := o.admit(stream.Context()); err != nil {
				return err
			}
			return handle(server, stream)
		}),
		grpc.UnaryInterceptor(func(ctx context.Context, _ any, _ *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
			if err := o.admit(ctx); err != nil {
				return nil, err
			}
			return nil, status.Error(codes.Unimplemented, "only streams are served")
		}),
	)
}

func (o *options) admit(ctx context.Context) error {
	given := metadata.ValueFromIncomingContext(ctx, tokenKey)
	if len(given) != 1 || subtle.ConstantTimeCompare([]byte(given[0]), []byte(o.token)) != 1 {
		return status.Error(codes.Unauthenticated, "the token is not this cluster's")
	}
	return nil
}

// dial connects lazily, and never through a proxy.
func (o *options) dial(address string, more ...grpc.DialOption) (*grpc.ClientConn, error) {
	if err := o.check(address); err != nil {
		return nil, err
	}
	const retry = 100 * time.Millisecond
	return grpc.NewClient("passthrough:///"+address, append(more,
		grpc.WithTransportCredentials(o.credentials()), grpc.WithNoProxy(), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(8*window), grpc.WithReadBufferSize(chunkBytes),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: retry, Multiplier: 1.5, Jitter: 0.2, MaxDelay: 20 * retry}, MinConnectTimeout: 200 * retry,
		}),
		grpc.WithStreamInterceptor(func(
			ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption,
		) (grpc.ClientStream, error) {
			return open(metadata.AppendToOutgoingContext(ctx, tokenKey, o.token), desc, conn, method, options...)
		}),
	)...)
}
