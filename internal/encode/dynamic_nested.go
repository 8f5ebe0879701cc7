package encode

import (
	"reflect"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// appendSpans adds a row for each slice, array or map, whose elements are yet to be added.
func appendSpans(out *vector.Vector, values []reflect.Value) {
	first := out.Grow(len(values))
	next := int32(out.Children[0].Len())
	for i, v := range values {
		if !v.IsValid() {
			out.SetNull(first + i)
			continue
		}
		vector.Values[vector.Span](out)[first+i] = vector.Span{Offset: next, Len: int32(v.Len())}
		next += int32(v.Len())
	}
}

func dynamicListWriter(t types.Type, name string) dynamicWriter {
	write := dynamicWriterFor(t.Element(), name+"[]")
	return func(out *vector.Vector, values []reflect.Value) error {
		var elements []reflect.Value
		for _, v := range values {
			if !v.IsValid() {
				continue
			}
			if !isList(v) {
				return misfit(v, t, name)
			}
			for i := range v.Len() {
				elements = append(elements, content(v.Index(i)))
			}
		}
		appendSpans(out, values)
		return write(out.Children[0], elements)
	}
}

func dynamicMapWriter(t types.Type, name string) dynamicWriter {
	writeKeys := dynamicWriterFor(t.Key(), name+".key")
	writeElements := dynamicWriterFor(t.Element(), name+".value")
	return func(out *vector.Vector, values []reflect.Value) error {
		var keys, elements []reflect.Value
		for _, v := range values {
			if !v.IsValid() {
				continue
			}
			if v.Kind() != reflect.Map {
				return misfit(v, t, name)
			}
			for key, element := range v.Seq2() {
				keys = append(keys, content(key))
				elements = append(elements, content(element))
			}
		}
		entries := vector.NewBatch(nil, []types.Type{t.Key(), t.Element()}).Columns
		if err := writeKeys(entries[0], keys); err != nil {
			return err
		}
		if err := writeElements(entries[1], elements); err != nil {
			return err
		}
		first := out.Len()
		appendSpans(out, values)
		appendSortedEntries(out, first, entries)
		return checkKeys(out, first, name)
	}
}

// checkKeys looks at sorted maps, from a first row. Keys that differ in Go, as 1 and int64(1) do, may be one in SQL.
func checkKeys(maps *vector.Vector, first int, name string) error {
	keys := maps.Children[0]
	for row := first; row < maps.Len(); row++ {
		if maps.IsNull(row) {
			continue
		}
		span := vector.Values[vector.Span](maps)[row]
		for i := range int(span.Len) {
			key := int(span.Offset) + i
			if keys.IsNull(key) {
				return types.ErrorClass("NULL_MAP_KEY").Errorf("a map in the column %s has a NULL key", name)
			}
			if i > 0 && vector.Compare(keys, key-1, keys, key) == 0 {
				return types.ErrorClass("DUPLICATED_MAP_KEY").Errorf("a map in the column %s has one key twice", name)
			}
		}
	}
	return nil
}

// dynamicStructWriter takes a list of all the fields, or a map of some by their names.
func dynamicStructWriter(t types.Type, name string) dynamicWriter {
	var writers []dynamicWriter
	positions := map[string]int{}
	for i, f := range t.Fields() {
		writers = append(writers, dynamicWriterFor(f.Type, name+"."+f.Name))
		positions[keyOf(positions, f.Name, i)] = i
	}
	return func(out *vector.Vector, values []reflect.Value) error {
		fields := make([][]reflect.Value, len(writers))
		for i := range fields {
			fields[i] = make([]reflect.Value, len(values))
		}
		first := out.Extend(len(values))
		for row, v := range values {
			switch {
			case !v.IsValid():
				out.SetNull(first + row)
			case isList(v) && v.Len() == len(fields):
				for i := range fields {
					fields[i][row] = content(v.Index(i))
				}
			case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
				for key, value := range v.Seq2() {
					i, isKnown := positions[key.String()]
					if !isKnown {
						return errMismatch.Errorf("the column %s, of type %s, has no field %q", name, t, key.String())
					}
					fields[i][row] = content(value)
				}
			default:
				return misfit(v, t, name)
			}
		}
		for i, write := range writers {
			if err := write(out.Children[i], fields[i]); err != nil {
				return err
			}
		}
		return nil
	}
}
