package table

import (
	"context"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

// Env is what a statement gives the tables that it uses.
type Env struct {
	*kernel.Env
	Files *folder.Opener
	Warn  func(message string)
}

// FolderAt finds the storage of a clean, absolute path.
func (e Env) FolderAt(path string) (write.Folder, error) {
	found, err := e.Files.Find(e.Settings, path)
	return write.Folder{Storage: found, Path: path}, err
}

// Table is a table as one statement sees it.
type Table interface {
	// Definition returns the columns and properties, which the caller must not change.
	Definition() *warehouse.Table
	// Scan returns the rows.
	Scan(ctx context.Context) (*folder.Source, error)
	// Layout says how new rows are written. They have the Data of the definition, and then its Partitions.
	Layout(ctx context.Context) (write.Spec, error)
	// Commit makes a change, whole or not at all. It refuses one if what that has read has changed meanwhile.
	Commit(ctx context.Context, change *Change) error
}

// Logged is a table whose log says which files count, so that some can be replaced and the rest left alone. Its source
// has a Manifest.
type Logged interface {
	Table
	// Constraints returns what every new row has to meet, besides the columns that are NotNull or Generated.
	Constraints() ([]Constraint, error)
	// Evolved returns the table with the columns and fields of a schema that it lacks. They count from its next commit.
	Evolved(schema types.Schema) (Logged, error)
	// FeedLayout says how the rows that changed are written, or returns nil if the table keeps none. They have the
	// table's Data, then ChangeTypeColumn, and then its Partitions.
	FeedLayout(ctx context.Context) (*write.Spec, error)
	// HasApplied reports whether a write with this identity, or a later one of its job, has been committed.
	HasApplied(id Identity) bool
	// CheckWritable returns an error if a commit is sure to be refused.
	CheckWritable(changesRows bool) error
}

// ChangeTypeColumn is, in a feed of changes, one of the four names below.
const ChangeTypeColumn = "_change_type"

// The types of change.
const (
	Inserted     = "insert"
	Deleted      = "delete"
	BeforeUpdate = "update_preimage"
	AfterUpdate  = "update_postimage"
)

// Constraint is a condition, in SQL, that has to be true. NULL does not do.
type Constraint struct {
	// Name is for messages, such as "the CHECK constraint positive".
	Name, SQL string
	Class     types.ErrorClass
}

// The errors of rows that a table does not take.
const (
	ErrNotNull    types.ErrorClass = "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"
	ErrRequired   types.ErrorClass = "NOT_NULL_ASSERT_VIOLATION"
	ErrConstraint types.ErrorClass = "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"
)

// Identity tells a write from the others of a job, so that it is made once. With no App, there is none.
type Identity struct {
	App     string
	Version int64
}

// Replacement says which rows make way for those that are added.
type Replacement uint8

const (
	// ReplaceNone appends.
	ReplaceNone Replacement = iota
	// ReplaceAll overwrites the table.
	ReplaceAll
	// ReplaceWritten overwrites the partitions that get rows.
	ReplaceWritten
)

// Change is what one statement does to a table.
type Change struct {
	// Job, if set, has new files. Its tasks have ended, and Commit commits it.
	Job      *write.Job
	Replaces Replacement
	// Within, for a Folder, limits what is replaced to the partitions that have these name=value folders.
	Within []string
	// Read is all that the statement's queries read, of this table or any other.
	Read []*folder.Source

	// The rest is for a table that is Logged.

	// Published and Feed are files that are in its folder already, from its Layout and its FeedLayout.
	Published, Feed []write.Written
	// Removed has the numbers of the files that count no longer.
	Removed []int32
	// KeepsRows is set if the new files have just the rows of those that are removed.
	KeepsRows bool
	// Concerns reports whether some files of the table have a row that the statement would have had to look at. It is nil
	// if that has looked at none, but through Read.
	Concerns func(ctx context.Context, files *folder.Source) (bool, error)
	Identity Identity
	// Operation, Parameters, Metrics and Note are for the history.
	Operation, Note     string
	Parameters, Metrics map[string]string
}

// AnyRow is the Concerns of a statement that depends on the whole table.
func AnyRow(context.Context, *folder.Source) (bool, error) { return true, nil }
