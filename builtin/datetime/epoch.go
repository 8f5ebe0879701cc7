package datetime

import (
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "unix_date(date DATE) INT", Traits: declare.Safe, Doc: "Returns the days since 1970.",
		Examples: "unix_date(DATE'1970-01-03') => 2", Kernel: kernel.Identity,
	}, declare.Function{
		Sig: "date_from_unix_date(days INT) DATE", Traits: declare.Safe, Doc: "Returns the date some days after 1970-01-01.",
		Examples: "date_from_unix_date(2) => 1970-01-03", Kernel: kernel.Identity,
	},
		toEpoch("seconds", "seconds", "1", calendar.Second), toEpoch("millis", "milliseconds", "1500", calendar.Millisecond),
		toEpoch("micros", "microseconds", "1500000", 1),
		fromEpoch("seconds", "NUMERIC", "seconds", "05", 6), fromEpoch("millis", "INTEGRAL", "milliseconds", "00.005", 3),
		fromEpoch("micros", "INTEGRAL", "microseconds", "00.000005", 0),
		rezoning("from_utc_timestamp", "Returns what the clocks of a zone show when those of UTC show t.", "21:00:00",
			(*calendar.Zone).Wall),
		rezoning("to_utc_timestamp", "Returns what the clocks of UTC show when those of a zone show t.", "03:00:00",
			(*calendar.Zone).Instant),
		declare.Function{
			Sig: "convert_timezone(to STRING, t TIMESTAMP_NTZ) TIMESTAMP_NTZ\n" +
				"convert_timezone(from STRING, to STRING, t TIMESTAMP_NTZ) TIMESTAMP_NTZ", Traits: declare.Strict,
			Doc:      "Returns what the clocks of one zone show when those of another, by default the session's, show t.",
			Examples: "convert_timezone('UTC', 'Asia/Tokyo', '2024-01-01 12:00:00') => 2024-01-01 21:00:00",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				session := calendar.NewZone(call.Zone)
				return kernel.Strict(func(args []*vector.Vector, row int) (_ int64, err error) {
					zones, last := [2]*calendar.Zone{session}, len(args)-1
					for i, name := range args[:last] {
						if zones[i+2-last], err = session.Named(name.Bytes(row)); err != nil {
							return 0, err
						}
					}
					return zones[1].Wall(zones[0].Instant(args[last].Integer(row))), nil
				}), nil
			},
		}, declare.Function{
			Sig: "window_time(window STRUCT) TIMESTAMP", Traits: declare.Safe, Doc: "Returns the last microsecond of a time window.",
			Examples: "SELECT window_time(window) FROM (SELECT window(timestamp(5), '1 minute')) => 1970-01-01 00:00:59.999999",
			Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
				if fields := params[0].Fields(); len(fields) == 2 && coerce.IsTimestamp(fields[1].Type) {
					return fields[1].Type, nil
				}
				return types.Null, declare.WrongType(call, 0, "a time window")
			},
			Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
				end, at := args[0].Children[1], row&args[0].Mask()
				return end.Integer(at) - 1, kernel.NullUnless(!end.IsNull(at))
			}),
		})
}

func toEpoch(suffix, units, example string, length int64) declare.Function {
	return declare.Function{
		Sig: "unix_" + suffix + "(t TIMESTAMP) BIGINT", Traits: declare.Safe, Doc: "Returns the " + units + " since 1970 in UTC.",
		Examples: "unix_" + suffix + "(TIMESTAMP'1970-01-01 00:00:01.5Z') => " + example,
		Kernel:   kernel.Pure1(func(t int64) int64 { return calendar.FloorDiv(t, length) }),
	}
}

func fromEpoch(suffix, class, units, example string, digits int) declare.Function {
	return declare.Function{
		Sig: "timestamp_" + suffix + "(n " + class + ") TIMESTAMP", Traits: declare.Strict,
		Doc:      "Returns the instant n " + units + " after the start of 1970 in UTC.",
		Examples: "timestamp_" + suffix + "(5) => 1970-01-01 00:00:" + example,
		Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
			if args[0].Type.IsFloating() {
				seconds := args[0].Floating(row)
				return cast.Saturate(seconds * 1e6), kernel.NullUnless(!math.IsNaN(seconds) && !math.IsInf(seconds, 0))
			}
			n, shift := args[0].Unscaled(row), digits-args[0].Type.Scale()
			micros, ok := decimal.Rescale(n, shift, decimal.Floor)
			if above, _ := decimal.Rescale(n, shift, decimal.Ceiling); above != micros {
				return 0, kernel.InvalidParameter.Errorf("a timestamp cannot hold parts of a microsecond")
			}
			return inRange(int64(micros.Lo), ok && micros.FitsInt64())
		}),
	}
}

func rezoning(name, doc, example string, convert func(*calendar.Zone, int64) int64) declare.Function {
	return declare.Function{
		Sig: name + "(t TIMESTAMP, zone STRING) TIMESTAMP", Traits: declare.Strict, Doc: doc,
		Examples: name + "('2024-01-01 12:00:00', 'Asia/Tokyo') => 2024-01-01 " + example,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			session := calendar.NewZone(call.Zone)
			return kernel.Strict2(func(t int64, name []byte) (int64, error) {
				zone, err := session.Named(name)
				if err != nil {
					return 0, err
				}
				return convert(zone, t), nil
			}), nil
		},
	}
}
