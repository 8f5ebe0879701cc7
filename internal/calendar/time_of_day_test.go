package calendar

import "testing"

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"1:2", "T10", "23:59:59.9999999", "12:00:00 am", "1:02 PM ", "AM", "24:00", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		timeOfDay, ok := ParseTime(text)
		if !ok {
			return
		}
		written := AppendTime(nil, timeOfDay)
		if again, ok := ParseTime(written); !IsTimeOfDay(timeOfDay) || !ok || again != timeOfDay {
			t.Errorf("%q is read as %d, written as %s, and read again as %d", text, timeOfDay, written, again)
		}
	})
}
