package csv

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

func (f *decoding) findSchema(ctx context.Context, all []storage.File, infer bool) error {
	if f.Settings.Detect {
		return f.detectSchema(ctx, all, infer)
	}
	for i := 0; i < len(all) && f.Schema == nil; i++ {
		doc, err := f.Document(ctx, all[i])
		if err != nil {
			return err
		}
		for _, name := range f.layoutOf(doc).names {
			f.Schema = append(f.Schema, types.Field{Name: name, Type: types.String})
		}
	}
	if !infer {
		return nil
	}
	parts, err := text.Survey(ctx, &f.Format, all, f.newInferrer)
	for i := range f.Schema {
		t := types.Null
		for _, part := range parts {
			t = text.WiderType(t, part.types[i])
		}
		if t != types.Null {
			f.Schema[i].Type = t
		}
	}
	return err
}

// inferrer finds types by Spark's rules.
type inferrer struct {
	records
	types     []types.Type
	date      func([]byte) (int32, bool)
	timestamp func([]byte) (types.Type, bool)
}

func (f *decoding) newInferrer(doc *text.Document) *inferrer {
	zone := calendar.NewZone(f.Settings.Zone)
	r := &inferrer{records: f.newRecords(f.layoutOf(doc)), types: make([]types.Type, len(f.Schema)),
		date: text.ISODate, timestamp: f.Settings.TimestampFinder()}
	if f.Settings.DatePattern != nil {
		r.date = f.Settings.DateParser(zone)
	}
	return r
}

func (r *inferrer) Parse(chunk *text.Chunk) error {
	for r.next(chunk) {
		for i, t := range r.types {
			if value := r.value(i); len(value) > 0 && t != types.String {
				r.types[i] = text.WiderType(t, r.typeOf(value, t))
			}
		}
	}
	return nil
}

// typeOf returns the first type that reads a value, trying none that comes before the column's type so far.
func (r *inferrer) typeOf(value []byte, sofar types.Type) types.Type {
	if sofar == types.Null || sofar.IsNumeric() {
		if t, ok := r.numberType(value, sofar); ok {
			return t
		}
	}
	if _, ok := r.date(value); ok && r.format.preferDate {
		return types.Date
	} else if t, ok := r.timestamp(value); ok {
		return t
	} else if _, ok := text.ParseBool(value); ok {
		return types.Boolean
	}
	return types.String
}

func (r *inferrer) numberType(value []byte, sofar types.Type) (types.Type, bool) {
	if sofar != types.Double && bytes.IndexByte(value, '.') < 0 {
		if number, ok := text.ParseInteger(value); ok && number == int64(int32(number)) {
			return types.Int, true
		} else if ok {
			return types.BigInt, true
		} else if digits, scale, err := decimal.ParseExact(value); err == nil && scale == 0 {
			return types.Decimal(digits.Digits(), 0), true
		}
	}
	_, ok := text.ParseDouble(value)
	return types.Double, ok || r.format.standardFloat(value) != ""
}

// guesser finds types, and how their values are written.
type guesser struct {
	records
	path    string
	guesser *text.Guesser
	guesses []text.Guess
}

func (g *guesser) Parse(chunk *text.Chunk) error {
	for g.next(chunk) {
		if !g.isWellFormed(len(g.guesses)) {
			if g.format.Settings.Mode == text.FailFast {
				return g.fault(chunk, len(g.guesses))
			}
			continue
		}
		for i := range g.guesses {
			g.guesser.Add(&g.guesses[i], g.value(i))
		}
	}
	return nil
}

// detectSchema matches the columns of the files by name.
func (f *decoding) detectSchema(ctx context.Context, all []storage.File, infer bool) error {
	parts, err := text.Survey(ctx, &f.Format, all, func(doc *text.Document) *guesser {
		l := f.layoutOf(doc)
		return &guesser{f.newRecords(l), doc.Path, text.NewGuesser(f.Settings), make([]text.Guess, len(l.names))}
	})
	if err != nil {
		return err
	}
	guesses := f.mergeGuesses(parts)
	findings := make([]text.Finding, len(f.Schema))
	for _, delimiter := range slices.Sorted(maps.Keys(guesses)) {
		habits := text.Habits{Delimiter: delimiter}
		for _, guess := range guesses[delimiter] {
			habits.Learn(guess)
		}
		for i, guess := range guesses[delimiter] {
			findings[i].Combine(guess.Settle(habits, f.Settings))
		}
	}
	f.Spellings = map[string]text.Spelling{}
	for i := 0; i < len(findings) && infer; i++ {
		column := &f.Schema[i]
		column.Type, f.Spellings[column.Name] = findings[i].Result()
		f.RemarkOn(all, column.Name, findings[i].Remark)
	}
	if at := slices.IndexFunc(parts, func(g *guesser) bool { return g.repeatsHeader }); at >= 0 {
		f.Remarks = append(f.Remarks, parts[at].path+": lines that repeat the header are skipped")
	}
	return nil
}

// mergeGuesses finds the names of the columns, and returns their guesses for the files of each delimiter.
func (f *decoding) mergeGuesses(parts []*guesser) map[string][]text.Guess {
	positions := map[string]int{}
	merged := map[string][]text.Guess{}
	for _, part := range parts {
		for i, name := range part.layout.names {
			at, known := positions[strings.ToLower(name)]
			if !known {
				at = len(f.Schema)
				positions[strings.ToLower(name)] = at
				f.Schema = append(f.Schema, types.Field{Name: name, Type: types.String})
			}
			for len(merged[part.delimiter]) <= at {
				merged[part.delimiter] = append(merged[part.delimiter], text.Guess{})
			}
			merged[part.delimiter][at].Merge(part.guesses[i])
		}
	}
	return merged
}
