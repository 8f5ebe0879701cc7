package encode

import (
	"slices"
	"strings"

	"github.com/flint/flint/types"
)

// matchColumns returns the position of the column that each field is read from.
func matchColumns(schema types.Schema, fields []field, where place) ([]int, error) {
	positions := make([]int, len(fields))
	for i, f := range fields {
		positions[i] = schema.Index(f.name)
		if positions[i] >= 0 && schema[positions[i]+1:].Index(f.name) >= 0 {
			return nil, errAmbiguous.Errorf("%s.%s could be read from several columns called %s", where.field, f.goName, f.name)
		}
	}
	for i, f := range fields {
		if positions[i] >= 0 {
			continue
		}
		position, err := similarColumn(schema, f, where)
		if err != nil {
			return nil, err
		}
		if rival := slices.Index(positions, position); rival >= 0 {
			return nil, errAmbiguous.Errorf("the column %s%s suits both %s and %s of %s; give %[4]s a flint tag",
				where.column, schema[position].Name, fields[rival].goName, f.goName, where.field)
		}
		positions[i] = position
	}
	return positions, nil
}

// similarColumn finds the one column for a field whose own name none has.
func similarColumn(schema types.Schema, f field, where place) (int, error) {
	var candidates []string
	position := -1
	for i, column := range schema {
		if where.takesSimilar && f.resembles(column.Name) {
			candidates = append(candidates, where.column+column.Name)
			position = i
		}
	}
	switch len(candidates) {
	case 0:
		return 0, errNoColumn.Errorf("%s.%s, of type %s, needs a column %s%s, but there are only %s",
			where.field, f.goName, f.typ, where.column, f.name, schema)
	case 1:
		return position, nil
	}
	return 0, errAmbiguous.Errorf("%s.%s could be read from any of the columns %s; choose one with a flint tag",
		where.field, f.goName, strings.Join(candidates, ", "))
}

// resembles reports whether a column has the name in the field's db or json tag, or its own but for underscores. A name
// in a flint tag is the only one.
func (f field) resembles(column string) bool {
	if f.nameIn("flint") != "" {
		return false
	}
	for _, key := range []string{"db", "json"} {
		if name := f.nameIn(key); name != "" && name != "-" && strings.EqualFold(name, column) {
			return true
		}
	}
	return strings.EqualFold(strings.ReplaceAll(f.name, "_", ""), strings.ReplaceAll(column, "_", ""))
}

func (f field) nameIn(key string) string {
	name, _, _ := strings.Cut(f.tag.Get(key), ",")
	return name
}

// exactOrSimilar builds a decoder that takes similar names only if none can be built without. So they never displace
// another way to read the columns, such as a Scan method.
func exactOrSimilar[T any](build func(takesSimilar bool) (*Decoder[T], error)) (*Decoder[T], error) {
	decoder, err := build(false)
	if err == nil {
		return decoder, nil
	}
	decoder, err = build(true)
	if err != nil {
		return nil, err
	}
	decoder.UsesSimilarNames = true
	return decoder, nil
}
