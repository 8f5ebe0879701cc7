package calendar

import (
	"math"
	"testing"
	"time"
)

// No pattern may panic on any text or instant, and what the full pattern writes it reads back.
func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd['T'HH:mm:ss.SSS][XXX]", "2024-02-29T01:02:03.4+01:00", int64(1709168523400000))
	f.Add("G d MMMM yy h:mm a VV", "AD 1 january 24 1:05 pm Europe/Oslo", int64(-1))
	f.Add("EEE QQQ D zzzz O ''", "", int64(math.MinInt64))
	const full = "y-MM-dd G HH:mm:ss.SSSSSS XXXXX"
	fullPattern, _ := CompileParser(full)
	f.Fuzz(func(t *testing.T, format, text string, instant int64) {
		zone := NewZone(time.FixedZone("+05:30", 19800))
		if p, err := CompilePattern(format); err == nil {
			_, _ = p.Append(nil, instant, zone)
		}
		if p, err := CompileParser(format); err == nil {
			p.Parse([]byte(text), zone)
		}
		instant /= 2
		written, _ := fullPattern.Append(nil, instant, zone)
		if _, again, ok := fullPattern.Parse(written, zone); !ok || again != instant {
			t.Fatalf("%d is written as %s, and read as %d", instant, written, again)
		}
	})
}
