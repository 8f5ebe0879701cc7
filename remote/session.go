package remote

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

// session is one session on the server, which starts at its first statement.
type session struct {
	client  *client
	id      string
	user    *wire.User
	isFirst bool
	opening []engine.Setting
	// lastID numbers relations. Spark reuses the plan of a relation that it has seen, so no number is used twice.
	lastID atomic.Int64
	// starting is a lock that can be waited for with a context.
	starting chan struct{}
	// serverID is set once the session has started. With it, the server refuses calls after it has lost the session,
	// where it would otherwise start an empty one.
	serverID string
	released sync.Once
	// freeing counts the calls that release operations which have ended.
	freeing sync.WaitGroup

	mu sync.Mutex
	// settings are those that were chosen, which a child starts with.
	settings        []engine.Setting
	cached          map[*unresolved.Cached]*wire.Relation
	running         int
	isUsed, closing bool
}

func (c *client) newSession(settings []engine.Setting, isFirst bool) *session {
	s := &session{
		client: c, id: uuid.NewString(), user: &wire.User{Id: c.user}, isFirst: isFirst, starting: make(chan struct{}, 1),
		opening: settings, settings: slices.Clone(settings), cached: map[*unresolved.Cached]*wire.Relation{},
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[s] = true
	return s
}

// NewChild implements engine.Backend. Spark's own CloneSession would copy the temporary views too.
func (s *session) NewChild() engine.Backend {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client.newSession(slices.Clone(s.settings), false)
}

// Close implements engine.Backend.
func (s *session) Close() {
	if s.isFirst {
		s.client.close()
		return
	}
	s.mu.Lock()
	s.closing = true
	s.running++
	s.mu.Unlock()
	s.leave()
}

// enter registers a statement. The caller must leave, unless there is an error.
func (s *session) enter() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return engine.ErrClosed
	}
	s.running++
	return nil
}

func (s *session) leave() {
	s.mu.Lock()
	s.running--
	isLast := s.closing && s.running == 0
	s.mu.Unlock()
	if isLast {
		s.release()
	}
}

// release frees what the session holds on the server. If that fails, the server does it when the session times out.
func (s *session) release() {
	s.released.Do(func() {
		s.mu.Lock()
		cached, isUsed := slices.Collect(maps.Values(s.cached)), s.isUsed
		s.mu.Unlock()
		s.freeing.Wait()
		ctx, cancel := parting()
		defer cancel()
		for _, relation := range cached {
			_ = s.unpersist(ctx, relation)
		}
		if isUsed {
			_ = s.client.call(ctx, "ReleaseSession", &wire.ReleaseRequest{Session: s.id, User: s.user}, &wire.Empty{})
		}
		s.client.mu.Lock()
		defer s.client.mu.Unlock()
		delete(s.client.sessions, s)
	})
}

// start gives the server the opening settings, unless that has been done.
func (s *session) start(ctx context.Context) error {
	select {
	case s.starting <- struct{}{}:
		defer func() { <-s.starting }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.serverID != "" {
		return nil
	}
	s.mu.Lock()
	s.isUsed = true
	s.mu.Unlock()
	response, err := s.set(ctx, s.opening)
	s.serverID = response.GetServerSession()
	return err
}

func (s *session) configure(ctx context.Context, operation *wire.ConfigRequest_Operation) (*wire.ConfigResponse, error) {
	request, response := &wire.ConfigRequest{Session: s.id, User: s.user, ServerSession: s.serverID, Operation: operation}, &wire.ConfigResponse{}
	return response, s.client.call(ctx, "Config", request, response)
}

func (s *session) set(ctx context.Context, settings []engine.Setting) (*wire.ConfigResponse, error) {
	pairs := &wire.ConfigRequest_Pairs{}
	for _, setting := range settings {
		pairs.Pairs = append(pairs.Pairs, &wire.Pair{Key: setting.Key, Value: &setting.Value})
	}
	return s.configure(ctx, &wire.ConfigRequest_Operation{Set: pairs})
}

// follow keeps track of a SET or RESET that has run. As in a local session, RESET goes back to the opening settings.
func (s *session) follow(ctx context.Context, statement unresolved.Statement) error {
	var key string
	var values []engine.Setting
	switch n := statement.(type) {
	case *unresolved.Set:
		if n.Value == nil {
			return nil
		}
		// Spark's reading of the value is the one that counts.
		value, err := s.setting(ctx, n.Key)
		if err != nil {
			return err
		}
		key, values = n.Key, []engine.Setting{{Key: n.Key, Value: value}}
	case *unresolved.Reset:
		key = n.Key
		values = slices.DeleteFunc(slices.Clone(s.opening), func(c engine.Setting) bool { return key != "" && c.Key != key })
		if _, err := s.set(ctx, values); err != nil {
			return err
		}
	default:
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = append(slices.DeleteFunc(s.settings, func(c engine.Setting) bool { return key == "" || c.Key == key }), values...)
	return nil
}

func (s *session) setting(ctx context.Context, key string) (string, error) {
	response, err := s.configure(ctx, &wire.ConfigRequest_Operation{Get: &wire.Names{Names: []string{key}}})
	if err != nil {
		return "", err
	} else if len(response.Pairs) != 1 {
		return "", errProtocol.Errorf("the server gives no value for %s", key)
	}
	return response.Pairs[0].GetValue(), nil
}

// zone asks each time, since more statements than SET can change it.
func (s *session) zone(ctx context.Context) (*time.Location, error) {
	name, err := s.setting(ctx, "spark.sql.session.timeZone")
	if err != nil {
		return nil, err
	}
	return calendar.LoadLocation(name)
}

func (s *session) analyze(ctx context.Context, request *wire.AnalyzeRequest) (*wire.AnalyzeResponse, error) {
	request.Session, request.User, request.ServerSession = s.id, s.user, s.serverID
	response := &wire.AnalyzeResponse{}
	return response, s.client.call(ctx, "AnalyzePlan", request, response)
}
