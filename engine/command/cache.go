package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
)

// cachedRows is the rows of a plan, for as long as all that they were computed from has its signature.
type cachedRows struct {
	signature string
	// source is nil if the rows did not fit.
	source *exec.Cached
	// users counts the catalog, and each statement that reads the rows.
	users atomic.Int32
}

func (r *cachedRows) release() {
	if r != nil && r.users.Add(-1) == 0 && r.source != nil {
		r.source.Close()
	}
}

// hold keeps rows until the statement ends, and reports whether they are still there. The caller has counted it as a user.
func (s *Statement) hold(rows *cachedRows) bool {
	s.held = append(s.held, rows.release)
	if rows.source == nil {
		return true
	}
	unpin, ok := rows.source.Pin()
	if ok {
		s.held = append(s.held, unpin)
	}
	return ok
}

func (c *Catalog) markCached(k key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.cached[k]; !ok {
		c.cached[k] = nil
	}
}

// forget reports whether a key was cached. The caller holds the mutex.
func (c *Catalog) forget(k key) bool {
	rows, ok := c.cached[k]
	rows.release()
	delete(c.cached, k)
	return ok
}

// uncacheOne reports whether the name was cached.
func (c *Catalog) uncacheOne(name warehouse.Name) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.forget(c.keyOf(name))
}

func (c *Catalog) uncache(which func(key) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for k := range c.cached {
		if which(k) {
			c.forget(k)
		}
	}
}

func (c *Catalog) unpersist(node *unresolved.Cached) {
	node.Dropped.Store(true)
	c.uncache(func(k key) bool { return k.frame == node })
}

// Evictions counts the cached rows that have left memory to make room.
func (c *Catalog) Evictions() int64 { return c.evictions.Load() }

// lookUp returns the rows that are cached under a key, if they have the signature, and drops any others.
func (s *Statement) lookUp(k key, signature string) *cachedRows {
	s.mu.Lock()
	defer s.mu.Unlock()
	rows := s.cached[k]
	if rows == nil {
		return nil
	} else if rows.signature == signature {
		rows.users.Add(1)
		if s.hold(rows) {
			return rows
		}
	}
	rows.release()
	s.cached[k] = nil
	return nil
}

// fromCache returns nil for a name that is not cached. It analyzes the definition each time, which lists its files, so
// that a change by any process is seen.
func (s *scope) fromCache(ctx context.Context, name warehouse.Name) (*analyzer.Relation, error) {
	s.mu.Lock()
	_, isCached := s.cached[s.keyOf(name)]
	s.mu.Unlock()
	if !isCached || s.filling[name] {
		return nil, nil
	}
	s.filling[name] = true
	defer delete(s.filling, name)
	in := s.newScope()
	s.signing++
	plan, err := in.analyzeAlone(ctx, &unresolved.Table{Name: partsOf(name)})
	s.signing--
	if err != nil {
		return nil, err
	}
	signature := in.trace.signature.String()
	source, err := s.keep(ctx, s.keyOf(name), signature, plan, exec.Caching{Schema: schemaOf(plan.Output()), Memory: true, Disk: true})
	if source == nil {
		return nil, err
	}
	s.trace.names = append(s.trace.names, in.trace.names...)
	s.trace.note(signature)
	return &analyzer.Relation{Name: partsOf(name), Source: source, Chars: charsOf(s.columnsOf(plan)), IsPadded: true}, nil
}

// Cached returns the kept rows of a DataFrame. Its signature is what resolving it adds to the trace.
func (s *scope) Cached(ctx context.Context, node *unresolved.Cached, resolve func() (logical.Plan, error)) (catalog.Source, error) {
	start := s.trace.signature.Len()
	s.signing++
	plan, err := resolve()
	s.signing--
	if err != nil || node.Dropped.Load() {
		return nil, err
	}
	schema := catalog.UniqueNames(schemaOf(plan.Output()))
	k := key{owner: s.Catalog, frame: node}
	s.markCached(k)
	return s.keep(ctx, k, s.trace.signature.String()[start:], plan, exec.Caching{Schema: schema, Memory: node.Memory, Disk: node.Disk})
}

// keep returns the rows of a plan from the cache, which it fills if need be; or nil if they are not to be had there.
func (s *Statement) keep(ctx context.Context, k key, signature string, plan logical.Plan, how exec.Caching) (_ catalog.Source, err error) {
	env := s.host.Query.Env
	signature = fmt.Sprint(signature, env.ANSI, env.Zone, how.Schema)
	rows := s.lookUp(k, signature)
	if rows != nil && rows.source != nil {
		metrics.TimelineOf(ctx).Add(metrics.CacheHits, 1)
	} else {
		metrics.TimelineOf(ctx).Add(metrics.CacheMisses, 1)
	}
	if rows == nil && !s.host.PlansOnly {
		how.Name = strings.TrimSpace("InMemoryRelation " + k.name.Table)
		if rows, err = s.fill(ctx, plan, how); err != nil {
			return nil, err
		}
		rows.signature = signature
		s.enter(k, rows)
	}
	if rows == nil || rows.source == nil {
		return nil, nil
	}
	return rows.source, nil
}

// fill computes rows, which the statement then holds.
func (s *Statement) fill(ctx context.Context, plan logical.Plan, how exec.Caching) (*cachedRows, error) {
	evictions := &s.evictions
	how.OnEviction = func() { evictions.Add(1) }
	source, err := s.host.Cache(ctx, plan, how)
	if err != nil {
		return nil, err
	}
	rows := &cachedRows{source: source}
	rows.users.Store(1)
	if !s.hold(rows) {
		source.Close()
		rows.source = nil
		s.host.Query.Warn("a DataFrame does not fit half of the memory limit, so it is not cached")
	}
	return rows, nil
}

// enter gives new rows to the cache, unless their key was uncached meanwhile.
func (s *Statement) enter(k key, rows *cachedRows) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, stillCached := s.cached[k]; stillCached {
		old.release()
		rows.users.Add(1)
		s.cached[k] = rows
	}
}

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
	if t.Name.Table == "" {
		return errTableOperation.Errorf("a path cannot be cached; CACHE TABLE name AS SELECT ... gives it a name")
	}
	if s.markCached(s.keyOf(t.Name)); n.Lazy {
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
		s.uncache(func(k key) bool { return k.owner == nil || k.owner == s.Catalog })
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
	t, err := s.findAny(ctx, n.Table)
	if err == nil {
		s.lookUp(s.keyOf(t.Name), "")
	}
	return err
}

// IsCached reports whether CACHE TABLE is in force for a table or a view.
func (s *Statement) IsCached(parts []string) bool {
	name, _, _ := s.locate(parts) // a name that is not valid is not cached
	s.mu.Lock()
	defer s.mu.Unlock()
	_, isCached := s.cached[s.keyOf(name)]
	return isCached
}

// HasKept reports whether a statement has computed the rows of a node since it was last unpersisted.
func (c *Catalog) HasKept(node *unresolved.Cached) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cached[key{owner: c, frame: node}] != nil
}
