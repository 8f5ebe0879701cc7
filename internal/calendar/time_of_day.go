package calendar

import "bytes"

// NanosPerMicro turns a time of day into the nanoseconds that Spark stores, hashes and sends.
const NanosPerMicro = 1000

// IsTimeOfDay reports whether so many microseconds after midnight are still on the same day.
func IsTimeOfDay(micros int64) bool { return micros >= 0 && micros < Day }

// TruncateTime keeps only so many digits of the fraction of a second, from 0 to 6.
func TruncateTime(timeOfDay int64, digits int) int64 {
	return timeOfDay - timeOfDay%[...]int64{1e6, 1e5, 1e4, 1e3, 100, 10, 1}[digits]
}

// AppendTime appends a time of day as HH:mm:ss, and the fraction of a second if there is one.
func AppendTime(dst []byte, timeOfDay int64) []byte {
	dst = AppendPadded(dst, timeOfDay/Hour, 2)
	dst = AppendPadded(append(dst, ':'), timeOfDay/Minute%60, 2)
	dst = AppendPadded(append(dst, ':'), timeOfDay/Second%60, 2)
	return appendFraction(dst, timeOfDay%Second)
}

// ParseTime reads a time of day as a cast does: H:m, perhaps with seconds and their fraction, and AM or PM.
func ParseTime(text []byte) (int64, bool) {
	text = bytes.TrimRight(text, " ")
	half := text[max(len(text)-2, 0):]
	isAM, isPM := bytes.EqualFold(half, []byte("AM")), bytes.EqualFold(half, []byte("PM"))
	if isAM || isPM {
		text = text[:len(text)-2]
	}
	s := scanner{rest: Trim(text)}
	isMarked := len(text) > 0 && text[0] == 'T' && s.take('T')
	hasMinutes := bytes.IndexByte(s.rest, ':') >= 0
	timeOfDay, zone := s.clock()
	if s.failed || !s.done() || len(zone) > 0 || !isMarked && !hasMinutes {
		return 0, false
	}
	if !isAM && !isPM {
		return timeOfDay, true
	}
	const halfDay = 12 * Hour
	isOnDial := timeOfDay >= Hour && timeOfDay < halfDay+Hour
	timeOfDay %= halfDay
	if isPM {
		timeOfDay += halfDay
	}
	return timeOfDay, isOnDial
}
