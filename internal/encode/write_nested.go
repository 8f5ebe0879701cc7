package encode

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func nullableWriter(t reflect.Type, hint string, inside []reflect.Type) (types.Type, writer, error) {
	var inner reflect.Type
	follow := func(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) }
	if isNullable(t) {
		valid := t.Field(1).Offset
		inner, follow = t.Field(0).Type, func(p unsafe.Pointer) unsafe.Pointer {
			if *at[bool](p, valid) {
				return p
			}
			return nil
		}
	} else {
		inner = t.Elem()
	}
	typ, write, err := writerFor(inner, hint, inside)
	return typ, func(out *vector.Vector, values pointers, offset uintptr) error {
		targets := make(pointers, len(values))
		for i, p := range values {
			if p != nil {
				targets[i] = follow(unsafe.Add(p, offset))
			}
		}
		return write(out, targets, 0)
	}, err
}

// column is a field, with its writer.
type column struct {
	field
	write writer
}

func columnsOf(t reflect.Type, inside []reflect.Type) (schema types.Schema, columns []column, err error) {
	for _, f := range fieldsOf(t) {
		typ, write, err := writerFor(f.typ, f.hint, inside)
		if err != nil {
			return nil, nil, fmt.Errorf("%w, in the field %s of %s", err, f.goName, t)
		}
		if at := slices.IndexFunc(columns, func(c column) bool { return c.name == f.name }); at >= 0 {
			return nil, nil, errAmbiguous.Errorf("the fields %s and %s of %s are both called %s", columns[at].goName, f.goName, t, f.name)
		}
		schema, columns = append(schema, types.Field{Name: f.name, Type: typ}), append(columns, column{f, write})
	}
	if len(columns) == 0 && t.NumField() > 0 {
		return nil, nil, errUnsupported.Errorf("%s has no exported fields", t)
	}
	return schema, columns, nil
}

func structWriter(t reflect.Type, inside []reflect.Type) (types.Type, writer, error) {
	schema, columns, err := columnsOf(t, inside)
	return types.Struct(schema...), func(out *vector.Vector, values pointers, offset uintptr) error {
		first := out.Extend(len(values))
		for i, p := range values {
			if p == nil {
				out.SetNull(first + i)
			}
		}
		for i, c := range columns {
			if err := c.write(out.Children[i], values, offset+c.offset); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// writeSpans adds a row for each slice, array or map, given how many elements f finds in it.
func writeSpans(out *vector.Vector, t reflect.Type, values pointers, offset uintptr, f func(reflect.Value)) {
	first, next := out.Grow(len(values)), int32(out.Children[0].Len())
	for i, p := range values {
		if p == nil {
			out.SetNull(first + i)
		} else if list := reflect.NewAt(t, unsafe.Add(p, offset)).Elem(); t.Kind() != reflect.Array && list.IsNil() {
			out.SetNull(first + i)
		} else {
			f(list)
			vector.Values[vector.Span](out)[first+i] = vector.Span{Offset: next, Len: int32(list.Len())}
			next += int32(list.Len())
		}
	}
}

func listWriter(t reflect.Type, hint string, inside []reflect.Type) (types.Type, writer, error) {
	typ, write, err := writerFor(t.Elem(), hint, inside)
	return types.Array(typ), func(out *vector.Vector, values pointers, offset uintptr) error {
		var elements pointers
		writeSpans(out, t, values, offset, func(list reflect.Value) {
			if list.Len() > 0 {
				elements = appendElements(elements, list.Index(0).Addr().UnsafePointer(), list.Len(), t.Elem().Size())
			}
		})
		return write(out.Children[0], elements, 0)
	}, err
}

// mapWriter writes entries in the order of their keys, so that one map always gives the same value.
func mapWriter(t reflect.Type, hint string, inside []reflect.Type) (types.Type, writer, error) {
	keyType, writeKeys, keyErr := writerFor(t.Key(), "", inside)
	valueType, writeValues, err := writerFor(t.Elem(), hint, inside)
	if TakesNull(t.Key()) {
		err = errUnsupported.Errorf("the keys of %s could be NULL", t)
	}
	typ := types.Map(keyType, valueType)
	return typ, func(out *vector.Vector, values pointers, offset uintptr) error {
		var keys, elements pointers
		first := out.Len()
		writeSpans(out, t, values, offset, func(entries reflect.Value) {
			for key, element := range entries.Seq2() {
				keys, elements = append(keys, addressOf(key)), append(elements, addressOf(element))
			}
		})
		entries := vector.NewBatch(nil, []types.Type{keyType, valueType}).Columns
		if err := cmp.Or(writeKeys(entries[0], keys, 0), writeValues(entries[1], elements, 0)); err != nil {
			return err
		}
		appendSortedEntries(out, first, entries)
		return nil
	}, cmp.Or(keyErr, err)
}

// appendSortedEntries gives the maps from a first row on their entries, which come as a column of keys and one of values.
func appendSortedEntries(out *vector.Vector, first int, entries []*vector.Vector) {
	order := slices.Clone(vector.Sequence(entries[0].Len()))
	base := int32(out.Children[0].Len())
	for _, span := range vector.Values[vector.Span](out)[first:] {
		slices.SortFunc(order[max(span.Offset-base, 0):][:span.Len], func(a, b int32) int {
			return vector.Compare(entries[0], int(a), entries[0], int(b))
		})
	}
	out.Children[0].Append(entries[0], order)
	out.Children[1].Append(entries[1], order)
}

// addressOf returns where a copy of a value is.
func addressOf(value reflect.Value) unsafe.Pointer {
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	return copied.UnsafePointer()
}
