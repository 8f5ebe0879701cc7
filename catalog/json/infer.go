package json

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/types"
)

// maxNames bounds the columns and fields that are found, which objects that serve as maps would add without end.
const maxNames = 20_000

// shape is all that has been seen at one place in the records.
type shape struct {
	name string
	// scalar is the type of the values that are not nested, and guess what the strings among them could be.
	scalar            types.Type
	guess             text.Guess
	isObject, isArray bool
	fields            []*shape
	byName            map[string]*shape
	element           *shape
}

func (s *shape) field(name string) *shape {
	field := s.byName[name]
	if field == nil {
		if field = (&shape{name: name}); s.byName == nil {
			s.byName = map[string]*shape{}
		}
		s.byName[name], s.fields = field, append(s.fields, field)
	}
	return field
}

func (s *shape) items() *shape {
	if s.element == nil {
		s.element = &shape{name: "element"}
	}
	return s.element
}

func (s *shape) merge(other *shape) {
	s.scalar = text.WiderType(s.scalar, other.scalar)
	s.isObject, s.isArray = s.isObject || other.isObject, s.isArray || other.isArray
	s.guess.Merge(other.guess)
	for _, field := range other.fields {
		s.field(field.name).merge(field)
	}
	if other.element != nil {
		s.items().merge(other.element)
	}
}

// inferrer finds the shape of a split's records.
type inferrer struct {
	records
	root      shape
	names     int
	guesser   *text.Guesser
	timestamp func([]byte) (int64, bool)
}

func (r *inferrer) Parse(chunk *text.Chunk) error {
	for r.next(chunk) {
		isObject, start := r.peek() == '{', r.at
		if !r.flow { // nothing is to be learnt from a record that turns out malformed
			r.skip()
		}
		if isObject && r.fault == "" {
			r.at = start
			r.add(&r.root)
		} else if r.flow {
			r.skip()
		}
		switch _, err := r.finish(chunk); {
		case err != nil:
			return err
		case r.names > maxNames:
			return chunk.Errorf(text.ErrLimit, r.start, "there are over %d different names; give the columns, with a MAP "+
				"for objects whose names vary", maxNames)
		case isObject && r.fault == "":
		case r.format.Settings.Mode == text.FailFast:
			return r.notARow(chunk)
		case r.format.Settings.Mode == text.Permissive:
			r.root.field(r.format.Settings.CorruptColumn).addText()
		}
	}
	return nil
}

// addText notes a value that only a string can hold.
func (s *shape) addText() {
	s.scalar = types.String
	s.guess.SetText()
}

func (r *inferrer) add(s *shape) {
	switch r.peek() {
	case '{':
		s.isObject = true
		for i, more := 0, r.enter('}'); more; i, more = i+1, r.more('}') {
			name, known := r.key(), len(s.fields)
			if i < known && s.fields[i].name == string(name) {
				r.add(s.fields[i])
			} else if field := s.byName[string(name)]; field != nil {
				r.add(field)
			} else if r.names++; r.names <= maxNames {
				r.add(s.field(string(name)))
			} else {
				r.skip()
			}
		}
	case '[':
		s.isArray = true
		for more := r.enter(']'); more; more = r.more(']') {
			r.add(s.items())
		}
	case '"', '\'':
		s.scalar = text.WiderType(s.scalar, r.stringType(s, r.string()))
	default:
		if token, written := r.scalar(); token != null {
			s.guess.SetText()
			s.scalar = text.WiderType(s.scalar, r.scalarType(token, written))
		}
	}
}

func (r *inferrer) stringType(s *shape, value []byte) types.Type {
	if r.format.Settings.Detect {
		s.guess.OnlyTime()
		r.guesser.Add(&s.guess, value)
	} else if len(value) == 0 {
		return types.Null
	} else if r.format.inferTimestamp {
		if _, ok := r.timestamp(value); ok {
			return types.Timestamp
		}
	}
	return types.String
}

func (r *inferrer) scalarType(token token, written []byte) types.Type {
	switch {
	case r.format.primitivesAsString:
		return types.String
	case token == boolean:
		return types.Boolean
	case token == integer:
		if _, ok := text.ParseInteger(written); ok {
			return types.BigInt
		} else if r.format.Settings.Detect {
			return types.String
		}
	case !r.format.prefersDecimal:
		return types.Double
	}
	if digits, scale, err := decimal.ParseExact(written); err == nil && scale >= 0 && scale <= types.MaxPrecision {
		return types.Decimal(max(digits.Digits(), scale), scale)
	}
	return types.Double
}

func (f *format) findSchema(ctx context.Context, all []files.File) error {
	parts, err := text.Survey(ctx, &f.Format, all, func(doc *text.Document) *inferrer {
		return &inferrer{records: f.newRecords(doc), guesser: text.NewGuesser(f.Settings),
			timestamp: f.Settings.TimestampParser(types.Timestamp, calendar.NewZone(f.Settings.Zone))}
	})
	var root shape
	for _, part := range parts {
		root.merge(&part.root)
	}
	if f.Settings.Detect {
		f.Spellings = map[string]text.Spelling{}
	}
	f.Schema = f.fieldsOf(&root, func(name string) string { return name })
	return err
}

// fieldsOf orders the fields by name as Spark does or, with detection, as they first occur.
func (f *format) fieldsOf(s *shape, path func(name string) string) (fields types.Schema) {
	var habits text.Habits
	for _, field := range s.fields {
		habits.Learn(field.guess)
	}
	for _, field := range s.fields {
		if t, keep := f.typeOf(field, path(field.name), habits); keep {
			fields = append(fields, types.Field{Name: field.name, Type: t})
		}
	}
	if !f.Settings.Detect {
		slices.SortFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
	}
	return fields
}

// typeOf also reports whether the place is worth a column. Where kinds of value are mixed, it holds their text.
func (f *format) typeOf(s *shape, path string, habits text.Habits) (t types.Type, keep bool) {
	switch {
	case s.isObject && s.isArray, (s.isObject || s.isArray) && s.scalar != types.Null:
		return types.String, true
	case s.isArray:
		t, keep = f.typeOf(s.items(), childPath(path, "element"), habits)
		return types.Array(t), keep
	case s.isObject:
		if fields := f.fieldsOf(s, func(name string) string { return childPath(path, name) }); len(fields) > 0 {
			return types.Struct(fields...), true
		}
		return types.String, f.Settings.Detect
	case s.scalar == types.Null:
		return types.String, !f.dropAllNull
	case s.scalar == types.String && f.Settings.Detect:
		t, f.Spellings[path] = s.guess.Resolve(habits, f.Settings)
		return t, true
	}
	return s.scalar, true
}
