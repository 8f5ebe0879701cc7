package cast

import (
	"testing"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Text either is refused, or gives a value that comes back the same from its own text.
func FuzzCastFromText(f *testing.F) {
	for _, seed := range []string{
		" -12 ", "1.5e3", "-Infinity", "true", "2024-02-29", "-0044-03-15T01:02:03.456 Europe/Oslo", "1 02:03:04.5", "-1-2",
		"INTERVAL '1' DAY", "1 year -2.5 seconds", "99999999999999999999999999999999999999.5", "+294247-01-10 04:00:54.775807",
	} {
		f.Add(seed)
	}
	env := kernel.NewEnv(conf.Settings{})
	env.Zone = time.FixedZone("", 3600)
	targets := []types.Type{
		types.Boolean, types.TinyInt, types.BigInt, types.Float, types.Double, types.Decimal(5, 2), types.Decimal(38, 10), types.Date,
		types.Timestamp, types.TimestampNTZ, types.Interval(types.Year, types.Month), types.Interval(types.Day, types.Second),
		types.CalendarInterval,
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, to := range targets {
			value, err := Constant(env, vector.ConstantText(types.String, text), to, Try)
			if err != nil {
				t.Fatalf("try_cast to %s raises %v", to, err)
			} else if value.IsNull(0) {
				continue
			}
			written := AppendText(nil, env.Zone, value, 0)
			again, err := Constant(env, vector.ConstantText(types.String, string(written)), to, Try)
			if err != nil || vector.Compare(value, 0, again, 0) != 0 {
				t.Fatalf("the %s %q does not come back from %q: %v", to, text, written, err)
			}
		}
	})
}
