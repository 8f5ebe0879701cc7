package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/format"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/types"
)

// definition is a table's metadata and protocol, made ready for use. It never changes.
type definition struct {
	metadata *metadata
	protocol *protocol
	root     *field
	schema   types.Schema
	// partitions are the partition columns, in their own order.
	partitions types.Schema
	// mapping is a format.Mapping as text, or empty if columns are stored under their own names.
	mapping string
}

func newDefinition(path string, m *metadata, p *protocol) (*definition, error) {
	root, err := parseSchema(m.SchemaString)
	if err != nil {
		return nil, types.ErrorClass("DELTA_UNSUPPORTED_SCHEMA").Errorf("the schema of %s cannot be read: %v", path, err)
	}
	if !strings.EqualFold(cmp.Or(m.Format.Provider, "parquet"), "parquet") {
		return nil, errReadFeatures.Errorf("the files of %s are in the format %s, and not Parquet", path, m.Format.Provider)
	}
	d := &definition{metadata: m, protocol: p, root: root, schema: root.sqlType().Fields()}
	for _, name := range m.PartitionColumns {
		at := d.schema.Index(name)
		if at < 0 || d.schema[at].Type.IsNested() || d.schema[at].Type == types.Variant || d.partitions.Index(name) >= 0 {
			return nil, damaged(path, fmt.Errorf("it cannot be partitioned by %s", name))
		}
		d.partitions = append(d.partitions, d.schema[at])
	}
	switch mode := d.mappingMode(); mode {
	case "name", "id":
		d.mapping = format.Mapping{ByID: mode == "id", Fields: root.mapped()}.String()
	case noMapping:
	default:
		return nil, errReadFeatures.Errorf("%s maps its columns by %q, which Flint does not know", path, mode)
	}
	return d, nil
}

// fillEmpty replaces the nils that must not be written as null.
func (m *metadata) fillEmpty() {
	m.Configuration = orEmpty(m.Configuration)
	m.Format.Options = orEmpty(m.Format.Options)
	m.PartitionColumns = append([]string{}, m.PartitionColumns...)
}

const noMapping = "none"

func (d *definition) mappingMode() string { return strings.ToLower(d.property(mappingMode)) }

// storedName returns what a field is called in files, in statistics and in partition values.
func (d *definition) storedName(f *field) string {
	if d.mapping == "" {
		return f.name
	}
	return cmp.Or(f.text(physicalNameKey), f.name)
}

func (d *definition) column(name string) *field { return d.root.fields[d.schema.Index(name)] }

// storedPartitions returns the partition columns under their stored names.
func (d *definition) storedPartitions() types.Schema {
	stored := slices.Clone(d.partitions)
	for i, column := range stored {
		stored[i].Name = d.storedName(d.column(column.Name))
	}
	return stored
}

// data returns the struct of the columns that are inside the files.
func (d *definition) data() *field {
	isPartition := func(f *field) bool { return d.partitions.Index(f.name) >= 0 }
	return &field{kind: types.KindStruct, fields: slices.DeleteFunc(slices.Clone(d.root.fields), isPartition)}
}

// readOptions returns those with which the table's files are read.
func (d *definition) readOptions() map[string]string {
	return map[string]string{format.MappingOption: d.mapping, parquet.NarrowingOption: "true"}
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (d *definition) constraints() (all []table.Constraint, err error) {
	for _, key := range slices.Sorted(maps.Keys(d.metadata.Configuration)) {
		if name, ok := strings.CutPrefix(strings.ToLower(key), constraintPrefix); ok {
			all = append(all, table.Constraint{
				Name: "the CHECK constraint " + name, SQL: d.metadata.Configuration[key], Class: table.ErrConstraint,
			})
		}
	}
	d.root.each(func(_, part *field) {
		if _, ok := part.metadata[invariantsKey]; !ok {
			return
		}
		var invariant struct{ Expression struct{ Expression string } }
		if json.Unmarshal([]byte(part.text(invariantsKey)), &invariant) != nil || invariant.Expression.Expression == "" {
			err = errWriteFeatures.Errorf("the invariant of %s is of a kind that Flint does not know", part.name)
		}
		all = append(all, table.Constraint{Name: "the invariant of " + part.name, SQL: invariant.Expression.Expression, Class: table.ErrConstraint})
	})
	for _, column := range d.root.fields {
		if condition := column.partsPresent(quoted(column.name)); condition != "" {
			all = append(all, table.Constraint{Name: "NOT NULL inside " + column.name, SQL: condition, Class: table.ErrNotNull})
		}
	}
	return all, err
}

// partsPresent returns the condition that no part of a value is NULL that must not be. It is empty if any may.
func (f *field) partsPresent(value string) string {
	const item = "item"
	var terms []string
	for i, part := range f.fields {
		own := item
		if f.isStruct() {
			own = value + "." + quoted(part.name)
		}
		term := part.partsPresent(own)
		if !part.nullable {
			term = own + " IS NOT NULL AND " + cmp.Or(term, "true")
		}
		switch {
		case term == "":
			continue
		case f.kind == types.KindArray:
			term = fmt.Sprintf("forall(%s, %s -> %s)", value, item, term)
		case f.kind == types.KindMap:
			term = fmt.Sprintf("forall(%s(%s), %s -> %s)", []string{"map_keys", "map_values"}[i], value, item, term)
		}
		terms = append(terms, term)
	}
	if terms == nil {
		return ""
	}
	return "(" + value + " IS NULL OR " + strings.Join(terms, " AND ") + ")"
}
