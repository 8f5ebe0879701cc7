package calendar

import "math/bits"

// Lengths of time, in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// The calendar repeats in eras of 400 years. Years are counted from March, which puts the leap day last, and from an
// era so far back that no count is negative.
const (
	daysPerEra  = 146097
	erasBack    = 1 << 24
	daysToEpoch = 719468 + erasBack*daysPerEra
)

// Civil returns the year, month and day of a date.
func Civil(date int32) (year, month, day int) {
	quarters := 4*uint64(int64(date)+daysToEpoch) + 3
	century := quarters / daysPerEra
	// Each product holds a quotient in its high bits, and the remainder, scaled, in its low ones.
	years := ((quarters - century*daysPerEra) | 3) * 2939745 // 2^32 / 1461
	dayOfYear := uint32(years) / (4 * 2939745)
	months := 2141*dayOfYear + 197913 // 2^16 / 30.6, and March is 3
	nextYear := (months>>16 + 3) >> 4
	year = int(100*century+years>>32) + int(nextYear) - 400*erasBack
	return year, int(months>>16 - 12*nextYear), int(months&0xFFFF/2141 + 1)
}

// Days returns the days since 1970 of a day in a month from 1 to 12. A day past the month's end runs on.
func Days(year, month, day int) int64 {
	early := (month - 3) >> 8 // -1 for January and February, and otherwise 0
	years, fromMarch := uint64(int64(year+early)+400*erasBack), uint32(month-3+(12&early))
	centuries := years / 100
	return int64(365*years+years/4-centuries+centuries/4) + int64((153*fromMarch+2)/5) + int64(day-1) - daysToEpoch
}

// Date returns the date with these fields, and whether there is one.
func Date(year, month, day int) (int32, bool) {
	if month < 1 || month > 12 || day < 1 || day > 28 && day > MonthLength(year, month) {
		return 0, false
	}
	days := Days(year, month, day)
	return int32(days), days == int64(int32(days))
}

// MonthLength returns the number of days in a month.
func MonthLength(year, month int) int {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// Weekday returns 0 for a Monday, up to 6 for a Sunday.
func Weekday(date int32) int { return int(FloorMod(int64(date)+3, 7)) }

// DayOfYear returns 1 for the first of January.
func DayOfYear(date int32) int {
	year, _, _ := Civil(date)
	return int(int64(date) - Days(year, 1, 0))
}

// ISOWeek returns the ISO 8601 year and week of a date.
func ISOWeek(date int32) (year, week int) {
	thursday := date + 3 - int32(Weekday(date))
	year, _, _ = Civil(thursday)
	return year, (DayOfYear(thursday) + 6) / 7
}

// AddMonths moves a date, to the last day of the new month if that is too short, and reports whether it fits.
func AddMonths(date, months int32) (int32, bool) {
	year, month, day := Civil(date)
	total := int64(year)*12 + int64(month-1) + int64(months)
	year, month = int(FloorDiv(total, 12)), int(FloorMod(total, 12))+1
	return Date(year, month, min(day, MonthLength(year, month)))
}

// Split returns the date and the time of day of a wall time.
func Split(wall int64) (date int32, timeOfDay int64) {
	return int32(FloorDiv(wall, Day)), FloorMod(wall, Day)
}

// Join is the reverse of Split, and reports whether the result fits.
func Join(date int32, timeOfDay int64) (int64, bool) {
	if date < 0 { // the first day's midnight is out of range, though its evening is not
		return MulAdd(int64(date)+1, Day, timeOfDay-Day)
	}
	return MulAdd(int64(date), Day, timeOfDay)
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// FloorMod returns the remainder of FloorDiv, which is never negative.
func FloorMod(a, b int64) int64 { return a%b + b&((a%b)>>63) }

// MulAdd returns count*unit + rest for a positive unit, and whether both steps fit.
func MulAdd(count, unit, rest int64) (int64, bool) {
	high, low := bits.Mul64(uint64(count), uint64(unit))
	product := int64(low)
	sum := product + rest
	return sum, int64(high)-(count>>63)&unit == product>>63 && (product^sum)&(rest^sum) >= 0
}
