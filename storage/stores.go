package storage

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// ErrNoStore is raised for a URL whose scheme belongs to none of a session's stores.
const ErrNoStore types.ErrorClass = "STORE_NOT_AVAILABLE"

// mostConfigurations bounds the stores that are kept for settings which may be gone.
const mostConfigurations = 64

// Stores is the places that a session can reach. Nil has the local files alone. It is safe for concurrent use.
type Stores struct {
	byScheme map[string]store.Store
	fence    fence
	local    *Storage
	// hasStandardInput is set if - was allowed by name. The working folder does not hold it.
	hasStandardInput bool

	mu sync.Mutex
	// configured has the storages that are in use, by their first scheme and their settings.
	configured map[string]*Storage
}

// NewStores returns the local files and some stores. If any paths are allowed, nothing else can be reached.
func NewStores(added []store.Store, allowed []string) (*Stores, error) {
	fence, err := newFence(allowed)
	if err != nil {
		return nil, err
	}
	s := &Stores{
		byScheme: map[string]store.Store{}, fence: fence, local: &Storage{store: disk{}, fence: fence},
		hasStandardInput: slices.Contains(allowed, "-"), configured: map[string]*Storage{},
	}
	for _, one := range added {
		for _, scheme := range one.Schemes() {
			s.byScheme[scheme] = one
		}
	}
	return s, nil
}

// IsFenced reports whether only some paths are allowed.
func (s *Stores) IsFenced() bool { return s != nil && s.fence != nil }

// Allow returns an error if a clean path is outside the fence.
func (s *Stores) Allow(path string) error {
	if s == nil {
		return nil
	}
	return s.fence.check(path)
}

// AllowsStandardInput reports whether there is no fence, or - itself is among its paths.
func (s *Stores) AllowsStandardInput() bool { return !s.IsFenced() || s.hasStandardInput }

// Find returns the storage that holds a clean path, if that is allowed. It makes no request.
func (s *Stores) Find(settings conf.Settings, path string) (*Storage, error) {
	if s == nil {
		s = &Stores{local: Local}
	}
	if err := s.fence.check(path); err != nil {
		return nil, err
	}
	scheme := schemeOf(path)
	if scheme == "" {
		return s.local, nil
	}
	found := s.byScheme[scheme]
	if found == nil {
		return nil, ErrNoStore.Errorf("%s: there is no store for %s URLs here; a Go program adds one with the option "+
			"Store", Shown(path), scheme)
	}
	return s.configure(found, conf.StoreSettings(settings))
}

func (s *Stores) configure(plain store.Store, settings map[string]string) (*Storage, error) {
	key := fmt.Sprintf("%q %q", plain.Schemes(), settings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.configured[key]; known != nil {
		return known, nil
	}
	storage := &Storage{store: plain, fence: s.fence}
	if configurable, ok := plain.(store.Configurable); ok {
		configured, err := configurable.Configure(store.Config{Settings: settings, Allow: s.fence.check})
		if err != nil {
			return nil, err
		}
		storage.store = configured
	}
	if len(s.configured) == mostConfigurations {
		s.closeConfigured()
	}
	s.configured[key] = storage
	return storage, nil
}

// Close drops idle connections.
func (s *Stores) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeConfigured()
}

func (s *Stores) closeConfigured() {
	for _, storage := range s.configured {
		if closer, ok := storage.store.(io.Closer); ok {
			_ = closer.Close() // nothing is lost with an idle connection
		}
	}
	clear(s.configured)
}
