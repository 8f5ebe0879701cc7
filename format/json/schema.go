package json

import (
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// fieldsOf orders the fields by name as Spark does or, with detection, as they first occur. Remarks name the files.
func (f *decoding) fieldsOf(s *shape, path func(name string) string, all []storage.File) (fields types.Schema) {
	shapes := s.fields
	if f.Settings.Detect {
		shapes = f.matchTwins(s, path)
	}
	var habits text.Habits
	for _, field := range shapes {
		habits.Learn(field.guess)
	}
	for _, field := range shapes {
		if t, keep := f.typeOf(field, path(field.name), habits, all); keep {
			fields = append(fields, types.Field{Name: field.name, Type: t})
		}
	}
	if !f.Settings.Detect {
		slices.SortFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
	}
	return fields
}

// matchTwins makes one field of those whose names differ only in case, as SQL cannot tell them apart. If an object has
// had several of them they are different fields, and the later ones get other names.
func (f *decoding) matchTwins(s *shape, path func(name string) string) (shapes []*shape) {
	var names []string
	var keys [][]string
	for _, field := range s.fields {
		twins := s.byLower[strings.ToLower(field.name)]
		own := []string{field.name}
		if !slices.ContainsFunc(twins, func(twin *shape) bool { return twin.hasMetTwin }) {
			if field != twins[0] {
				continue
			}
			for _, twin := range twins[1:] {
				field.merge(twin)
				own = append(own, twin.name)
			}
		}
		shapes = append(shapes, field)
		names = append(names, field.name)
		keys = append(keys, own)
	}
	for i, name := range format.MakeUnique(names) {
		renamed := *shapes[i]
		renamed.name = name
		shapes[i] = &renamed
		f.keys[path(name)] = keys[i]
	}
	return shapes
}

// typeOf also reports whether the place is worth a column. Where kinds of value are mixed, it holds their text.
func (f *decoding) typeOf(s *shape, path string, habits text.Habits, all []storage.File) (t types.Type, keep bool) {
	switch {
	case s.isObject && s.isArray, (s.isObject || s.isArray) && s.scalar != types.Null:
		return types.String, true
	case s.isArray:
		t, keep = f.typeOf(s.items(), childPath(path, "element"), habits, all)
		return types.Array(t), keep
	case s.isObject:
		if fields := f.fieldsOf(s, func(name string) string { return childPath(path, name) }, all); len(fields) > 0 {
			return types.Struct(fields...), true
		}
		return types.String, f.Settings.Detect
	case s.scalar == types.Null:
		return types.String, !f.dropAllNull
	case !f.Settings.Detect:
	case s.scalar == types.Double && s.hasLongInteger:
		return types.String, true
	case s.scalar == types.String:
		finding := s.guess.Settle(habits, f.Settings)
		if s.strings > 0 && !s.hasOtherString && s.numbers >= s.strings {
			finding.Remark = text.StrayRemark(s.firstString)
		}
		f.RemarkOn(all, strings.ReplaceAll(path, pathSeparator, "."), finding.Remark)
		t, f.Spellings[path] = finding.Result()
		return t, true
	}
	return s.scalar, true
}
