package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Setter reads text into a row of a flat vector, and reports whether it is a value. It serves one goroutine.
type Setter func(v *vector.Vector, row int, text []byte) bool

func setting[T vector.Element](parse func([]byte) (T, bool)) Setter {
	return func(v *vector.Vector, row int, text []byte) (ok bool) {
		vector.Values[T](v)[row], ok = parse(text)
		return ok
	}
}

func integers[T vector.Integer](v *vector.Vector, row int, text []byte) bool {
	value, ok := ParseInteger(text)
	vector.Values[T](v)[row] = T(value)
	return ok && int64(T(value)) == value
}

// NewSetter returns the reader of a type that is neither nested nor a string.
func (s *Settings) NewSetter(t types.Type, spelling Spelling) Setter {
	if spelling.hinted {
		return s.hintedSetter(t, spelling)
	}
	zone := calendar.NewZone(s.Zone)
	if spelling.detected {
		return s.detectedSetter(t, spelling, zone)
	}
	switch t.Kind() {
	case types.KindBoolean:
		return setting(ParseBool)
	case types.KindTinyInt:
		return integers[int8]
	case types.KindSmallInt:
		return integers[int16]
	case types.KindInt:
		return integers[int32]
	case types.KindBigInt:
		return integers[int64]
	case types.KindFloat:
		return setting(func(text []byte) (float32, bool) {
			value, ok := cast.ParseFloat(text, 32)
			return float32(value), ok
		})
	case types.KindDouble:
		return setting(ParseDouble)
	case types.KindDecimal:
		return decimals(t)
	case types.KindDate:
		return setting(s.DateParser(zone))
	case types.KindTimestamp, types.KindTimestampNTZ:
		return setting(s.TimestampParser(t, zone))
	case types.KindTime:
		return setting(calendar.ParseTime)
	case types.KindCalendarInterval:
		return setting(func(text []byte) (vector.Interval, bool) {
			value, _, _, err := calendar.ParseWords(text)
			return vector.Interval(value), err == nil
		})
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return func(v *vector.Vector, row int, text []byte) bool {
			value, err := calendar.ParseInterval(text, t)
			if t.Kind() == types.KindYearMonthInterval {
				vector.Values[int32](v)[row] = int32(value)
			} else {
				vector.Values[int64](v)[row] = value
			}
			return err == nil
		}
	case types.KindNull, types.KindString, types.KindBinary, types.KindArray, types.KindMap, types.KindStruct,
		types.KindVariant:
		// Void holds only NULL, and the rest do not come here.
	}
	return func(v *vector.Vector, row int, _ []byte) bool {
		v.SetNull(row)
		return t == types.Null
	}
}

// ParseBool reads true or false, in any case.
func ParseBool(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

// plainNumber reads up to 18 digits, perhaps with a minus sign and a point among them. The scale is -1 with no point.
func plainNumber(text []byte) (digits int64, scale int, ok bool) {
	if digits, scale, ok = shortNumber(text); ok {
		return digits, scale, true
	}
	negative := len(text) > 1 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 18 {
		return 0, 0, false
	}
	scale = -1
	for i, c := range text {
		if c-'0' <= 9 {
			digits = digits*10 + int64(c-'0')
		} else if c == '.' && scale < 0 && len(text) > 1 {
			scale = len(text) - i - 1
		} else {
			return 0, 0, false
		}
	}
	if negative {
		return -digits, scale, digits != 0 // a negative zero is left to the slow way
	}
	return digits, scale, true
}

// shortNumber is plainNumber for up to eight bytes with no sign, all at once. It loads from the text's spare capacity.
func shortNumber(text []byte) (digits int64, scale int, ok bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if uint(len(text)-1) >= 8 || cap(text) < 8 {
		return 0, 0, false
	}
	word := (binary.LittleEndian.Uint64(text[:8]) ^ ones*'0') << ((64 - 8*len(text)) & 63)
	scale = -1
	if others := (word + ones*(0x80-10) | word) & tops; others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(word>>at) != '.'^'0' || len(text) == 1 {
			return 0, 0, false
		}
		before := uint64(1)<<at - 1
		word, scale = word&^(before<<8|0xFF)|word&before<<8, 7-at/8
	}
	word = (word*10 + word>>8) & 0x00FF00FF00FF00FF
	word = (word*100 + word>>16) & 0x0000FFFF0000FFFF
	return int64(uint32(word*10000 + word>>32)), scale, true
}

// ParseInteger reads digits, which may follow a sign.
func ParseInteger(text []byte) (int64, bool) {
	if value, scale, ok := plainNumber(text); ok {
		return value, scale < 0
	}
	return cast.ParseInteger(text)
}

// exactDouble divides two numbers that doubles hold exactly, which rounds only once.
func exactDouble(digits int64, scale int) (float64, bool) {
	return float64(digits) / float64(decimal.NarrowPow10(max(scale, 0))), digits <= 1<<53 && digits >= -1<<53
}

// ParseDouble reads a number as a cast does.
func ParseDouble(text []byte) (float64, bool) {
	if digits, scale, ok := plainNumber(text); ok {
		if value, exact := exactDouble(digits, scale); exact {
			return value, true
		}
	}
	return cast.ParseFloat(text, 64)
}

func decimals(t types.Type) Setter {
	parse := func(text []byte) (decimal.Int128, bool) {
		if bytes.IndexByte(text, ',') >= 0 {
			text = bytes.ReplaceAll(text, []byte(","), nil)
		}
		value, err := decimal.Parse(text, t.Scale())
		return value, err == nil && value.Fits(t.Precision())
	}
	if vector.LayoutOf(t) == vector.Int128 {
		return setting(parse)
	}
	limit := decimal.NarrowPow10(t.Precision())
	return func(v *vector.Vector, row int, text []byte) bool {
		digits, scale, ok := plainNumber(text)
		if up := t.Scale() - max(scale, 0); ok && up >= 0 && len(text)+up <= decimal.MaxNarrowPrecision {
			digits *= decimal.NarrowPow10(up)
			ok = -limit < digits && digits < limit
		} else {
			var value decimal.Int128
			value, ok = parse(text)
			digits = int64(value.Lo)
		}
		vector.Values[int64](v)[row] = digits
		return ok
	}
}

// ISODate reads exactly yyyy-MM-dd.
func ISODate(text []byte) (int32, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	digit := func(at int) int { return int(text[at] - '0') }
	if max(digit(0), digit(1), digit(2), digit(3), digit(5), digit(6), digit(8), digit(9)) > 9 {
		return 0, false
	}
	return calendar.Date(digit(0)*1000+digit(1)*100+digit(2)*10+digit(3), digit(5)*10+digit(6), digit(8)*10+digit(9))
}

// DateParser returns the reader of dates: by the option's pattern, or else as a cast reads them.
func (s *Settings) DateParser(zone *calendar.Zone) func([]byte) (int32, bool) {
	if s.DatePattern != nil {
		return func(text []byte) (int32, bool) { return s.patternDate(text, zone) }
	}
	return func(text []byte) (int32, bool) {
		if date, ok := ISODate(text); ok {
			return date, true
		}
		return calendar.ParseDate(text)
	}
}

// TimestampParser is DateParser for either type of timestamp.
func (s *Settings) TimestampParser(t types.Type, zone *calendar.Zone) func([]byte) (int64, bool) {
	switch {
	case t == types.TimestampNTZ && s.WallPattern != nil:
		return func(text []byte) (int64, bool) {
			wall, _, ok := s.WallPattern.Parse(text, zone)
			return wall, ok
		}
	case t == types.TimestampNTZ:
		return func(text []byte) (int64, bool) {
			written, _ := zone.Scan(text)
			wall, ok := zone.ParseWall(text)
			return wall, ok && written.Zone == nil
		}
	case s.TimestampPattern != nil:
		return func(text []byte) (int64, bool) { return s.patternInstant(text, zone) }
	}
	return zone.ParseTimestamp
}

func (s *Settings) patternDate(text []byte, zone *calendar.Zone) (int32, bool) {
	wall, _, ok := s.DatePattern.Parse(text, zone)
	date, _ := calendar.Split(wall)
	return date, ok
}

func (s *Settings) patternInstant(text []byte, zone *calendar.Zone) (int64, bool) {
	_, instant, ok := s.TimestampPattern.Parse(text, zone)
	return instant, ok
}
