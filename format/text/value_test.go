package text

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
)

func randomText(r *rand.Rand, alphabet string, length int) []byte {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return text
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	r, wellFormed := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	for range 50_000 {
		text := randomText(r, "0123456789001199..-/:\xb0", 24)[:r.IntN(20)] // with more digits in its spare capacity
		integer, err := strconv.ParseInt(string(text), 10, 64)
		if got, ok := ParseInteger(text); ok != (err == nil) || ok && got != integer {
			t.Fatalf("%q as an integer: got %d, %v", text, got, ok)
		}
		double, _ := strconv.ParseFloat(string(text), 64)
		if got, ok := ParseDouble(text); ok != wellFormed.Match(text) || ok && got != double {
			t.Fatalf("%q as a double: got %g, %v", text, got, ok)
		}
	}
}

func TestCutLinesFindsTheLastLineEnd(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		text := randomText(r, "abcdefghijklmnopqrstuvwxyz\x8a\x0e\t\r\n", r.IntN(50))
		if got, want := CutLines(text), bytes.LastIndexAny(text, "\r\n")+1; got != want {
			t.Fatalf("%q: got %d, want %d", text, got, want)
		}
	}
}
