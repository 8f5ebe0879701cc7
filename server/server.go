package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/server/internal/python"
	"github.com/flint/flint/types"
)

// Server serves Spark Connect. It is safe for concurrent use.
type Server struct {
	parent  *engine.Session
	logger  *slog.Logger
	choices choices
	grpc    *grpc.Server
	// workers is nil if Python is not allowed.
	workers *python.Pool

	mu       sync.Mutex
	sessions map[sessionKey]*session
	// ended has the sessions that were closed lately, which a late request must not open again.
	ended  recent[sessionKey]
	closed bool
}

// Option is a choice that is made when a server is created.
type Option func(*choices)

type choices struct {
	token, python, profiles string
	tls                     *tls.Config
	slow                    time.Duration
	// idle ends a session that has had no request, and abandoned an operation that no client reads.
	idle, abandoned time.Duration
}

// Token makes every call present a bearer token.
func Token(token string) Option { return func(c *choices) { c.token = token } }

// TLS encrypts the connections.
func TLS(config *tls.Config) Option { return func(c *choices) { c.tls = config.Clone() } }

// Python names the program that runs Python functions. By default it is that in PYSPARK_PYTHON, or else python3.
func Python(program string) Option { return func(c *choices) { c.python = program } }

// IdleTime sets how long a session lasts without a request. By default it is an hour.
func IdleTime(d time.Duration) Option { return func(c *choices) { c.idle = d } }

// Profiles writes a page on each statement that takes at least some time into a folder, as Session.WriteProfile does.
func Profiles(dir string, slow time.Duration) Option {
	return func(c *choices) { c.profiles, c.slow = dir, slow }
}

const errArgument types.ErrorClass = "INVALID_ARGUMENT"

// New returns a server for a session, which stays the caller's to close, after the server. It logs to the session's
// logger. If the session is allowed only some paths, Python functions are refused, as they could reach any.
func New(s *flint.Session, options ...Option) (*Server, error) {
	if s == nil || slices.ContainsFunc(options, func(o Option) bool { return o == nil }) {
		return nil, errArgument.Errorf("the session or an Option is nil")
	}
	server := &Server{
		sessions: map[sessionKey]*session{},
		choices:  choices{python: cmp.Or(os.Getenv("PYSPARK_PYTHON"), "python3"), idle: time.Hour, abandoned: time.Minute},
	}
	for _, choose := range options {
		choose(&server.choices)
	}
	if server.choices.idle <= 0 {
		return nil, errArgument.Errorf("the idle time must be above 0")
	}
	server.parent, server.logger = engine.Inside(s)
	if server.parent.IsRemote() || server.parent.Dialect != nil {
		return nil, errArgument.Errorf("only a session that runs Spark SQL on Flint can be served")
	}
	if !server.parent.Stores.IsFenced() {
		server.workers = python.NewPool(server.choices.python, server.parent.Cores)
	}
	server.grpc = server.newService()
	return server, nil
}

// Serve answers the clients of a listener, and closes it. It returns nil after Close. An address other than a loopback
// one is refused unless the server has both a token and TLS.
func (s *Server) Serve(listener net.Listener) error {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	if isTCP && !address.IP.IsLoopback() && (s.choices.token == "" || s.choices.tls == nil) {
		return errors.Join(errArgument.Errorf("other machines can reach %s, so the server needs a token and TLS", address), listener.Close())
	}
	if err := s.grpc.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Close cancels what is running, waits for it, and frees all that the clients' sessions hold.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	open := slices.Collect(maps.Values(s.sessions))
	s.mu.Unlock()
	s.grpc.Stop()
	for _, session := range open {
		s.end(session)
	}
	s.workers.Close()
}
