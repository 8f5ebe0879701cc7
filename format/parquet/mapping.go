package parquet

import (
	"cmp"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// applyMapping gives the nodes the table's names, so that nothing else need know of the mapping.
func (f *footer) applyMapping() error {
	if f.options.mapping == "" {
		return nil
	}
	mapping, err := format.ParseMapping(f.options.mapping)
	hasIDs := slices.ContainsFunc(f.root.children, func(n *node) bool { return n.id != 0 })
	f.root.rename(mapping.Fields, mapping.ByID && hasIDs)
	return err
}

func (n *node) rename(fields []format.MappedField, byID bool) {
	if !n.typ.IsNested() || len(fields) == 0 && n.storesVariant() {
		return
	}
	if n.typ.Kind() == types.KindStruct {
		n.renameFields(fields, byID)
	} else if len(fields) == len(n.children) {
		for i, child := range n.children {
			child.rename(fields[i].Fields, byID)
		}
	}
	n.typ = format.WithFields(n.typ, structOf(n.children).Fields())
}

func (n *node) renameFields(fields []format.MappedField, byID bool) {
	withID := map[int32]*node{}
	for _, child := range n.children {
		withID[child.id] = child
	}
	found := make(map[*node]*format.MappedField, len(fields))
	for i, field := range fields {
		if byID {
			found[withID[field.ID]] = &fields[i]
		} else {
			found[n.child(field.Stored)] = &fields[i]
		}
	}
	clear(n.byName)
	for _, child := range n.children {
		field := found[child]
		if field == nil {
			child.name = "\x00" + child.name // it was dropped, and a new column may have taken its name
			continue
		}
		child.name = field.Name
		child.rename(field.Fields, byID)
		n.byName[child.name] = child
	}
}

// mappedAs returns the entry for the field at a position in a nested type, or else one that changes nothing.
func mappedAs(mapped []format.MappedField, position int, name string) format.MappedField {
	if position >= len(mapped) {
		return format.MappedField{Stored: name}
	}
	field := mapped[position]
	field.Stored = cmp.Or(field.Stored, name)
	return field
}

// storedSchema returns some columns with the names that they have in a file.
func storedSchema(schema types.Schema, mapped []format.MappedField) types.Schema {
	stored := slices.Clone(schema)
	for i, field := range schema {
		as := mappedAs(mapped, i, field.Name)
		stored[i].Name = as.Stored
		if field.Type.IsNested() {
			stored[i].Type = format.WithFields(field.Type, storedSchema(field.Type.Fields(), as.Fields))
		}
	}
	return stored
}
