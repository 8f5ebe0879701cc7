package flint

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/flint/flint/internal/engine"
)

// Session runs statements. It has settings, temporary views and a warehouse, and is safe for concurrent use.
type Session struct {
	local  *engine.Session
	logger *slog.Logger
	closed sync.Once
}

// Open returns a new session. It starts no goroutine and touches no file.
func Open(choices ...Option) (*Session, error) {
	var o options
	for _, choose := range choices {
		if err := choose(&o); err != nil {
			return nil, err
		}
	}
	return &Session{local: engine.New(o.Options).NewSession(o.settings), logger: cmp.Or(o.logger, slog.New(slog.DiscardHandler))}, nil
}

// Close cancels the statements that are running, waits for them, and frees everything. It must not be called from
// inside a loop over one of the session's results.
func (s *Session) Close() error {
	s.closed.Do(func() {
		s.local.Stop()
		s.local.Close()
		s.local.Budget.Close()
	})
	return nil
}

// SQL returns the result of a statement, which runs at each action.
func (s *Session) SQL(text string) *DataFrame {
	statement, err := s.local.Parse(text)
	return &DataFrame{session: s, statement: statement, err: err}
}

// Result is what a statement wrote.
type Result struct {
	Rows, Files int64
}

// Exec runs a statement now, and drops any rows that it gives.
func (s *Session) Exec(ctx context.Context, text string) (Result, error) {
	return s.SQL(text).run(ctx, engine.Request{})
}
