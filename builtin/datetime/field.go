package datetime

import (
	"strings"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		ofDate("year", "", "the year", "2024"), ofDate("quarter", "", "the quarter, from 1 to 4", "1"),
		ofDate("month", "", "the month, from 1 to 12", "2"), ofDate("day", "dayofmonth", "the day of the month", "29"),
		ofDate("dayofyear", "", "the day of the year, from 1", "60"), ofDate("weekofyear", "", "the ISO 8601 week", "9"),
		ofDate("dayofweek", "", "1 for a Sunday, up to 7 for a Saturday", "5"),
		ofDate("weekday", "", "0 for a Monday, up to 6 for a Sunday", "3"),
		ofClock("hour", types.Hour, "13"), ofClock("minute", types.Minute, "5"), ofClock("second", types.Second, "9"),
		naming("dayname", "weekday", "Thu", dayOfWeek, "Sun Mon Tue Wed Thu Fri Sat"),
		naming("monthname", "month", "Feb", month, "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
		declare.Function{
			Sig: "extract(field STRING, source ANY) a number", Aliases: "date_part datepart", Traits: declare.Safe,
			Doc: "Returns a field of a date, time, timestamp or interval: YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, " +
				"DOW_ISO, DOY, HOUR, MINUTE or SECOND.",
			Examples: "extract(YEAR FROM DATE'2024-02-29') => 2024\ndate_part('second', INTERVAL 61.5 SECONDS) => 1.500000",
			Result:   resolveExtract, Compile: compileExtract,
		})
}

func year(date int32) int32 {
	year, _, _ := calendar.Civil(date)
	return int32(year)
}

func month(date int32) int32 {
	_, month, _ := calendar.Civil(date)
	return int32(month)
}

func dayOfWeek(date int32) int32 { return int32(calendar.Weekday(date)+1)%7 + 1 }

// dateFields holds the kernel of each field, under its function's name.
var dateFields = map[string]kernel.Func{
	"year": eachDate(year), "month": eachDate(month), "dayofweek": eachDate(dayOfWeek),
	"quarter":    eachDate(func(date int32) int32 { return (month(date) + 2) / 3 }),
	"day":        eachDate(func(date int32) int32 { _, _, day := calendar.Civil(date); return int32(day) }),
	"dayofyear":  eachDate(func(date int32) int32 { return int32(calendar.DayOfYear(date)) }),
	"weekday":    eachDate(func(date int32) int32 { return int32(calendar.Weekday(date)) }),
	"isoweekday": eachDate(func(date int32) int32 { return int32(calendar.Weekday(date)) + 1 }),
	"weekofyear": eachDate(func(date int32) int32 { _, week := calendar.ISOWeek(date); return int32(week) }),
	"yearofweek": eachDate(func(date int32) int32 { year, _ := calendar.ISOWeek(date); return int32(year) }),
}

// eachDate runs over the NULL rows too, which spares the loop a branch.
func eachDate(field func(int32) int32) kernel.Func {
	return kernel.Loop(func(dates, results []int32) {
		for i, date := range dates {
			results[i] = field(date)
		}
	})
}

func ofDate(name, aliases, what, example string) declare.Function {
	return declare.Function{
		Sig: name + "(date DATE) INT", Aliases: aliases, Traits: declare.Safe, Doc: "Returns " + what + ".",
		Examples: name + "(DATE'2024-02-29') => " + example, Kernel: dateFields[name],
	}
}

func naming(name, what, example string, field func(int32) int32, names string) declare.Function {
	var views []vector.View
	for short := range strings.FieldsSeq(names) {
		views = append(views, vector.MakeView([]byte(short), 0, 0))
	}
	return declare.Function{
		Sig: name + "(date DATE) STRING", Traits: declare.Safe, Doc: "Returns the first three letters of the " + what + ".",
		Examples: name + "(DATE'2024-02-29') => " + example,
		Kernel: kernel.Loop(func(dates []int32, results []vector.View) {
			for i, date := range dates {
				results[i] = views[field(date)-1]
			}
		}),
	}
}

// zoneFor returns the zone in which the values of a type have their fields.
func zoneFor(call *builtin.Call, t types.Type) *calendar.Zone {
	if t == types.TimestampNTZ || coerce.IsTime(t) {
		return calendar.NewZone(time.UTC)
	}
	return calendar.NewZone(call.Zone)
}

func ofClock(name string, unit types.Unit, example string) declare.Function {
	return declare.Function{
		Sig: name + "(t TIMESTAMP|TIMESTAMP_NTZ|TIME) INT", Traits: declare.Safe, Doc: "Returns the " + name + ".",
		Examples: name + "('2024-02-29 13:05:09') => " + example,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			zone, length := zoneFor(call, call.Args[0].Type), calendar.UnitLength(unit)
			return kernel.Pure1(func(t int64) int32 {
				return int32(calendar.FloorMod(zone.Wall(t), calendar.Day) / length % 60)
			}), nil
		},
	}
}

// fieldNames maps what extract takes to the name of a date's field, or of a unit.
var fieldNames = synonyms("year y years yr yrs", "yearofweek", "quarter qtr", "month mon mons months",
	"weekofyear=week w weeks", "day d days", "dayofweek dow", "isoweekday=dayofweek_iso dow_iso", "dayofyear=doy",
	"hour h hours hr hrs", "minute m min mins minutes", "second s sec seconds secs")

// synonyms maps each word of a group to its first. That one does not map to itself if = follows it.
func synonyms(groups ...string) map[string]string {
	meanings := map[string]string{}
	for _, group := range groups {
		meaning, _, _ := strings.Cut(strings.ReplaceAll(group, "=", " "), " ")
		for word := range strings.FieldsSeq(group[strings.IndexByte(group, '=')+1:]) {
			meanings[word] = meaning
		}
	}
	return meanings
}

var unitsByName = map[string]types.Unit{
	"year": types.Year, "month": types.Month, "day": types.Day, "hour": types.Hour, "minute": types.Minute, "second": types.Second,
}

func resolveExtract(call *builtin.Call, params []types.Type) (types.Type, error) {
	written, ok := declare.Text(call, 0)
	if call.Args[0].Constant == nil {
		return types.Null, types.ErrorClass("NON_FOLDABLE_ARGUMENT").Errorf("the field to extract must be a constant")
	} else if !ok {
		return types.Double, nil
	}
	field, source := fieldNames[strings.ToLower(written)], params[1]
	unit, isUnit := unitsByName[field]
	isInterval := coerce.IsInterval(source) || source == types.CalendarInterval
	first, last := source.Units()
	switch {
	case field == "" || coerce.IsTime(source) && dateFields[field] != nil,
		isInterval && !isUnit || coerce.IsInterval(source) && (unit < first || unit > last):
		return source, types.ErrorClass("INVALID_EXTRACT_FIELD").Errorf("a value of the type %s has no field %s", source, written)
	case !isInterval && dateFields[field] != nil:
		params[1] = types.Date
	case !isInterval && source != types.TimestampNTZ && !coerce.IsTime(source):
		params[1] = types.Timestamp
	}
	switch {
	case !declare.Rules(call).Implicit(source, params[1]):
		return source, declare.WrongType(call, 1, "a date, time, timestamp or interval")
	case field == "second":
		return types.Decimal(8, 6), nil
	case !isInterval || unit == types.Year || unit == types.Day:
		return types.Int, nil
	}
	return types.TinyInt, nil
}

func compileExtract(call *builtin.Call) (kernel.Func, error) {
	written, ok := declare.Text(call, 0)
	field, source := fieldNames[strings.ToLower(written)], call.Args[1].Type
	if !ok {
		return kernel.AllNull, nil
	} else if source == types.Date {
		inner := dateFields[field]
		return func(args []*vector.Vector, n int, out *vector.Vector) error { return inner(args[1:], n, out) }, nil
	}
	unit, zone := unitsByName[field], zoneFor(call, source)
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		if coerce.IsTimestamp(source) {
			return partOf(calendar.Interval{Micros: calendar.FloorMod(zone.Wall(args[1].Integer(row)), calendar.Day)}, unit), nil
		}
		if coerce.IsTime(source) {
			return partOf(calendar.Interval{Micros: calendar.TruncateTime(args[1].Integer(row), source.Precision())}, unit), nil
		}
		return partOf(kernel.Step(args[1], row), unit), nil
	}), nil
}

// partOf returns seconds in microseconds.
func partOf(v calendar.Interval, unit types.Unit) int64 {
	return [...]int64{
		types.Year: int64(v.Months / 12), types.Month: int64(v.Months % 12), types.Day: int64(v.Days) + v.Micros/calendar.Day,
		types.Hour: v.Micros % calendar.Day / calendar.Hour, types.Minute: v.Micros % calendar.Hour / calendar.Minute,
		types.Second: v.Micros % calendar.Minute,
	}[unit]
}
