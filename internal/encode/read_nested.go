package encode

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func nullableReader(from types.Type, to reflect.Type, where place) (reader, error) {
	if isNullable(to) {
		read, err := presentReader(from, to.Field(0).Type, where)
		return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
			valid := offset + to.Field(1).Offset
			for _, p := range targets {
				*at[bool](p, valid) = true
			}
			return read(in, rows, targets, offset)
		}, err
	}
	read, err := presentReader(from, to.Elem(), where)
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		_, values := newValues(to.Elem(), len(rows))
		for i, p := range targets {
			*at[unsafe.Pointer](p, offset) = values[i]
		}
		return read(in, rows, values, 0)
	}, err
}

// newValues returns a slice of n zero values, and where each is.
func newValues(t reflect.Type, n int) (reflect.Value, pointers) {
	list := reflect.MakeSlice(reflect.SliceOf(t), n, n)
	return list, appendElements(make(pointers, 0, n), list.UnsafePointer(), n, t.Size())
}

// binding is a field, with the column that it is read from.
type binding struct {
	position int
	offset   uintptr
	read     reader
}

// bind finds a column for each field. Other columns are left out.
func bind(schema types.Schema, to reflect.Type, where place) (bindings []binding, err error) {
	fields := fieldsOf(to)
	positions, err := matchColumns(schema, fields, where)
	if err != nil {
		return nil, err
	}
	for i, f := range fields {
		position := positions[i]
		read, err := readerFor(schema[position].Type, f.typ, where.within(schema[position].Name, "."+f.goName))
		if err != nil {
			return nil, err
		}
		bindings = append(bindings, binding{position, f.offset, read})
	}
	if len(bindings) == 0 && to.NumField() > 0 {
		return nil, errUnsupported.Errorf("%s has no exported fields", to)
	}
	return bindings, nil
}

func readBound(bindings []binding, columns []*vector.Vector, rows []int32, targets pointers, offset uintptr) error {
	for _, b := range bindings {
		if err := b.read(columns[b.position], rows, targets, offset+b.offset); err != nil {
			return err
		}
	}
	return nil
}

func structReader(from types.Type, to reflect.Type, where place) (reader, error) {
	bindings, err := bind(from.Fields(), to, where.within(".", ""))
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		return readBound(bindings, in.Children, rows, targets, offset)
	}, err
}

// elementsOf returns the positions in their children of the elements of some arrays or maps.
func elementsOf(in *vector.Vector, rows []int32) (elements []int32) {
	for _, row := range rows {
		span := vector.Values[vector.Span](in)[row]
		for i := range span.Len {
			elements = append(elements, span.Offset+i)
		}
	}
	return elements
}

func listReader(from types.Type, to reflect.Type, where place) (reader, error) {
	read, err := readerFor(from.Element(), to.Elem(), where.within("[]", "[]"))
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		elements := elementsOf(in, rows)
		all, places := newValues(to.Elem(), len(elements))
		if err := read(in.Children[0], elements, places, 0); err != nil {
			return err
		}
		next := 0
		for i, row := range rows {
			n := int(vector.Values[vector.Span](in)[row].Len)
			list, target := all.Slice3(next, next+n, next+n), reflect.NewAt(to, unsafe.Add(targets[i], offset)).Elem()
			if next += n; to.Kind() == reflect.Array && to.Len() != n {
				return errMismatch.Errorf("cannot read %d elements of %s", n, where.describe(from, to))
			}
			target.Set(list.Convert(to))
		}
		return nil
	}, err
}

func mapReader(from types.Type, to reflect.Type, where place) (reader, error) {
	readKeys, keyErr := readerFor(from.Key(), to.Key(), where.within(".key", ".key"))
	readValues, err := readerFor(from.Element(), to.Elem(), where.within(".value", ".value"))
	if to.Key().Kind() == reflect.Interface && !isHashable(from.Key()) {
		keyErr = errMismatch.Errorf("cannot read the keys of %s", where.describe(from, to))
	}
	return func(in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
		elements := elementsOf(in, rows)
		keys, keyPlaces := newValues(to.Key(), len(elements))
		values, places := newValues(to.Elem(), len(elements))
		if err := cmp.Or(readKeys(in.Children[0], elements, keyPlaces, 0), readValues(in.Children[1], elements, places, 0)); err != nil {
			return err
		}
		next := 0
		for i, row := range rows {
			n := int(vector.Values[vector.Span](in)[row].Len)
			entries := reflect.MakeMapWithSize(to, n)
			for end := next + n; next < end; next++ {
				entries.SetMapIndex(keys.Index(next), values.Index(next))
			}
			reflect.NewAt(to, unsafe.Add(targets[i], offset)).Elem().Set(entries)
		}
		return nil
	}, cmp.Or(keyErr, err)
}
