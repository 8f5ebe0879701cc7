package text

import (
	"cmp"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Appender appends a row of a flat vector, which is not NULL. It serves one goroutine.
type Appender func(dst []byte, v *vector.Vector, row int) []byte

var (
	sparkTimestamp, _ = calendar.CompilePattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX")
	sparkWall, _      = calendar.CompilePattern("yyyy-MM-dd'T'HH:mm:ss.SSS")
	zoneOffset, _     = calendar.CompilePattern("XXXXX")
)

// Zone returns the zone in which timestamps are written.
func (o *Output) Zone() *time.Location { return o.settings.Zone }

// NewAppender returns what writes the values of a type as text, with no quotes.
func (o *Output) NewAppender(t types.Type) Appender {
	s := &o.settings
	zone, utc := calendar.NewZone(s.Zone), calendar.NewZone(time.UTC)
	switch layout := vector.LayoutOf(t); {
	case t.IsInteger():
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return decimal.AppendNarrow(dst, v.Integer(row), 0)
		}
	case t.IsFloating():
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return cast.AppendFloat(dst, v.Floating(row), 8*layout.Width())
		}
	case t.Kind() == types.KindDecimal && t.Scale() > 6 && !o.Portable:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return cast.AppendScientific(dst, v.Unscaled(row), t.Scale())
		}
	case t.Kind() == types.KindDecimal && layout == vector.Int64:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return decimal.AppendNarrow(dst, vector.Values[int64](v)[row], t.Scale())
		}
	case t == types.Date && s.DatePattern != nil:
		return patternAppender(s.DatePattern, utc, calendar.Day)
	case t == types.Date:
		return dateAppender()
	case t == types.Timestamp && (s.TimestampPattern != nil || !o.Portable):
		return patternAppender(cmp.Or(s.TimestampPattern, sparkTimestamp), zone, 1)
	case t == types.Timestamp:
		offset := patternAppender(zoneOffset, zone, 1)
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return offset(calendar.AppendTimestamp(dst, zone.Wall(v.Integer(row))), v, row)
		}
	case t == types.TimestampNTZ && (s.WallPattern != nil || !o.Portable):
		return patternAppender(cmp.Or(s.WallPattern, sparkWall), utc, 1)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte { return cast.AppendText(dst, s.Zone, v, row) }
}

func patternAppender(pattern *calendar.Pattern, zone *calendar.Zone, unit int64) Appender {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		text, err := pattern.Append(dst, v.Integer(row)*unit, zone)
		if err != nil { // the year has more digits than the pattern allows
			return cast.AppendText(dst, zone.Location(), v, row)
		}
		return text
	}
}

// dateAppender remembers the text of dates, since a column seldom has many.
func dateAppender() Appender {
	type entry struct {
		date int32
		text [10]byte
	}
	var known []entry
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if known == nil {
			known = make([]entry, 4096)
		}
		date, start := vector.Values[int32](v)[row], len(dst)
		e := &known[date&4095]
		if e.date == date && e.text[0] != 0 {
			return append(dst, e.text[:]...)
		}
		if dst = calendar.AppendDate(dst, date); len(dst)-start == len(e.text) {
			*e = entry{date, [10]byte(dst[start:])}
		}
		return dst
	}
}
