// Package calendar computes with dates, timestamps, time zones and intervals, and reads and writes their standard
// text. It is part of the engine's inside, and may change.
//
// A date is a number of days since 1970 in the proleptic Gregorian calendar. An instant is microseconds since 1970 in
// UTC, and a wall time is the same count on some zone's clocks. Start at date.go, then zone.go.
package calendar
