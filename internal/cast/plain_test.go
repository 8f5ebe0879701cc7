package cast

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// A cast trims its text, and a leading space keeps it from the paths for plain forms.
func TestPlainTextIsReadAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	env := kernel.NewEnv(conf.Settings{})
	numbers := strings.Fields("0 -0.0 7 -12.50 99999.995 2147483647 123456789012345678 0.00000000000000001")
	times := []string{
		"2024-02-29", "0000-01-01", "2023-12-31 23:59:59", "1969-03-09T02:30:00.1234567", "1900-02-28 00:00:00.",
	}
	for _, c := range []struct {
		samples []string
		targets []types.Type
	}{
		{numbers, []types.Type{types.TinyInt, types.Int, types.BigInt, types.Double}},
		{numbers, []types.Type{types.Decimal(7, 2), types.Decimal(18, 18), types.Decimal(30, 9)}},
		{times, []types.Type{types.Date, types.Timestamp, types.TimestampNTZ}},
	} {
		for range 3000 {
			text := []byte(c.samples[random.IntN(len(c.samples))])
			for range random.IntN(3) {
				const others = "01234569999-.:/ e\xb0"
				text[random.IntN(len(text))] = others[random.IntN(len(others))]
			}
			for _, to := range c.targets {
				read := func(text string) string {
					value, err := Constant(env, vector.ConstantText(types.String, text), to, Try)
					if err != nil {
						t.Fatal(err)
					}
					return string(AppendText(nil, env.Zone, value, 0))
				}
				if got, want := read(string(text)), read(" "+string(text)); got != want {
					t.Fatalf("%q as %s gives %s, not %s", text, to, got, want)
				}
			}
		}
	}
}

func TestShortFloatsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		value := float64(int64(random.Uint64())>>(10+random.IntN(54))) / math.Pow10(random.IntN(9))
		want := strconv.FormatFloat(value, 'f', -1, 64)
		if got, ok := ParseFloat([]byte(want), 64); !ok || got != value {
			t.Fatalf("%s is read as %v", want, got)
		}
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if got := AppendFloat(nil, value, 64); math.Abs(value) >= 1e-3 && math.Abs(value) < 1e7 && string(got) != want {
			t.Fatalf("%s is written as %s", want, got)
		}
	}
}
