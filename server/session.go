package server

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/server/internal/python"
	"github.com/flint/flint/types"
)

// addressed is a request, each of which names its session.
type addressed interface {
	GetSession() string
	GetUser() *wire.User
}

type sessionKey struct{ user, id string }

func keyOf(request addressed) sessionKey {
	return sessionKey{request.GetUser().GetId(), request.GetSession()}
}

// session is one client's.
type session struct {
	server *Server
	key    sessionKey
	// ownID lets a client notice that the server has started anew.
	ownID  string
	engine *engine.Session
	// python is nil if Python is not allowed.
	python *python.Environment
	life   context.Context
	cancel context.CancelCauseFunc
	// busy counts the calls and operations that are under way.
	busy   sync.WaitGroup
	expiry *time.Timer
	closed sync.Once

	mu         sync.Mutex
	users      int
	operations map[string]*operation
	// ended has the operations that are gone, which must not run again.
	ended recent[string]
	// cached is read without the mutex once it is taken, so its elements are never overwritten.
	cached      []*cachedRelation
	checkpoints map[string]*unresolved.Cached
	uploads     uploads
}

const errSessionClosed types.ErrorClass = "INVALID_HANDLE.SESSION_CLOSED"

// enter returns the session of a request, which the caller must leave. The first request with an id opens it.
func (s *Server) enter(request addressed) (*session, error) {
	key := keyOf(request)
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.sessions[key]
	observed, _ := request.(interface{ GetServerSession() string })
	switch {
	case s.closed || s.ended.has(key):
		return nil, errSessionClosed.Errorf("the session was closed, or was idle for %s", s.choices.idle)
	case observed != nil && observed.GetServerSession() != "" && (own == nil || own.ownID != observed.GetServerSession()):
		return nil, types.ErrorClass("INVALID_HANDLE.SESSION_CHANGED").Errorf("the server has started anew, and the session is gone")
	case own != nil:
	case uuid.Validate(key.id) != nil || len(key.user) > 1024:
		return nil, types.ErrorClass("INVALID_HANDLE.FORMAT").Errorf("the id of a session is a UUID, and a user's is short")
	case len(s.sessions) >= mostSessions:
		return nil, errLimit.Errorf("the server has %d sessions open", mostSessions)
	default:
		own = s.open(key)
		s.sessions[key] = own
	}
	own.use()
	return own, nil
}

func (s *Server) open(key sessionKey) *session {
	own := &session{
		server: s, key: key, ownID: uuid.NewString(), engine: s.parent.NewChild(), operations: map[string]*operation{},
		checkpoints: map[string]*unresolved.Cached{},
	}
	if s.workers != nil {
		own.python = python.NewEnvironment(s.workers, s.parent.TempDir)
	}
	own.life, own.cancel = context.WithCancelCause(context.Background())
	own.expiry = time.AfterFunc(s.choices.idle, func() { s.end(own) })
	return own
}

// find returns the session of a request if that is open, and else nil.
func (s *Server) find(request addressed) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[keyOf(request)]
}

// use keeps the session from expiring until leave. The caller holds the server's mutex, or already uses the session.
func (s *session) use() {
	s.busy.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
	s.expiry.Stop()
}

func (s *session) leave() {
	defer s.busy.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 && s.life.Err() == nil {
		s.expiry.Reset(s.server.choices.idle)
	}
}

// within returns a context that ends with the session too.
func (s *session) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// end cancels what a session runs, waits for it, and frees the session.
func (s *Server) end(own *session) {
	own.closed.Do(func() {
		s.mu.Lock()
		s.ended.add(own.key)
		s.mu.Unlock()
		own.cancel(errSessionClosed.Errorf("the session was closed"))
		own.busy.Wait()
		own.expiry.Stop()
		for _, o := range own.allOperations() {
			o.drop()
		}
		own.engine.Close()
		own.uploads.close()
		own.python.Close()
		s.mu.Lock()
		delete(s.sessions, own.key)
		open := len(s.sessions)
		s.mu.Unlock()
		s.logger.Info("a session ended", "session", own.key.id, "open", open, "goroutines", runtime.NumGoroutine())
	})
}

func (s *Server) releaseSession(_ context.Context, request *wire.ReleaseRequest) (*wire.ReleaseResponse, error) {
	response := &wire.ReleaseResponse{Session: request.Session}
	if own := s.find(request); own != nil {
		response.ServerSession = own.ownID
		s.end(own)
	}
	return response, nil
}
