package tables

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd/core"
)

// cachedRows is the rows of a table or a view, for as long as all that they were computed from has its signature.
type cachedRows struct {
	signature string
	// source is nil if the rows did not fit.
	source *catalog.Batches
	arenas []*memory.Arena
	// users counts the catalog, and each statement that reads the rows.
	users atomic.Int32
}

func (r *cachedRows) release() {
	if r != nil && r.users.Add(-1) == 0 {
		r.free()
	}
}

func (r *cachedRows) free() {
	for _, arena := range r.arenas {
		arena.Release()
	}
	r.arenas = nil
}

func (c *Catalog) markCached(name warehouse.Name) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.cached[name]; !ok {
		c.cached[name] = nil
	}
}

// forget is uncacheOne for a caller that holds the mutex.
func (c *Catalog) forget(name warehouse.Name) bool {
	rows, ok := c.cached[name]
	rows.release()
	delete(c.cached, name)
	return ok
}

// uncacheOne reports whether the name was cached.
func (c *Catalog) uncacheOne(name warehouse.Name) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.forget(name)
}

func (c *Catalog) uncache(which func(warehouse.Name) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.cached {
		if which(name) {
			c.forget(name)
		}
	}
}

// lookUp returns the rows that are cached under a name, if they have the signature, and drops any others.
func (s *Statement) lookUp(name warehouse.Name, signature string) *cachedRows {
	s.mu.Lock()
	defer s.mu.Unlock()
	rows := s.cached[name]
	if rows != nil && rows.signature == signature {
		rows.users.Add(1)
		s.held = append(s.held, rows)
		return rows
	} else if rows != nil {
		rows.release()
		s.cached[name] = nil
	}
	return nil
}

// fromCache returns nil for a name that is not cached. It analyzes the definition each time, which lists its files, so
// that a change by any process is seen.
func (s *scope) fromCache(ctx context.Context, name warehouse.Name) (*analyzer.Relation, error) {
	s.mu.Lock()
	_, isCached := s.cached[name]
	s.mu.Unlock()
	if !isCached || s.filling[name] {
		return nil, nil
	}
	s.filling[name] = true
	defer delete(s.filling, name)
	in := s.newScope()
	plan, err := in.analyzeAlone(ctx, &unresolved.Table{Name: partsOf(name)})
	if err != nil {
		return nil, err
	}
	in.trace.note(s.host.Query.Env.ANSI, s.host.Query.Env.Zone.String())
	signature := in.trace.signature.String()
	rows := s.lookUp(name, signature)
	if rows == nil {
		if rows, err = s.fill(ctx, name, signature, plan); err != nil {
			return nil, err
		}
	}
	if rows.source == nil {
		return nil, nil
	}
	s.trace.names = append(s.trace.names, in.trace.names...)
	s.trace.note(signature)
	return &analyzer.Relation{Name: partsOf(name), Source: rows.source}, nil
}

var errTooLarge = errors.New("the rows do not fit the cache")

// fill keeps the rows only while half of the budget stays free, since nothing evicts them.
func (s *Statement) fill(ctx context.Context, name warehouse.Name, signature string, plan logical.Plan) (*cachedRows, error) {
	rows := &cachedRows{signature: signature}
	batches, err := s.collect(ctx, plan, rows, s.budget.Limit()/2)
	if err == nil {
		rows.source = catalog.NewBatches("InMemoryRelation "+name.Table, schemaOf(plan.Output()), batches)
	} else if rows.free(); !errors.Is(err, errTooLarge) {
		return nil, err
	} else if s.host.Query.Warn != nil {
		s.host.Query.Warn(name.String() + " does not fit half of the memory limit, so it is not cached")
	}
	rows.users.Store(1)
	s.held = append(s.held, rows)
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, stillCached := s.cached[name]; stillCached {
		old.release()
		rows.users.Add(1)
		s.cached[name] = rows
	}
	return rows, nil
}

// collect returns the rows of a plan in order, in arenas that it gives to the owner, or on the heap if there is none.
func (s *Statement) collect(ctx context.Context, plan logical.Plan, owner *cachedRows, spare int64) ([]*vector.Batch, error) {
	var mu sync.Mutex
	var sinks []*collector
	err := s.host.Run(ctx, plan, func(*core.Task) (exec.Sink, error) {
		mu.Lock()
		defer mu.Unlock()
		sink := &collector{plan: plan, spare: spare, parts: map[int][]*vector.Batch{}}
		if sinks = append(sinks, sink); owner != nil {
			sink.arena = s.budget.NewArena("a cached table")
			owner.arenas = append(owner.arenas, sink.arena)
		}
		return sink, nil
	})
	parts := map[int][]*vector.Batch{}
	for _, sink := range sinks {
		maps.Copy(parts, sink.parts)
	}
	var batches []*vector.Batch
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		batches = append(batches, parts[part]...)
	}
	return batches, err
}

// cachedBatchRows is about the rows in a unit of parallel work.
const cachedBatchRows = 1 << 16

type collector struct {
	plan  logical.Plan
	arena *memory.Arena
	spare int64
	parts map[int][]*vector.Batch
}

func (c *collector) Write(partition int, batch *vector.Batch) error {
	kept := c.parts[partition]
	if len(kept) == 0 || kept[len(kept)-1].Len+batch.Len > cachedBatchRows {
		kept = append(kept, vector.NewBatch(c.arena, logical.TypesOf(c.plan.Output())))
		c.parts[partition] = kept
	}
	if kept[len(kept)-1].AppendAll(batch); c.arena != nil && !c.arena.Fits(c.spare) {
		return errTooLarge
	}
	return nil
}

func (c *collector) EndPartition(int) error { return nil }
func (c *collector) Finish() error          { return nil }

func (s *Statement) cacheTable(ctx context.Context, n *unresolved.Cache) error {
	if n.Query != nil {
		err := s.createTemporaryView(ctx, &unresolved.CreateView{Name: n.Table, Temporary: true, Plan: n.Query, Text: n.Text})
		if err != nil {
			return err
		}
	}
	t, err := s.find(ctx, n.Table)
	if err != nil {
		return err
	}
	if s.markCached(t.Name); n.Lazy {
		return nil
	}
	if _, err = s.newScope().fromCache(ctx, t.Name); err != nil && n.Query != nil {
		return errors.Join(err, s.moveTemporaryView(t.Name, nil))
	} else if err != nil {
		s.uncacheOne(t.Name)
	}
	return err
}

func (s *Statement) uncacheTable(ctx context.Context, n *unresolved.Uncache) error {
	if n.Table == nil {
		s.uncache(func(warehouse.Name) bool { return true })
		return nil
	}
	name, view, err := s.locate(n.Table)
	if err == nil && !s.uncacheOne(name) && view == nil {
		_, err = s.warehouse.Table(ctx, name)
	}
	return forgiving(n.IfExists, warehouse.ErrNoTable, err)
}

// refresh has little to do, since every statement lists its files anew. It has cached rows computed again.
func (s *Statement) refresh(ctx context.Context, n *unresolved.Refresh) error {
	if n.Table == nil {
		return nil
	}
	t, err := s.find(ctx, n.Table)
	if err == nil {
		s.lookUp(t.Name, "")
	}
	return err
}
