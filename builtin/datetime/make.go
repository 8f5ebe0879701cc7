package datetime

import (
	"strings"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const fieldOutOfBounds types.ErrorClass = "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION"

func init() {
	declare.Register(declare.Function{
		Sig: "make_date(year INT, month INT, day INT) DATE", Traits: declare.Strict,
		Doc: "Returns the date with these fields.", Examples: "make_date(2024, 2, 29) => 2024-02-29",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Strict(func(args []*vector.Vector, row int) (int32, error) {
				return dateOf(args, row, kernel.Raise(call.ANSI))
			}), nil
		},
	}, declare.Function{
		Sig: "make_ym_interval(years INT = 0, months INT = 0) YEAR_MONTH_INTERVAL", Traits: declare.Strict,
		Doc: "Returns an interval of years and months.", Examples: "make_ym_interval(1, 14) => INTERVAL '2-2' YEAR TO MONTH",
		Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int32, error) {
			months, ok := total(args, row, 12, 1)
			return int32(months), checkInterval(ok && months == int64(int32(months)))
		}),
	}, declare.Function{
		Sig:    "make_dt_interval(days INT = 0, hours INT = 0, minutes INT = 0, seconds DECIMAL(18,6) = 0) DAY_TIME_INTERVAL",
		Traits: declare.Strict, Doc: "Returns an interval of days and smaller units.",
		Examples: "make_dt_interval(1, 2, 3, 4.5) => INTERVAL '1 02:03:04.5' DAY TO SECOND",
		Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
			micros, ok := total(args, row, calendar.Day, calendar.Hour, calendar.Minute, 1)
			return micros, checkInterval(ok)
		}),
	})
	declare.RegisterWithTry(declare.Function{
		Sig: "make_interval(years INT = 0, months INT = 0, weeks INT = 0, days INT = 0, hours INT = 0, minutes INT = 0, " +
			"seconds DECIMAL(18,6) = 0) INTERVAL", Traits: declare.Strict,
		Doc: "Returns a calendar interval.", Examples: "make_interval(1, 0, 2, 1) => 1 years 15 days", Compile: makeInterval,
	},
		making("make_timestamp", "[, time TIME][, zone STRING]) TIMESTAMP", "in a zone, by default the session's"),
		making("make_timestamp_ltz", ", time TIME[, zone STRING]) TIMESTAMP", "as make_timestamp does"),
		making("make_timestamp_ntz", ", time TIME) TIMESTAMP_NTZ", "in no zone"))
}

// total adds up the first arguments, each of which counts a unit, and reports whether the sum fits.
func total(args []*vector.Vector, row int, units ...int64) (sum int64, ok bool) {
	for i := len(units) - 1; i >= 0; i-- {
		if sum, ok = calendar.MulAdd(args[i].Integer(row), units[i], sum); !ok {
			return 0, false
		}
	}
	return sum, true
}

func checkInterval(fits bool) error {
	if fits {
		return nil
	}
	return kernel.IntervalOverflow.Errorf("the interval is too long")
}

func makeInterval(call *builtin.Call) (kernel.Func, error) {
	return kernel.Strict(func(args []*vector.Vector, row int) (vector.Interval, error) {
		months, _ := total(args, row, 12, 1)
		days, _ := total(args[2:], row, 7, 1)
		micros, ok := total(args[4:], row, calendar.Hour, calendar.Minute, 1)
		if !ok || months != int64(int32(months)) || days != int64(int32(days)) {
			return vector.Interval{}, kernel.Raise(call.ANSI).Errorf(kernel.ArithmeticOverflow, "the interval is too long")
		}
		return vector.Interval{Months: int32(months), Days: int32(days), Micros: micros}, nil
	}), nil
}

func dateOf(args []*vector.Vector, row int, raise kernel.Raise) (int32, error) {
	year, month, day := kernel.Int(args[0], row), kernel.Int(args[1], row), kernel.Int(args[2], row)
	date, ok := calendar.Date(year, month, day)
	if !ok {
		return 0, raise.Errorf(fieldOutOfBounds, "there is no day %d in month %d of the year %d", day, month, year)
	}
	return date, nil
}

// making is given what follows the date in the signature that takes one.
func making(name, afterDate, where string) declare.Function {
	const fields = "(year INT, month INT, day INT, hour INT, minute INT, second DECIMAL(16,6)"
	_, afterTime, _ := strings.Cut(afterDate, "TIME")
	return declare.Function{
		Sig: name + fields + strings.TrimPrefix(afterTime, "]") + "\n" + name + "(date DATE" + afterDate, Traits: declare.Strict,
		Doc:      "Returns the timestamp with these fields, or this date and time, " + where + ".",
		Examples: name + "(2024, 2, 29, 13, 5, 9.5) => 2024-02-29 13:05:09.5",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			hasDate := len(call.Args) <= 3
			hasTime := hasDate && len(call.Args) > 1 && coerce.IsTime(call.Args[1].Type)
			if err := declare.Uncast(call, 0, types.Date.Equal, "DATE"); hasTime && err != nil {
				return types.Null, err
			}
			switch {
			case name == "make_timestamp_ntz":
				return types.TimestampNTZ, nil
			case name == "make_timestamp_ltz" || hasDate:
				return types.Timestamp, nil
			}
			return conf.TimestampType(call.Settings), nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if len(call.Args) == 1 {
				return cast.Compile(call.Env, types.Date, call.Result, cast.Default)
			}
			session := zoneFor(call, call.Result)
			return kernel.Strict(func(args []*vector.Vector, row int) (_ int64, err error) {
				zone := session
				if last := args[len(args)-1]; last.Type.Kind() == types.KindString && call.Result == types.Timestamp {
					if zone, err = session.Named(last.Bytes(row)); err != nil {
						return 0, err
					}
				}
				wall, err := wallOf(args, row, kernel.Raise(call.ANSI))
				return zone.Instant(wall), err
			}), nil
		},
	}
}

// wallOf joins a date and a time, or six fields. The second 60, with no fraction, is the start of the next minute.
func wallOf(args []*vector.Vector, row int, raise kernel.Raise) (int64, error) {
	if args[0].Type == types.Date {
		return inRange(calendar.Join(int32(args[0].Integer(row)), args[1].Integer(row)))
	}
	date, err := dateOf(args, row, raise)
	hour, minute, micros := int64(kernel.Int(args[3], row)), int64(kernel.Int(args[4], row)), args[5].Integer(row)
	switch {
	case micros > calendar.Minute && micros < calendar.Minute+calendar.Second:
		return 0, raise.Errorf("INVALID_FRACTION_OF_SECOND", "the second 60 cannot have a fraction")
	case err != nil:
		return 0, err
	case hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > calendar.Minute:
		return 0, raise.Errorf(fieldOutOfBounds, "there is no time %d:%d:%d", hour, minute, micros/calendar.Second)
	}
	return inRange(calendar.Join(date, hour*calendar.Hour+minute*calendar.Minute+micros))
}
