package cast

import (
	"math"
	"testing"
)

func TestAppendFloatWritesAsJavaDoes(t *testing.T) {
	for want, value := range map[string]float64{
		"1.0": 1, "-0.0": math.Copysign(0, -1), "9999999.0": 9999999, "1.0E7": 1e7, "0.001": 0.001, "9.9E-4": 0.00099,
		"4.9E-324": 5e-324, "1.0E21": 1e21, "9.007199254740992E15": 1 << 53, "9.223372036854776E18": 1 << 63,
		"1.15292150460684698E18": 1 << 60, "-Infinity": math.Inf(-1),
	} {
		if got := string(AppendFloat(nil, value, 64)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, value := range map[string]float32{"2.14748365E9": 1 << 31, "3.0000001E10": 3e10, "3.0E9": 3e9, "0.1": 0.1} {
		if got := string(AppendFloat(nil, float64(value), 32)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
