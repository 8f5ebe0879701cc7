package server

import (
	"cmp"
	"context"
	"maps"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

// cachedRelation is a DataFrame whose rows are kept. Later plans are matched with it by its id.
type cachedRelation struct {
	message *wire.Relation
	level   *wire.StorageLevel
	node    *unresolved.Cached
	// inside has the nodes below it, which columns may name.
	inside map[int64]plan
}

func (s *session) cachedAs(r *wire.Relation) *cachedRelation {
	s.mu.Lock()
	cached := s.cached[r.GetCommon().GetId()]
	s.mu.Unlock()
	if cached == nil || !proto.Equal(cached.message, r) {
		return nil
	}
	return cached
}

func (t *translator) persist(r *wire.Relation, level *wire.StorageLevel) error {
	if t.session.cachedAs(r) != nil {
		return nil
	}
	level = cmp.Or(level, &wire.StorageLevel{Memory: true, Disk: true, Deserialized: true, Replication: 1})
	node := &unresolved.Cached{Memory: level.Memory, Disk: level.Disk, Input: t.relation(r)}
	if _, _, err := t.describe(node); err != nil || !node.Memory && !node.Disk {
		return err
	}
	t.session.mu.Lock()
	replaced := t.session.cached[r.GetCommon().GetId()]
	t.session.cached[r.GetCommon().GetId()] = &cachedRelation{message: r, level: level, node: node, inside: t.plans}
	t.session.mu.Unlock()
	if replaced != nil {
		t.session.unpersist(replaced.node)
	}
	return nil
}

// uncache frees the DataFrames that a test picks.
func (s *session) uncache(isMeant func(*cachedRelation) bool) {
	s.mu.Lock()
	all := maps.Clone(s.cached)
	maps.DeleteFunc(s.cached, func(_ int64, cached *cachedRelation) bool { return isMeant(cached) })
	s.mu.Unlock()
	for _, cached := range all {
		if isMeant(cached) {
			s.unpersist(cached.node)
		}
	}
}

func (s *session) unpersist(node *unresolved.Cached) {
	// It fails only if the session is closed, which frees the rows too.
	_, _ = s.engine.Execute(context.Background(), engine.Request{Statement: &unresolved.Unpersist{Node: node}})
}

// checkpoint caches the rows. Unlike Spark's, it keeps their lineage, and so follows a change of their files.
func (t *translator) checkpoint(c *wire.Checkpoint) error {
	node := &unresolved.Cached{Memory: true, Disk: true, Input: t.relation(c.Input)}
	count := &unresolved.Select{Items: []expr{unresolved.Apply("count", integer(1))}, From: node}
	if err := t.do(&unresolved.Query{Plan: count}); err != nil {
		return err
	}
	id := uuid.NewString()
	t.session.mu.Lock()
	t.session.checkpoints[id] = node
	t.session.mu.Unlock()
	return t.emit(&wire.ExecuteResponse{Checkpointed: &wire.Checkpointed{Id: &wire.Text{Text: id}}})
}

func (s *session) checkpointed(id string) plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	if node := s.checkpoints[id]; node != nil {
		return &unresolved.As{Input: node}
	}
	return malformed("checkpoint")
}

func (s *session) removeCheckpoint(id string) {
	s.mu.Lock()
	node := s.checkpoints[id]
	delete(s.checkpoints, id)
	s.mu.Unlock()
	if node != nil {
		s.unpersist(node)
	}
}
