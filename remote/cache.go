package remote

import (
	"context"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

// persist asks Spark to keep a relation's rows once they are computed. Spark recognises the relation in later plans,
// and asking again does nothing.
func (s *session) persist(ctx context.Context, node *unresolved.Cached, relation *wire.Relation) error {
	level := &wire.StorageLevel{Memory: node.Memory, Disk: node.Disk, Deserialized: node.Memory, Replication: 1}
	if _, err := s.analyze(ctx, &wire.AnalyzeRequest{Persist: &wire.AnalyzeRequest_Persist{Relation: relation, Level: level}}); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cached[node] = relation
	return nil
}

func (s *session) unpersist(ctx context.Context, relation *wire.Relation) error {
	_, err := s.analyze(ctx, &wire.AnalyzeRequest{Unpersist: &wire.AnalyzeRequest_Unpersist{Relation: relation}})
	return err
}

// drop frees the rows of a node, and keeps none for it again.
func (s *session) drop(ctx context.Context, node *unresolved.Cached) error {
	node.Dropped.Store(true)
	s.mu.Lock()
	relation := s.cached[node]
	delete(s.cached, node)
	s.mu.Unlock()
	if relation == nil {
		return nil
	}
	return s.unpersist(ctx, relation)
}
