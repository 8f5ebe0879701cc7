package calendar

import "testing"

// The hybrid values are those that Spark 4.1.2 wrote in LEGACY mode, in America/Los_Angeles.
func TestRebasingAgreesWithSpark(t *testing.T) {
	location, err := LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Fatal(err)
	}
	zone := NewHybridZone(location)
	for _, c := range []struct {
		year, month, day   int
		clock              int64
		hybridDate, hybrid int64
	}{
		{1, 1, 1, 0, -719164, -62135740800 * Second},
		{1000, 2, 28, 12 * Hour, -354222, -30604708800 * Second},
		{1000, 3, 1, 12 * Hour, -354220, -30604536000 * Second},
		{1582, 10, 4, 23 * Hour, -141428, -12219267600 * Second},
		{1582, 10, 15, 5 * Hour, -141427, -12219246000 * Second},
		{1880, 5, 6, 7*Hour + 8*Minute + 9*Second, -32746, -2829199911 * Second},
		{2020, 2, 29, 8 * Hour, 18321, 1582992000 * Second},
	} {
		date := Days(c.year, c.month, c.day)
		instant := NewZone(location).Instant(date*Day + c.clock)
		if DateToHybrid(date) != c.hybridDate || DateFromHybrid(c.hybridDate) != date {
			t.Errorf("%v: the date goes to %d, and comes from %d", c, DateToHybrid(date), DateFromHybrid(c.hybridDate))
		}
		if zone.ToHybrid(instant) != c.hybrid || zone.FromHybrid(c.hybrid) != instant {
			t.Errorf("%v: the instant goes to %d, and comes from %d", c, zone.ToHybrid(instant), zone.FromHybrid(c.hybrid))
		}
	}
}

func TestRebasedDatesComeBack(t *testing.T) {
	for date := Days(-500, 1, 1); date < Days(1600, 1, 1); date++ {
		want := date
		if date > Days(1582, 10, 4) {
			want = max(date, FirstCommonDate)
		}
		if got := DateFromHybrid(DateToHybrid(date)); got != want {
			t.Fatalf("%d came back as %d", date, got)
		}
	}
}
