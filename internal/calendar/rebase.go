package calendar

import "time"

// The hybrid calendar, which Spark 2 and Hive count in, is Julian up to 1582-10-04, and Gregorian from the next day,
// 1582-10-15. To rebase a value is to find the one that is written the same in the other calendar.
const (
	// FirstCommonDate is 1582-10-15. No date from then on changes when it is rebased.
	FirstCommonDate = -141_427
	// FirstCommonInstant is the start of 1900 in UTC. Before it, the hybrid calendar knows no history of time zones.
	FirstCommonInstant = -25_567 * Day

	// julianDaysToEpoch counts from the first of March in the year 0.
	julianDaysToEpoch = 719_470
	daysPerLeapCycle  = 1461
)

// DateFromHybrid rebases a date of the hybrid calendar. A leap day that only that calendar has becomes March 1.
func DateFromHybrid(date int64) int64 {
	if date >= FirstCommonDate {
		return date
	}
	quarters := 4*(date+julianDaysToEpoch) + 3
	year := FloorDiv(quarters, daysPerLeapCycle)
	daysFromMarch := FloorMod(quarters, daysPerLeapCycle) / 4
	return Days(int(year), 3, 1) + daysFromMarch
}

// DateToHybrid is the reverse of DateFromHybrid. The ten days that the hybrid calendar lacks become 1582-10-15.
func DateToHybrid(date int64) int64 {
	if date >= FirstCommonDate {
		return date
	}
	year, month, _ := Civil(int32(date))
	if month <= 2 {
		year--
	}
	daysFromMarch := date - Days(year, 3, 1)
	return min(FirstCommonDate, FloorDiv(daysPerLeapCycle*int64(year), 4)+daysFromMarch-julianDaysToEpoch)
}

// HybridZone rebases instants, so that they keep their wall time in a zone. It serves one goroutine.
type HybridZone struct {
	zone *Zone
	// standard is the offset that the hybrid calendar gives to all early instants: the zone's modern standard time.
	standard int64
}

// NewHybridZone returns the zone of a location.
func NewHybridZone(location *time.Location) *HybridZone {
	// Spark rebases by tables that have the standard times of this year.
	const year = 2021
	z := &HybridZone{zone: NewZone(location), standard: Day}
	for month := 1; month <= 12; month++ {
		z.standard = min(z.standard, z.zone.Offset(Days(year, month, 1)*Day))
	}
	return z
}

// FromHybrid rebases an instant of the hybrid calendar.
func (z *HybridZone) FromHybrid(instant int64) int64 {
	if instant >= FirstCommonInstant {
		return instant
	}
	date, timeOfDay := Split(instant + z.standard)
	return z.zone.Instant(DateFromHybrid(int64(date))*Day + timeOfDay)
}

// ToHybrid is the reverse of FromHybrid.
func (z *HybridZone) ToHybrid(instant int64) int64 {
	if instant >= FirstCommonInstant {
		return instant
	}
	date, timeOfDay := Split(z.zone.Wall(instant))
	return DateToHybrid(int64(date))*Day + timeOfDay - z.standard
}
