package json

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/storage"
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
	// twins are the fields of the same object whose names differ from this one's only in case. lastObject is the number
	// of the last object that had the field, and hasMetTwin is set if one had a twin too.
	twins      []*shape
	byLower    map[string][]*shape
	lastObject int
	hasMetTwin bool
	// numbers and strings count values. hasOtherString is set by a string other than firstString.
	numbers, strings int
	firstString      string
	hasOtherString   bool
	// hasLongInteger is set by one that a double would round.
	hasLongInteger bool
}

func (s *shape) field(name string) *shape {
	field := s.byName[name]
	if field != nil {
		return field
	}
	if s.byName == nil {
		s.byName, s.byLower = map[string]*shape{}, map[string][]*shape{}
	}
	lower := strings.ToLower(name)
	field = &shape{name: name, twins: slices.Clone(s.byLower[lower])}
	for _, twin := range field.twins {
		twin.twins = append(twin.twins, field)
	}
	s.byName[name] = field
	s.byLower[lower] = append(s.byLower[lower], field)
	s.fields = append(s.fields, field)
	return field
}

// occursIn notes that the object with a number has the field.
func (s *shape) occursIn(object int) {
	s.lastObject = object
	for _, twin := range s.twins {
		s.hasMetTwin = s.hasMetTwin || twin.lastObject == object
	}
}

func (s *shape) addString(value []byte, times int) {
	if s.strings == 0 {
		s.firstString = string(value)
	}
	s.hasOtherString = s.hasOtherString || string(value) != s.firstString
	s.strings += times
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
	s.hasMetTwin = s.hasMetTwin || other.hasMetTwin
	s.hasLongInteger = s.hasLongInteger || other.hasLongInteger
	s.hasOtherString = s.hasOtherString || other.hasOtherString
	s.numbers += other.numbers
	if other.strings > 0 {
		s.addString([]byte(other.firstString), other.strings)
	}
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
	root           shape
	names, objects int
	guesser        *text.Guesser
	timestamp      func([]byte) (types.Type, bool)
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
		r.objects++
		object := r.objects
		for i, more := 0, r.enter('}'); more; i, more = i+1, r.more('}') {
			if field := r.field(s, i); field != nil {
				field.occursIn(object)
				r.add(field)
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
			s.numbers++
			s.hasLongInteger = s.hasLongInteger || token == integer && isLongInteger(written)
		}
	}
}

// field reads the name at a position in an object. It returns nil once there are too many names.
func (r *inferrer) field(s *shape, position int) *shape {
	name := r.key()
	if position < len(s.fields) && s.fields[position].name == string(name) {
		return s.fields[position]
	} else if field := s.byName[string(name)]; field != nil {
		return field
	}
	r.names++
	if r.names > maxNames {
		return nil
	}
	return s.field(string(name))
}

// isLongInteger reports whether a double would not hold a whole number exactly.
func isLongInteger(written []byte) bool {
	if len(written) < 16 {
		return false
	}
	number, ok := text.ParseInteger(written)
	return !ok || number > 1<<53 || number < -1<<53
}

func (r *inferrer) stringType(s *shape, value []byte) types.Type {
	if r.format.Settings.Detect {
		s.addString(value, 1)
		s.guess.OnlyTime()
		r.guesser.Add(&s.guess, value)
	} else if len(value) == 0 {
		return types.Null
	} else if r.format.inferTimestamp {
		if t, ok := r.timestamp(value); ok {
			return t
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

func (f *decoding) findSchema(ctx context.Context, all []storage.File) error {
	parts, err := text.Survey(ctx, &f.Format, all, func(doc *text.Document) *inferrer {
		return &inferrer{records: f.newRecords(doc), guesser: text.NewGuesser(f.Settings),
			timestamp: f.Settings.TimestampFinder()}
	})
	var root shape
	for _, part := range parts {
		root.merge(&part.root)
	}
	if f.Settings.Detect {
		f.Spellings, f.keys = map[string]text.Spelling{}, map[string][]string{}
	}
	f.Schema = f.fieldsOf(&root, func(name string) string { return name }, all)
	return err
}
