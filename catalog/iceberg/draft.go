package iceberg

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// draft is a definition in Iceberg's terms, for a table that is to be made or replaced.
type draft struct {
	schema       storedSchema
	spec         storedSpec
	lastColumnID int
	properties   map[string]string
	// What the table has already is not added again, which some catalogs would refuse.
	hasSchema, hasSpec, hasSortOrder bool
}

// newDraft keeps the ids of the fields that an old table has under the same names. The rest follow that one's.
func newDraft(definition *warehouse.Table, old *Table) (*draft, error) {
	after := old.metadata
	d := &draft{lastColumnID: after.LastColumnID, properties: map[string]string{}, hasSortOrder: slices.Contains(after.SortOrders, sortOrder{})}
	maps.Copy(d.properties, definition.Properties)
	if definition.Comment != "" {
		d.properties[commentKey] = definition.Comment
	}
	fields, err := d.newFields(definition.Schema(), old.schema.root)
	if err != nil {
		return nil, err
	}
	for i, column := range definition.Columns {
		if column.Default != "" || column.Generated != "" {
			return nil, errFeature.Errorf("Flint makes no Iceberg table with a default or a generated column, such as %s", column.Name)
		}
		fields[i].Required = column.NotNull
		fields[i].Doc = column.Comment
	}
	for _, stored := range after.Schemas {
		if known, err := old.schemaWithID(stored.id); err == nil && known.Equals(ice.NewSchema(stored.id, fields...)) {
			d.schema.id = stored.id
			d.hasSchema = true
			break
		}
		d.schema.id = max(d.schema.id, stored.id+1)
	}
	d.schema.text, err = json.Marshal(ice.NewSchema(d.schema.id, fields...))
	if err != nil {
		return nil, err
	}
	return d, d.partitionBy(definition.Transforms, after)
}

// newFields numbers the fields of a type before those inside them, as Iceberg's own catalogs do.
func (d *draft) newFields(columns types.Schema, old *field) (_ []ice.NestedField, err error) {
	fields := make([]ice.NestedField, len(columns))
	olds := make([]*field, len(columns))
	for i, column := range columns {
		olds[i] = old.partNamed(column.Name)
		if olds[i] == nil {
			d.lastColumnID++
			olds[i] = &field{id: d.lastColumnID}
		}
		fields[i] = ice.NestedField{ID: olds[i].id, Name: column.Name}
	}
	for i, column := range columns {
		fields[i].Type, err = d.newType(column, olds[i])
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (d *draft) newType(column types.Field, old *field) (ice.Type, error) {
	t := column.Type
	parts, err := d.newFields(t.Fields(), old)
	switch {
	case err != nil:
		return nil, err
	case t.Kind() == types.KindStruct:
		return &ice.StructType{FieldList: parts}, nil
	case t.Kind() == types.KindArray:
		return &ice.ListType{ElementID: parts[0].ID, Element: parts[0].Type}, nil
	case t.Kind() == types.KindMap:
		return &ice.MapType{KeyID: parts[0].ID, KeyType: parts[0].Type, ValueID: parts[1].ID, ValueType: parts[1].Type}, nil
	case t.Kind() == types.KindDecimal:
		return ice.DecimalTypeOf(t.Precision(), t.Scale()), nil
	case t == types.TinyInt || t == types.SmallInt:
		return ice.Int32Type{}, nil
	case t == types.String:
		return ice.StringType{}, nil
	case t.Kind() == types.KindTime:
		return ice.TimeType{}, nil
	}
	for stored, own := range sqlTypes {
		if own == t && t != types.Null && (t != types.Variant || d.properties[versionKey] == "3") {
			return stored, nil
		}
	}
	return nil, format.ErrType.Errorf("this Iceberg table cannot hold the column %s, of type %s", column.Name, t)
}

const versionKey = "format-version"

func (d *draft) partitionBy(transforms []transform.Field, after *metadata) error {
	columns, err := parseSchema(d.schema.text)
	if err != nil {
		return err
	}
	d.spec.Fields = []ice.PartitionField{}
	isTaken := map[string]bool{}
	lastID := after.LastPartitionID
	for _, by := range transforms {
		p, err := newPartitionField(columns.root, by)
		if err != nil {
			return err
		}
		if isTaken[p.Name] || by.Kind != transform.Identity && columns.root.typ.Fields().Index(p.Name) >= 0 {
			return errPartition.Errorf("%s would be called %s, as another partition field or a column is", by.SQL(strings.Join(by.Column, ".")), p.Name)
		}
		isTaken[p.Name] = true
		p.FieldID = after.idOfAlike(p)
		if p.FieldID == 0 {
			lastID++
			p.FieldID = lastID
		}
		d.spec.Fields = append(d.spec.Fields, p)
	}
	for _, spec := range after.Specs {
		if slices.EqualFunc(spec.Fields, d.spec.Fields, func(a, b ice.PartitionField) bool { return isAlike(a, b) && a.Name == b.Name }) {
			d.spec = spec
			d.hasSpec = true
			break
		}
		d.spec.ID = max(d.spec.ID, spec.ID+1)
	}
	return nil
}

func isAlike(a, b ice.PartitionField) bool {
	return a.SourceID() == b.SourceID() && a.Transform.Equals(b.Transform)
}

// idOfAlike returns that of a partition field with the same source and transform in any spec, or 0.
func (m *metadata) idOfAlike(wanted ice.PartitionField) int {
	for _, spec := range m.Specs {
		for _, p := range spec.Fields {
			if isAlike(p, wanted) {
				return p.FieldID
			}
		}
	}
	return 0
}

func newPartitionField(root *field, by transform.Field) (p ice.PartitionField, err error) {
	source := root
	for _, name := range by.Column {
		at := source.typ.Fields().Index(name)
		if at < 0 || source.typ.Kind() != types.KindStruct {
			return p, types.ErrorClass("COLUMN_NOT_DEFINED_IN_TABLE").Errorf("there is no column `%s` to partition by", strings.Join(by.Column, "."))
		}
		source = source.fields[at]
	}
	p = ice.PartitionField{SourceIDs: []int{source.id}, Name: strings.Join(namesOf(root.pathTo(source.id)), ".")}
	if _, takes := by.ResultType(source.typ); !takes {
		return p, errPartition.Errorf("a table cannot be partitioned by %s, which is of type %s", by.SQL(p.Name), source.typ)
	}
	spelt := string(by.Kind)
	if by.Kind.HasWidth() {
		spelt = fmt.Sprintf("%s[%d]", by.Kind, by.Width)
	}
	if by.Kind != transform.Identity {
		p.Name += "_" + strings.TrimSuffix(string(by.Kind), "ate") // Iceberg's own suffix is "trunc"
	}
	p.Transform, err = ice.ParseTransform(spelt)
	return p, err
}

func (d *draft) specJSON() json.RawMessage {
	text, _ := json.Marshal(storedSpec{d.spec.ID, append([]ice.PartitionField{}, d.spec.Fields...)}) // it has nothing that JSON lacks
	return text
}

// updates returns those that give a table the draft's definition.
func (d *draft) updates() []rest.Update {
	var updates []rest.Update
	add := func(isThere bool, id int, update rest.Update) (chosen *int) {
		const justAdded = -1
		if isThere {
			return &id
		}
		updates = append(updates, update)
		return new(justAdded)
	}
	schemaID := add(d.hasSchema, d.schema.id, rest.Update{Action: "add-schema", Schema: d.schema.text, LastColumnID: d.lastColumnID})
	updates = append(updates, rest.Update{Action: "set-current-schema", SchemaID: schemaID})
	specID := add(d.hasSpec, d.spec.ID, rest.Update{Action: "add-spec", Spec: d.specJSON()})
	orderID := add(d.hasSortOrder, 0, rest.Update{Action: "add-sort-order", SortOrder: json.RawMessage(`{"order-id":0,"fields":[]}`)})
	updates = append(updates, rest.Update{Action: "set-default-spec", SpecID: specID}, rest.Update{Action: "set-default-sort-order", SortOrderID: orderID})
	if len(d.properties) > 0 {
		updates = append(updates, rest.Update{Action: "set-properties", Properties: d.properties})
	}
	return updates
}

// Redefined implements table.Versioned.
func (t *Table) Redefined(definition *warehouse.Table) (table.Versioned, error) {
	old := t.metadata
	version := cmp.Or(definition.Properties[versionKey], strconv.Itoa(old.Version))
	if old.Version == 1 || version != strconv.Itoa(old.Version) || definition.Location != "" && storage.Clean(definition.Location) != t.location {
		return nil, errFeature.Errorf("Flint replaces no Iceberg table of version 1, and changes neither version nor location; drop %s first", t.shownName)
	}
	d, err := newDraft(definition, t)
	if err != nil {
		return nil, err
	}
	delete(d.properties, versionKey)
	m := *old
	m.Schemas = append(slices.Clip(m.Schemas), d.schema)
	m.SchemaID = d.schema.id
	m.Specs = append(slices.Clip(m.Specs), d.spec)
	m.SpecID = d.spec.ID
	m.Properties = maps.Clone(d.properties)
	for key, value := range old.Properties {
		m.Properties[key] = cmp.Or(m.Properties[key], value)
	}
	redefined, err := t.with(&m, t.snapshot, m.SchemaID)
	if err != nil {
		return nil, err
	}
	redefined.pending = rest.Commit{Updates: d.updates(), Requirements: []rest.Requirement{
		{Type: "assert-table-uuid", UUID: old.UUID},
		{Type: "assert-current-schema-id", SchemaID: &old.SchemaID}, {Type: "assert-last-assigned-field-id", LastFieldID: &old.LastColumnID},
		{Type: "assert-default-spec-id", SpecID: &old.SpecID},
	}}
	return redefined, nil
}
