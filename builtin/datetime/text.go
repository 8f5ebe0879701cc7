package datetime

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	moments     = "STRING|DATE|TIMESTAMP|TIMESTAMP_NTZ"
	usualFormat = "format STRING = 'yyyy-MM-dd HH:mm:ss'"
)

func init() {
	declare.Register(declare.Function{
		Sig: "date_format(t TIMESTAMP, format STRING) STRING", Traits: declare.Strict,
		Doc: "Writes a timestamp by a date pattern.", Examples: "date_format('2024-02-29', 'EEE d MMM yyyy') => Thu 29 Feb 2024",
		Compile: func(call *builtin.Call) (kernel.Func, error) { return Formatter(call, 1), nil },
	}, declare.Function{
		Sig: "from_unixtime(seconds BIGINT, " + usualFormat + ") STRING", Traits: declare.Strict,
		Doc:      "Writes the instant some seconds after the start of 1970 by a date pattern.",
		Examples: "from_unixtime(90) => 1970-01-01 00:01:30",
		Compile:  func(call *builtin.Call) (kernel.Func, error) { return Formatter(call, calendar.Second), nil },
	}, declare.Function{
		Sig:      "to_unix_timestamp(t " + moments + ", " + usualFormat + ") BIGINT",
		Doc:      "Returns the seconds since the start of 1970. Text is read by a date pattern.",
		Examples: "to_unix_timestamp('1970-01-02', 'yyyy-MM-dd') => 86400",
		Result:   resolveUnixTimestamp, Compile: unixTimestamp,
	}, declare.Function{
		Sig:      "unix_timestamp() BIGINT\nunix_timestamp(t " + moments + ", " + usualFormat + ") BIGINT",
		Doc:      "Is to_unix_timestamp, by default of the instant at which the query started.",
		Examples: "unix_timestamp('1970-01-01 00:01:30') => 90",
		Result:   resolveUnixTimestamp, Compile: unixTimestamp,
	},
		converting("to_timestamp_ltz", "TIMESTAMP", " 00:00:00"), converting("to_timestamp_ntz", "TIMESTAMP_NTZ", " 00:00:00"))
	declare.RegisterWithTry(converting("to_timestamp", "TIMESTAMP", " 00:00:00"), converting("to_date", "DATE", ""))
}

// Formatter returns the kernel that writes an instant, which counts units of so many microseconds, by a date pattern.
func Formatter(call *builtin.Call, unit int64) kernel.Func {
	zone, compile := calendar.NewZone(call.Zone), kernel.Cached(calendar.CompilePattern)
	if format, ok := declare.Text(call, 1); ok {
		if pattern, err := calendar.CompilePattern(format); err == nil {
			return kernel.Text1(func(dst []byte, t int64) ([]byte, error) { return pattern.Append(dst, t*unit, zone) })
		}
	}
	return kernel.Text2(func(dst []byte, t int64, format []byte) ([]byte, error) {
		pattern, err := compile(format)
		if err != nil {
			return nil, err
		}
		return pattern.Append(dst, t*unit, zone)
	})
}

func converting(name, result, midnight string) declare.Function {
	return declare.Function{
		Sig:      name + "(t " + moments + "[, format STRING]) " + result,
		Doc:      "Converts to " + result + ". Text is read by a date pattern if there is one, and otherwise as CAST reads it.",
		Examples: name + "('29.2.2024', 'd.M.yyyy') => 2024-02-29" + midnight,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			t := map[string]types.Type{"DATE": types.Date, "TIMESTAMP": types.Timestamp, "TIMESTAMP_NTZ": types.TimestampNTZ}[result]
			if name == "to_timestamp" {
				t = conf.TimestampType(call.Settings)
			}
			if len(params) == 1 && t == types.Timestamp && call.Args[0].Type.IsNumeric() {
				params[0] = call.Args[0].Type
			}
			return t, nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) { return reader(call, call.Result) },
	}
}

// reader returns the kernel that converts a call's first argument, reading text by the second if there is one. Any other
// value ignores that, even if it is NULL, so these functions are not strict.
func reader(call *builtin.Call, to types.Type) (kernel.Func, error) {
	if from := call.Args[0].Type; from != types.String || len(call.Args) == 1 {
		convert, err := cast.Compile(call.Env, from, to, cast.Default)
		return func(args []*vector.Vector, n int, out *vector.Vector) error { return convert(args[:1], n, out) }, err
	}
	zone, compile := calendar.NewZone(call.Zone), kernel.Cached(calendar.CompileParser)
	read := kernel.Strict2(func(text, format []byte) (int64, error) {
		pattern, err := compile(format)
		if err != nil {
			return 0, err
		}
		switch wall, instant, ok := pattern.Parse(text, zone); {
		case !ok:
			return 0, kernel.Raise(call.ANSI).Errorf("CANNOT_PARSE_TIMESTAMP",
				"%q is not a time of the form %s; try_to_timestamp gives NULL instead", text, format)
		case to == types.TimestampNTZ:
			return wall, nil
		default:
			return instant, nil
		}
	})
	if to == types.Date {
		return kernel.Then(read, types.Timestamp, kernel.Pure1(zone.Date)), nil
	}
	return read, nil
}

// resolveUnixTimestamp keeps a TIME, which has no date, from being read as text.
func resolveUnixTimestamp(call *builtin.Call, _ []types.Type) (types.Type, error) {
	if len(call.Args) > 0 && call.Args[0].Type.Kind() == types.KindTime {
		return types.Null, declare.WrongType(call, 0, moments)
	}
	return types.BigInt, nil
}

func unixTimestamp(call *builtin.Call) (kernel.Func, error) {
	if len(call.Args) == 0 {
		return kernel.Always(vector.ConstantOf(types.BigInt, call.Now.Unix())), nil
	}
	between := types.Timestamp
	if call.Args[0].Type == types.TimestampNTZ {
		between = types.TimestampNTZ
	}
	read, err := reader(call, between)
	return kernel.Then(read, between, kernel.Pure1(func(t int64) int64 { return t / calendar.Second })), err
}
