package arithmetic

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestModAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() float64 {
		x := random.NormFloat64()
		large, tenths := math.Ldexp(x, random.IntN(60)), math.Round(100*x)/10
		return []float64{large, tenths, x * 1e-320, math.Inf(1) * math.Round(x)}[random.IntN(4)]
	}
	for range 50000 {
		a, b := some(), some()
		got, want := mod(a, b), math.Mod(a, b)
		if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("mod(%v, %v) gives %v, not %v", a, b, got, want)
		}
	}
}
