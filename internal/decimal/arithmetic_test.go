package decimal

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"testing"
)

func toBig(a Int128) *big.Int {
	v := big.NewInt(a.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(a.Lo))
}

func scaled(a Int128, digits int) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		power.Inv(power)
	}
	return power.Mul(power, new(big.Rat).SetInt(toBig(a)))
}

func random(r *rand.Rand) Int128 {
	var a Int128
	for range 1 + r.IntN(maxPrecision) {
		a = a.Mul(FromInt64(10)).Add(FromInt64([]int64{0, 9, 5, r.Int64N(10)}[r.IntN(4)]))
	}
	return a.negatedIf(r.IntN(2) == 0)
}

func TestArithmeticAgreesWithBigRat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		a, b, n, m := random(r), random(r), r.IntN(39), r.IntN(39)
		expect := func(name string, exact *big.Rat) func(Int128, bool) {
			return func(got Int128, ok bool) {
				want, _ := new(big.Int).SetString(exact.FloatString(0), 10)
				if fits := want.CmpAbs(toBig(Pow10(38))) < 0; ok != fits || ok && toBig(got).Cmp(want) != 0 {
					t.Fatalf("%s of %v, %v, %d, %d: got %v, %t; want %v", name, toBig(a), toBig(b), n, m, toBig(got), ok, want)
				}
			}
		}
		expect("Rescale", scaled(a, n-m))(Rescale(a, n-m, HalfUp))
		expect("Sum", new(big.Rat).Add(scaled(a, n-m), scaled(b, -m)))(Sum(a, n, b, 0, m))
		expect("Multiply", new(big.Rat).Mul(scaled(a, -n-m), scaled(b, 0)))(Multiply(a, b, n+m))
		parsed, err := Parse(a.Append(nil, n), m)
		expect("Parse", scaled(a, m-n))(parsed, err == nil)
		if want, _ := scaled(a, -n).Float64(); a.Float64(n) != want {
			t.Fatalf("Float64 of %v, %d: got %v, want %v", toBig(a), n, a.Float64(n), want)
		}
		if b.IsZero() {
			continue
		}
		expect("Divide", new(big.Rat).Quo(scaled(a, 2*n-m), scaled(b, 0)))(Divide(a, b, 2*n-m))
		whole, rest := new(big.Int).QuoRem(scaled(a, n).Num(), toBig(b), new(big.Int))
		quotient, remainder, ok := QuoRem(a, n, b, 0)
		expect("quotient", new(big.Rat).SetInt(whole))(quotient, ok)
		expect("remainder", new(big.Rat).SetInt(rest))(remainder, true)
	}
}

func TestRounding(t *testing.T) {
	for value, wants := range map[int64][5]int64{
		25: {3, 2, 2, 2, 3}, -25: {-3, -2, -2, -3, -2}, 35: {4, 4, 3, 3, 4}, -1: {0, 0, 0, -1, 0}, 20: {2, 2, 2, 2, 2},
	} {
		for rounding, want := range wants {
			if got, _ := Rescale(FromInt64(value), -1, Rounding(rounding)); got != FromInt64(want) {
				t.Errorf("%d with rounding %d: got %v, want %d", value, rounding, got, want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]error{
		"": ErrSyntax, ".": ErrSyntax, "-": ErrSyntax, "1e": ErrSyntax, "1.2.3": ErrSyntax, "e1": ErrSyntax,
		"1e38": ErrRange, "1e2000000000": ErrRange, "1e-2000000000": nil, "0e2000000000": nil,
	} {
		if _, err := Parse([]byte(text), 0); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}
