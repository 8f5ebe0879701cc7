package blocks

import (
	"container/list"
	"sync"

	"github.com/flint/flint/internal/memory"
)

// Store is the memory and the folder of what outlasts its task. It gives memory back, least recently used first, to
// execution that is short of it. It is safe for concurrent use.
type Store struct {
	*pool
	Folder Folder
	Quota  Quota
	// unregister is nil for a child.
	unregister func()
}

// pool is the residents of a store and of its children.
type pool struct {
	Budget *memory.Budget

	mu        sync.Mutex
	residents list.List
	bytes     int64
}

// Resident is something in a store's memory.
type Resident struct {
	// Owner, unless it is 0, names the RDD that it is a partition of.
	Owner int
	// Arena is released when it is evicted or released.
	Arena *memory.Arena
	// Evict saves what it must before that, or returns false to stay. It runs with the store locked.
	Evict func() bool

	store    *Store
	place    *list.Element
	pins     int
	released bool
}

// NewStore returns a store that the caller must close.
func NewStore(budget *memory.Budget, tempDir string, quota int64) *Store {
	s := &Store{pool: &pool{Budget: budget}, Folder: Folder{Parent: tempDir, Faults: budget.Faults}, Quota: Quota{Limit: quota}}
	s.unregister = budget.AddEvictor(func(bytes int64) int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		const floorShare = 8
		return s.evict(min(bytes, s.bytes-budget.Limit()/floorShare), 0)
	})
	return s
}

// NewChild returns a store whose records share the memory and the order of eviction, and can be closed on their own.
func (s *Store) NewChild(quota int64) *Store {
	return &Store{pool: s.pool, Folder: Folder{Parent: s.Folder.Parent, Faults: s.Folder.Faults}, Quota: Quota{Limit: quota}}
}

// Close frees all that is the store's own. None of it may be in use.
func (s *Store) Close() error {
	if s.unregister != nil {
		s.unregister()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for e := s.residents.Front(); e != nil; {
		r := e.Value.(*Resident)
		e = e.Next()
		if r.store == s {
			s.drop(r)
		}
	}
	return s.Folder.Close()
}

func (r *Resident) yieldsTo(owner int) bool { return r.pins == 0 && (owner == 0 || r.Owner != owner) }

func (s *Store) evict(bytes int64, owner int) (freed int64) {
	for e := s.residents.Front(); e != nil && freed < bytes; {
		r := e.Value.(*Resident)
		e = e.Next()
		if r.yieldsTo(owner) && r.Arena.Used() > 0 && r.Evict() {
			freed += r.Arena.Used()
			s.drop(r)
		}
	}
	return freed
}

func (s *Store) drop(r *Resident) {
	s.residents.Remove(r.place)
	r.place = nil
	s.bytes -= r.Arena.Used()
	r.Arena.Release()
}

// Admits reports whether what an owner is gathering may stay in memory, with more bytes. A shuffle or a cached
// table, whose owner is 0, leaves half of the budget to others. A cached partition evicts those of other RDDs, if that is enough.
func (s *Store) Admits(owner int, more int64) bool {
	if owner == 0 {
		return s.Budget.HasRoom(more + s.Budget.Limit()/2)
	}
	const headroomShare = 8
	short := s.Budget.Used() + more + s.Budget.Limit()/headroomShare - s.Budget.Limit()
	if short <= 0 {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var evictable int64
	for e := s.residents.Front(); e != nil && evictable < short; e = e.Next() {
		if r := e.Value.(*Resident); r.yieldsTo(owner) {
			evictable += r.Arena.Used()
		}
	}
	return evictable >= short && s.evict(short, owner) >= short
}

// Add takes over a resident, whose arena has stopped growing.
func (s *Store) Add(r *Resident) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.store, r.place = s, s.residents.PushBack(r)
	s.bytes += r.Arena.Used()
}

// Pin keeps a resident in memory until Unpin, or reports that it is not there.
func (s *Store) Pin(r *Resident) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.place == nil || r.released {
		return false
	}
	r.pins++
	s.residents.MoveToBack(r.place)
	return true
}

// Unpin undoes a Pin that succeeded.
func (s *Store) Unpin(r *Resident) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.pins--
	if r.pins == 0 && r.released && r.place != nil {
		s.drop(r)
	}
}

// Release frees a resident, once it is not pinned. After it, Evict is not called.
func (s *Store) Release(r *Resident) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.released = true
	if r.pins == 0 && r.place != nil {
		s.drop(r)
	}
}
