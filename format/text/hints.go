package text

import (
	"bytes"
	"maps"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// PathSeparator parts the names in the key of a nested field's spelling.
const PathSeparator = "\x00"

// applyHints gives columns the types that the user has named.
func (f *Format) applyHints() error {
	for i, column := range format.Hinted(f.Schema, f.Settings.hints) {
		found := f.Schema[i].Type
		if column.Type.Equal(found) {
			continue
		}
		if f.Settings.format == "csv" && !FitsInField(column.Type) {
			return format.ErrType.Errorf("CSV cannot hold the column %s, of type %s", column.Name, column.Type)
		}
		f.Schema[i] = column
		if f.Spellings == nil {
			continue
		}
		spelling := f.Settings.HintedSpelling(column.Type, found, f.Spellings[column.Name])
		maps.DeleteFunc(f.Spellings, func(path string, _ Spelling) bool {
			return strings.HasPrefix(path, column.Name+PathSeparator)
		})
		f.Spellings[column.Name] = spelling
	}
	return nil
}

// HintedSpelling returns the spelling of a column whose type the user has named. What was found of how its values are
// written still holds, if it is about the same kind of value.
func (s *Settings) HintedSpelling(hint, found types.Type, spelling Spelling) Spelling {
	areNumbers := found.IsNumeric() && hint.IsNumeric()
	areTimes := coerce.IsDatetime(found) && coerce.IsDatetime(hint)
	if !areNumbers && !areTimes {
		spelling = s.statedSpelling(hint)
	}
	spelling.hinted = true
	return spelling
}

// statedSpelling is what the options alone say of a type's values. JSON's numbers have a point, whatever they say.
func (s *Settings) statedSpelling(t types.Type) Spelling {
	if !t.IsNumeric() || s.DecimalSeparator == 0 || s.format != "csv" {
		return Spelling{}
	}
	return Spelling{detected: true, decimalComma: s.DecimalSeparator == ','}
}

// FitsInField reports whether a field of CSV can hold a value of a type.
func FitsInField(t types.Type) bool {
	return !t.IsNested() && t != types.CalendarInterval && t != types.Variant
}

// hintedSetter reads a type that the user has named: as the column was found to be written, or else as Spark does.
func (s *Settings) hintedSetter(t types.Type, spelling Spelling) Setter {
	spelling.hinted = false
	if spelling.detected && (t == types.Date || t == types.Timestamp) {
		return s.NewSetter(t, spelling)
	}
	parse := s.NewSetter(t, Spelling{})
	knowsSeparators := t.IsNumeric() && spelling.detected
	var plain []byte
	return func(v *vector.Vector, row int, text []byte) bool {
		text = bytes.TrimSpace(text)
		if IsNullWord(text) {
			v.SetNull(row)
			return true
		}
		if knowsSeparators {
			if _, ok := readNumber(text, spelling.decimalComma); ok {
				plain = appendPlainNumber(plain[:0], text, spelling.decimalComma)
				text = plain
			} else if bytes.ContainsAny(text, ".,") {
				return false
			}
		}
		return spelling.doubt == nil && parse(v, row, text)
	}
}

// appendPlainNumber appends a number that readNumber takes, with a decimal point and nothing between its thousands.
func appendPlainNumber(dst, text []byte, decimalComma bool) []byte {
	point := byte('.')
	if decimalComma {
		point = ','
	}
	for _, c := range string(text) {
		switch {
		case c == rune(point):
			dst = append(dst, '.')
		case c == '(' || c == '-' || c == '−':
			dst = append(dst, '-')
		case c >= '0' && c <= '9', c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z':
			dst = append(dst, byte(c))
		}
	}
	return dst
}
