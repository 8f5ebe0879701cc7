package server

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// cachedRelation is a DataFrame whose rows are kept. So are those of any that is built by the same steps.
type cachedRelation struct {
	message *wire.Relation
	level   *wire.StorageLevel
	node    *unresolved.Cached
	// isVolatile is set if the same steps give other rows each time, so that the kept ones are this DataFrame's alone.
	isVolatile bool
	// inside has the nodes below it, which columns may name.
	inside   map[int64]plan
	declared map[catalog.Source][]*wire.Type_Field
}

func (s *session) cachedAs(r *wire.Relation) *cachedRelation {
	s.mu.Lock()
	all := s.cached
	s.mu.Unlock()
	for _, cached := range all {
		if cached.isVolatile && cached.message.GetCommon().GetId() != r.GetCommon().GetId() {
			continue
		}
		if _, isSame := matchSteps(r, cached.message); isSame {
			return cached
		}
	}
	return nil
}

// fromCache returns the plan of a relation that matches a cached one.
func (t *translator) fromCache(r *wire.Relation, cached *cachedRelation) plan {
	maps.Copy(t.declared, cached.declared)
	if r.Common.GetId() == cached.message.GetCommon().GetId() {
		t.readsVolatileCache = t.readsVolatileCache || cached.isVolatile
		maps.Copy(t.plans, cached.inside)
		return cached.node
	}
	// An equal DataFrame needs nodes of its own, as its columns are not the other's. It shares the sources of local
	// data, because kept rows hold only for the sources that they came from.
	match, _ := matchSteps(r, cached.message)
	for _, id := range match.locals {
		local, isKnown := cached.inside[match.ids[id]].(*unresolved.As)
		if !isKnown {
			continue
		}
		own := &unresolved.As{Columns: local.Columns, Input: local.Input}
		if id == r.Common.GetId() {
			return &unresolved.Cached{SameAs: cached.node, Input: own}
		} else if t.plans[id] == nil {
			t.plans[id] = own
		}
	}
	return &unresolved.Cached{SameAs: cached.node, Input: t.node(r)}
}

func (t *translator) persist(r *wire.Relation, level *wire.StorageLevel) error {
	if t.session.cachedAs(r) != nil {
		return nil
	}
	level = cmp.Or(level, &wire.StorageLevel{Memory: true, Disk: true, Deserialized: true, Replication: 1})
	node := &unresolved.Cached{Memory: level.Memory, Disk: level.Disk, Input: t.relation(r)}
	_, analyzed, err := t.describe(node)
	if err != nil || !node.Memory && !node.Disk {
		return err
	}
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	cached := &cachedRelation{message: r, level: level, node: node, inside: t.plans, declared: t.declared}
	cached.isVolatile = t.readsVolatileCache || !logical.IsDeterministicPlan(analyzed)
	t.session.cached = append(t.session.cached, cached)
	return nil
}

// uncache frees the DataFrames that a test picks.
func (s *session) uncache(isMeant func(*cachedRelation) bool) {
	s.mu.Lock()
	all := s.cached
	s.cached = slices.DeleteFunc(slices.Clone(all), isMeant)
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
