package tables

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/flint/flint/catalog/formats"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const (
	catalogName = "spark_catalog"
	// globalDatabase holds the global temporary views. The others have a name with no database.
	globalDatabase = "global_temp"
)

// Catalog is what the names of a session stand for. It is safe for concurrent use.
type Catalog struct {
	warehouse warehouse.Warehouse
	formats   *formats.Formats
	budget    *memory.Budget

	mu       sync.Mutex
	database string
	views    map[warehouse.Name]*temporaryView
	serial   int
	// cached has an entry for each table or view that is to be cached, which is nil until it is filled.
	cached map[warehouse.Name]*cachedRows
}

// NewCatalog returns a catalog over the warehouse in a folder. Standard input is copied to tempDir when it is read.
func NewCatalog(folder, tempDir string, budget *memory.Budget) *Catalog {
	c := &Catalog{
		warehouse: warehouse.Warehouse{Root: folder}, formats: formats.New(), budget: budget,
		database: warehouse.DefaultDatabase, views: map[warehouse.Name]*temporaryView{}, cached: map[warehouse.Name]*cachedRows{},
	}
	c.formats.TempDir = tempDir
	return c
}

// Close frees the cached tables. Every statement must have been closed.
func (c *Catalog) Close() {
	c.uncache(func(warehouse.Name) bool { return true })
	c.formats.Close()
}

// Database returns the name of the current database.
func (c *Catalog) Database() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.database
}

func (c *Catalog) view(name warehouse.Name) *temporaryView {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.views[name]
}

// viewsIn returns the names of the temporary views of globalDatabase, or of no database, in order.
func (c *Catalog) viewsIn(database string) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range maps.Keys(c.views) {
		if name.Database == database {
			names = append(names, name.Table)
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
		return "", types.ErrorClass("REQUIRES_SINGLE_PART_NAMESPACE").Errorf("%s is not a database; the only catalog is %s",
			strings.Join(parts, "."), catalogName)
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
