package delta

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// Draft is a table's definition while it is being changed.
type Draft struct {
	metadata metadata
	protocol *protocol
	root     *field
	// before is nil for a table that is new.
	before *definition
	// isReplaced is set if none of the rows that the table has will stay.
	isReplaced bool
}

// New returns a table that its first commit will create in a folder.
func New(env Env, path string, stored, wanted *warehouse.Table) (*Table, error) {
	place, err := env.FolderAt(path)
	if err != nil {
		return nil, err
	}
	t := &Table{env: env, stored: stored, base: &snapshot{log: log{place}, version: -1}}
	d := &Draft{
		metadata: metadata{ID: uuid.NewString(), Format: fileFormat{Provider: "parquet"}, CreatedTime: new(time.Now().UnixMilli())},
		protocol: &protocol{MinReaderVersion: 1, MinWriterVersion: 2},
	}
	d.metadata.fillEmpty()
	if err := d.Redefine(wanted); err != nil {
		return nil, err
	}
	return t.withDraft(d)
}

// Edited returns the table with another definition, which counts from its next commit.
func (t *Table) Edited(edit func(*Draft) error) (*Table, error) {
	if err := t.CheckWritable(false); err != nil {
		return nil, err
	}
	root, err := parseSchema(t.metadata.SchemaString)
	if err != nil {
		return nil, err
	}
	d := &Draft{metadata: *t.metadata, protocol: t.protocol, root: root, before: t.definition}
	d.metadata.Configuration = maps.Clone(d.metadata.Configuration)
	d.metadata.fillEmpty()
	if err := edit(d); err != nil {
		return nil, err
	}
	return t.withDraft(d)
}

// Evolved implements table.Logged.
func (t *Table) Evolved(schema types.Schema) (table.Logged, error) {
	evolved, err := t.Edited(func(d *Draft) error {
		d.evolve(d.root, types.Struct(schema...), nil, nil)
		return nil
	})
	if err != nil || types.Struct(evolved.schema...).Equal(types.Struct(t.schema...)) {
		return t, err
	}
	return evolved, nil
}

// Redefine replaces the columns, the partitioning, the comment and the properties. Columns that were mapped still are.
func (d *Draft) Redefine(wanted *warehouse.Table) error {
	d.ReplaceColumns(wanted)
	d.SetComment(wanted.Comment)
	maps.DeleteFunc(d.metadata.Configuration, func(key, _ string) bool {
		return !slices.Contains([]string{mappingMode.key, maxColumnID.key, commitTimesVersion.key, commitTimesStart.key}, key)
	})
	return d.SetProperties(wanted.Properties)
}

// ReplaceColumns replaces just the columns and the partitioning.
func (d *Draft) ReplaceColumns(wanted *warehouse.Table) {
	d.root = &field{kind: types.KindStruct}
	for _, column := range wanted.Columns {
		d.root.fields = append(d.root.fields, fieldOf(column))
	}
	d.metadata.PartitionColumns = format.Names(wanted.Partitions())
	d.isReplaced = true
}

func fieldOf(column warehouse.Column) *field {
	f := newField(column.Name, column.Type.Type)
	f.nullable = !column.NotNull
	f.setText(commentKey, column.Comment)
	f.setText(defaultKey, column.Default)
	f.setText(generatedKey, column.Generated)
	if column.Chars != nil {
		f.setText(charsKey, column.DeclaredType())
	}
	return f
}

// SetComment removes the table's comment for empty text.
func (d *Draft) SetComment(text string) {
	d.metadata.Description = nil
	if text != "" {
		d.metadata.Description = &text
	}
}

// SetProperties adds to the table's, of which some ask for features instead.
func (d *Draft) SetProperties(values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := d.setProperty(key, values[key]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) setProperty(key, value string) error {
	if name, ok := strings.CutPrefix(strings.ToLower(key), featurePrefix); ok {
		f, isKnown := featureNamed(name)
		if !isKnown || !isOneOf("supported", "enabled")(value) {
			return errWriteFeatures.Errorf("Flint cannot set %s to %q", key, value)
		}
		d.protocol = d.protocol.with(f)
		return nil
	}
	if strings.HasPrefix(key, constraintPrefix) && d.isReplaced {
		d.metadata.Configuration[key] = value
		return nil
	}
	p, err := propertyNamed(key)
	if err != nil {
		return err
	}
	if p.accepts != nil && !p.accepts(value) {
		return p.refuse(value)
	}
	number, _ := strconv.ParseInt(value, 10, 32)
	switch p.key {
	case minReaderVersion.key:
		d.protocol = d.protocol.raised(int32(number), 0)
	case minWriterVersion.key:
		d.protocol = d.protocol.raised(0, int32(number))
	case maxColumnID.key, commitTimesVersion.key, commitTimesStart.key: // which the table keeps itself
	default:
		d.metadata.Configuration[p.key] = value
	}
	return nil
}

// UnsetProperties passes over those that are not set.
func (d *Draft) UnsetProperties(keys []string) {
	for _, key := range keys {
		if p, err := propertyNamed(key); err == nil {
			key = p.key
		}
		delete(d.metadata.Configuration, key)
	}
}

// ConstraintKey returns the property that holds a CHECK constraint.
func ConstraintKey(name string) string { return constraintPrefix + strings.ToLower(name) }

// AddConstraint does not look at the rows that the table has.
func (d *Draft) AddConstraint(name, check string) error {
	key := ConstraintKey(name)
	if old, exists := d.metadata.Configuration[key]; exists {
		return types.ErrorClass("DELTA_CONSTRAINT_ALREADY_EXISTS").Errorf("the constraint %s is already CHECK (%s)", name, old)
	}
	d.metadata.Configuration[key] = check
	return nil
}

// ErrNoConstraint is raised for a constraint that a table does not have.
const ErrNoConstraint types.ErrorClass = "DELTA_CONSTRAINT_DOES_NOT_EXIST"

// DropConstraint removes a CHECK constraint.
func (d *Draft) DropConstraint(name string) error {
	key := ConstraintKey(name)
	if _, exists := d.metadata.Configuration[key]; !exists {
		return ErrNoConstraint.Errorf("the table has no constraint %s", name)
	}
	delete(d.metadata.Configuration, key)
	return nil
}

func (t *Table) withDraft(d *Draft) (*Table, error) {
	if err := cmp.Or(d.checkColumns(), d.mapColumns()); err != nil {
		return nil, err
	}
	if !commitTimes.isOn(d.metadata.Configuration) {
		d.UnsetProperties([]string{commitTimesVersion.key, commitTimesStart.key})
	}
	d.requireFeatures()
	d.metadata.SchemaString = string(d.root.typeJSON())
	changed, err := newDefinition(t.base.Path, &d.metadata, d.protocol)
	return t.on(t.base, changed), err
}

func (d *Draft) checkColumns() (err error) {
	d.root.each(func(parent, part *field) {
		if !canHold(part) && (d.isReplaced || part.kind != types.KindNull) {
			err = format.ErrType.Errorf("a Delta table cannot hold %s, of type %s", part.name, part.sqlType())
		}
		if parent.isStruct() && parent.fields[0] == part {
			err = cmp.Or(err, format.CheckNames(format.Names(parent.sqlType().Fields())))
		}
	})
	if len(d.root.fields) <= len(d.metadata.PartitionColumns) {
		return types.ErrorClass("DELTA_CANNOT_USE_ALL_COLUMNS_FOR_PARTITION").Errorf("the files need a column that is not a partition's")
	}
	for _, name := range []string{table.ChangeTypeColumn, commitVersionColumn, commitTimeColumn} {
		if changeFeed.isOn(d.metadata.Configuration) && d.root.index(name) >= 0 {
			return types.ErrorClass("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS").Errorf("the feed of changes needs the name %s", name)
		}
	}
	return err
}

func canHold(f *field) bool {
	switch f.kind {
	case types.KindNull, types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval,
		types.KindTime:
		return false
	case types.KindStruct:
		return len(f.fields) > 0
	case types.KindString:
		return !f.leaf.HasCollation()
	case types.KindBoolean, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt, types.KindFloat,
		types.KindDouble, types.KindDecimal, types.KindBinary, types.KindDate, types.KindTimestamp,
		types.KindTimestampNTZ, types.KindArray, types.KindMap, types.KindVariant:
	}
	return true
}

// mapColumns gives each field that needs them an id and a stored name.
func (d *Draft) mapColumns() error {
	mode := strings.ToLower(mappingMode.in(d.metadata.Configuration))
	// The files that a table has when mapping begins keep their columns under the names of that time.
	begins := !d.isReplaced && d.before.mappingMode() == noMapping && mode == "name"
	if !d.isReplaced && mode != d.before.mappingMode() && !begins {
		return types.ErrorClass("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE").Errorf("%s cannot go from %s to %s",
			mappingMode.key, d.before.mappingMode(), mode)
	}
	if mode == noMapping {
		return nil
	}
	id, _ := strconv.ParseInt(maxColumnID.in(d.metadata.Configuration), 10, 32)
	d.root.each(func(_, part *field) { id = max(id, valueOf(infoValue[int64](part.metadata, fieldIDKey))) })
	d.root.each(func(parent, part *field) {
		if !parent.isStruct() || part.text(physicalNameKey) != "" && !begins {
			return
		}
		id++
		setInfo(part.metadata, fieldIDKey, id)
		part.setText(physicalNameKey, "col-"+uuid.NewString())
		if begins {
			part.setText(physicalNameKey, part.name)
		}
	})
	d.metadata.Configuration[maxColumnID.key] = strconv.FormatInt(id, 10)
	d.protocol = d.protocol.with(mappingFeature)
	return nil
}

// requireFeatures raises the protocol to all that the definition uses.
func (d *Draft) requireFeatures() {
	require := func(isUsed bool, f feature) {
		if isUsed {
			d.protocol = d.protocol.with(f)
		}
	}
	d.root.each(func(_, part *field) {
		require(part.kind == types.KindTimestampNTZ, ntzFeature)
		require(part.kind == types.KindVariant && !d.protocol.has(variantPreviewFeature), variantFeature)
		require(!part.nullable, invariantsFeature)
		require(part.text(generatedKey) != "", generatedFeature)
		require(part.text(defaultKey) != "", defaultsFeature)
	})
	for key := range d.metadata.Configuration {
		require(strings.HasPrefix(key, constraintPrefix), checkFeature)
	}
	for _, p := range properties {
		require(p.needs != feature{} && p.isOn(d.metadata.Configuration), p.needs)
	}
}
