package parquet

import (
	"cmp"
	"errors"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// applyMapping gives the nodes the table's names, so that nothing else need know of the mapping.
func (f *footer) applyMapping() error {
	if f.options.mapping == "" {
		return nil
	}
	mapping, err := format.ParseMapping(f.options.mapping)
	hasIDs := slices.ContainsFunc(f.root.children, func(n *node) bool { return n.id != 0 })
	if mapping.NeedsIDs && !hasIDs {
		return errors.New("its columns have no field ids, and its table has no name mapping")
	}
	r := renaming{byID: mapping.ByID && hasIDs, implied: f.file.Implied}
	r.apply(f.root, format.MappedField{Fields: mapping.Fields})
	return err
}

// renaming is a mapping as it applies to one file.
type renaming struct {
	byID    bool
	implied []storage.ImpliedValue
}

func (r renaming) apply(n *node, as format.MappedField) {
	if as.IsUUID && n.stored == pq.FixedLenByteArray && n.width == 16 {
		n.readAs(types.String, uuids, unordered)
	}
	if !n.typ.IsNested() || len(as.Fields) == 0 && n.storesVariant() {
		return
	}
	if n.typ.Kind() == types.KindStruct {
		r.applyToStruct(n, as.Fields)
	} else if len(as.Fields) == len(n.children) {
		for i, child := range n.children {
			r.apply(child, as.Fields[i])
		}
	}
	n.typ = format.WithFields(n.typ, structOf(n.children).Fields())
}

func (r renaming) applyToStruct(n *node, fields []format.MappedField) {
	withID := map[int32]*node{}
	for _, child := range n.children {
		withID[child.id] = child
	}
	found := make(map[*node]*format.MappedField, len(fields))
	for i, field := range fields {
		child := withID[field.ID]
		if !r.byID {
			child = n.child(field.Stored)
			for _, alias := range field.Aliases {
				child = cmp.Or(child, n.byName[alias])
			}
		}
		if child == nil {
			r.noteAbsent(n, field)
		}
		found[child] = &fields[i]
	}
	clear(n.byName)
	for _, child := range n.children {
		field := found[child]
		if field == nil {
			child.name = "\x00" + child.name // it was dropped, and a new column may have taken its name
			continue
		}
		child.name = field.Name
		r.apply(child, *field)
		n.byName[child.name] = child
	}
}

// noteAbsent gives a field that a struct lacks the value that the file implies, or else its default.
func (r renaming) noteAbsent(parent *node, field format.MappedField) {
	value := storage.ImpliedValue{IsNull: field.Default == nil}
	if at := slices.IndexFunc(r.implied, func(v storage.ImpliedValue) bool { return v.FieldID == field.ID }); at >= 0 {
		value = r.implied[at]
	} else if field.Default != nil {
		value.Text = string(*field.Default)
	}
	if value.IsNull {
		return
	}
	if parent.implied == nil {
		parent.implied = map[string]string{}
	}
	parent.implied[field.Name] = value.Text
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
