package calendar

import (
	"strconv"
	"strings"

	"github.com/flint/flint/types"
)

// Interval is a calendar interval, whose three parts do not convert into each other.
type Interval struct {
	Months, Days int32
	Micros       int64
}

var unitLengths = [...]int64{
	types.Year: 12, types.Month: 1, types.Day: Day, types.Hour: Hour, types.Minute: Minute, types.Second: Second,
}

// UnitLength returns the months in a year or month, and the microseconds in any other unit.
func UnitLength(unit types.Unit) int64 { return unitLengths[unit] }

// separators holds what is written before a unit that is not an interval's first.
var separators = [...]byte{types.Month: '-', types.Hour: ' ', types.Minute: ':', types.Second: ':'}

// AppendInterval appends a year-month or day-time interval of type t as its literal.
func AppendInterval(dst []byte, value int64, t types.Type) []byte {
	dst = append(dst, "INTERVAL '"...)
	rest := uint64(value)
	if value < 0 {
		dst, rest = append(dst, '-'), -rest
	}
	first, last := t.Units()
	for unit := first; unit <= last; unit++ {
		if unit > first {
			dst = append(dst, separators[unit])
		}
		width, length := 1, uint64(unitLengths[unit])
		if unit > types.Day {
			width = 2
		}
		dst, rest = AppendPadded(dst, int64(rest/length), width), rest%length
	}
	if last == types.Second {
		dst = appendFraction(dst, int64(rest))
	}
	return append(append(dst, "' "...), strings.ToUpper(unitsOf(t))...)
}

func unitsOf(t types.Type) string { return strings.TrimPrefix(t.String(), "interval ") }

// Append appends the interval in words: 1 years 2 days 0.5 seconds.
func (v Interval) Append(dst []byte) []byte {
	start := len(dst)
	counts := [...]int64{int64(v.Months / 12), int64(v.Months % 12), int64(v.Days), v.Micros / Hour, v.Micros / Minute % 60}
	for unit, count := range counts {
		if count != 0 {
			dst = append(strconv.AppendInt(dst, count, 10), ' ')
			dst = append(append(dst, types.Unit(unit).String()...), "s "...)
		}
	}
	micros := v.Micros % Minute
	if micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	return append(appendFraction(strconv.AppendInt(dst, micros/Second, 10), micros%Second), " seconds"...)
}

// AddTo moves an instant by the months and days on a zone's clocks, then by the microseconds, and reports whether the
// result fits.
func (v Interval) AddTo(instant int64, zone *Zone) (int64, bool) {
	// Where the clocks do not change on the way, and nothing is near overflow, days are all of one length.
	const safe = 1 << 61
	if v.Months == 0 && max(v.Days, -(v.Days+1)) < int32(safe/Day) && max(instant, -(instant+1)) < safe {
		if moved := instant + int64(v.Days)*Day; zone.Offset(instant) == zone.Offset(moved) {
			return MulAdd(moved, 1, v.Micros)
		}
	}
	for _, step := range [...]Interval{{Months: v.Months}, {Days: v.Days}} {
		if step == (Interval{}) {
			continue
		}
		date, clock := Split(zone.Wall(instant))
		date, ok := AddMonths(date, step.Months)
		days := int64(date) + int64(step.Days)
		wall, fits := Join(int32(days), clock)
		if !ok || !fits || days != int64(int32(days)) {
			return 0, false
		}
		instant = zone.InstantNear(wall, instant)
	}
	return MulAdd(instant, 1, v.Micros)
}

// DayTime returns a day-time interval as whole days and the rest, which is how it is added to a timestamp.
func DayTime(micros int64) Interval { return Interval{Days: int32(micros / Day), Micros: micros % Day} }
