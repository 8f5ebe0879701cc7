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

// NewStore returns a store that the caller must close.
func NewStore(budget *memory.Budget, tempDir string, quota int64) *Store {
	s := &Store{pool: &pool{Budget: budget}, Folder: Folder{Parent: tempDir, Faults: budget.Faults}, Quota: Quota{Limit: quota}}
	s.unregister = budget.AddEvictor(func(bytes int64, urgent bool) int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		if urgent {
			return s.evict(bytes, 0)
		}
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
		k := e.Value.(*Kept)
		e = e.Next()
		if k.store == s {
			s.drop(k)
		}
	}
	return s.Folder.Close()
}

func (k *Kept) yieldsTo(owner int) bool { return k.pins == 0 && (owner == 0 || k.Owner != owner) }

func (s *Store) evict(bytes int64, owner int) (freed int64) {
	for e := s.residents.Front(); e != nil && freed < bytes; {
		k := e.Value.(*Kept)
		e = e.Next()
		if k.yieldsTo(owner) && k.arena.Used() > 0 && k.leaveMemory() == nil {
			freed += k.arena.Used()
			s.drop(k)
			if k.OnEviction != nil {
				k.OnEviction()
			}
		}
	}
	return freed
}

func (s *Store) drop(k *Kept) {
	s.residents.Remove(k.place)
	s.bytes -= k.arena.Used()
	k.arena.Release()
	k.place, k.runs = nil, nil
}

// admits reports whether what an owner is gathering may stay in memory, with more bytes. A shuffle or a cached
// table, whose owner is 0, leaves half of the budget to others. A cached partition evicts those of other RDDs, if that is enough.
func (s *Store) admits(owner int, more int64) bool {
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
		if k := e.Value.(*Kept); k.yieldsTo(owner) {
			evictable += k.arena.Used()
		}
	}
	return evictable >= short && s.evict(short, owner) >= short
}

// add takes over records in memory, whose arena has stopped growing.
func (s *Store) add(k *Kept) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k.place = s.residents.PushBack(k)
	s.bytes += k.arena.Used()
}

// Pin keeps finished records in memory until Unpin, or reports that they are not there.
func (k *Kept) Pin() bool {
	k.store.mu.Lock()
	defer k.store.mu.Unlock()
	if k.place == nil || k.released {
		return false
	}
	k.pins++
	k.store.residents.MoveToBack(k.place)
	return true
}

// Unpin undoes a Pin that succeeded.
func (k *Kept) Unpin() {
	k.store.mu.Lock()
	defer k.store.mu.Unlock()
	k.pins--
	if k.pins == 0 && k.released && k.place != nil {
		k.store.drop(k)
	}
}

// Release frees the records, once they are not pinned. It may be called on nil, and while others read.
func (k *Kept) Release() {
	if k == nil {
		return
	}
	k.store.mu.Lock()
	k.released = true
	if k.place == nil {
		k.arena.Release()
	} else if k.pins == 0 {
		k.store.drop(k)
	}
	k.store.mu.Unlock()
	k.file.Swap(nil).remove()
}
