package blocks

import (
	"container/list"
	"sync"

	"github.com/flint/flint/internal/memory"
)

// Store is the memory and the folder of what outlasts its task. It gives memory back, least recently used first, to
// execution that is short of it. It is safe for concurrent use.
type Store struct {
	Budget *memory.Budget
	Folder Folder

	unregister func()
	mu         sync.Mutex
	residents  list.List
	bytes      int64
}

// Resident is something in a store's memory.
type Resident struct {
	// Owner, unless it is 0, names the RDD that it is a partition of.
	Owner int
	// Arena is released when it is evicted or released.
	Arena *memory.Arena
	// Evict saves what it must before that, or returns false to stay. It runs with the store locked.
	Evict func() bool

	place    *list.Element
	pins     int
	released bool
}

// NewStore returns a store that the caller must close.
func NewStore(budget *memory.Budget, tempDir string, quota int64) *Store {
	s := &Store{Budget: budget, Folder: Folder{Parent: tempDir, Quota: quota}}
	s.unregister = budget.AddEvictor(func(bytes int64) int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		const floorShare = 4
		return s.evict(min(bytes, s.bytes-budget.Limit()/floorShare), 0)
	})
	return s
}

// Close frees everything. Nothing may be in use.
func (s *Store) Close() error {
	s.unregister()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.residents.Len() > 0 {
		s.drop(s.residents.Front().Value.(*Resident))
	}
	return s.Folder.Close()
}

func (r *Resident) yieldsTo(owner int) bool { return r.pins == 0 && (owner == 0 || r.Owner != owner) }

func (s *Store) evict(bytes int64, owner int) (freed int64) {
	for e := s.residents.Front(); e != nil && freed < bytes; {
		r := e.Value.(*Resident)
		if e = e.Next(); r.yieldsTo(owner) && r.Evict() {
			freed += r.Arena.Used()
			s.drop(r)
		}
	}
	return freed
}

func (s *Store) drop(r *Resident) {
	s.residents.Remove(r.place)
	r.place, s.bytes = nil, s.bytes-r.Arena.Used()
	r.Arena.Release()
}

// Admits reports whether what an owner is gathering may stay in memory, with more bytes. A shuffle, whose owner is 0,
// leaves half of the budget to others. A cached partition evicts those of other RDDs, if that is enough.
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
	r.place, s.bytes = s.residents.PushBack(r), s.bytes+r.Arena.Used()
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
	if r.pins--; r.pins == 0 && r.released && r.place != nil {
		s.drop(r)
	}
}

// Release frees a resident, once it is not pinned. After it, Evict is not called.
func (s *Store) Release(r *Resident) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.released = true; r.pins == 0 && r.place != nil {
		s.drop(r)
	}
}
