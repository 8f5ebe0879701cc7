package coerce

import (
	"testing"

	"github.com/flint/flint/types"
)

func TestWider(t *testing.T) {
	for _, c := range []struct {
		a, b         types.Type
		ansi, legacy string
	}{
		{types.Int, types.Float, "double", "float"},
		{types.Int, types.String, "bigint", "string"},
		{types.Boolean, types.String, "boolean", ""},
		{types.Int, types.Decimal(5, 2), "decimal(12,2)", "decimal(12,2)"},
		{types.Decimal(38, 20), types.Decimal(30, 0), "decimal(38,8)", "decimal(38,8)"},
		{types.Date, types.TimestampNTZ, "timestamp_ntz", "timestamp_ntz"},
		{types.Timestamp, types.TimestampNTZ, "timestamp", "timestamp"},
		{types.Array(types.Null), types.Array(types.Date), "array<date>", "array<date>"},
		{types.Date, types.Int, "", ""},
	} {
		for rules, want := range map[Rules]string{{ANSI: true}: c.ansi, {}: c.legacy} {
			for _, pair := range [][2]types.Type{{c.a, c.b}, {c.b, c.a}} {
				if got, ok := rules.Wider(pair[0], pair[1]); ok != (want != "") || ok && got.String() != want {
					t.Errorf("%+v of %v: got %v, %t; want %q", rules, pair, got, ok, want)
				}
			}
		}
	}
}
