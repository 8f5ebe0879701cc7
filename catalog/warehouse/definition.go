package warehouse

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

const (
	formatVersion = 1
	tableFile     = "_flint_table.json"
	databaseFile  = "_flint_database.json"

	errDamaged types.ErrorClass = "CORRUPTED_CATALOG_METADATA"
)

// Kind is what a name in a database stands for.
type Kind string

// The kinds. Only a managed table's data is deleted with it.
const (
	Managed  Kind = "managed"
	External Kind = "external"
	View     Kind = "view"
)

// Database is the definition of a database.
type Database struct {
	Version    int               `json:"version"`
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

// Table is the definition of a table or a view.
type Table struct {
	Name    Name `json:"-"`
	Version int  `json:"version"`
	Kind    Kind `json:"kind"`
	// Columns ends with those that PartitionBy names, in that order. A Delta table's may be in any order; its log has
	// the true definition, and what is stored here is only the columns that it was created with.
	Columns     []Column          `json:"columns"`
	PartitionBy []string          `json:"partitionBy,omitempty"`
	Comment     string            `json:"comment,omitempty"`
	Properties  map[string]string `json:"properties,omitempty"`
	Format      string            `json:"format,omitempty"`
	Options     map[string]string `json:"options,omitempty"`
	// Location is an external table's absolute path.
	Location   string      `json:"location,omitempty"`
	Query      *Query      `json:"query,omitempty"`
	Statistics *Statistics `json:"statistics,omitempty"`

	// The rest is for an Iceberg table, which the warehouse does not store. Its files have all its columns, so it has
	// Transforms in place of PartitionBy. Outside is its whole name, from its catalog on, unless it was found by its path.
	Transforms []transform.Field `json:"-"`
	Outside    []string          `json:"-"`
}

// The Format of a table that is no plain folder.
const (
	DeltaFormat   = "delta"
	IcebergFormat = "iceberg"
)

// Column is a column of a table or a view.
type Column struct {
	Name string          `json:"name"`
	Type format.JSONType `json:"type"`
	// Chars is not part of Type, so that a release which does not know it reads the column as strings.
	Chars   *catalog.Chars `json:"chars,omitempty"`
	Comment string         `json:"comment,omitempty"`
	// Default is a constant, in SQL.
	Default string `json:"default,omitempty"`
	// NotNull and Generated, which is SQL over the other columns, are kept only by the log of a table that has one.
	NotNull   bool   `json:"-"`
	Generated string `json:"-"`
}

// DeclaredType returns the column's type with the lengths of its strings: array<char(2)>.
func (c Column) DeclaredType() string { return c.Chars.Spell(c.Type.Type) }

// Query is what a view stands for.
type Query struct {
	Text string `json:"text"`
	// Database is where the names in the text are looked for, unless a Namespace, from its catalog on, is.
	Database  string   `json:"database"`
	Namespace []string `json:"namespace,omitempty"`
	// Columns has, for each of the view's columns, its name in the query's result.
	Columns []string `json:"columns"`
	// Folder is where the relative paths in the text start. If it is empty, they start in the working folder.
	Folder string `json:"folder,omitempty"`
	// SchemaMode is that of WITH SCHEMA, in lower case, or empty for compensation.
	SchemaMode string `json:"schemaMode,omitempty"`
}

// Statistics is what ANALYZE found.
type Statistics struct {
	// Files is the fingerprint of the table's files. The figures hold only for as long as it matches.
	Files   string                      `json:"files"`
	Bytes   int64                       `json:"bytes"`
	Rows    int64                       `json:"rows"`
	Columns map[string]ColumnStatistics `json:"columns,omitempty"`
}

// ColumnStatistics is what ANALYZE found of a column. Min and Max are empty if they are not known.
type ColumnStatistics struct {
	Distinct   int64  `json:"distinct"`
	Nulls      int64  `json:"nulls"`
	MeanLength int64  `json:"meanLength"`
	MaxLength  int64  `json:"maxLength"`
	Min        string `json:"min,omitempty"`
	Max        string `json:"max,omitempty"`
}

// ColumnsOf returns columns with no more than names and types.
func ColumnsOf(schema types.Schema) []Column {
	columns := make([]Column, len(schema))
	for i, field := range schema {
		columns[i] = Column{Name: field.Name, Type: format.JSONType{Type: field.Type}}
	}
	return columns
}

// Schema returns the names and types of all columns.
func (t *Table) Schema() types.Schema {
	schema := make(types.Schema, len(t.Columns))
	for i, column := range t.Columns {
		schema[i] = types.Field{Name: column.Name, Type: column.Type.Type}
	}
	return schema
}

// Data returns the columns that are inside the files.
func (t *Table) Data() types.Schema {
	partitions := t.Partitions()
	return slices.DeleteFunc(t.Schema(), func(column types.Field) bool { return partitions.Index(column.Name) >= 0 })
}

// Partitions returns the columns that name folders.
func (t *Table) Partitions() types.Schema {
	schema := t.Schema()
	partitions := make(types.Schema, len(t.PartitionBy))
	for i, name := range t.PartitionBy {
		partitions[i] = schema[schema.Index(name)]
	}
	return partitions
}

// IdentityColumns returns those that a PARTITION clause may name.
func (t *Table) IdentityColumns() types.Schema {
	columns := t.Partitions()
	schema := t.Schema()
	for _, by := range t.Transforms {
		if by.Kind == transform.Identity && len(by.Column) == 1 {
			columns = append(columns, schema[schema.Index(by.Column[0])])
		}
	}
	return columns
}

// isSound reports whether a definition that was read has the shape that all others rely on.
func (t *Table) isSound() bool {
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return !c.Chars.Fits(c.Type.Type) }) {
		return false
	}
	if t.Kind == View {
		return t.Query != nil && len(t.Query.Columns) == len(t.Columns) && t.PartitionBy == nil
	}
	return (t.Kind == Managed || t.Kind == External && t.Location != "") && len(t.PartitionBy) < len(t.Columns) &&
		slices.EqualFunc(t.PartitionBy, format.Names(t.Schema()[len(t.Columns)-len(t.PartitionBy):]), strings.EqualFold)
}

// load reads a definition, and reports whether there is one.
func load[T Database | Table | Function](path string, into *T) (bool, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	if err != nil {
		return false, storage.ReadError(path, err)
	}
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return false, errDamaged.Errorf("%s is damaged: %w", path, err)
	}
	if header.Version != formatVersion {
		return false, commit.ErrVersion.Errorf("%s has version %d, and this release reads version %d",
			path, header.Version, formatVersion)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return false, errDamaged.Errorf("%s is damaged: %w", path, err)
	}
	return true, nil
}

// store adds to a change the writing of a definition.
func store[T Database | Table | Function](stage *commit.Stage, change *commit.Change, name string, definition T) error {
	data, err := json.MarshalIndent(definition, "", "  ")
	if err != nil {
		return err
	}
	staged, err := stage.WriteFile(append(data, '\n'))
	change.Add = append(change.Add, commit.Move{From: staged, To: name})
	return err
}
