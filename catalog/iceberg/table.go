package iceberg

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/types"
)

// Table is an Iceberg table as one statement sees it. It is a table.Versioned.
type Table struct {
	lake *Lake
	place
	shownName string
	// catalog and name are nil for a table that was found by its path.
	catalog *restCatalog
	name    []string

	metadata *metadata
	// snapshot is nil if the table has had no rows.
	snapshot   *snapshot
	schema     *schema
	definition *warehouse.Table
	// pending is what its next commit has to do besides adding a snapshot. The metadata is as if that were done.
	pending rest.Commit
	// partitions has those that the statement has written to.
	partitions *newPartitions
}

// with returns the table at a snapshot of some metadata, as one of its schemas reads that.
func (t *Table) with(m *metadata, at *snapshot, schemaID int) (*Table, error) {
	next := &Table{lake: t.lake, place: t.place, shownName: t.shownName, catalog: t.catalog, name: t.name, metadata: m, snapshot: at}
	var err error
	next.schema, err = next.schemaWithID(schemaID)
	if err != nil {
		return nil, err
	}
	next.definition, err = next.describe()
	return next, damaged(t.shownName, err)
}

func (t *Table) schemaWithID(id int) (*schema, error) {
	stored := t.metadata.schema(id)
	if stored == nil {
		return nil, errDamaged.Errorf("%s lacks its schema %d", t.shownName, id)
	}
	return t.lake.schemas.get(string(stored.text), func() (*schema, int64, error) {
		parsed, err := parseSchema(stored.text)
		return parsed, 8 * int64(len(stored.text)), damaged(t.shownName, err)
	})
}

// schemaHaving returns the newest schema with some fields, which may have been dropped since, or nil.
func (t *Table) schemaHaving(ids ...int) *schema {
	hasAll := func(s *schema) bool {
		return !slices.ContainsFunc(ids, func(id int) bool { return s.root.find(id) == nil })
	}
	if hasAll(t.schema) {
		return t.schema
	}
	for _, stored := range slices.Backward(t.metadata.Schemas) {
		if s, err := t.schemaWithID(stored.id); err == nil && hasAll(s) {
			return s
		}
	}
	return nil
}

// At implements table.Versioned.
func (t *Table) At(version table.Version) (table.Versioned, error) {
	chosen, schemaID, err := t.metadata.choose(version)
	if err != nil {
		return nil, err
	}
	return t.with(t.metadata, chosen, schemaID)
}

// Definition implements table.Table.
func (t *Table) Definition() *warehouse.Table { return t.definition }

const commentKey = "comment"

func (t *Table) describe() (*warehouse.Table, error) {
	d := &warehouse.Table{
		Kind: warehouse.External, Format: warehouse.IcebergFormat, Location: t.folder, Columns: warehouse.ColumnsOf(t.schema.root.typ.Fields()),
		Comment: t.metadata.Properties[commentKey], Properties: map[string]string{"format-version": strconv.Itoa(t.metadata.Version)},
	}
	maps.Copy(d.Properties, t.metadata.Properties)
	delete(d.Properties, commentKey)
	if t.catalog != nil {
		d.Outside = append([]string{t.catalog.name}, t.name...)
		last := len(d.Outside) - 1
		d.Name = warehouse.Name{Database: strings.Join(d.Outside[:last], "`.`"), Table: d.Outside[last]}
	}
	for i, f := range t.schema.root.fields {
		written, err := f.defaultText(f.written)
		if err != nil {
			return nil, err
		}
		d.Columns[i].Comment = f.doc
		d.Columns[i].NotNull = f.isRequired
		if written != nil {
			d.Columns[i].Default = constantSQL(*written, f.typ)
		}
	}
	for _, p := range t.metadata.spec(t.metadata.SpecID).Fields {
		if path := t.schema.root.pathTo(p.SourceID()); path != nil && transformOf(p).Kind != transform.Void {
			d.Transforms = append(d.Transforms, transform.Field{Transform: transformOf(p), Column: namesOf(path)})
		}
	}
	return d, nil
}

func constantSQL(text string, t types.Type) string {
	if t == types.Binary {
		return fmt.Sprintf("X'%X'", text)
	}
	return fmt.Sprintf("CAST('%s' AS %s)", strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text), t)
}

// transformOf gives a transform that Flint does not know a kind for which no type has a ResultType.
func transformOf(p ice.PartitionField) transform.Transform {
	switch t := p.Transform.(type) {
	case ice.BucketTransform:
		if len(p.SourceIDs) == 1 {
			return transform.Transform{Kind: transform.Bucket, Width: int32(t.NumBuckets)}
		}
	case ice.TruncateTransform:
		return transform.Transform{Kind: transform.Truncate, Width: int32(t.Width)}
	}
	return transform.Transform{Kind: transform.Kind(p.Transform.String())}
}

// Constraints implements table.Logged, for the required parts of nested columns.
func (t *Table) Constraints() (all []table.Constraint, _ error) {
	for _, column := range t.schema.root.fields {
		if condition := column.partsAreGiven(quoted(column.name), 0); condition != "" {
			all = append(all, table.Constraint{Name: "NOT NULL inside " + column.name, SQL: condition, Class: table.ErrRequired})
		}
	}
	return all, nil
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// partsAreGiven returns the SQL that tells whether a value of the field has all its required parts, or "" if it has none.
func (f *field) partsAreGiven(value string, depth int) string {
	var terms []string
	for i, part := range f.fields {
		inner := fmt.Sprint("part", depth)
		if f.typ.Kind() == types.KindStruct {
			inner = value + "." + quoted(part.name)
		}
		var own []string
		if isKey := f.typ.Kind() == types.KindMap && i == 0; part.isRequired && !isKey {
			own = append(own, inner+" IS NOT NULL")
		}
		if deeper := part.partsAreGiven(inner, depth+1); deeper != "" {
			own = append(own, deeper)
		}
		term := strings.Join(own, " AND ")
		switch {
		case own == nil:
			continue
		case f.typ.Kind() == types.KindArray:
			term = fmt.Sprintf("forall(%s, %s -> %s)", value, inner, term)
		case f.typ.Kind() == types.KindMap:
			term = fmt.Sprintf("forall(map_%s(%s), %s -> %s)", []string{"keys", "values"}[i], value, inner, term)
		}
		terms = append(terms, term)
	}
	if terms == nil {
		return ""
	}
	return fmt.Sprintf("(%s IS NULL OR %s)", value, strings.Join(terms, " AND "))
}

// Evolved implements table.Logged. It adds no column.
func (t *Table) Evolved(schema types.Schema) (table.Logged, error) {
	for _, column := range schema {
		if t.definition.Schema().Index(column.Name) < 0 {
			return nil, errFeature.Errorf("%s has no column %s, and Flint does not evolve the schema of an Iceberg table", t.shownName, column.Name)
		}
	}
	return t, nil
}

// FeedLayout implements table.Logged.
func (*Table) FeedLayout(context.Context) (*write.Spec, error) { return nil, nil }

// HasApplied implements table.Logged. A commit with an identity is refused.
func (*Table) HasApplied(table.Identity) bool { return false }
