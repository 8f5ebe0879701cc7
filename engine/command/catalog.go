package command

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const (
	catalogName = conf.SessionCatalog
	// globalDatabase holds the global temporary views. The others have a name with no database.
	globalDatabase = "global_temp"
)

// Catalog is what the names of a session stand for. It is safe for concurrent use.
type Catalog struct {
	*shared
	isChild bool
	// The rest is guarded by the shared mutex.
	// chosen is nil until USE has chosen.
	chosen *current
	// functions are the temporary ones, and created has the stored ones that this session has made, by their own names.
	functions map[string]*analyzer.Function
	created   map[string]warehouse.Name
}

// shared is what a catalog and its children have in common.
type shared struct {
	warehouse warehouse.Warehouse
	formats   *folder.Opener
	logs      delta.Logs
	budget    *memory.Budget
	evictions atomic.Int64
	// viewChanges counts the times that a temporary view was replaced, renamed or dropped.
	viewChanges atomic.Int64

	mu     sync.Mutex
	views  map[key]*temporaryView
	serial int
	// cached has an entry for each thing that is to be cached, which is nil until it is filled.
	cached map[key]*cachedRows
}

// key is a name, or a DataFrame's node, with the catalog that owns it. A name that all catalogs see has no owner.
type key struct {
	owner *Catalog
	name  warehouse.Name
	frame *unresolved.Cached
}

func (c *Catalog) keyOf(name warehouse.Name) key {
	if name.Database == "" {
		return key{owner: c, name: name}
	}
	return key{name: name}
}

// NewCatalog returns a catalog over the warehouse in a folder. Standard input is copied to tempDir when it is read.
func NewCatalog(root, tempDir string, stores *storage.Stores, budget *memory.Budget) *Catalog {
	c := &shared{
		warehouse: warehouse.Warehouse{Root: root, Stores: stores}, formats: folder.NewOpener(), budget: budget,
		views: map[key]*temporaryView{}, cached: map[key]*cachedRows{},
	}
	c.formats.TempDir = tempDir
	c.formats.Stores = stores
	return &Catalog{
		shared: c, functions: map[string]*analyzer.Function{}, created: map[string]warehouse.Name{},
	}
}

// NewChild returns a catalog with the same tables and global views, a copy of the functions, and temporary views of its own.
func (c *Catalog) NewChild() *Catalog {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Catalog{shared: c.shared, isChild: true, chosen: c.chosen, functions: maps.Clone(c.functions), created: maps.Clone(c.created)}
}

// Close frees what the catalog has cached. Closing the first closes its children, whose statements must have ended.
func (c *Catalog) Close() {
	isOwn := func(k key) bool { return !c.isChild || k.owner == c }
	c.uncache(isOwn)
	c.mu.Lock()
	maps.DeleteFunc(c.views, func(k key, _ *temporaryView) bool { return isOwn(k) })
	c.mu.Unlock()
	if !c.isChild {
		c.formats.Close()
	}
}

func (c *Catalog) currentUnder(settings conf.Settings) current {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chosen != nil {
		return *c.chosen
	}
	return current{database: warehouse.DefaultDatabase, namespace: startOf(settings, conf.DefaultCatalog.Get(settings))}
}

func (c *Catalog) choose(chosen current) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chosen = &chosen
}

func (c *Catalog) view(name warehouse.Name) *temporaryView {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.views[c.keyOf(name)]
}

// viewsIn returns the names of the temporary views of globalDatabase, or of no database, in order.
func (c *Catalog) viewsIn(database string) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for k := range c.views {
		if k.name.Database == database && k == c.keyOf(k.name) {
			names = append(names, k.name.Table)
		}
	}
	slices.Sort(names)
	return names
}

func isTemporary(name warehouse.Name) bool {
	return name.Database == "" || name.Database == globalDatabase
}

// databaseName returns the one database that some parts name.
func databaseName(parts []string) (string, error) {
	if len(parts) > 1 && strings.EqualFold(parts[0], catalogName) {
		parts = parts[1:]
	}
	if len(parts) != 1 {
		return "", types.ErrorClass("REQUIRES_SINGLE_PART_NAMESPACE").Errorf("%s is not a database of %s, and no other catalog is called %s",
			strings.Join(parts, "."), catalogName, parts[0])
	}
	return strings.ToLower(parts[0]), nil
}

// qualify returns the name that some parts give, with the database if they have none.
func qualify(parts []string, database string) (_ warehouse.Name, err error) {
	if len(parts) > 1 {
		database, err = databaseName(parts[:len(parts)-1])
	}
	return warehouse.Name{Database: database, Table: strings.ToLower(parts[len(parts)-1])}, err
}
