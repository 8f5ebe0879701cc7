package text

import (
	"bytes"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/types"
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
	dayFirst   = asDayFirstDate | asDayFirstTimestamp
	monthFirst = asMonthFirstDate | asMonthFirstTimestamp
	anyReading = asBoolean | withPoint | withComma | dayFirst | monthFirst
)

// Guess narrows down, value by value, what a column can be. The zero Guess has seen nothing.
type Guess struct {
	seen     bool
	ruledOut readings
	// These are set by a value that two readings take, and give different meanings.
	commaMatters, pointMatters, orderMatters bool
}

// Guesser adds values to guesses. It serves one goroutine.
type Guesser struct {
	settings *Settings
	zone     *calendar.Zone
}

// NewGuesser returns a guesser that heeds the options' patterns.
func NewGuesser(s *Settings) *Guesser { return &Guesser{s, calendar.NewZone(s.Zone)} }

// IsText reports whether a value was seen that only a string holds.
func (g *Guess) IsText() bool { return g.ruledOut == anyReading }

// IsTyped reports whether there were values, and all have some type other than string.
func (g *Guess) IsTyped() bool { return g.seen && !g.IsText() }

// OnlyTime rules out all but dates and timestamps.
func (g *Guess) OnlyTime() { g.ruledOut |= asBoolean | withPoint | withComma }

// Merge adds what another guess has seen.
func (g *Guess) Merge(other Guess) {
	*g = Guess{g.seen || other.seen, g.ruledOut | other.ruledOut, g.commaMatters || other.commaMatters,
		g.pointMatters || other.pointMatters, g.orderMatters || other.orderMatters}
}

// Add narrows a guess by a value.
func (r *Guesser) Add(g *Guess, text []byte) {
	if g.IsText() {
		return
	} else if text = bytes.TrimSpace(text); IsNullWord(text) {
		return
	}
	var fits readings
	if g.ruledOut&(withPoint|withComma) != withPoint|withComma {
		fits = g.numberReadings(text)
	}
	if _, ok := ParseBool(text); ok {
		fits = asBoolean
	} else if fits == 0 || r.settings.DatePattern != nil || r.settings.TimestampPattern != nil {
		fits |= r.timeReadings(g, text)
	}
	g.seen, g.ruledOut = true, g.ruledOut|anyReading&^fits
}

func when(condition bool, r readings) readings {
	if condition {
		return r
	}
	return 0
}

func (g *Guess) numberReadings(text []byte) readings {
	point, pointOK := readNumber(text, false)
	fits := when(pointOK && point.isInteger, asPointInteger) | when(pointOK && point.isDouble, asPointDouble)
	if g.ruledOut&withComma == withComma {
		return fits
	}
	comma, commaOK := readNumber(text, true)
	if pointOK && commaOK {
		g.commaMatters = g.commaMatters || bytes.IndexByte(text, ',') >= 0
		g.pointMatters = g.pointMatters || bytes.IndexByte(text, '.') >= 0
	}
	return fits | when(commaOK && comma.isInteger, asCommaInteger) | when(commaOK && comma.isDouble, asCommaDouble)
}

func (r *Guesser) timeReadings(g *Guess, text []byte) (fits readings) {
	if _, ok := ISODate(text); ok {
		return dayFirst | monthFirst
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
		g.orderMatters = true
	}
	return fits
}

// Habits is what some columns of a file prove about how it was written, which settles the doubts about others.
type Habits struct {
	// Delimiter is that of a CSV file.
	Delimiter string
	only      readings // the styles that some column allows while it rules out the opposite
}

// Learn adds what a column proves.
func (h *Habits) Learn(g Guess) {
	open := anyReading &^ g.ruledOut
	for _, pair := range [...][2]readings{{withPoint, withComma}, {dayFirst, monthFirst}} {
		h.only |= when(open&pair[0] != 0 && open&pair[1] == 0, pair[0]) | when(open&pair[1] != 0 && open&pair[0] == 0, pair[1])
	}
}

// prefer narrows open readings to whichever of two styles the file has shown alone.
func (h *Habits) prefer(open, a, b readings) readings {
	if shown := h.only & (a | b); open&a != 0 && open&b != 0 && (shown == a || shown == b) {
		return open &^ ((a | b) &^ shown)
	}
	return open
}

var (
	doubtfulComma = &doubt{"may have a decimal comma or a comma between thousands", "decimalSeparator ','"}
	doubtfulOrder = &doubt{"may start with the day or with the month",
		"dateFormat 'd/M/yyyy' or timestampFormat 'M/d/yyyy H:mm'"}
)

// Resolve returns the column's type, and how its values are written.
func (g *Guess) Resolve(habits Habits, s *Settings) (types.Type, Spelling) {
	open := anyReading &^ g.ruledOut &^ when(s.DecimalSeparator == '.', withComma) &^ when(s.DecimalSeparator == ',', withPoint)
	open = habits.prefer(habits.prefer(open, withPoint, withComma), dayFirst, monthFirst)
	spelling := Spelling{detected: true}
	switch {
	case !g.seen || open == 0:
		return types.String, Spelling{}
	case open&asBoolean != 0:
		return types.Boolean, spelling
	case open&(dayFirst|monthFirst) != 0:
		if spelling.monthFirst = open&dayFirst == 0; g.orderMatters && open&monthFirst != 0 && open&dayFirst != 0 {
			spelling.doubt = doubtfulOrder
		}
		if open&(asDayFirstDate|asMonthFirstDate) != 0 {
			return types.Date, spelling
		}
		return types.Timestamp, spelling
	}
	if spelling.decimalComma = open&withPoint == 0; !spelling.decimalComma && open&withComma != 0 && g.commaMatters &&
		(g.pointMatters || habits.Delimiter != ",") {
		spelling.doubt = doubtfulComma
	}
	if open&asPointInteger != 0 || spelling.decimalComma && open&asCommaInteger != 0 {
		return types.BigInt, spelling
	}
	return types.Double, spelling
}

// SetText notes a value that only a string holds.
func (g *Guess) SetText() { g.seen, g.ruledOut = true, anyReading }
