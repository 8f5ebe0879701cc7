package table

import (
	"context"
	"time"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/warehouse"
)

// Lake is a kind of table that comes with an option, as Iceberg does. Its tables are found by their paths, or by their
// names in catalogs outside the warehouse. It is safe for concurrent use.
type Lake interface {
	// Open returns the table that has a folder or a metadata file at an absolute path. It cannot be written to.
	Open(ctx context.Context, env Env, path string) (Versioned, error)
	// Catalog returns the one that the settings give a name. It makes no request.
	Catalog(env Env, name string) (Catalog, error)
	// Close drops idle connections.
	Close()
}

// Catalog names tables. The names that it is given lack its own, and keep their case. Its errors of names are those of
// package warehouse.
type Catalog interface {
	// Namespaces returns the whole names of those that lie directly in one, or at the top.
	Namespaces(ctx context.Context, parent []string) ([][]string, error)
	// Properties returns those of a namespace.
	Properties(ctx context.Context, namespace []string) (map[string]string, error)
	CreateNamespace(ctx context.Context, namespace []string, properties map[string]string) error
	// DropNamespace refuses one that is not empty.
	DropNamespace(ctx context.Context, namespace []string) error

	Tables(ctx context.Context, namespace []string) ([]string, error)
	Load(ctx context.Context, name []string) (Versioned, error)
	// Create makes a table with no rows.
	Create(ctx context.Context, name []string, definition *warehouse.Table) error
	// Stage returns a table that comes to exist with its first commit.
	Stage(ctx context.Context, name []string, definition *warehouse.Table) (Versioned, error)
	// Drop asks, with purge, that the files be deleted too.
	Drop(ctx context.Context, name []string, purge bool) error
}

// Versioned is a table of a Lake. Its new rows have all its columns, and then a value for each of the Transforms of its
// definition.
type Versioned interface {
	Logged
	// At returns the table as of another snapshot, for reading.
	At(version Version) (Versioned, error)
	// Redefined returns the table with other columns, partitions and properties. Its next commit has to replace all rows.
	Redefined(definition *warehouse.Table) (Versioned, error)
	// Rows is Scan for a query. The source of Scan has all the rows of its files that are not deleted by position, so its
	// caller has to apply the Deletes of Rows itself.
	Rows(ctx context.Context, listsAll bool) (Rows, error)
	// Listing returns the rows of one of the Listings.
	Listing(ctx context.Context, name string) (catalog.Source, error)
}

// Listings are the tables that describe a Versioned one.
var Listings = []string{"snapshots", "history", "refs", "files"}

// Version chooses a snapshot, by one of its fields.
type Version struct {
	// Name is a snapshot's id, a tag or a branch.
	Name string
	Time *time.Time
}

// Rows is those of a source, less any that some deletes match.
type Rows struct {
	// Source has the table's columns. If there are Deletes, it has more after them: any keys that the table has lost,
	// SequenceColumn and PartitionColumn. Unless it was asked to list all files, they have no lasting numbers.
	Source  *folder.Source
	Deletes []Deletes
}

// Deletes is rows that delete others: those with the same keys, NULL being equal to NULL, and a lower SequenceColumn.
type Deletes struct {
	Source *folder.Source
	// Keys has, for each, a column and the struct fields that lead to it.
	Keys [][]string
	// IsPartitioned is set if the rows must also have the same PartitionColumn.
	IsPartitioned bool
}

// The columns by which Deletes are matched, besides their keys.
const (
	SequenceColumn  = "_flint_sequence"
	PartitionColumn = "_flint_partition"
)
