package csv

import (
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScannerReadsWhatTheStandardLibraryWrites(t *testing.T) {
	r, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "long enough to span words", "-", "é", "\"", ",", "\n", "\t", "\x00", "¬"}
	for range 5000 {
		want := make([]string, 2+r.IntN(6))
		for i := range want {
			for range r.IntN(3) {
				want[i] += pieces[min(r.IntN(len(pieces)), r.IntN(len(pieces)))]
			}
		}
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = []rune{',', '\t', '¦'}[r.IntN(3)]
		if err := w.WriteAll([][]string{want}); err != nil {
			t.Fatal(err)
		}
		data := []byte(out.String() + "the,next,record"[:r.IntN(16)])
		s := scanner{dialect: dialect{delimiter: string(w.Comma), quote: '"', escape: '"', multiLine: true}}
		end := s.record(data, 0)
		same := slices.EqualFunc(s.fields, want, func(got []byte, want string) bool { return string(got) == want })
		if !same || s.flaw != noFlaw || end != out.Len()-1 || s.cut(data) != out.Len() {
			t.Fatalf("%q: got %q, ending at %d and cut at %d", data, s.fields, end, s.cut(data))
		}
	}
}
