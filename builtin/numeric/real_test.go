package numeric

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPowAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(spread int) float64 {
		x := math.Ldexp(random.NormFloat64(), random.IntN(2*spread)-spread)
		return []float64{x, x, x, math.Round(2*x) / 2, 1 + x, math.Inf(1) * math.Round(x)}[random.IntN(6)]
	}
	for range 200000 {
		x, y := some([]int{3, 40, 1070}[random.IntN(3)]), some(12)
		if got, want := pow(x, y), math.Pow(x, y); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("pow(%v, %v) gives %v, not %v", x, y, got, want)
		}
	}
}
