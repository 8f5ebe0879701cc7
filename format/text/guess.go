package text

import (
	"bytes"

	"github.com/flint/flint/internal/calendar"
)

// readings is a set of ways to read a value.
type readings uint16

const (
	asBoolean readings = 1 << iota
	asPointInteger
	asPointDouble
	asCommaInteger
	asCommaDouble
	asDayFirstDate
	asDayFirstTimestamp
	asMonthFirstDate
	asMonthFirstTimestamp

	withPoint  = asPointInteger | asPointDouble
	withComma  = asCommaInteger | asCommaDouble
	asNumber   = withPoint | withComma
	dayFirst   = asDayFirstDate | asDayFirstTimestamp
	monthFirst = asMonthFirstDate | asMonthFirstTimestamp
	asTime     = dayFirst | monthFirst
	anyReading = asBoolean | asNumber | asTime
)

// clues is what values have shown, besides the readings that they allow.
type clues uint16

const (
	// These are given by a value that two readings take, with different meanings.
	commaMatters clues = 1 << iota
	pointMatters
	orderMatters

	// mayBeCode is a number that is written as codes are too: +15550002222, or 12E3.
	mayBeCode
	// isAmount is one that no code resembles: it has a minus sign or a fraction.
	isAmount
	// mayBeList is a number in groups that are all alike: 101,102 or 555 123.
	mayBeList
	// isGrouped is one whose groups show themselves to be thousands: 1,500 or 101,102.5.
	isGrouped
	// hasDecimalComma is a number such as 3,5, which may also be a list.
	hasDecimalComma
	// provesDecimalComma is one that no list resembles: 1.234,5 or 3,05.
	provesDecimalComma
	// hasShortYear is a value that fits no reading, and looks like a date but for its century. hasOtherStray is any other.
	hasShortYear
	hasOtherStray
)

// Guess narrows down, value by value, what a column can be. The zero Guess has seen nothing.
type Guess struct {
	// typed counts the values that fit the readings which are not ruled out.
	typed    int
	ruledOut readings
	clues    clues
	// stray is the first value that fits none of them, and strays counts how often it was seen.
	stray  string
	strays int
	// isFreeText is set at a second such value, after which nothing more is to be learnt.
	isFreeText bool
}

// Guesser adds values to guesses. It serves one goroutine.
type Guesser struct {
	settings *Settings
	zone     *calendar.Zone
}

// NewGuesser returns a guesser that heeds the options' patterns.
func NewGuesser(s *Settings) *Guesser { return &Guesser{s, calendar.NewZone(s.Zone)} }

// IsText reports whether a value was seen that only a string holds.
func (g *Guess) IsText() bool { return g.isFreeText || g.strays > 0 || g.ruledOut == anyReading }

// IsTyped reports whether there were values, and all may have some type other than string.
func (g *Guess) IsTyped() bool { return g.typed > 0 && !g.IsText() }

// OnlyTime rules out all but dates and timestamps.
func (g *Guess) OnlyTime() { g.ruledOut |= asBoolean | asNumber }

// SetText notes a value that only a string holds.
func (g *Guess) SetText() { g.isFreeText = true }

// Merge adds what another guess has seen.
func (g *Guess) Merge(other Guess) {
	g.typed += other.typed
	g.ruledOut |= other.ruledOut
	g.clues |= other.clues
	g.isFreeText = g.isFreeText || other.isFreeText
	if other.strays > 0 {
		g.addStray(other.stray, other.strays)
	}
}

func (g *Guess) addStray(value string, times int) {
	if g.strays > 0 && value != g.stray {
		g.isFreeText = true
		return
	}
	g.stray = value
	g.strays += times
}

// Add narrows a guess by a value.
func (r *Guesser) Add(g *Guess, text []byte) {
	if g.isFreeText {
		return
	}
	text = bytes.TrimSpace(text)
	if IsNullWord(text) {
		return
	} else if string(text) == g.stray {
		g.strays++
		return
	}
	var fits readings
	if g.ruledOut&asNumber != asNumber {
		fits = g.numberReadings(text)
	}
	if _, ok := ParseBool(text); ok {
		fits = asBoolean
	} else if fits == 0 || r.settings.DatePattern != nil || r.settings.TimestampPattern != nil {
		fits |= r.timeReadings(g, text)
	}
	if fits&^g.ruledOut == 0 {
		isShortDate := shortYearLast().Match(text)
		g.clues |= when(isShortDate, hasShortYear) | when(!isShortDate, hasOtherStray)
		g.addStray(string(text), 1)
		return
	}
	g.typed++
	g.ruledOut |= anyReading &^ fits
}

// IsValue reports whether some text, alone, would be taken for a value of a type other than string.
func (r *Guesser) IsValue(text string) bool {
	var g Guess
	r.Add(&g, []byte(text))
	return g.IsTyped()
}

func when[Set readings | clues](condition bool, set Set) Set {
	if condition {
		return set
	}
	return 0
}

func (g *Guess) numberReadings(text []byte) readings {
	point, pointOK := readNumber(text, false)
	fits := when(pointOK && point.isInteger, asPointInteger) | when(pointOK && point.isDouble, asPointDouble)
	g.clues |= when(pointOK, point.clues)
	if g.ruledOut&withComma == withComma {
		return fits
	}
	comma, commaOK := readNumber(text, true)
	if pointOK && commaOK {
		g.clues |= when(bytes.IndexByte(text, ',') >= 0, commaMatters) | when(bytes.IndexByte(text, '.') >= 0, pointMatters)
	} else if commaOK {
		g.clues |= comma.clues
	}
	return fits | when(commaOK && comma.isInteger, asCommaInteger) | when(commaOK && comma.isDouble, asCommaDouble)
}

func (r *Guesser) timeReadings(g *Guess, text []byte) (fits readings) {
	if _, ok := ISODate(text); ok {
		return asTime
	}
	var dates [2]int32
	var instants [2]int64
	for i, order := range [...]readings{dayFirst, monthFirst} {
		var isDate, isTimestamp bool
		dates[i], isDate = r.settings.readDate(text, order == monthFirst, r.zone)
		instants[i], isTimestamp = r.settings.readTimestamp(text, order == monthFirst, r.zone)
		fits |= order & (when(isDate, asDayFirstDate|asMonthFirstDate) |
			when(isTimestamp, asDayFirstTimestamp|asMonthFirstTimestamp))
	}
	if fits&dayFirst != 0 && fits&monthFirst != 0 && (dates[0] != dates[1] || fits&asDayFirstDate == 0 && instants[0] != instants[1]) {
		if bytes.IndexByte(text[:3], '.') >= 0 { // nobody writes the month first with dots
			return fits & dayFirst
		}
		g.clues |= orderMatters
	}
	return fits
}
