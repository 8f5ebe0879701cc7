package datetime

import (
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		current("current_timestamp() TIMESTAMP", "now", "Returns the instant at which the query started.",
			"current_timestamp() = now() => true", func(_ *calendar.Zone, now int64) int64 { return now }),
		current("current_date() DATE", "curdate", "Returns the date on which the query started.",
			"current_date() = CAST(now() AS DATE) => true", func(zone *calendar.Zone, now int64) int64 { return int64(zone.Date(now)) }),
		current("localtimestamp() TIMESTAMP_NTZ", "", "Returns what the session's clocks showed when the query started.",
			"localtimestamp() = CAST(now() AS TIMESTAMP_NTZ) => true", (*calendar.Zone).Wall),
		declare.Function{
			Sig: "current_timezone() STRING", Traits: declare.Total, Doc: "Returns the session's time zone.",
			Examples: "current_timezone() => UTC",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				name := call.Zone.String()
				if call.Zone == time.Local && name == "Local" {
					name = call.Now.In(call.Zone).Format("Z07:00")
				}
				return kernel.Always(vector.ConstantText(types.String, name)), nil
			},
		})
}

func current(sig, aliases, doc, examples string, value func(zone *calendar.Zone, now int64) int64) declare.Function {
	return declare.Function{
		Sig: sig, Aliases: aliases, Traits: declare.Total, Doc: doc, Examples: examples,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Always(vector.ConstantInteger(call.Result, value(calendar.NewZone(call.Zone), call.Now.UnixMicro()))), nil
		},
	}
}
