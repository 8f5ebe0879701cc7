package engine

import (
	"context"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (s *Session) function(_ context.Context, name string) (*analyzer.Function, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.functions[name], nil
}

// Register gives a function that is written in Go its name, in place of any that had it.
func (s *Session) Register(f *builtin.Function) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions[f.Name] = &analyzer.Function{Go: f}
}

func functionName(parts []string) string { return strings.ToLower(parts[len(parts)-1]) }

func (st *statement) createFunction(ctx context.Context, n *unresolved.CreateFunction) error {
	if !n.Temporary {
		st.warn("the function " + functionName(n.Name) + " is not stored in the warehouse, and lasts as long as the session")
	}
	if err := analyzer.CheckFunction(ctx, n, st.analysis); err != nil {
		return err
	}
	name := functionName(n.Name)
	st.mu.Lock()
	exists := st.functions[name] != nil
	if !exists || n.Replace {
		st.functions[name] = &analyzer.Function{SQL: n}
	}
	st.mu.Unlock()
	if exists && !n.Replace && !n.IfNotExists {
		return types.ErrorClass("ROUTINE_ALREADY_EXISTS").Errorf("there is a function %s already; use OR REPLACE", name)
	}
	return st.give(nil, nil)
}

func (st *statement) dropFunction(n *unresolved.DropFunction) error {
	name := functionName(n.Name)
	st.mu.Lock()
	exists := st.functions[name] != nil
	delete(st.functions, name)
	st.mu.Unlock()
	if !exists && !n.IfExists {
		return types.ErrorClass("ROUTINE_NOT_FOUND").Errorf("there is no function %s to drop", name)
	}
	return st.give(nil, nil)
}
