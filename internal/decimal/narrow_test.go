package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func someNarrow(random *rand.Rand) int64 {
	if random.IntN(8) == 0 {
		return []int64{0, 1, -1, 1e8, 1e8 - 1, 1e16, math.MaxInt64, math.MinInt64}[random.IntN(8)]
	}
	return int64(random.Uint64()) >> random.IntN(64)
}

func TestNarrowTextAgreesWithBigNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		value, scale := someNarrow(random), random.IntN(MaxNarrowPrecision+1)
		want := big.NewRat(value, NarrowPow10(scale)).FloatString(scale)
		if got := AppendNarrow([]byte("x"), value, scale); string(got) != "x"+want {
			t.Fatalf("%d at the scale %d is written as %s", value, scale, got)
		}
		digits, has, ok := ParsePlain([]byte(want))
		if ok && (digits != value || has != scale) || !ok && len(want) <= 18 {
			t.Fatalf("%s is read as %d at the scale %d, %v", want, digits, has, ok)
		}
	}
}

func TestDivideNarrowAgreesWithDivide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		a, b, up, precision := someNarrow(random), someNarrow(random), random.IntN(21), 1+random.IntN(maxPrecision)
		got := make([]int64, 1)
		done := DivideNarrow(got, nil, []int64{a}, []int64{b}, up, precision)
		if b == 0 {
			if done {
				t.Fatal("a division by zero is done")
			}
			continue
		}
		want, _ := Divide(FromInt64(a), FromInt64(b), up)
		if done && (want != FromInt64(got[0]) || !want.Fits(precision)) {
			t.Fatalf("%d * 10^%d / %d gives %d", a, up, b, got[0])
		}
	}
}

func TestFromFloatRoundsTheShortestForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		value, scale := float64(someNarrow(random))/math.Pow10(random.IntN(12)), random.IntN(10)
		want, err := Parse(strconv.AppendFloat(nil, value, 'e', -1, 64), scale)
		if got, ok := FromFloat(value, scale, HalfUp); ok != (err == nil) || got != want {
			t.Fatalf("%v at the scale %d gives %v, not %v", value, scale, got, want)
		}
	}
}
