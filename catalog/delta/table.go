package delta

import (
	"context"
	"strings"
	"time"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Env is what a statement gives the Delta tables that it uses.
type Env struct {
	table.Env
	Logs *Logs
	// ParseChars returns the lengths of the strings in a type, such as array<char(2)>.
	ParseChars func(declared string) (*catalog.Chars, error)
}

// Table is a Delta table as one statement sees it. It is a table.Logged.
type Table struct {
	env Env
	// stored has the name and the kind that the table has in the warehouse. It has no name if it was found by its path.
	stored *warehouse.Table
	base   *snapshot
	// definition is that of base, unless the statement has changed it, for its commit to write.
	*definition
	described *warehouse.Table
}

// Open returns the latest version of the table in a folder, or ErrNoTable.
func Open(ctx context.Context, env Env, path string, stored *warehouse.Table) (*Table, error) {
	place, err := env.FolderAt(path)
	if err != nil {
		return nil, err
	}
	latest, err := env.Logs.latest(ctx, log{place})
	if err != nil {
		return nil, err
	}
	return &Table{env: env, stored: stored, base: latest, definition: latest.definition}, nil
}

// Named returns the same version under another name.
func (t *Table) Named(stored *warehouse.Table) *Table {
	return &Table{env: t.env, stored: stored, base: t.base, definition: t.definition}
}

func (t *Table) on(base *snapshot, d *definition) *Table {
	return &Table{env: t.env, stored: t.stored, base: base, definition: d}
}

// At returns the table as it was at an earlier version.
func (t *Table) At(ctx context.Context, version int64) (*Table, error) {
	earlier, err := t.base.at(ctx, version)
	if err != nil {
		return nil, err
	}
	return t.on(earlier, earlier.definition), nil
}

// Version returns the number of the commit that the table is as of.
func (t *Table) Version() int64 { return t.base.version }

// Path returns the table's folder.
func (t *Table) Path() string { return t.base.Path }

func (t *Table) shownName() string {
	if name := t.stored.Name; name.Table != "" {
		return name.Database + "." + name.Table
	}
	return t.base.Path
}

// Definition implements table.Table.
func (t *Table) Definition() *warehouse.Table {
	if t.described != nil {
		return t.described
	}
	d := &warehouse.Table{
		Name: t.stored.Name, Kind: t.stored.Kind, Location: t.stored.Location, Format: warehouse.DeltaFormat,
		Columns: warehouse.ColumnsOf(t.schema), PartitionBy: format.Names(t.partitions),
		Comment: valueOf(t.metadata.Description), Properties: t.metadata.Configuration,
	}
	for i, f := range t.root.fields {
		column := &d.Columns[i]
		column.Comment = f.text(commentKey)
		column.Default = f.text(defaultKey)
		column.Generated = f.text(generatedKey)
		column.NotNull = !f.nullable
		if declared := f.text(charsKey); declared != "" {
			if chars, err := t.env.ParseChars(declared); err == nil && chars.Fits(column.Type.Type) {
				column.Chars = chars
			}
		}
	}
	t.described = d
	return d
}

// Constraints implements table.Logged.
func (t *Table) Constraints() ([]table.Constraint, error) { return t.constraints() }

// HasApplied implements table.Logged.
func (t *Table) HasApplied(id table.Identity) bool {
	last := t.base.txns[id.App]
	return id.App != "" && last != nil && last.Version >= id.Version
}

// CheckWritable implements table.Logged.
func (t *Table) CheckWritable(changesRows bool) error {
	if err := t.protocol.checkWritable(t.base.Path); err != nil {
		return err
	}
	for _, column := range t.root.fields {
		if _, ok := column.metadata[identityKey]; ok {
			return errWriteFeatures.Errorf("%s has the identity column %s, and Flint lacks the feature identityColumns",
				t.base.Path, column.name)
		}
	}
	if changesRows && t.base.definition != nil && t.base.definition.has(appendOnly) {
		return errAppendOnly.Errorf("%s has %s set, so its rows cannot be updated or deleted", t.shownName(), appendOnly.key)
	}
	return nil
}

// fileMark is in the names of the files that Flint writes for a log, so that they are known if they are left over.
const fileMark = ".delta"

const changeFolder = "_change_data"

// Layout implements table.Table.
func (t *Table) Layout(context.Context) (write.Spec, error) { return t.layout(t.data(), t.base.Path) }

// FeedLayout implements table.Logged.
func (t *Table) FeedLayout(context.Context) (*write.Spec, error) {
	if !t.has(changeFeed) {
		return nil, nil
	}
	data := t.data()
	data.fields = append(data.fields, newField(table.ChangeTypeColumn, types.String))
	spec, err := t.layout(data, storage.Join(t.base.Path, changeFolder))
	return &spec, err
}

func (t *Table) layout(data *field, path string) (_ write.Spec, err error) {
	spec := write.Spec{
		Folder: write.Folder{Storage: t.base.Storage, Path: path}, Data: data.sqlType().Fields(), Partitions: t.storedPartitions(),
		Zone: time.UTC, Recipe: write.Recipe{Format: "parquet", Zone: "UTC"}, Mark: fileMark,
		MaxRecords: conf.MaxRecordsPerFile.Get(t.env.Settings), FileBytes: t.number(targetFileSize),
		EscapesSpaces: true, // see uriOf
	}
	if t.mapping != "" {
		spec.Recipe.Options = map[string]string{strings.ToLower(format.MappingOption): format.Mapping{Fields: data.mapped()}.String()}
	}
	spec.Encoding, err = format.NewEncoding("parquet", spec.Data, spec.Recipe.Options, t.env.Settings)
	return spec, err
}
