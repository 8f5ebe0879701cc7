package csv

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// checkStructure holds both uses of the structure to the scanner, and returns how many records were regular.
func checkStructure(t *testing.T, d dialect, data []byte) (regular int) {
	t.Helper()
	plain, fast := scanner{dialect: d}, scanner{dialect: d}
	var r regularScanner
	ends := map[int]bool{0: true}
	for at := d.skipBlank(data, 0); at < len(data); {
		want := plain.record(data, at)
		if got, ok := r.record(&fast, data, at); ok {
			regular++
			if got != want || plain.flaw != noFlaw || !reflect.DeepEqual(fast.fields, plain.fields) {
				t.Fatalf("%+v at %d of %q: got %q up to %d, want %q up to %d", d, at, data, fast.fields, got, plain.fields, want)
			}
		}
		at = d.skipBlank(data, min(want+1, len(data)))
		for end := want + 1; end <= at; end++ {
			ends[end] = true
		}
	}
	if whole := d.regularRecords(data); !ends[whole] && whole > d.skipBlank(data, 0) {
		t.Fatalf("%+v: %q is cut at %d, within a record", d, data, whole)
	}
	return regular
}

func dialectFrom(choices uint8) dialect {
	pick := func(bit int, without, with byte) byte { return []byte{without, with}[choices>>bit&1] }
	return dialect{
		delimiter: string(pick(0, ',', '\t')), quote: '"', escape: pick(1, '"', '\\'), comment: pick(2, 0, '#'),
		multiLine: choices&8 != 0, closeAtLastQuote: choices&16 != 0,
	}
}

func TestStructureAgreesWithTheScanner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	fields := []string{"", "a", "some text", `""`, `"a"`, `"a,\tb"`, `"a""b"`, `""""`, "\"a\nb\"", " ", strings.Repeat("x", 70)}
	flaws := []string{`"`, `a"b`, `"a" `, `"a"b"`, `\`, `"\""`, "#", `"a`, "\n\n", "\r"}
	regular := 0
	for range 3000 {
		d := dialectFrom(uint8(random.Uint32()))
		flawRate := random.Float64() * random.Float64() / 5
		var data []byte
		for range random.IntN(600) {
			choices := fields
			if random.Float64() < flawRate {
				choices = flaws
			}
			data = append(data, choices[random.IntN(len(choices))]...)
			data = append(data, []string{d.delimiter, d.delimiter, d.delimiter, "\n", "\r\n"}[random.IntN(5)]...)
		}
		regular += checkStructure(t, d, data)
	}
	if regular < 50_000 {
		t.Errorf("only %d records were regular", regular)
	}
}

func FuzzStructure(f *testing.F) {
	f.Add(uint8(8), []byte("a,\"b\"\"\n\",\r\n\"\",c\n"))
	f.Fuzz(func(t *testing.T, choices uint8, data []byte) { checkStructure(t, dialectFrom(choices), data) })
}
