package mysql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

var timeRewrites = map[string]rewrite{
	"dateliteral":      {1, 1, typedLiteral(types.Date)},
	"timestampliteral": {1, 1, typedLiteral(types.Timestamp)},
	"timeliteral":      {1, 1, typedLiteral(types.Time(types.MaxTimePrecision))},
	"date":             plain(1, 1, func(a args) unresolved.Expr { return tryCast(a[0], types.Date) }),
	"timestamp":        plain(1, 1, func(a args) unresolved.Expr { return tryCast(a[0], types.Timestamp) }),
	"dayname":          plain(1, 1, func(a args) unresolved.Expr { return formatted(a[0], "EEEE") }),
	"monthname":        plain(1, 1, func(a args) unresolved.Expr { return formatted(a[0], "MMMM") }),
	"microsecond":      plain(1, 1, func(a args) unresolved.Expr { return cast(formatted(a[0], "SSSSSS"), types.Int) }),
	"year":             ofDate("year"), "quarter": ofDate("quarter"), "month": ofDate("month"), "day": ofDate("day"),
	"dayofmonth": ofDate("day"), "dayofweek": ofDate("dayofweek"), "dayofyear": ofDate("dayofyear"), "weekday": ofDate("weekday"),
	"weekofyear": ofDate("weekofyear"), "last_day": ofDate("last_day"),
	"utc_timestamp": plain(0, 1, utcNow),
	"utc_date":      plain(0, 0, func(a args) unresolved.Expr { return cast(utcNow(a), types.Date) }),
	"date_add":      {3, 3, shift("+")}, "adddate": {3, 3, shift("+")},
	"date_sub": {3, 3, shift("-")}, "subdate": {3, 3, shift("-")},
	"timestampadd": {3, 3, func(t *translator, a args) unresolved.Expr { return shift("+")(t, args{a[2], a[1], a[0]}) }},
	"extract":      {2, 2, extract},
	"week":         {1, 2, week},
	"yearweek":     {1, 2, yearWeek},
	"date_format":  {2, 2, dateFormat},
	"str_to_date":  {2, 2, parseDate},
	"from_unixtime": {1, 2, func(t *translator, a args) unresolved.Expr {
		time := call("timestamp_seconds", number(a[0]))
		if len(a) == 1 {
			return time
		}
		return dateFormat(t, args{time, a[1]})
	}},
	"unix_timestamp": plain(0, 1, func(a args) unresolved.Expr {
		return call("unix_timestamp", mapped(a, func(e unresolved.Expr) unresolved.Expr { return tryCast(e, types.Timestamp) })...)
	}),
	"to_days": plain(1, 1, func(a args) unresolved.Expr {
		return binary("+", call("unix_date", cast(a[0], types.Date)), integer(daysToEpoch))
	}),
	"from_days": plain(1, 1, func(a args) unresolved.Expr {
		return call("date_from_unix_date", binary("-", a[0], integer(daysToEpoch)))
	}),
	"makedate": repeating(2, 2, func(a args) unresolved.Expr {
		day := call("date_add", call("make_date", a[0], integer(1), integer(1)), cast(binary("-", a[1], integer(1)), types.Int))
		return call("if", binary(">", a[1], integer(0)), day, unresolved.Null())
	}),
	"convert_tz": plain(3, 3, func(a args) unresolved.Expr {
		return cast(call("convert_timezone", a[1], a[2], cast(a[0], types.TimestampNTZ)), types.Timestamp)
	}),
	"now": plain(0, 1, now), "current_timestamp": plain(0, 1, now), "localtime": plain(0, 1, now),
	"localtimestamp": plain(0, 1, now), "sysdate": plain(0, 1, now),
	"curtime": plain(0, 1, timeNow), "current_time": plain(0, 1, timeNow),
}

// daysToEpoch is TO_DAYS('1970-01-01').
const daysToEpoch = 719528

// now has whole seconds, unless it is asked for a fraction.
func now(a args) unresolved.Expr {
	if len(a) > 0 {
		return call("now")
	}
	return call("date_trunc", unresolved.Text("SECOND"), call("now"))
}

// timeNow has the precision of a literal, so that the two can be compared.
func timeNow(a args) unresolved.Expr {
	if len(a) == 0 {
		a = args{integer(0)}
	}
	return cast(call("current_time", a...), types.Time(types.MaxTimePrecision))
}

func utcNow(a args) unresolved.Expr {
	return call("to_utc_timestamp", now(a), call("current_timezone"))
}

// ofDate gives NULL for a string that is no date.
func ofDate(name string) rewrite {
	return converting(name, 1, func(e unresolved.Expr) unresolved.Expr { return tryCast(e, types.Date) })
}

func typedLiteral(to types.Type) func(*translator, args) unresolved.Expr {
	return func(_ *translator, a args) unresolved.Expr {
		text, _ := constantText(a[0])
		return &unresolved.TypedLiteral{Type: to, Text: text}
	}
}

func formatted(time unresolved.Expr, pattern string) unresolved.Expr {
	return call("date_format", tryCast(time, types.Timestamp), unresolved.Text(pattern))
}

// units holds each unit of an interval as a multiple of one of Spark's. Those of several parts have a range instead.
var units = map[string]struct {
	first, last types.Unit
	times       int64
}{
	"YEAR": {types.Year, types.Year, 1}, "QUARTER": {types.Month, types.Month, 3}, "MONTH": {types.Month, types.Month, 1},
	"WEEK": {types.Day, types.Day, 7}, "DAY": {types.Day, types.Day, 1}, "HOUR": {types.Hour, types.Hour, 1},
	"MINUTE":     {types.Minute, types.Minute, 1},
	"YEAR_MONTH": {types.Year, types.Month, 0}, "DAY_HOUR": {types.Day, types.Hour, 0}, "DAY_MINUTE": {types.Day, types.Minute, 0},
	"DAY_SECOND": {types.Day, types.Second, 0}, "HOUR_MINUTE": {types.Hour, types.Minute, 0},
	"HOUR_SECOND": {types.Hour, types.Second, 0}, "MINUTE_SECOND": {types.Minute, types.Second, 0},
}

func (t *translator) interval(amount unresolved.Expr, unit string) unresolved.Expr {
	seconds := types.Interval(types.Second, types.Second)
	u, ok := units[unit]
	switch {
	case unit == "SECOND":
		return cast(tryCast(amount, types.Decimal(18, 6)), seconds)
	case unit == "MICROSECOND":
		return binary("*", unresolved.Integer(seconds, 1), whole(amount))
	case !ok:
		return t.refuse("intervals in %s", unit)
	case u.times == 0:
		return cast(cast(amount, types.String), types.Interval(u.first, u.last))
	}
	return cast(binary("*", whole(amount), integer(u.times)), types.Interval(u.first, u.last))
}

// shift takes a time, an amount and a unit. A string is a date if it is a constant without a time of day.
func shift(op string) func(*translator, args) unresolved.Expr {
	return func(t *translator, a args) unresolved.Expr {
		time := a[0]
		if text, ok := constantText(time); ok && !strings.Contains(text, ":") {
			time = tryCast(time, types.Date)
		} else if ok {
			time = tryCast(time, types.Timestamp)
		}
		unit, _ := constantText(a[2])
		return binary(op, time, t.interval(a[1], unit))
	}
}

// compoundFields holds the digits that EXTRACT gives for the units that are no function's name.
var compoundFields = map[string]string{
	"YEAR_MONTH": "yyyyMM", "DAY_HOUR": "ddHH", "DAY_MINUTE": "ddHHmm", "DAY_SECOND": "ddHHmmss", "HOUR_MINUTE": "HHmm",
	"HOUR_SECOND": "HHmmss", "MINUTE_SECOND": "mmss", "MICROSECOND": "SSSSSS",
}

func extract(t *translator, a args) unresolved.Expr {
	unit, _ := constantText(a[0])
	switch {
	case unit == "WEEK":
		return week(t, a[1:])
	case compoundFields[unit] != "":
		return cast(formatted(a[1], compoundFields[unit]), types.Int)
	case strings.Contains(unit, "_"):
		return t.refuse("EXTRACT(%s)", unit)
	}
	return call(strings.ToLower(unit), a[1])
}

// week has the modes 0 and 1, which count from 0 and start on Sunday and Monday, and 3, which is ISO's.
func week(t *translator, a args) unresolved.Expr {
	mode := weekMode(a)
	return with(args{tryCast(a[0], types.Date)}, func(a args) unresolved.Expr {
		weeksSince := func(weekday string, days int64) unresolved.Expr {
			return cast(binary("div", binary("+", binary("-", call("dayofyear", a[0]), call(weekday, a[0])), integer(days)), integer(7)), types.Int)
		}
		switch mode {
		case 0:
			return weeksSince("dayofweek", 7)
		case 1:
			return weeksSince("weekday", 9)
		case 3:
			return call("weekofyear", a[0])
		}
		return t.refuse("modes of WEEK other than 0, 1 and 3")
	})
}

// weekMode returns -1 for a mode that is not a literal.
func weekMode(a args) int64 {
	if len(a) == 1 {
		return 0
	} else if literal, ok := a[1].(*unresolved.Literal); ok && literal.Value.Type == types.Int {
		return literal.Value.Integer(0)
	}
	return -1
}

// yearWeek takes the year and the week from the day that decides them: the week's Sunday, or in ISO's way its Thursday.
func yearWeek(t *translator, a args) unresolved.Expr {
	mode := weekMode(a)
	return with(args{tryCast(a[0], types.Date)}, func(v args) unresolved.Expr {
		day := call("date_sub", v[0], binary("-", call("dayofweek", v[0]), integer(1)))
		if mode == 1 || mode == 3 {
			day = call("date_sub", v[0], binary("-", call("weekday", v[0]), integer(3)))
		} else if mode != 0 && mode != 2 {
			return t.refuse("modes of YEARWEEK above 3")
		}
		number := binary("div", binary("+", call("dayofyear", day), integer(6)), integer(7))
		return binary("+", binary("*", call("year", day), integer(100)), number)
	})
}
