package datetime

import (
	"math"
	"strings"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		addingDays("date_add", "dateadd", "later", "2024-03-01", 1), addingDays("date_sub", "", "earlier", "2024-02-28", -1),
		declare.Function{
			Sig: "datediff(end DATE, start DATE) INT", Aliases: "date_diff", Traits: declare.Safe,
			Doc: "Returns the days from start to end.", Examples: "datediff('2024-03-01', '2024-02-01') => 29",
			Kernel: kernel.Pure2(func(end, start int32) int32 { return end - start }),
		}, declare.Function{
			Sig: "add_months(date DATE, months INT) DATE", Traits: declare.Strict,
			Doc:      "Moves a date by months, to the month's last day if it is too short.",
			Examples: "add_months('2024-01-31', 1) => 2024-02-29",
			Kernel:   kernel.Strict2(func(date, months int32) (int32, error) { return inRange(calendar.AddMonths(date, months)) }),
		}, declare.Function{
			Sig: "last_day(date DATE) DATE", Traits: declare.Safe,
			Doc: "Returns the last day of the month.", Examples: "last_day('2024-02-10') => 2024-02-29",
			Kernel: eachDate(func(date int32) int32 {
				year, month, day := calendar.Civil(date)
				return date + int32(calendar.MonthLength(year, month)-day)
			}),
		}, declare.Function{
			Sig: "next_day(date DATE, weekday STRING) DATE", Traits: declare.Strict,
			Doc: "Returns the first later date that falls on a weekday.", Examples: "next_day('2024-02-29', 'Mon') => 2024-03-04",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				return kernel.Strict2(func(date int32, name []byte) (int32, error) {
					for day := range int32(7) {
						full := time.Weekday(day).String()
						if size := len(name); (size == 2 || size == 3 || size == len(full)) && strings.EqualFold(full[:size], string(name)) {
							return date + (day+7-dayOfWeek(date))%7 + 1, nil
						}
					}
					return 0, kernel.Raise(call.ANSI).Errorf("ILLEGAL_DAY_OF_WEEK", "%q is not a day of the week", name)
				}), nil
			},
		}, declare.Function{
			Sig: "months_between(end TIMESTAMP, start TIMESTAMP, round BOOLEAN = true) DOUBLE", Traits: declare.Safe,
			Doc: "Returns the months from start to end: a whole number between equal days of the month, or last days, " +
				"and otherwise counting 31 days to a month.",
			Examples: "months_between('2024-03-15', '2024-01-01') => 2.4516129",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				zone := calendar.NewZone(call.Zone)
				return kernel.Strict3(func(end, start int64, round bool) (float64, error) {
					months := monthsBetween(end, start, zone)
					if round {
						months = math.Floor(float64(months*1e8)+0.5) / 1e8
					}
					return months, nil
				}), nil
			},
		}, declare.Function{
			Sig: "timestampadd(unit CONSTANT STRING, count BIGINT, t TIMESTAMP|TIMESTAMP_NTZ) the type of t", Traits: declare.Strict,
			Doc:      "Adds a count of units, from YEAR down to MICROSECOND. The unit is written without quotes.",
			Examples: "timestampadd(HOUR, 25, '2024-02-28') => 2024-02-29 01:00:00",
			Result:   func(_ *builtin.Call, params []types.Type) (types.Type, error) { return params[2], nil },
			Compile: byUnit(func(unit calendar.Interval, count, t int64, zone *calendar.Zone) (int64, bool) {
				step, ok := times(unit, count)
				t, fits := step.AddTo(t, zone)
				return t, ok && fits
			}),
		}, declare.Function{
			Sig: "timestampdiff(unit CONSTANT STRING, start TIMESTAMP, end TIMESTAMP) BIGINT", Traits: declare.Strict,
			Doc:      "Returns the whole units, from YEAR down to MICROSECOND, from start to end. The unit is written without quotes.",
			Examples: "timestampdiff(MONTH, '2024-01-31', '2024-03-30') => 1", Compile: byUnit(unitsBetween),
		})
}

func inRange[T vector.Integer](value T, ok bool) (T, error) {
	if !ok {
		return 0, kernel.DatetimeOverflow.Errorf("the result is beyond the range of dates and timestamps")
	}
	return value, nil
}

func addingDays(name, alias, when, example string, sign int32) declare.Function {
	return declare.Function{
		Sig: name + "(date DATE, days INT) DATE", Aliases: alias, Traits: declare.Safe,
		Doc: "Returns the date some days " + when + ".", Examples: name + "('2024-02-29', 1) => " + example,
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if days := call.Args[1].Type; days == types.BigInt || days.IsNumeric() && !days.IsInteger() {
				return days, declare.WrongType(call, 1, "INT|SMALLINT|TINYINT")
			}
			if call.Args[1].Type == types.String && !call.ANSI {
				return types.Date, checkDaysText(call)
			}
			return types.Date, nil
		},
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			kernel.Begin(args, n, out)
			dates, days, results := vector.Values[int32](args[0]), vector.Values[int32](args[1]), vector.Values[int32](out)
			dateMask, dayMask := args[0].Mask(), args[1].Mask()
			for i := range results {
				results[i] = dates[i&dateMask] + sign*days[i&dayMask]
			}
			return nil
		},
	}
}

// checkDaysText is for ANSI mode off, in which Spark takes days as text only if that is a constant whole number.
func checkDaysText(call *builtin.Call) error {
	if call.Args[1].Constant == nil {
		return declare.WrongType(call, 1, "INT|SMALLINT|TINYINT")
	}
	if days, isGiven := declare.Text(call, 1); isGiven {
		if _, ok := cast.ParseInteger(calendar.Trim([]byte(days))); !ok {
			return types.ErrorClass("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER").Errorf("%q is not a whole number of days", days)
		}
	}
	return nil
}

func monthsBetween(end, start int64, zone *calendar.Zone) float64 {
	var months, seconds int64
	var days [2]int
	bothLast := true
	for i, t := range [...]int64{end, start} {
		date, sign := zone.Date(t), int64(1-2*i)
		year, month, day := calendar.Civil(date)
		midnight, _ := zone.Midnight(date)
		months += sign * int64(year*12+month)
		seconds += sign * (int64(day)*86400 + (t-midnight)/calendar.Second)
		days[i], bothLast = day, bothLast && day == calendar.MonthLength(year, month)
	}
	if bothLast || days[0] == days[1] {
		return float64(months)
	}
	return float64(months) + float64(seconds)/(31*86400)
}

var unitSteps = map[string]calendar.Interval{
	"year": {Months: 12}, "quarter": {Months: 3}, "month": {Months: 1}, "week": {Days: 7}, "day": {Days: 1},
	"dayofyear": {Days: 1}, "hour": {Micros: calendar.Hour}, "minute": {Micros: calendar.Minute},
	"second": {Micros: calendar.Second}, "millisecond": {Micros: calendar.Millisecond}, "microsecond": {Micros: 1},
}

// times multiplies an interval, and reports whether the result fits.
func times(v calendar.Interval, count int64) (calendar.Interval, bool) {
	fits := func(part int32) bool {
		return part == 0 || int64(int32(count)) == count && int64(part)*count == int64(part*int32(count))
	}
	return calendar.Interval{Months: v.Months * int32(count), Days: v.Days * int32(count), Micros: v.Micros * count},
		fits(v.Months) && fits(v.Days) && decimal.Product(v.Micros, count).FitsInt64()
}

func byUnit(
	body func(unit calendar.Interval, a, b int64, zone *calendar.Zone) (int64, bool),
) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		name, _ := declare.Text(call, 0)
		unit, ok := unitSteps[strings.ToLower(name)]
		if !ok {
			return nil, (kernel.InvalidParameter + ".DATETIME_UNIT").Errorf("%q is not a unit such as DAY or HOUR", name)
		}
		zone := zoneFor(call, call.Args[2].Type)
		apply := kernel.Strict2(func(a, b int64) (int64, error) { return inRange(body(unit, a, b, zone)) })
		return func(args []*vector.Vector, n int, out *vector.Vector) error { return apply(args[1:], n, out) }, nil
	}
}

func unitsBetween(unit calendar.Interval, start, end int64, zone *calendar.Zone) (int64, bool) {
	start, end = zone.Wall(start), zone.Wall(end)
	if unit.Months == 0 {
		return (end - start) / (int64(unit.Days)*calendar.Day + unit.Micros), (end < start) == (end-start < 0)
	}
	from, fromClock := calendar.Split(start)
	to, toClock := calendar.Split(end)
	if to > from && toClock < fromClock {
		to--
	} else if to < from && toClock > fromClock {
		to++
	}
	packed := func(date int32) int64 {
		year, month, day := calendar.Civil(date)
		return int64(year*12+month)*32 + int64(day)
	}
	return (packed(to) - packed(from)) / 32 / int64(unit.Months), true
}
