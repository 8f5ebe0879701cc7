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

const clockUnitNames = "HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND"

func init() {
	declare.Register(declare.Function{
		Sig: "current_time([precision CONSTANT INT]) TIME", Traits: declare.Total,
		Doc:      "Returns the time of day at which the query started, with 0 to 6 digits of a second's fraction.",
		Examples: "typeof(current_time(3)) => time(3)",
		Result:   resolveCurrentTime, Compile: currentTime,
	}, declare.Function{
		Sig: "make_time(hour INT, minute INT, second DECIMAL(16,6)) TIME", Traits: declare.Strict,
		Doc: "Returns the time of day with these fields.", Examples: "make_time(13, 5, 9.5) => 13:05:09.5",
		Kernel: kernel.Strict(makeTime),
	}, declare.Function{
		Sig: "to_time(text STRING[, format STRING]) TIME", Traits: declare.Strict,
		Doc:      "Reads a time of day by a date pattern if there is one, and otherwise as CAST reads it.",
		Examples: "to_time('1.05 PM', 'h.mm a') => 13:05:00",
		Result:   resolveToTime,
		Compile:  func(call *builtin.Call) (kernel.Func, error) { return timeReader(call, true), nil },
	}, declare.Function{
		Sig: "try_to_time(text STRING[, format STRING]) TIME", Traits: declare.Strict,
		Doc: "Is to_time, but gives NULL for a value that is not valid.", Examples: "try_to_time('24:00') => NULL",
		Result:  resolveToTime,
		Compile: func(call *builtin.Call) (kernel.Func, error) { return timeReader(call, false), nil },
	}, declare.Function{
		Sig: "time_trunc(unit STRING, t TIME) TIME", Traits: declare.Strict,
		Doc:      "Rounds a time of day down to a unit: " + clockUnitNames + ".",
		Examples: "time_trunc('MINUTE', TIME'13:05:09') => 13:05:00",
		Result:   func(_ *builtin.Call, params []types.Type) (types.Type, error) { return params[1], nil },
		Compile:  timeTruncation,
	}, declare.Function{
		Sig: "time_diff(unit STRING, start TIME, end TIME) BIGINT", Traits: declare.Strict,
		Doc:      "Counts the whole units from one time of day to another: " + clockUnitNames + ".",
		Examples: "time_diff('HOUR', TIME'08:30', TIME'12:00') => 3", Compile: timeDifference,
	})
}

func resolveCurrentTime(call *builtin.Call, _ []types.Type) (types.Type, error) {
	if len(call.Args) == 0 {
		return coerce.AnyTime, nil
	}
	precision, ok := declare.Integer(call, 0)
	if !ok {
		return types.Null, declare.Mismatch(call, "UNEXPECTED_NULL", "the precision cannot be NULL")
	}
	if precision < 0 || precision > types.MaxTimePrecision {
		return types.Null, declare.Mismatch(call, "VALUE_OUT_OF_RANGE",
			"the precision must be from 0 to %d, not %d", types.MaxTimePrecision, precision)
	}
	return types.Time(int(precision)), nil
}

func currentTime(call *builtin.Call) (kernel.Func, error) {
	_, now := calendar.Split(calendar.NewZone(call.Zone).Wall(call.Now.UnixMicro()))
	return kernel.Always(vector.ConstantInteger(call.Result, calendar.TruncateTime(now, call.Result.Precision()))), nil
}

func makeTime(args []*vector.Vector, row int) (int64, error) {
	hour, minute, micros := args[0].Integer(row), args[1].Integer(row), args[2].Integer(row)
	if hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros >= calendar.Minute {
		return 0, types.ErrorClass("DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION").Errorf(
			"there is no time %d:%d:%g", hour, minute, float64(micros)/float64(calendar.Second))
	}
	return hour*calendar.Hour + minute*calendar.Minute + micros, nil
}

func resolveToTime(call *builtin.Call, _ []types.Type) (types.Type, error) {
	isText := func(t types.Type) bool { return t.Kind() == types.KindString }
	for i := range call.Args {
		if err := declare.Uncast(call, i, isText, "STRING"); err != nil {
			return types.Null, err
		}
	}
	if lacksFormat(call) {
		return types.String, nil
	}
	return coerce.AnyTime, nil
}

// lacksFormat reports whether the format is a constant NULL, which Spark returns as it is: a STRING.
func lacksFormat(call *builtin.Call) bool {
	return len(call.Args) == 2 && call.Args[1].Constant != nil && call.Args[1].Constant.IsNull(0)
}

// timeReader raises its error in either ANSI mode, as Spark's functions of TIME do.
func timeReader(call *builtin.Call, raise kernel.Raise) kernel.Func {
	const class, hint = "CANNOT_PARSE_TIME", "; try_to_time gives NULL instead"
	if call.Result == types.String {
		return kernel.AllNull
	}
	if len(call.Args) == 1 {
		return kernel.Strict1(func(text []byte) (int64, error) {
			timeOfDay, ok := calendar.ParseTime(text)
			if !ok {
				return 0, raise.Errorf(class, "%q is not a time of day"+hint, text)
			}
			return timeOfDay, nil
		})
	}
	utc, compile := calendar.NewZone(time.UTC), kernel.Cached(calendar.CompileParser)
	return kernel.Strict2(func(text, format []byte) (int64, error) {
		pattern, err := compile(format)
		if err != nil {
			return 0, raise.Filter(err)
		}
		wall, _, ok := pattern.Parse(text, utc)
		if !ok {
			return 0, raise.Errorf(class, "%q is not a time of the form %s"+hint, text, format)
		}
		return calendar.FloorMod(wall, calendar.Day), nil
	})
}

var clockUnits = map[string]int64{
	"HOUR": calendar.Hour, "MINUTE": calendar.Minute, "SECOND": calendar.Second, "MILLISECOND": calendar.Millisecond,
	"MICROSECOND": 1,
}

// clockUnit returns the microseconds in a unit.
func clockUnit(name string) (int64, error) {
	length, ok := clockUnits[strings.ToUpper(name)]
	if !ok {
		return 0, (kernel.InvalidParameter + ".TIME_UNIT").Errorf("the unit must be %s, not %q", clockUnitNames, name)
	}
	return length, nil
}

func timeTruncation(*builtin.Call) (kernel.Func, error) {
	lengthOf := kernel.Cached(clockUnit)
	return kernel.Strict2(func(unit []byte, t int64) (int64, error) {
		length, err := lengthOf(unit)
		if err != nil {
			return 0, err
		}
		return t - t%length, nil
	}), nil
}

func timeDifference(*builtin.Call) (kernel.Func, error) {
	lengthOf := kernel.Cached(clockUnit)
	return kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
		length, err := lengthOf(args[0].Bytes(row))
		if err != nil {
			return 0, err
		}
		return (args[2].Integer(row) - args[1].Integer(row)) / length, nil
	}), nil
}
