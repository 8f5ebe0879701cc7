package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/flint/flint/types"
)

func TestFieldsAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		date := int32(r.Uint32()) >> r.IntN(24)
		want := time.Unix(int64(date)*86400, 0).UTC()
		year, month, day := Civil(date)
		isoYear, week := ISOWeek(date)
		wantYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || DayOfYear(date) != want.YearDay() ||
			isoYear != wantYear || week != wantWeek {
			t.Fatalf("date %d: got %d-%d-%d, week %d of %d; want %v", date, year, month, day, week, isoYear, want)
		}
		if back, ok := ParseDate(AppendDate(nil, date)); !ok || back != date {
			t.Fatalf("%s is read as %d, not %d", AppendDate(nil, date), back, date)
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	zone, err := NewZone(time.UTC).Named([]byte("America/Los_Angeles"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"2024":                            "2024-01-01 08:00:00",
		"2024-03-10 02:30:00":             "2024-03-10 10:30:00",
		"2024-11-03T1:30":                 "2024-11-03 08:30:00",
		" 2024-2-9 10:00:00.1234567+0530": "2024-02-09 04:30:00.123456",
		"2024-07-09 10:00:00 Europe/Rome": "2024-07-09 08:00:00",
		"-290308-12-21 19:59:05.224192Z":  "-290308-12-21 19:59:05.224192",
		"294247-01-10 04:00:54":           "",
		"2024-02-09 10:00Z":               "",
		"2024-02-09 10:00:00 PM":          "",
		"2023-02-29":                      "",
	} {
		instant, ok := zone.ParseTimestamp([]byte(text))
		if got := string(AppendTimestamp(nil, instant)); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %s, %t; want %q", text, got, ok, want)
		}
	}
}

func TestIntervalsAreReadBack(t *testing.T) {
	for first := types.Day; first <= types.Second; first++ {
		for _, value := range []int64{0, -1, 90061 * Second, math.MinInt64, math.MaxInt64} {
			text := AppendInterval(nil, value, types.Interval(first, types.Second))
			if back, err := ParseInterval(text, types.Interval(first, types.Second)); back != value || err != nil {
				t.Errorf("%s: got %d, %v; want %d", text, back, err, value)
			}
		}
	}
	for _, v := range []Interval{{}, {-13, 6, -59*Second - 1}, {400, 0, 7 * Hour}} {
		if back, _, _, err := ParseWords(v.Append(nil)); back != v || err != nil {
			t.Errorf("%s: got %v, %v", v.Append(nil), back, err)
		}
	}
}
