package delta

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// ErrNoColumn is raised for a path that leads to no column or field.
const ErrNoColumn types.ErrorClass = "DELTA_COLUMN_NOT_FOUND_IN_SCHEMA"

const errChange types.ErrorClass = "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP"

// Position is the place of a field in its struct: first, after another, or else last.
type Position struct {
	First bool
	After string
}

// follow returns the fields along a path, from the struct of all columns on. The parts of arrays and maps are called
// element, key and value.
func (d *Draft) follow(path []string) ([]*field, error) {
	along := []*field{d.root}
	for _, name := range path {
		parent := along[len(along)-1]
		at := parent.index(name)
		if at < 0 {
			return nil, ErrNoColumn.Errorf("there is no %s in %s", strings.Join(path, "."), d.root.sqlType())
		}
		along = append(along, parent.fields[at])
	}
	return along, nil
}

// named returns the field of a struct at a path, and that struct.
func (d *Draft) named(path []string) (parent, f *field, _ error) {
	along, err := d.follow(path)
	if err != nil {
		return nil, nil, err
	}
	parent = along[len(along)-2]
	if !parent.isStruct() {
		return nil, nil, errChange.Errorf("%s is a part of an array or a map, of which only the type can change", strings.Join(path, "."))
	}
	return parent, along[len(along)-1], nil
}

// checkPlain refuses to reshape a column whose CHAR or VARCHAR would then be in the wrong place.
func (d *Draft) checkPlain(path []string) error {
	if at := d.root.index(path[0]); at >= 0 && len(path) > 1 && d.root.fields[at].text(charsKey) != "" {
		return errChange.Errorf("%s has CHAR or VARCHAR inside it, so its fields cannot change", path[0])
	}
	return nil
}

func (f *field) insert(part *field, at Position) error {
	position := len(f.fields)
	if at.First {
		position = 0
	} else if at.After != "" {
		position = f.index(at.After) + 1
		if position == 0 {
			return ErrNoColumn.Errorf("there is no %s to put %s after", at.After, part.name)
		}
	}
	f.fields = slices.Insert(f.fields, position, part)
	return nil
}

func (f *field) remove(part *field) {
	f.fields = slices.DeleteFunc(f.fields, func(other *field) bool { return other == part })
}

// AddColumn adds a column, or a field to the struct at a path. It is NULL in the rows that are there.
func (d *Draft) AddColumn(parent []string, column warehouse.Column, at Position) error {
	along, err := d.follow(parent)
	if err := cmp.Or(err, d.checkPlain(append(slices.Clip(parent), column.Name))); err != nil {
		return err
	}
	into := along[len(along)-1]
	switch {
	case !into.isStruct():
		return types.ErrorClass("DELTA_ADD_COLUMN_PARENT_NOT_STRUCT").Errorf("%s is not a struct", strings.Join(parent, "."))
	case column.NotNull || column.Default != "" || column.Generated != "":
		return errChange.Errorf("%s would be NULL in the rows that are there, so it cannot be NOT NULL, generated or have a DEFAULT",
			column.Name)
	case column.Type.Type == types.Null || column.Chars != nil && into != d.root:
		return format.ErrType.Errorf("%s cannot be of type %s", column.Name, column.DeclaredType())
	}
	return into.insert(fieldOf(column), at)
}

func (d *Draft) checkMapped(class types.ErrorClass, what string) error {
	if d.before.mappingMode() == noMapping {
		return class.Errorf("to %s a column, first SET TBLPROPERTIES ('%s' = 'name'); not every program can then read or write the table",
			what, mappingMode.key)
	}
	return nil
}

// partitionIndex returns the position of a field among the partition columns, or -1.
func (d *Draft) partitionIndex(path []string) int {
	return slices.IndexFunc(d.metadata.PartitionColumns, func(name string) bool { return len(path) == 1 && strings.EqualFold(name, path[0]) })
}

// DropColumn leaves the values in the files.
func (d *Draft) DropColumn(path []string) error {
	parent, f, err := d.named(path)
	if err := cmp.Or(err, d.checkPlain(path), d.checkMapped("DELTA_UNSUPPORTED_DROP_COLUMN", "drop")); err != nil {
		return err
	}
	if d.partitionIndex(path) >= 0 {
		return types.ErrorClass("DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN").Errorf("the table is partitioned by %s", f.name)
	}
	parent.remove(f)
	return nil
}

// RenameColumn leaves the stored name as it is.
func (d *Draft) RenameColumn(path []string, to string) error {
	_, f, err := d.named(path)
	if err := cmp.Or(err, d.checkMapped("DELTA_UNSUPPORTED_RENAME_COLUMN", "rename")); err != nil {
		return err
	}
	if at := d.partitionIndex(path); at >= 0 {
		d.metadata.PartitionColumns[at] = to
	}
	f.name = to
	return nil
}

// MoveColumn gives a field another place in its struct.
func (d *Draft) MoveColumn(path []string, to Position) error {
	parent, f, err := d.named(path)
	if err := cmp.Or(err, d.checkPlain(path)); err != nil {
		return err
	}
	parent.remove(f)
	return parent.insert(f, to)
}

// CommentOnColumn replaces the comment of a field.
func (d *Draft) CommentOnColumn(path []string, text string) error {
	_, f, err := d.named(path)
	if err == nil {
		f.setText(commentKey, text)
	}
	return err
}

// SetNotNull does not look at the rows that the table has.
func (d *Draft) SetNotNull(path []string, notNull bool) error {
	_, f, err := d.named(path)
	if err == nil {
		f.nullable = !notNull
	}
	return err
}

// WidenColumn gives a leaf a type that holds all its values. The files keep the old one.
func (d *Draft) WidenColumn(path []string, to types.Type, chars *catalog.Chars) error {
	along, err := d.follow(path)
	if err != nil {
		return err
	}
	f := along[len(along)-1]
	declared := cmp.Or(f.text(charsKey), f.sqlType().String())
	switch {
	case declared == chars.Spell(to):
		return nil
	case f.leaf == types.String && to == types.String && chars == nil && strings.HasPrefix(declared, string(catalog.Varchar)):
		f.setText(charsKey, "")
		return nil
	case len(f.fields) > 0 || !canWiden(f.leaf, to) || f.leaf == types.Float && d.partitionIndex(path) >= 0:
		return errChange.Errorf("%s cannot go from %s to %s, which is no widening", strings.Join(path, "."), declared, chars.Spell(to))
	case !typeWidening.isOn(d.metadata.Configuration):
		return errChange.Errorf("to widen a column, first SET TBLPROPERTIES ('%s' = 'true'); not every program can then read the table",
			typeWidening.key)
	}
	owner := len(along) - 1
	for !along[owner-1].isStruct() {
		owner--
	}
	f.widen(to, along[owner], path[owner:])
	return nil
}

// widen notes the change in the nearest field of a struct, from which a path leads to f.
func (f *field) widen(to types.Type, owner *field, path []string) {
	change := members{"fromType": f.typeJSON()}
	f.leaf = to
	f.kind = to.Kind()
	change["toType"] = f.typeJSON()
	if len(path) > 0 {
		setInfo(change, "fieldPath", strings.ToLower(strings.Join(path, ".")))
	}
	setInfo(owner.metadata, typeChangesKey, append(valueOf(infoValue[[]members](owner.metadata, typeChangesKey)), change))
}

func canWiden(from, to types.Type) bool {
	const intDigits, longDigits = 10, 20
	wholeDigits := to.Precision() - to.Scale()
	switch isDecimal := to.Kind() == types.KindDecimal; {
	case from.IsInteger() && to.IsInteger():
		return from.Kind() < to.Kind()
	case from == types.BigInt:
		return isDecimal && wholeDigits >= longDigits
	case from.IsInteger():
		return to == types.Double || isDecimal && wholeDigits >= intDigits
	case from.Kind() == types.KindDecimal:
		return isDecimal && from != to && to.Scale() >= from.Scale() && wholeDigits >= from.Precision()-from.Scale()
	}
	return from == types.Float && to == types.Double || from == types.Date && to == types.TimestampNTZ
}

// evolve gives a field the parts that a type has and it lacks. If the table allows, it also widens integers and the like
// within their own kind. The owner and the path are those of widen.
func (d *Draft) evolve(f *field, wanted types.Type, owner *field, path []string) {
	if len(f.fields) == 0 {
		isAlike := f.leaf.IsInteger() == wanted.IsInteger() && d.partitionIndex([]string{f.name}) < 0
		if typeWidening.isOn(d.metadata.Configuration) && isAlike && canWiden(f.leaf, wanted) {
			f.widen(wanted, owner, path)
		}
		return
	}
	if f.kind != wanted.Kind() || f.text(charsKey) != "" {
		return
	}
	for i, part := range wanted.Fields() {
		if !f.isStruct() {
			d.evolve(f.fields[i], part.Type, owner, append(slices.Clip(path), f.fields[i].name))
		} else if at := f.index(part.Name); at >= 0 {
			d.evolve(f.fields[at], part.Type, f.fields[at], nil)
		} else if part.Type != types.Null {
			f.fields = append(f.fields, newField(part.Name, part.Type))
		}
	}
}
