package datetime

import (
	"math"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "trunc(date DATE, unit STRING) DATE", Traits: declare.Safe,
		Doc:      "Returns the first day of the year, quarter, month or week. Any other unit gives NULL.",
		Examples: "trunc('2024-05-17', 'quarter') => 2024-04-01",
		Compile: func(*builtin.Call) (kernel.Func, error) {
			unitOf := kernel.Cached(truncationUnit)
			return kernel.Strict2(func(date int32, name []byte) (int32, error) {
				unit, _ := unitOf(name)
				return truncateDate(date, unit), kernel.NullUnless(unit.Months > 0 || unit.Days > 1)
			}), nil
		},
	}, declare.Function{
		Sig: "date_trunc(unit STRING, t TIMESTAMP) TIMESTAMP", Traits: declare.Strict,
		Doc:      "Returns the start of a unit, from YEAR down to MICROSECOND. Any other unit gives NULL.",
		Examples: "date_trunc('hour', '2024-05-17 09:10:11') => 2024-05-17 09:00:00",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			unitOf, zone := kernel.Cached(truncationUnit), calendar.NewZone(call.Zone)
			if name := declare.Constant(call, 0, types.String); name != nil && !name.IsNull(0) {
				if unit, _ := unitOf(name.Bytes(0)); unit.Micros > 0 {
					return truncatingTimes(zone, unit.Micros), nil
				} else if unit != (calendar.Interval{}) {
					truncate := kernel.Strict1(func(t int64) (int64, error) { return truncateToDays(zone, t, unit) })
					return kernel.Swapped(truncate), nil
				}
			}
			return kernel.Strict2(func(name []byte, t int64) (int64, error) {
				switch unit, _ := unitOf(name); {
				case unit == calendar.Interval{}:
					return 0, kernel.ErrNull
				case unit.Micros > 0:
					return truncateTime(zone, t, unit.Micros), nil
				default:
					return truncateToDays(zone, t, unit)
				}
			}), nil
		},
	})
}

var truncationNames = synonyms("year yyyy yy", "quarter", "month mm mon", "week", "day dd", "hour", "minute", "second",
	"millisecond", "microsecond")

// truncationUnit returns an empty interval for a name that is no unit.
func truncationUnit(name string) (calendar.Interval, error) {
	return unitSteps[truncationNames[strings.ToLower(name)]], nil
}

// truncateTime keeps the offset of t where the result occurs twice. Units longer than a day take the first, as in Spark.
func truncateTime(zone *calendar.Zone, t, unit int64) int64 {
	wall := zone.Wall(t)
	return zone.InstantNear(wall-calendar.FloorMod(wall, unit), t)
}

// truncatingTimes is date_trunc for one unit of less than a day.
func truncatingTimes(zone *calendar.Zone, unit int64) kernel.Func {
	if !zone.IsAlwaysUTC() {
		return kernel.Swapped(kernel.Pure1(func(t int64) int64 { return truncateTime(zone, t, unit) }))
	}
	truncate := kernel.Loop(func(times, results []int64) {
		var start int64 // times often come in order, and then share it
		for i, t := range times {
			if t < start || uint64(t-start) >= uint64(unit) || start > math.MaxInt64-unit {
				start = t - calendar.FloorMod(t, unit)
			}
			results[i] = start
		}
	})
	return kernel.Swapped(truncate)
}

// truncateToDays is date_trunc for a unit of a day or more.
func truncateToDays(zone *calendar.Zone, t int64, unit calendar.Interval) (int64, error) {
	if unit.Days == 1 {
		midnight, fits := calendar.Join(zone.Date(t), 0)
		return inRange(zone.InstantNear(midnight, t), fits)
	}
	return inRange(zone.Midnight(truncateDate(zone.Date(t), unit)))
}

func truncateDate(date int32, unit calendar.Interval) int32 {
	if unit.Months == 1 {
		_, _, day := calendar.Civil(date)
		return date - int32(day-1)
	} else if unit.Months > 0 {
		year, month, _ := calendar.Civil(date)
		return int32(calendar.Days(year, month-(month-1)%int(unit.Months), 1))
	} else if unit.Days > 1 {
		return date - int32(calendar.Weekday(date))
	}
	return date
}
